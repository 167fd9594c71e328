//! Every elementwise op gives the same on dense data as on scalars.

use std::mem::discriminant;

use foldir_numeric::{
    Cast, Element, Extremum, FastMath, Fault, FloatClass, FloatFormat, FloatOp, FloatUnary, Int,
    IntOp, IntUnary, NoWrap, Operation, Predicate, Rescale, Rounding, Tensor,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::CONTEXT;
use crate::samples::{
    any_element, dense, float_element, floats, int_element, order, outcomes, value,
};

/// Enough elements for a vector loop to run.
const COPIES: usize = 5;

type Seeds = Vec<[u128; 3]>;

fn seeds() -> impl Strategy<Value = Seeds> {
    vec(any::<[u128; 3]>(), 20)
}

/// Tries each case alone, so that a deferred neighbour hides nothing, and then all together.
fn check<const N: usize>(
    elements: [Element; N],
    seeds: &Seeds,
    op: impl Fn([&Tensor; N]) -> Result<Tensor, Fault>,
) {
    let run = |cases: &[[Int; N]]| {
        let operands: [Tensor; N] = std::array::from_fn(|at| {
            dense(elements[at], &[cases.len()], cases.iter().map(|case| case[at].clone()))
        });
        // A fault's message says where it was met, which differs.
        op(operands.each_ref()).map(|result| outcomes(&result)).map_err(|why| discriminant(&why))
    };
    let (mut defined, mut expected) = (Vec::new(), Vec::new());
    for seeds in seeds {
        let case: [Int; N] = std::array::from_fn(|at| value(elements[at], seeds[at]));
        let scalar = run(std::slice::from_ref(&case)).map(|outcomes| outcomes[0].clone());
        let copies = scalar.clone().map(|outcome| vec![outcome; COPIES]);
        assert_eq!(run(&vec![case.clone(); COPIES]), copies, "for {case:?}");
        if let Ok(outcome) = scalar {
            defined.push(case);
            expected.push(outcome);
        }
    }
    if !defined.is_empty() {
        assert_eq!(run(&defined), Ok(expected));
    }
}

fn int_op() -> impl Strategy<Value = IntOp> {
    any::<[bool; 2]>().prop_flat_map(|[signed, exact]| {
        let flags = NoWrap { signed, unsigned: exact };
        select(vec![
            IntOp::Add(flags),
            IntOp::Sub(flags),
            IntOp::Mul(flags),
            IntOp::MulHigh { signed },
            IntOp::Div { signed, exact },
            IntOp::CeilDiv { signed },
            IntOp::FloorDiv,
            IntOp::Rem { signed },
            IntOp::Shl(flags),
            IntOp::Shr { signed, exact },
            IntOp::RoundingShr { signed },
            IntOp::And,
            IntOp::Or,
            IntOp::Xor,
            IntOp::Min { signed },
            IntOp::Max { signed },
        ])
    })
}

const ROUNDINGS: [Rounding; 5] = {
    use Rounding::*;
    [NearestEven, Downward, Upward, TowardZero, NearestAway]
};

fn rounding() -> impl Strategy<Value = Rounding> {
    prop_oneof![Just(Rounding::NearestEven), select(&ROUNDINGS[..])]
}

fn float_op() -> impl Strategy<Value = FloatOp> {
    use FloatOp::*;
    (order(), rounding()).prop_flat_map(move |(order, mode)| {
        let picks = [Min(order.nans), Max(order.nans)];
        select(
            [
                &[Add(mode), Sub(mode), Mul(mode), Div(mode), Rem, Pow, StrictPow],
                &picks[..],
                &[Atan2, CopySign],
            ]
            .concat(),
        )
    })
}

fn float_unary() -> impl Strategy<Value = FloatUnary> {
    use FloatUnary::*;
    let exact = [Neg, Abs, FlushDenormal, Ceil, Floor, Trunc, Round, RoundEven, Reciprocal, Sqrt];
    select([&exact[..], &[Rsqrt, Exp, Log, Sin, Cos, Tanh, Erf, Sigmoid, Log1p, Acosh]].concat())
}

proptest! {
    #[test]
    fn int_ops(op in int_op(), element in int_element(), seeds in seeds()) {
        check([element; 2], &seeds, |[a, b]| op.apply(a, b, &CONTEXT));
    }

    #[test]
    fn int_functions(element in int_element(), seeds in seeds(), op in select(
        &[
            IntUnary::Abs, IntUnary::WrappingAbs, IntUnary::Not, IntUnary::LeadingZeros,
            IntUnary::TrailingZeros, IntUnary::SetBits, IntUnary::NonNegative,
        ][..]
    )) {
        check([element], &seeds, |[a]| op.apply(a, &CONTEXT));
    }

    #[test]
    fn float_ops(op in float_op(), element in float_element(), seeds in seeds()) {
        check([element; 2], &seeds, |[a, b]| op.apply(a, b, &CONTEXT));
    }

    #[test]
    fn fused_products(element in float_element(), seeds in seeds()) {
        let fused = Operation::MultiplyAdd(Rounding::NearestEven);
        check([element; 3], &seeds, |operands| fused.apply(&operands, &CONTEXT));
    }

    #[test]
    fn float_classes(element in float_element(), seeds in seeds(), class in select(
        &[FloatClass::Finite, FloatClass::Infinite, FloatClass::Nan][..]
    )) {
        check([element], &seeds, |operands| Operation::from(class).apply(&operands, &CONTEXT));
    }

    #[test]
    fn float_functions(op in float_unary(), element in float_element(), seeds in seeds()) {
        check([element], &seeds, |[a]| op.apply(a, &CONTEXT));
    }

    #[test]
    fn fast_math(no_nans: bool, element in float_element(), seeds in seeds()) {
        let flags = FastMath { no_nans, no_infinities: !no_nans };
        check([element], &seeds, |[a]| flags.apply(a, &CONTEXT));
    }

    #[test]
    fn comparisons(flags: [bool; 5], element in any_element(), seeds in seeds()) {
        let [less, equal, greater, unordered, signed] = flags;
        let predicate = Predicate { less, equal, greater, unordered };
        check([element; 2], &seeds, |[a, b]| predicate.apply(a, b, signed, &CONTEXT));
    }

    #[test]
    fn extremes(is_min: bool, order in order(), element in any_element(), seeds in seeds()) {
        let which = if is_min { Extremum::Min } else { Extremum::Max };
        check([element; 2], &seeds, |[a, b]| which.apply(a, b, order, &CONTEXT));
    }

    #[test]
    fn clamps(bounds: [u128; 2], order in order(), element in any_element(), seeds in seeds()) {
        let clamp = Operation::Clamp(bounds.map(|seed| value(element, seed)), order);
        check([element], &seeds, |operands| clamp.apply(&operands, &CONTEXT));
    }

    #[test]
    fn selects(element in any_element(), seeds in seeds()) {
        check([Element::BOOL, element, element], &seeds, |[condition, a, b]| condition.select(a, b, &CONTEXT));
    }

    #[test]
    fn tosa_casts(from in any_element(), to in any_element(), signs: [bool; 2], seeds in seeds()) {
        check([from], &seeds, |[a]| Cast::tosa((from, signs[0]), (to, signs[1])).apply(a, to, &CONTEXT));
    }

    #[test]
    fn float_casts(from in float_element(), to in float_element(), mode in rounding(), seeds in seeds()) {
        check([from], &seeds, |[a]| Cast::Float(mode).apply(a, to, &CONTEXT));
    }

    #[test]
    fn truncations(from in int_element(), to in int_element(), flags: [bool; 2], seeds in seeds()) {
        let cast = Cast::Truncate(NoWrap { signed: flags[0], unsigned: flags[1] });
        check([from], &seeds, |[a]| cast.apply(a, to, &CONTEXT));
    }

    #[test]
    fn floats_to_ints(from in float_element(), to in int_element(), signed: bool, seeds in seeds()) {
        check([from], &seeds, |[a]| Cast::FloatToInt { signed }.apply(a, to, &CONTEXT));
    }

    #[test]
    fn rescales(flags: [bool; 4], zero_points: [u64; 2], seeds in seeds()) {
        let [input_unsigned, output_unsigned, scale32, double_round] = flags;
        let input_zero_point = Int::from_u64(16, zero_points[0]);
        let output_zero_point = Int::from_u64(8, zero_points[1]);
        let rescale = Rescale {
            input_zero_point, output_zero_point, input_unsigned, output_unsigned, scale32, double_round
        };
        let elements = [16, if scale32 { 32 } else { 16 }, 8].map(Element::Int);
        check(elements, &seeds, |[input, multiplier, shift]| rescale.apply(input, multiplier, shift, &CONTEXT));
    }
}

/// Checks a cast of `values` against its definition, which [`Tensor::map`] applies to each.
fn check_cast(cast: Cast, values: &[Int], from: Element, to: Element) {
    let tensor = dense(from, &[values.len()], values.iter().cloned());
    let expected = Tensor::map([&tensor], to, |[value]| cast.scalar(value, from, to));
    assert_eq!(cast.apply(&tensor, to, &CONTEXT), expected, "{cast:?} from {from:?} to {to:?}");
}

#[test]
fn narrow_formats_convert_exactly_as_scalars_do() {
    let single = Element::Float(FloatFormat::F32);
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() < 32) {
        // Of the wider formats, a sample that is odd and even in turn.
        let step = 1 + (1 << format.width() >> 10) / 2 * 2;
        let patterns = (0..1 << format.width()).step_by(step);
        let patterns: Vec<_> = patterns.map(|bits| Int::from_u64(format.width(), bits)).collect();
        check_cast(Cast::Float(Rounding::NearestEven), &patterns, Element::Float(format), single);

        let next = |bits: &Int| format.to_f64(&bits.wrapping_add(&Int::one(format.width())));
        let ties = patterns.iter().map(|bits| format.to_f64(bits).midpoint(next(bits)) as f32);
        let ties = ties.filter(|tie| tie.is_finite());
        let around = ties.flat_map(|tie| [tie.next_down(), tie, tie.next_up()]);
        let around: Vec<_> =
            around.map(|value| Int::from_u64(32, value.to_bits().into())).collect();
        for rounding in ROUNDINGS {
            check_cast(Cast::Float(rounding), &around, single, Element::Float(format));
        }
    }
}

#[test]
fn many_bytes_convert_as_scalars_do() {
    let (byte, format) = (Element::Int(8), FloatFormat::F8E5M2);
    let bytes = |end: u64| (0..5000).map(|at| Int::from_u64(8, at * 7 % end)).collect::<Vec<_>>();
    // The first few values of the format raise no fault and make no poison, though others would.
    for values in [bytes(256), bytes(64)] {
        for cast in [Cast::FloatToInt { signed: true }, Cast::SaturatingToInt { signed: false }] {
            check_cast(cast, &values, Element::Float(format), byte);
        }
    }
    let chain = |tensor: &Tensor| {
        let wide = Cast::IntToFloat { signed: true }.apply(
            tensor,
            Element::Float(FloatFormat::F32),
            &CONTEXT,
        )?;
        let scaled = FloatOp::Div(Rounding::Upward).apply(
            &floats(FloatFormat::F32, &[3.0]),
            &wide,
            &CONTEXT,
        )?;
        Cast::Float(Rounding::NearestEven).apply(
            &scaled,
            Element::Float(FloatFormat::F16),
            &CONTEXT,
        )
    };
    let values = bytes(256);
    let one_by_one = values.iter().map(|value| chain(&Tensor::scalar(byte, value.clone())));
    let expected: Vec<_> = one_by_one.map(|result| Some(result.unwrap().get(0))).collect();
    assert_eq!(outcomes(&chain(&dense(byte, &[5000], values)).unwrap()), expected);
}
