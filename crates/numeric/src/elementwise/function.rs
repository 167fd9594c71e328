//! Functions of one float.

use super::{FloatOp, Real, Shortcut, Word, by_real, by_word, evaluate, held, settling};
use crate::float::Specials;
use crate::{Context, Fault, FloatFormat, Int, Rounding, Tensor};

/// A function of one float. Each gives the same bits on every CPU.
///
/// Those from [`Sqrt`](Self::Sqrt) on are within a few units in the last place, and are not
/// supported for formats wider than `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatUnary {
    /// The value with its sign flipped, and every other bit kept.
    Neg,
    /// The value with its sign cleared, and every other bit kept.
    Abs,
    /// The value itself, or for a denormal the zero of its sign.
    FlushDenormal,
    /// The least whole number that is not below the value.
    Ceil,
    /// The greatest whole number that is not above the value.
    Floor,
    /// The value without its fraction.
    Trunc,
    /// The nearest whole number, away from zero on a tie.
    Round,
    /// The nearest whole number, and the even one on a tie.
    RoundEven,
    /// `1 / x`.
    Reciprocal,
    /// The square root, correctly rounded.
    Sqrt,
    /// `1 / sqrt(x)`.
    Rsqrt,
    /// The natural exponential.
    Exp,
    /// The natural logarithm.
    Log,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
    /// `1 / (1 + exp(-x))`.
    Sigmoid,
    /// The cube root.
    Cbrt,
    /// 2 to the power of the value.
    Exp2,
    /// `exp(x) - 1`.
    ExpM1,
    /// The logarithm to base 2.
    Log2,
    /// The logarithm to base 10.
    Log10,
    /// `log(1 + x)`.
    Log1p,
    /// The tangent.
    Tan,
    /// The inverse sine.
    Asin,
    /// The inverse cosine.
    Acos,
    /// The inverse tangent.
    Atan,
    /// The hyperbolic sine.
    Sinh,
    /// The hyperbolic cosine.
    Cosh,
    /// The inverse hyperbolic sine.
    Asinh,
    /// The inverse hyperbolic cosine.
    Acosh,
    /// The inverse hyperbolic tangent.
    Atanh,
    /// `1 - erf(x)`.
    Erfc,
}

/// One function at both machine precisions.
type Portable = (fn(f32) -> f32, fn(f64) -> f64);

impl FloatUnary {
    /// Applies the function to each element.
    pub fn apply(self, operand: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let format = operand.element().float_format()?;
        let definition = |[value]: [&Int; 1]| self.scalar(format, value).map(Some);
        evaluate([operand], operand.element(), &definition, &|| self.shortcut(format), context)
    }

    /// Applies the function to one value of `format`.
    pub fn scalar(self, format: FloatFormat, value: &Int) -> Result<Int, Fault> {
        if let Some((single, double)) = self.portable() {
            return in_machine_format(format, [value], |[x]| single(x), |[x]| double(x));
        }
        held(match self {
            Self::Neg => format.negate(value),
            Self::Abs if format.is_negative(value) => format.negate(value),
            Self::FlushDenormal if format.is_denormal(value) => {
                format.zero(format.is_negative(value)).or_else(|| format.zero(false))
            }
            Self::Ceil => format.round_to_whole(value, Rounding::Upward),
            Self::Floor => format.round_to_whole(value, Rounding::Downward),
            Self::Trunc => format.round_to_whole(value, Rounding::TowardZero),
            Self::Round => format.round_to_whole(value, Rounding::NearestAway),
            Self::RoundEven => format.round_to_whole(value, Rounding::NearestEven),
            Self::Reciprocal => {
                let one = held(format.from_f64(1.0))?;
                return FloatOp::Div(Rounding::NearestEven).scalar(format, &one, value);
            }
            _ => Some(value.clone()),
        })
    }

    /// The implementation of a function that is only approximated. `pxfm` rounds correctly, so its
    /// bits do not depend on the instructions that it picks, and `libm` picks none.
    fn portable(self) -> Option<Portable> {
        Some(match self {
            Self::Sqrt => (f32::sqrt, f64::sqrt),
            Self::Rsqrt => (rsqrt, rsqrt),
            Self::Exp => (pxfm::f_expf, libm::exp),
            Self::Log => (pxfm::f_logf, libm::log),
            Self::Sin => (pxfm::f_sinf, libm::sin),
            Self::Cos => (pxfm::f_cosf, libm::cos),
            Self::Tanh => (pxfm::f_tanhf, libm::tanh),
            Self::Erf => (pxfm::f_erff, libm::erf),
            Self::Cbrt => (pxfm::f_cbrtf, libm::cbrt),
            Self::Exp2 => (pxfm::f_exp2f, libm::exp2),
            Self::ExpM1 => (pxfm::f_expm1f, libm::expm1),
            Self::Log2 => (pxfm::f_log2f, libm::log2),
            Self::Log10 => (pxfm::f_log10f, libm::log10),
            Self::Log1p => (pxfm::f_log1pf, libm::log1p),
            Self::Tan => (pxfm::f_tanf, libm::tan),
            Self::Asin => (pxfm::f_asinf, libm::asin),
            Self::Acos => (pxfm::f_acosf, libm::acos),
            Self::Atan => (pxfm::f_atanf, libm::atan),
            Self::Sinh => (pxfm::f_sinhf, libm::sinh),
            Self::Cosh => (pxfm::f_coshf, libm::cosh),
            Self::Asinh => (pxfm::f_asinhf, libm::asinh),
            // libm gives a number for some large negative arguments.
            Self::Acosh => (pxfm::f_acoshf, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
            Self::Atanh => (pxfm::f_atanhf, libm::atanh),
            Self::Erfc => (pxfm::f_erfcf, libm::erfc),
            Self::Sigmoid => (
                |x| (1.0 + f64::from(pxfm::f_expf(-x))).recip() as f32,
                |x| (1.0 + libm::exp(-x)).recip(),
            ),
            _ => return None,
        })
    }

    pub(super) fn shortcut(self, format: FloatFormat) -> Option<Shortcut<'static>> {
        match (self, self.portable()) {
            (Self::Neg | Self::Abs, _) => by_word!(format.width(), self.sign_shortcut(format)),
            (Self::Sqrt | Self::Rsqrt, _) | (_, None) => {
                by_real!(format, self.inline_shortcut(format))
            }
            (_, Some((single, double))) => Some(match format.machine_format()? {
                FloatFormat::F32 => calling(single),
                _ => calling(double),
            }),
        }
    }

    fn sign_shortcut<W: Word>(self, format: FloatFormat) -> Option<Shortcut<'static>> {
        let specials = format.layout().specials;
        let is_signed = format.layout().has_sign();
        let sign = W::wrap(if is_signed { u64::MAX << (format.width() - 1) } else { 0 });
        let has_unsigned_zero = specials == Specials::NanForNegativeZero;
        let cleared = if self == Self::Abs { sign } else { W::zero() };
        (is_signed || self == Self::Abs).then(|| {
            Shortcut::new(move |[a]: [W; 1]| {
                let is_fixed = has_unsigned_zero & (a & !sign).is_zero();
                (if is_fixed { a } else { (a ^ sign) & !cleared }, false)
            })
        })
    }

    fn inline_shortcut<R: Real>(self, format: FloatFormat) -> Option<Shortcut<'static>> {
        let least_normal = R::nearest(libm::ldexp(1.0, 1 - format.layout().bias));
        let flush = move |x: R| if x.abs() < least_normal { R::zero().copysign(x) } else { x };
        Some(match self {
            // This alone keeps the bits of a NaN, which writing it would not.
            Self::FlushDenormal => Shortcut::new(move |[x]: [R; 1]| (flush(x), x.is_nan())),
            Self::Ceil => settling(|[x]: [R; 1]| x.ceil()),
            Self::Floor => settling(|[x]: [R; 1]| x.floor()),
            Self::Trunc => settling(|[x]: [R; 1]| x.trunc()),
            Self::Round => settling(|[x]: [R; 1]| x.round()),
            Self::RoundEven => settling(|[x]: [R; 1]| R::nearest(f64::round_ties_even(x.as_()))),
            Self::Sqrt => settling(|[x]: [R; 1]| x.sqrt()),
            Self::Reciprocal => settling(|[x]: [R; 1]| x.recip()),
            Self::Rsqrt => settling(|[x]: [R; 1]| rsqrt(x)),
            _ => return None,
        })
    }
}

#[inline(always)]
fn rsqrt<R: Real>(x: R) -> R {
    x.sqrt().recip()
}

fn calling<R: Real>(function: fn(R) -> R) -> Shortcut<'static> {
    settling(move |[x]| function(x)).slow()
}

/// Applies an approximated function at the precision that serves `format`, and rounds to it.
pub(super) fn in_machine_format<const N: usize>(
    format: FloatFormat,
    operands: [&Int; N],
    single: impl Fn([f32; N]) -> f32,
    double: impl Fn([f64; N]) -> f64,
) -> Result<Int, Fault> {
    if format.width() > 64 {
        return Err(Fault::unsupported("an elementary function of floats wider than f64"));
    }
    let values = operands.map(|operand| format.to_f64(operand));
    let result = match format.machine_format() {
        Some(FloatFormat::F32) => single(values.map(|value| value as f32)).into(),
        _ => double(values),
    };
    held(format.round_result(result, &operands))
}
