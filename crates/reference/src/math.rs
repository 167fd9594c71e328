//! The math dialect.

use foldir_ir::numeric::Element;
use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::arith::float::Rules;
use super::arith::{computed_element, map_elements};
use super::real::{Real, Rounding};
use super::step::Step;
use super::{Latitude, Outcome, Scalar, Value, require, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    let result = |at: usize| {
        let name = if name == "sincos" { ["sin", "cos"][at] } else { name };
        let element = computed_element(step, at)?;
        let rules = Rules::of(step, name, element)?;
        map_elements(step, at, |operands| match operands[0].element() {
            // Poison may stand for a negative power of zero, to which the dialect gives no meaning.
            Element::Int(_) if name == "ipowi" && operands.iter().any(|own| own.is_poison()) => {
                Err(unsupported("a power of poison"))
            }
            Element::Int(_) => Scalar::derive(element, operands, || on_integers(name, operands)),
            _ => {
                let result = on_floats(&rules, element, name, operands)?;
                Ok(rules.with_fast_math(name, operands, result))
            }
        })
    };
    (0..step.op.results().len()).map(result).collect()
}

fn on_integers(name: &str, operands: &[&Scalar]) -> Outcome<Scalar> {
    let (x, width) = (operands[0], u64::from(operands[0].element().width()));
    let value = match (name, operands) {
        ("absi", _) => x.signed().abs(),
        ("ctlz", _) => (width - x.unsigned().bits()).into(),
        ("cttz", _) => x.unsigned().trailing_zeros().unwrap_or(width).into(),
        ("ctpop", _) => x.unsigned().magnitude().count_ones().into(),
        ("ipowi", [_, n]) if !n.signed().is_negative() => {
            x.unsigned().modpow(&n.signed(), &(BigInt::one() << width))
        }
        // The reciprocal of a whole number is truncated.
        ("ipowi", [_, n]) => {
            require(x.is_true(), "a negative power of zero")?;
            (BigInt::one() / x.signed()).pow(if n.signed().bit(0) { 1 } else { 2 })
        }
        _ => return Err(unsupported(name)),
    };
    Ok(Scalar::wrapped(x.element(), value))
}

fn on_floats(rules: &Rules, element: Element, name: &str, operands: &[&Scalar]) -> Outcome<Scalar> {
    match (name, operands) {
        ("absf", [x]) => Ok(x.with_sign(false)),
        ("copysign", [_, sign]) if sign.is_poison() => Ok(Scalar::poison(element)),
        ("copysign", [x, sign]) => {
            let result = x.with_sign(sign.has_sign());
            let is_known = sign.latitude() == Latitude::Exact || result.is_poison();
            Ok(if is_known { result } else { result.allowing(Latitude::Any) })
        }
        ("clampf", [x, low, high]) => {
            rules.apply("maximumf", &[&rules.apply("minimumf", &[x, high])?, low])
        }
        _ => Scalar::derive(element, operands, || match exactly(rules, name, operands) {
            Some(result) => Ok(result),
            None => Scalar::approximate(element, about(name, operands)?),
        }),
    }
}

/// The functions that are defined to the last bit.
fn exactly(rules: &Rules, name: &str, operands: &[&Scalar]) -> Option<Scalar> {
    let x = operands[0].real();
    let is_finite = !x.is_nan() && !x.is_infinite();
    let whole = |rounding| {
        let rounded =
            x.in_units(0, rounding).map(|whole| Real::from_int(whole).with_sign(x.is_negative()));
        rules.round(rounded.as_ref().unwrap_or(&x))
    };
    Some(match (name, operands) {
        ("ceil", _) => whole(Rounding::Upward),
        ("floor", _) => whole(Rounding::Downward),
        ("trunc", _) => whole(Rounding::TowardZero),
        ("round", _) => whole(Rounding::NearestAway),
        ("roundeven", _) => whole(Rounding::NearestEven),
        ("sqrt", _) => rules.round(&square_root(&x)),
        ("fma", [_, y, z]) => rules.round(&x.multiply(&y.real()).add(&z.real(), rules.rounding)),
        ("isfinite", _) => Scalar::bool(is_finite),
        ("isinf", _) => Scalar::bool(x.is_infinite()),
        ("isnan", _) => Scalar::bool(x.is_nan()),
        ("isnormal", [own]) => Scalar::bool(is_finite && !x.is_zero() && !own.is_denormal()),
        _ => return None,
    })
}

/// The root, with its last bit set if it is inexact: it then rounds as the true one would.
fn square_root(x: &Real) -> Real {
    match x {
        _ if x.is_zero() => x.clone(),
        _ if x.is_negative() => Real::Nan,
        Real::Finite { magnitude, exponent, .. } => {
            let shift = 256 + exponent.rem_euclid(2);
            let (scaled, exponent) = (magnitude << shift, (exponent - shift) / 2);
            let mut root = scaled.sqrt();
            root.set_bit(0, root.bit(0) || !(scaled - &root * &root).is_zero());
            Real::Finite { negative: false, magnitude: root, exponent }
        }
        _ => x.clone(),
    }
}

fn about(name: &str, operands: &[&Scalar]) -> Outcome<f64> {
    let x = operands[0].real().to_f64();
    let function: fn(f64) -> f64 = match (name, operands) {
        ("atan2", [_, y]) => return Ok(libm::atan2(x, y.real().to_f64())),
        ("powf", [_, y]) => return Ok(libm::pow(x, y.real().to_f64())),
        ("fpowi", [_, n]) => {
            let size = libm::pow(x.abs(), n.signed().to_f64().unwrap_or_default());
            return Ok(if x.is_sign_negative() && n.signed().bit(0) { -size } else { size });
        }
        ("acosh", _) if x < 1.0 => return Ok(f64::NAN),
        ("rsqrt", _) => |x| 1.0 / libm::sqrt(x),
        _ => FUNCTIONS.iter().find(|own| own.0 == name).ok_or_else(|| unsupported(name))?.1,
    };
    Ok(function(x))
}

macro_rules! by_name {
    ($($name:ident),*) => { &[$((stringify!($name), libm::$name)),*] };
}

/// The ops that are named after functions of C's.
const FUNCTIONS: &[(&str, fn(f64) -> f64)] = by_name!(
    acos, acosh, asin, asinh, atan, atanh, cbrt, cos, cosh, erf, erfc, exp, exp2, expm1, log,
    log10, log1p, log2, sin, sinh, tan, tanh
);
