//! The operations that fit no family: they have three operands, or two kinds of them.

use super::{Real, ScalarRule, Shortcut, by_real, held, settling};
use crate::{Element, Fault, FloatFormat, Int, Rounding};

/// The widest integers whose powers are computed. The work grows with the cube of the width.
const MAX_POWER_WIDTH: u32 = 1024;

/// A set of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatClass {
    /// All but the infinities and NaNs.
    Finite,
    /// The infinities.
    Infinite,
    /// The NaNs.
    Nan,
    /// The finite ones that are neither zero nor denormal.
    Normal,
}

impl FloatClass {
    /// The test of whether a value of `format` is in the set.
    pub(super) fn test(self, format: FloatFormat) -> ScalarRule {
        let holds = move |x: &Int| match self {
            Self::Finite => format.is_finite(x),
            Self::Infinite => format.is_infinite(x),
            Self::Nan => format.is_nan(x),
            Self::Normal => format.is_finite(x) && !format.is_zero(x) && !format.is_denormal(x),
        };
        let shortcut = move || by_real!(format, self.shortcut());
        ScalarRule::new(Element::BOOL, move |[x]| Ok(Some(Int::from_bool(holds(x)))), shortcut)
    }

    fn shortcut<R: Real>(self) -> Option<Shortcut<'static>> {
        Some(match self {
            Self::Finite => Shortcut::new(|[x]: [R; 1]| (u8::from(x.is_finite()), false)),
            Self::Infinite => Shortcut::new(|[x]: [R; 1]| (u8::from(x.is_infinite()), false)),
            Self::Nan => Shortcut::new(|[x]: [R; 1]| (u8::from(x.is_nan()), false)),
            Self::Normal => return None,
        })
    }
}

pub(super) fn multiply_add(format: FloatFormat, rounding: Rounding) -> ScalarRule {
    let definition = move |operands: [&Int; 3]| held(format.fuse(operands, rounding)).map(Some);
    // A narrower format would be rounded twice.
    let shortcut = move || match (format, rounding) {
        (FloatFormat::F32, Rounding::NearestEven) => Some(fusing::<f32>()),
        (FloatFormat::F64, Rounding::NearestEven) => Some(fusing::<f64>()),
        _ => None,
    };
    ScalarRule::new(Element::Float(format), definition, shortcut)
}

fn fusing<R: Real>() -> Shortcut<'static> {
    settling(|[a, b, c]: [R; 3]| a.mul_add(b, c))
}

pub(super) fn whole_power(element: Element) -> ScalarRule {
    let definition = move |[base, exponent]: [&Int; 2]| match element {
        Element::Float(format) => power_of_float(format, base, exponent).map(Some),
        _ => power_of_int(base, exponent).map(Some),
    };
    ScalarRule::new(element, definition, || None)
}

fn is_odd(number: &Int) -> bool {
    !number.is_zero() && number.bit(0)
}

fn power_of_float(format: FloatFormat, base: &Int, exponent: &Int) -> Result<Int, Fault> {
    if format.width() > 64 {
        return Err(Fault::unsupported("an elementary function of floats wider than f64"));
    }
    // The exponent may lose its last bit as a float, so the sign is settled apart.
    let rounded = held(FloatFormat::F64.from_int(exponent, true, Rounding::NearestEven))?;
    let value = format.to_f64(base);
    let size = libm::pow(value.abs(), FloatFormat::F64.to_f64(&rounded));
    held(format.round_result(if is_odd(exponent) { size.copysign(value) } else { size }, &[base]))
}

fn power_of_int(base: &Int, exponent: &Int) -> Result<Int, Fault> {
    let one = Int::one(base.width());
    match exponent.is_negative() {
        true if base.is_zero() => Err(Fault::undefined("a negative power of zero")),
        true if base.is_one() || base.is_all_ones() => {
            Ok(if is_odd(exponent) { base.clone() } else { one })
        }
        true => Ok(Int::zero(base.width())),
        false if base.width() > MAX_POWER_WIDTH => Err(Fault::limit("the width of a power")),
        false => Ok((0..exponent.active_bits()).rev().fold(one, |power, place| {
            let square = power.wrapping_mul(&power);
            if exponent.bit(place) { square.wrapping_mul(base) } else { square }
        })),
    }
}
