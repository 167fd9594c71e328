//! Float arithmetic on two operands, and fast-math assumptions.

use num_traits::AsPrimitive;

use super::function::in_machine_format;
use super::{Extremum, NanMode, Real, Shortcut, by_real, directed, evaluate, held};
use crate::float::Arithmetic;
use crate::{Context, Element, Fault, FloatFormat, Int, Rounding, Tensor};

/// An operation on two floats of one format.
///
/// The result is rounded once. If it is a NaN, it is the first NaN operand, quieted, or else the
/// positive quiet NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    /// The sum.
    Add(Rounding),
    /// The difference.
    Sub(Rounding),
    /// The product.
    Mul(Rounding),
    /// The quotient.
    Div(Rounding),
    /// The remainder with the sign of the dividend, as C's `fmod`.
    Rem,
    /// The lesser operand, where -0 is less than +0.
    Min(NanMode),
    /// The greater operand, where +0 is greater than -0.
    Max(NanMode),
    /// The power, as C's `pow`. It is the same on every CPU, but not always correctly rounded.
    Pow,
    /// The power on TOSA's domain. It is undefined unless both operands are finite, and the base
    /// is positive, or zero under a positive exponent.
    StrictPow,
    /// The angle of the point `(b, a)`, as C's `atan2`. It is as exact as the power.
    Atan2,
    /// The first operand with the sign of the second, and every other bit kept, even of a NaN.
    CopySign,
}

impl FloatOp {
    /// Applies the operation to each pair of elements, with broadcasting.
    pub fn apply(self, a: &Tensor, b: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let element = a.common_element(b)?;
        let format = element.float_format()?;
        let definition = |[a, b]: [&Int; 2]| self.scalar(format, a, b).map(Some);
        evaluate([a, b], element, &definition, &|| self.shortcut(format), context)
    }

    /// Applies the operation to two values of `format`.
    pub fn scalar(self, format: FloatFormat, a: &Int, b: &Int) -> Result<Int, Fault> {
        held(match self {
            Self::Add(rounding) => format.compute(Arithmetic::Add, a, b, rounding),
            Self::Sub(rounding) => format.compute(Arithmetic::Sub, a, b, rounding),
            Self::Mul(rounding) => format.compute(Arithmetic::Mul, a, b, rounding),
            Self::Div(rounding) => format.compute(Arithmetic::Div, a, b, rounding),
            Self::Rem => format.compute(Arithmetic::Rem, a, b, Rounding::NearestEven),
            Self::Min(_) | Self::Max(_) if format.is_zero(a) && format.is_zero(b) => {
                let takes_first = format.is_negative(a) == matches!(self, Self::Min(_));
                Some(if takes_first { a } else { b }.clone())
            }
            Self::Min(nans) => Extremum::Min.of_floats(format, nans, a, b),
            Self::Max(nans) => Extremum::Max.of_floats(format, nans, a, b),
            Self::StrictPow if !is_strict_power(format.to_f64(a), format.to_f64(b)) => {
                return Err(Fault::undefined("the operands of a power are outside its domain"));
            }
            Self::Pow | Self::StrictPow => {
                let (single, double) =
                    (|[a, b]: [f32; 2]| a.power(b), |[a, b]: [f64; 2]| a.power(b));
                return in_machine_format(format, [a, b], single, double);
            }
            Self::Atan2 => return in_machine_format(format, [a, b], angle, angle),
            Self::CopySign if format.is_negative(a) == format.is_negative(b) => Some(a.clone()),
            Self::CopySign => format.negate(a),
        })
    }

    pub(super) fn shortcut(self, format: FloatFormat) -> Option<Shortcut<'static>> {
        let (op, rounding) = match self {
            Self::Add(rounding) => (Arithmetic::Add, rounding),
            Self::Sub(rounding) => (Arithmetic::Sub, rounding),
            Self::Mul(rounding) => (Arithmetic::Mul, rounding),
            Self::Div(rounding) => (Arithmetic::Div, rounding),
            _ => return by_real!(format, self.nearest_shortcut()),
        };
        match rounding {
            Rounding::NearestEven => by_real!(format, self.nearest_shortcut()),
            _ => directed::shortcut(op, format, rounding),
        }
    }

    fn nearest_shortcut<R: Real>(self) -> Shortcut<'static> {
        match self {
            Self::Add(_) => settling(|[a, b]: [R; 2]| a + b),
            Self::Sub(_) => settling(|[a, b]: [R; 2]| a - b),
            Self::Mul(_) => settling(|[a, b]: [R; 2]| a * b),
            Self::Div(_) => settling(|[a, b]: [R; 2]| a / b),
            Self::Rem => settling(|[a, b]: [R; 2]| R::nearest(libm::fmod(a.as_(), b.as_()))).slow(),
            Self::Atan2 => settling(angle::<R>).slow(),
            Self::CopySign => {
                Shortcut::new(|[a, b]: [R; 2]| (a.copysign(b), a.is_nan() | b.is_nan()))
            }
            Self::Min(nans) | Self::Max(nans) => {
                let is_min = matches!(self, Self::Min(_));
                Shortcut::new(move |[a, b]: [R; 2]| {
                    let is_less = (a < b) | ((a == b) & a.is_sign_negative());
                    (nans.amend(if is_less == is_min { a } else { b }, a, b), false)
                })
            }
            Self::Pow | Self::StrictPow => Shortcut::new(move |[a, b]: [R; 2]| {
                let widen = AsPrimitive::<f64>::as_;
                let is_allowed = self == Self::Pow || is_strict_power(widen(a), widen(b));
                // The definition hands on quiet NaNs, for which a power may be 1.
                (a.settled([a]).power(b.settled([b])).settled([a, b]), !is_allowed)
            })
            .slow(),
        }
    }
}

/// The loop that passes finite numbers on, which meet any [`FastMath`] assumption.
pub(super) fn finite<R: Real>() -> Shortcut<'static> {
    Shortcut::new(|[a]: [R; 1]| (a, !a.is_finite()))
}

/// The loop for a function that follows the rule for NaNs.
pub(crate) fn settling<R: Real, const N: usize>(
    function: impl Fn([R; N]) -> R + Copy + Sync + 'static,
) -> Shortcut<'static> {
    Shortcut::new(move |operands| (function(operands).settled(operands), false))
}

fn angle<R: Real>([y, x]: [R; 2]) -> R {
    R::nearest(libm::atan2(y.as_(), x.as_()))
}

#[inline]
fn is_strict_power(base: f64, exponent: f64) -> bool {
    base.is_finite() && exponent.is_finite() && (base > 0.0 || (base == 0.0 && exponent > 0.0))
}

/// The fast-math flags that turn values into poison. The others only permit rewrites.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FastMath {
    /// `nnan`: a NaN operand or result is poison.
    pub no_nans: bool,
    /// `ninf`: an infinite operand or result is poison.
    pub no_infinities: bool,
}

impl FastMath {
    /// `tensor`, with poison wherever it breaks the assumptions.
    pub fn apply(self, tensor: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let tensor = tensor.clone();
        let Element::Float(format) = tensor.element() else { return Ok(tensor) };
        let definition = |[value]: [&Int; 1]| Ok(Some(Int::from_bool(!self.allows(format, value))));
        let shortcut = || by_real!(format, self.test_shortcut());
        let mask = evaluate([&tensor], Element::BOOL, &definition, &shortcut, context)?;
        tensor.add_poison(&mask.without_poison())
    }

    pub(super) fn allows(self, format: FloatFormat, value: &Int) -> bool {
        !self.rules_out(format.is_nan(value), format.is_infinite(value))
    }

    #[inline(always)]
    fn rules_out(self, is_nan: bool, is_infinite: bool) -> bool {
        (self.no_nans & is_nan) | (self.no_infinities & is_infinite)
    }

    fn test_shortcut<R: Real>(self) -> Shortcut<'static> {
        Shortcut::new(move |[a]: [R; 1]| {
            (u8::from(self.rules_out(a.is_nan(), a.is_infinite())), false)
        })
    }
}
