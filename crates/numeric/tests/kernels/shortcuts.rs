//! Every elementwise op gives the same on dense data as on scalars.

use foldir_numeric::{
    Cast, Element, Extremum, FastMath, Fault, FloatFormat, FloatOp, FloatUnary, Int, IntOp,
    IntUnary, NoWrap, Predicate, Rescale, Rounding, Tensor,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::samples::{any_element, dense, float_element, int_element, order, outcomes, value};

/// Enough elements for a vector loop to run.
const COPIES: usize = 17;

type Seeds = Vec<[u128; 3]>;

fn seeds() -> impl Strategy<Value = Seeds> {
    vec(any::<[u128; 3]>(), 20)
}

/// Tries each case alone, so that doubt of a neighbour hides nothing, and then all together.
fn check<const N: usize>(
    elements: [Element; N],
    seeds: &Seeds,
    op: impl Fn([&Tensor; N]) -> Result<Tensor, Fault>,
) {
    let run = |cases: &[[Int; N]]| {
        let operands: [Tensor; N] = std::array::from_fn(|at| {
            dense(elements[at], &[cases.len()], cases.iter().map(|case| case[at].clone()))
        });
        op(operands.each_ref()).map(|result| outcomes(&result))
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

fn float_op() -> impl Strategy<Value = FloatOp> {
    use FloatOp::*;
    let even = Rounding::NearestEven;
    order().prop_flat_map(move |order| {
        let picks = [Min(order.nans), Max(order.nans)];
        select(
            [&[Add(even), Sub(even), Mul(even), Div(even), Rem, Pow, StrictPow], &picks[..]]
                .concat(),
        )
    })
}

fn float_unary() -> impl Strategy<Value = FloatUnary> {
    use FloatUnary::*;
    let exact = [Neg, Abs, FlushDenormal, Ceil, Floor, Reciprocal];
    select([&exact[..], &[Rsqrt, Exp, Log, Sin, Cos, Tanh, Erf, Sigmoid]].concat())
}

proptest! {
    #[test]
    fn int_ops(op in int_op(), element in int_element(), seeds in seeds()) {
        check([element; 2], &seeds, |[a, b]| op.apply(a, b));
    }

    #[test]
    fn int_functions(element in int_element(), seeds in seeds(), op in select(
        &[IntUnary::Abs, IntUnary::Not, IntUnary::LeadingZeros, IntUnary::NonNegative][..]
    )) {
        check([element], &seeds, |[a]| op.apply(a));
    }

    #[test]
    fn float_ops(op in float_op(), element in float_element(), seeds in seeds()) {
        check([element; 2], &seeds, |[a, b]| op.apply(a, b));
    }

    #[test]
    fn float_functions(op in float_unary(), element in float_element(), seeds in seeds()) {
        check([element], &seeds, |[a]| op.apply(a));
    }

    #[test]
    fn fast_math(no_nans: bool, element in float_element(), seeds in seeds()) {
        let flags = FastMath { no_nans, no_infinities: !no_nans };
        check([element], &seeds, |operands| flags.around(operands, |[a]| Ok(a.clone())));
    }

    #[test]
    fn comparisons(flags: [bool; 5], element in any_element(), seeds in seeds()) {
        let [less, equal, greater, unordered, signed] = flags;
        let predicate = Predicate { less, equal, greater, unordered };
        check([element; 2], &seeds, |[a, b]| predicate.apply(a, b, signed));
    }

    #[test]
    fn extremes(is_min: bool, order in order(), element in any_element(), seeds in seeds()) {
        let which = if is_min { Extremum::Min } else { Extremum::Max };
        check([element; 2], &seeds, |[a, b]| which.apply(a, b, order));
    }

    #[test]
    fn clamps(bounds: [u128; 2], order in order(), element in any_element(), seeds in seeds()) {
        let [low, high] = bounds.map(|seed| value(element, seed));
        check([element], &seeds, |[a]| a.clamp(&low, &high, order));
    }

    #[test]
    fn selects(element in any_element(), seeds in seeds()) {
        check([Element::BOOL, element, element], &seeds, |[condition, a, b]| condition.select(a, b));
    }

    #[test]
    fn tosa_casts(from in any_element(), to in any_element(), signs: [bool; 2], seeds in seeds()) {
        check([from], &seeds, |[a]| Cast::tosa((from, signs[0]), (to, signs[1])).apply(a, to));
    }

    #[test]
    fn truncations(from in int_element(), to in int_element(), flags: [bool; 2], seeds in seeds()) {
        let cast = Cast::Truncate(NoWrap { signed: flags[0], unsigned: flags[1] });
        check([from], &seeds, |[a]| cast.apply(a, to));
    }

    #[test]
    fn floats_to_ints(from in float_element(), to in int_element(), signed: bool, seeds in seeds()) {
        check([from], &seeds, |[a]| Cast::FloatToInt { signed }.apply(a, to));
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
        check(elements, &seeds, |[input, multiplier, shift]| rescale.apply(input, multiplier, shift));
    }
}

#[test]
fn narrow_formats_convert_exactly_as_scalars_do() {
    let single = Element::Float(FloatFormat::F32);
    let cast = Cast::Float(Rounding::NearestEven);
    let agrees = |values: &[Int], from, to| {
        let tensor = dense(from, &[values.len()], values.iter().cloned());
        let expected = Tensor::map([&tensor], to, |[value]| cast.scalar(value, from, to));
        assert_eq!(cast.apply(&tensor, to), expected, "{from:?} to {to:?}");
    };
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() <= 16) {
        let patterns = (0..1 << format.width()).map(|bits| Int::from_u64(format.width(), bits));
        let numbers: Vec<_> = patterns.filter(|bits| !format.is_nan(bits)).collect();
        agrees(&numbers, Element::Float(format), single);

        let ties = numbers
            .windows(2)
            .map(|pair| format.to_f64(&pair[0]).midpoint(format.to_f64(&pair[1])));
        let ties = ties.map(|tie| tie as f32).filter(|tie| tie.is_finite());
        let around = ties.flat_map(|tie| [tie.next_down(), tie, tie.next_up()]);
        let around: Vec<_> =
            around.map(|value| Int::from_u64(32, value.to_bits().into())).collect();
        agrees(&around, single, Element::Float(format));
    }
}
