//! Values worked out from the dialects' documentation and TOSA's pseudocode.

use foldir_numeric::FloatFormat::{F4E2M1FN, F8E4M3FN, F16, F32, F64};
use foldir_numeric::{
    Cast, Context, Element, FastMath, Fault, FloatOp, FloatUnary, Int, IntOp, Limits, NanMode,
    NoWrap, Operation, Rescale, Rounding, Tensor,
};
use proptest::prelude::*;

use crate::CONTEXT;
use crate::samples::{dense, floats, ints, outcomes};

const EVEN: Rounding = Rounding::NearestEven;

fn is_undefined(result: Result<Tensor, Fault>) -> bool {
    matches!(result, Err(Fault::Undefined(_)))
}

fn poison_of(result: Result<Tensor, Fault>) -> Vec<bool> {
    outcomes(&result.unwrap()).iter().map(Option::is_none).collect()
}

#[test]
fn operands_broadcast_and_may_be_views() {
    let columns = ints(16, &(0..6000).collect::<Vec<_>>()).reshape(&[3, 2000]).unwrap();
    let sums = IntOp::Add(NoWrap::NONE).apply(
        &columns.transpose(&[1, 0]).unwrap(),
        &ints(16, &[7, 8, 9]),
        &CONTEXT,
    );
    let expected: Vec<_> = (0..6000).map(|at| at % 3 * 2001 + at / 3 + 7).collect();
    assert_eq!(sums, ints(16, &expected).reshape(&[2000, 3]));
    assert!(is_undefined(IntOp::And.apply(&ints(8, &[1, 2]), &ints(8, &[1, 2, 3]), &CONTEXT)));
}

#[test]
fn threads_keep_poison_in_place() {
    const LEN: usize = 1 << 18;
    let ramp = ints(32, &(0..1024).collect::<Vec<_>>()).tile(&[LEN / 1024]).unwrap();
    let offset = ints(32, &[i64::from(i32::MAX) - 1022]);
    let sums = IntOp::Add(NoWrap::reading(true)).apply(&ramp, &offset, &CONTEXT).unwrap();
    let last_of_each = ints(1, &(0..1024).map(|at| at / 1023).collect::<Vec<_>>());
    assert_eq!(sums.poison_mask(), Some(&last_of_each.tile(&[LEN / 1024]).unwrap()));
}

#[test]
fn divisions_round_as_named() {
    let (a, b) = (ints(8, &[7, -7, 7, -7, -128]), ints(8, &[2, 2, -2, -2, 3]));
    let results = [
        (IntOp::Div { signed: true, exact: false }, [3, -3, -3, 3, -42]),
        (IntOp::CeilDiv { signed: true }, [4, -3, -3, 4, -42]),
        (IntOp::CeilDiv { signed: false }, [4, 125, 1, 1, 43]),
        (IntOp::FloorDiv, [3, -4, -4, 3, -43]),
        (IntOp::Rem { signed: true }, [1, -1, 1, -1, -2]),
    ];
    for (op, expected) in results {
        assert_eq!(op.apply(&a, &b, &CONTEXT), Ok(ints(8, &expected)), "{op:?}");
    }
}

#[test]
fn poison_does_not_hide_an_undefined_division() {
    let divide =
        |a: &Tensor, b: &Tensor| IntOp::Div { signed: true, exact: false }.apply(a, b, &CONTEXT);
    let poison = Tensor::poison(Element::Int(8), &[1]);
    assert!(is_undefined(divide(&ints(8, &[-128]), &ints(8, &[-1]))));
    assert!(is_undefined(divide(&ints(8, &[1]), &poison)));
    assert!(is_undefined(divide(&poison, &ints(8, &[0]))));
    assert!(is_undefined(divide(&poison, &ints(8, &[-1]))));
    assert_eq!(poison_of(divide(&poison, &ints(8, &[2]))), [true]);
}

#[test]
fn work_on_wide_integers_is_bounded() {
    let wide = Cast::Extend { signed: true }
        .apply(&ints(8, &[-3, -5]), Element::Int(1 << 23), &CONTEXT)
        .unwrap();
    assert!(matches!(
        IntOp::FloorDiv.apply(&wide, &wide, &Context::new(Limits::FOLD)),
        Err(Fault::Limit(_))
    ));
}

#[test]
fn shifts_check_their_amount_and_flags() {
    let (a, b) = (ints(8, &[1, 1, -1, 65, 6]), ints(8, &[8, 7, 7, 1, 1]));
    let shl = |signed| poison_of(IntOp::Shl(NoWrap::reading(signed)).apply(&a, &b, &CONTEXT));
    assert_eq!(shl(true), [true, true, false, true, false]);
    assert_eq!(shl(false), [true, false, true, false, false]);
    let exact = IntOp::Shr { signed: true, exact: true };
    assert_eq!(poison_of(exact.apply(&a, &b, &CONTEXT)), [true, true, true, true, false]);
    let rounding = IntOp::RoundingShr { signed: true };
    assert!(is_undefined(rounding.apply_strictly(&a, &b, &CONTEXT)));
    let rounded = rounding.apply(&ints(8, &[5, -5, 5]), &ints(8, &[1, 1, 0]), &CONTEXT);
    assert_eq!(rounded, Ok(ints(8, &[3, -2, 5])));
}

#[test]
fn select_ignores_poison_on_the_other_side() {
    let poison = Tensor::poison(Element::Int(8), &[3]);
    let condition = ints(1, &[1, 0, 1]).add_poison(&ints(1, &[0, 0, 1])).unwrap();
    assert_eq!(poison_of(condition.select(&ints(8, &[5]), &poison, &CONTEXT)), [false, true, true]);
}

#[test]
fn the_first_nan_is_passed_on_quieted() {
    let bits =
        |values: [u64; 3]| dense(Element::Float(F32), &[3], values.map(|v| Int::from_u64(32, v)));
    let (a, b) =
        (bits([0xFF80_0001, 0, 0x7F80_0000]), bits([0x7FC0_0002, 0x7F80_0003, 0x7F80_0000]));
    assert_eq!(
        FloatOp::Sub(EVEN).apply(&a, &b, &CONTEXT),
        Ok(bits([0xFFC0_0001, 0x7FC0_0003, 0x7FC0_0000]))
    );
    assert_eq!(
        FloatUnary::Neg.apply(&a, &CONTEXT),
        Ok(bits([0x7F80_0001, 0x8000_0000, 0xFF80_0000]))
    );
}

#[test]
fn minima_order_zeros_and_may_ignore_nans() {
    let (a, b) = (floats(F16, &[0.0, -0.0, f64::NAN]), floats(F16, &[-0.0, 0.0, 2.0]));
    assert_eq!(
        FloatOp::Min(NanMode::Ignore).apply(&a, &b, &CONTEXT),
        Ok(floats(F16, &[-0.0, -0.0, 2.0]))
    );
    assert_eq!(
        FloatOp::Max(NanMode::Propagate).apply(&a, &b, &CONTEXT),
        Ok(floats(F16, &[0.0, 0.0, f64::NAN]))
    );
}

#[test]
fn fast_math_poisons_operands_and_results() {
    let operands = [&floats(F16, &[f64::INFINITY, 1.0, 1.0]), &floats(F16, &[f64::NAN, 0.0, 2.0])];
    let divide = |flags: FastMath| {
        let [a, b] = operands.map(|operand| flags.apply(operand, &CONTEXT).unwrap());
        poison_of(flags.apply(&FloatOp::Div(EVEN).apply(&a, &b, &CONTEXT).unwrap(), &CONTEXT))
    };
    assert_eq!(divide(FastMath { no_nans: true, no_infinities: false }), [true, false, false]);
    assert_eq!(divide(FastMath { no_nans: false, no_infinities: true }), [true, true, false]);
}

#[test]
fn a_finite_only_format_has_no_quotient_by_zero() {
    let zero = floats(F4E2M1FN, &[0.0]);
    assert!(matches!(FloatOp::Div(EVEN).apply(&zero, &zero, &CONTEXT), Err(Fault::Unsupported(_))));
}

#[test]
fn functions_are_the_ones_named() {
    let x: f64 = 0.75;
    let results = [
        (FloatUnary::Ceil, 1.0),
        (FloatUnary::Floor, 0.0),
        (FloatUnary::Reciprocal, 1.0 / x),
        (FloatUnary::Rsqrt, x.powf(-0.5)),
        (FloatUnary::Exp, x.exp()),
        (FloatUnary::Log, x.ln()),
        (FloatUnary::Sin, x.sin()),
        (FloatUnary::Cos, x.cos()),
        (FloatUnary::Tanh, x.tanh()),
        (FloatUnary::Erf, 0.711_155_633_653_515_1),
        (FloatUnary::Sigmoid, 0.5 + (x / 2.0).tanh() / 2.0),
    ];
    for ((op, expected), format) in results.into_iter().flat_map(|case| [(case, F32), (case, F64)])
    {
        let result = format.to_f64(&op.apply(&floats(format, &[x]), &CONTEXT).unwrap().get(0));
        assert!((result - expected).abs() <= 0.5f64.powi(format.precision() as i32 - 2), "{op:?}");
    }
    let (base, exponent) = (floats(F32, &[-2.0]), floats(F32, &[3.0]));
    assert_eq!(FloatOp::Pow.apply(&base, &exponent, &CONTEXT), Ok(floats(F32, &[-8.0])));
    assert!(is_undefined(FloatOp::StrictPow.apply(&base, &exponent, &CONTEXT)));
}

#[test]
fn tosa_casts_round_to_even_and_saturate() {
    let cast = |tensor: Tensor, to| {
        Cast::tosa((tensor.element(), true), (to, true)).apply(&tensor, to, &CONTEXT)
    };
    let reals = floats(F32, &[2.5, -3.5, 900.0, f64::NEG_INFINITY]);
    assert_eq!(cast(reals, Element::Int(8)), Ok(ints(8, &[2, -4, 127, -128])));
    assert!(is_undefined(cast(floats(F32, &[f64::NAN]), Element::Int(8))));
    assert_eq!(cast(ints(1, &[1, 0]), Element::Float(F16)), Ok(floats(F16, &[1.0, 0.0])));
    assert_eq!(cast(ints(8, &[2, 0]), Element::BOOL), Ok(ints(1, &[1, 0])));
    let narrowed = cast(floats(F32, &[464.0, 465.0]), Element::Float(F8E4M3FN));
    assert_eq!(narrowed, Ok(floats(F8E4M3FN, &[448.0, f64::NAN])));
}

#[test]
fn quantized_products_widen_or_round() {
    let product = |a: &Tensor, b: &Tensor, shift| {
        Operation::scaled_mul(a.element(), shift, true, Element::Int(32))?.apply(&[a, b], &CONTEXT)
    };
    assert_eq!(product(&ints(8, &[-90]), &ints(8, &[70]), 0), Ok(ints(32, &[-6300])));
    assert_eq!(product(&ints(32, &[5, -5]), &ints(32, &[3]), 1), Ok(ints(32, &[8, -7])));
    let least = ints(32, &[i32::MIN.into()]);
    assert_eq!(product(&least, &least, 63), Ok(ints(32, &[1])));
    assert!(is_undefined(product(&least, &least, 31)));
}

#[test]
fn negation_saturates_only_when_narrow() {
    let negated =
        Operation::negate_about(&Int::from_i64(8, 3), &Int::from_i64(8, -1), true).unwrap();
    assert_eq!(negated.apply(&[&ints(8, &[-128, 10])], &CONTEXT), Ok(ints(8, &[127, -8])));
    let zero = Int::zero(32);
    let negated = Operation::negate_about(&zero, &zero, true).unwrap();
    assert!(is_undefined(negated.apply(&[&ints(32, &[i32::MIN.into()])], &CONTEXT)));
}

#[test]
fn tables_look_up_and_interpolate() {
    let reversed = ints(8, &(-128..128).rev().collect::<Vec<_>>());
    assert_eq!(
        ints(8, &[-128, 0, 127]).look_up(&reversed, &CONTEXT),
        Ok(ints(8, &[127, -1, -128]))
    );
    let tripled = ints(16, &(-256..=256).map(|step| 3 * step).collect::<Vec<_>>());
    assert_eq!(
        ints(16, &[-32768, 5, 32767]).look_up(&tripled, &CONTEXT),
        Ok(ints(32, &[-98304, 15, 98301]))
    );
}

#[test]
fn rescale_works_per_channel() {
    let rescale = Rescale {
        input_zero_point: Int::from_u64(8, 128),
        output_zero_point: Int::from_i64(8, -5),
        input_unsigned: true,
        output_unsigned: false,
        scale32: true,
        double_round: false,
    };
    let input = ints(8, &[131, 131, 255, 0]).reshape(&[2, 2]).unwrap();
    let result =
        rescale.apply(&input, &ints(32, &[1 << 30, 1 << 30]), &ints(8, &[31, 28]), &CONTEXT);
    assert_eq!(result, ints(8, &[-3, 7, 59, -128]).reshape(&[2, 2]));
}

proptest! {
    #[test]
    fn apply_scale_of_48_bits_is_exact(value in -1i64 << 47..1 << 47, multiplier in 0..=i32::MAX, shift in 40..63i64) {
        let exact = (i128::from(value) * i128::from(multiplier) + (1 << (shift - 1))) >> shift;
        let (multiplier, shift) = (ints(32, &[multiplier.into()]), ints(8, &[shift]));
        let result = ints(48, &[value]).apply_scale(&multiplier, &shift, false, Element::Int(32), &CONTEXT);
        let expected = i32::try_from(exact).ok().map(i64::from);
        prop_assert_eq!(result.ok().and_then(|result| result.get(0).to_i64()), expected);
    }

    #[test]
    fn apply_scale_follows_its_formula(value: i32, multiplier in 0..=i32::MAX, shift in 2..63i64, double: bool) {
        let [value, multiplier] = [value, multiplier].map(i64::from);
        let half = 1i64 << (shift - 1);
        let first = if double && shift > 31 { (value | 1).signum() << 30 } else { 0 };
        let expected = (-half..half).contains(&value).then(|| (value * multiplier + half + first) >> shift);
        let (multiplier, shift) = (ints(32, &[multiplier]), ints(8, &[shift]));
        let result = ints(32, &[value]).apply_scale(&multiplier, &shift, double, Element::Int(32), &CONTEXT);
        prop_assert_eq!(result.ok().and_then(|result| result.get(0).to_i64()), expected);
    }
}
