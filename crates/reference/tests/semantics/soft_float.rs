//! The reference's exact arithmetic against LLVM's soft floats, as `rustc_apfloat` has them.

use foldir_ir::numeric::{Element, FloatFormat, Int, Tensor};
use foldir_reference::{Latitude, Value, run};
use proptest::prelude::*;
use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round};

const MODES: [Round; 5] = [
    Round::NearestTiesToEven,
    Round::TowardNegative,
    Round::TowardPositive,
    Round::TowardZero,
    Round::NearestTiesToAway,
];

fn check<F: Float>(format: FloatFormat, actual: &Value, expected: F) {
    if expected.is_nan() {
        assert_eq!(actual.scalars()[0].latitude(), Latitude::AnyNan);
    } else {
        assert_eq!(actual, &value(format, expected));
    }
}

fn value(format: FloatFormat, number: impl Float) -> Value {
    let bits = Int::from_u128(format.width(), number.to_bits());
    Value::from(&Tensor::scalar(Element::Float(format), bits))
}

/// `top` holds the bits at its high end, so that its sign and exponent are those of the number.
fn number<F: Float>(top: u128) -> F {
    // Adding zero gives an `f80` its canonical pattern.
    (F::from_bits(top >> (128 - F::BITS)) + -F::ZERO).value
}

fn arithmetic<F: Float>(format: FloatFormat, a: u128, b: u128) {
    let ty = format.name();
    let ops = ["addf", "subf", "mulf", "divf", "remf"]
        .map(|op| format!("%{op} = arith.{op} %a, %b : {ty}"));
    let (ops, types) = (ops.join("\n"), [ty; 5].join(", "));
    let module = crate::parse(&format!(
        "func.func @f(%a: {ty}, %b: {ty}) -> ({types}) {{
           {ops}
           return %addf, %subf, %mulf, %divf, %remf : {types}
         }}"
    ));
    let (a, b) = (number::<F>(a), number::<F>(b));
    let results = run(&module, "f", &[value(format, a), value(format, b)]).unwrap();
    for (actual, expected) in results.iter().zip([a + b, a - b, a * b, a / b, a.c_fmod(b)]) {
        check(format, actual, expected.value);
    }
}

fn truncation<F: Float>(format: FloatFormat, wide: Quad, mode: usize)
where
    Quad: FloatConvert<F>,
{
    let ty = format.name();
    let module = crate::parse(&format!(
        "func.func @f(%a: f128) -> {ty} {{
           %r = \"arith.truncf\"(%a) {{roundingmode = {mode} : i32}} : (f128) -> {ty}
           return %r : {ty}
         }}"
    ));
    let results = run(&module, "f", &[value(FloatFormat::F128, wide)]).unwrap();
    check(format, &results[0], wide.convert_r(MODES[mode], &mut false).value);
}

/// Bits with long runs, which make ties, cancellations and special values likely.
fn bits() -> impl Strategy<Value = u128> {
    prop_oneof![
        any::<u128>(),
        (any::<u128>(), 0..128u32).prop_map(|(bits, zeros)| bits << zeros),
        (any::<u128>(), 0..24u32).prop_map(|(bits, zeros)| bits >> zeros),
        (any::<u128>(), 0..24u32).prop_map(|(bits, ones)| !(bits >> ones)),
    ]
}

proptest! {
    #[test]
    fn arithmetic_agrees(a in bits(), b in bits(), shared in 0..32u32) {
        let b = a ^ b >> shared;
        arithmetic::<Float8E4M3FN>(FloatFormat::F8E4M3FN, a, b);
        arithmetic::<BFloat>(FloatFormat::BF16, a, b);
        arithmetic::<Half>(FloatFormat::F16, a, b);
        arithmetic::<Single>(FloatFormat::F32, a, b);
        arithmetic::<Double>(FloatFormat::F64, a, b);
        arithmetic::<X87DoubleExtended>(FloatFormat::F80, a, b);
        arithmetic::<Quad>(FloatFormat::F128, a, b);
    }

    #[test]
    fn rounding_agrees(bits in bits(), exponent in -160..140, mode in 0..5usize) {
        let wide = Quad::from_bits(bits).frexp(&mut 0).scalbn(exponent);
        truncation::<BFloat>(FloatFormat::BF16, wide, mode);
        truncation::<Half>(FloatFormat::F16, wide, mode);
        truncation::<Single>(FloatFormat::F32, wide, mode);
        truncation::<Double>(FloatFormat::F64, wide, mode);
        truncation::<X87DoubleExtended>(FloatFormat::F80, wide, mode);
    }
}
