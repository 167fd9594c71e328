//! Conversions between element kinds.

use crate::elementwise::{
    Native, Real, Shortcut, Word, by_real, by_word, evaluate, held, settling,
};
use crate::{Context, Element, Fault, FloatFormat, Int, NoWrap, Outcome, Rounding, Tensor};

/// A way to convert elements. [`Tensor::bitcast`] is the one that keeps their bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields say how integers are read")]
pub enum Cast {
    /// Integer to integer: extends, or truncates if the result is narrower.
    Extend { signed: bool },
    /// Integer to narrower integer, with poison for a lost value where the flags say so.
    Truncate(NoWrap),
    /// Integer to float, to nearest even.
    IntToFloat { signed: bool },
    /// Float to integer, toward zero. A NaN or a value out of range gives poison.
    FloatToInt { signed: bool },
    /// Float to integer, to nearest even and saturating. A NaN is undefined.
    SaturatingToInt { signed: bool },
    /// Float to float: see [`FloatFormat::convert`].
    Float(Rounding),
    /// Anything to boolean: whether it differs from zero.
    NonZero,
}

impl Cast {
    /// What `tosa.cast` does between two kinds, each with whether it is signed.
    pub fn tosa((from, from_signed): (Element, bool), (to, to_signed): (Element, bool)) -> Self {
        let signed = from_signed && from != Element::BOOL;
        match (from, to) {
            (_, Element::BOOL) => Self::NonZero,
            (Element::Int(_), Element::Int(_)) => Self::Extend { signed },
            (Element::Int(_), Element::Float(_)) => Self::IntToFloat { signed },
            (Element::Float(_), Element::Int(_)) => Self::SaturatingToInt { signed: to_signed },
            _ => Self::Float(Rounding::NearestEven),
        }
    }

    /// Converts each element to the kind `to`.
    pub fn apply(self, operand: &Tensor, to: Element, context: &Context) -> Result<Tensor, Fault> {
        let from = operand.element();
        evaluate(
            [operand],
            to,
            &|[value]| self.scalar(value, from, to),
            &|| self.shortcut(from, to),
            context,
        )
    }

    /// Converts one value of kind `from` to the kind `to`.
    pub fn scalar(self, value: &Int, from: Element, to: Element) -> Outcome {
        use Element::{Float, Int as Integer};
        Ok(match (self, from, to) {
            (Self::Extend { signed }, Integer(_), Integer(to)) => Some(value.extend(to, signed)),
            (Self::Truncate(flags), Integer(from), Integer(to)) if to <= from => flags
                .check(value.zero_extend(to), |kept, signed| kept.extend(from, signed) != *value),
            (Self::IntToFloat { signed }, Integer(_), Float(to)) => {
                Some(held(to.from_int(value, signed, Rounding::NearestEven))?)
            }
            (Self::FloatToInt { signed }, Float(from), Integer(to)) => {
                from.to_int(value, to, signed, Rounding::TowardZero)
            }
            (Self::SaturatingToInt { signed }, Float(from), Integer(to)) => {
                Some(saturate(from, value, to, signed)?)
            }
            (Self::Float(rounding), Float(from), Float(to)) => {
                Some(held(from.convert(value, to, rounding))?)
            }
            (Self::NonZero, Integer(_), Element::BOOL) => Some(Int::from_bool(!value.is_zero())),
            (Self::NonZero, Float(from), Element::BOOL) => {
                Some(Int::from_bool(!from.is_zero(value)))
            }
            _ => return Err(Fault::undefined("the cast does not suit its types")),
        })
    }

    pub(crate) fn shortcut(self, from: Element, to: Element) -> Option<Shortcut<'static>> {
        use Element::{Float, Int as Integer};
        match (self, from, to) {
            (Self::Extend { signed }, Integer(from), Integer(to)) => {
                by_word!(from.max(to), extend(from, signed))
            }
            (Self::Truncate(flags), Integer(from), Integer(to)) if (1..=from).contains(&to) => {
                by_word!(from, truncate(to, flags))
            }
            (Self::IntToFloat { signed }, Integer(from), Float(to)) => {
                int_to_float(from, signed, to)
            }
            (Self::FloatToInt { signed }, Float(from), Integer(to @ 1..)) => {
                by_real!(from, float_to_int(to, signed, false))
            }
            (Self::SaturatingToInt { signed }, Float(from), Integer(to @ 1..)) => {
                by_real!(from, float_to_int(to, signed, true))
            }
            (Self::Float(rounding), Float(from), Float(to)) => {
                // Reading is exact and writing rounds, so the wider machine float does it all.
                let [from, to] = [from.machine_format()?, to.machine_format()?];
                let wider = if from.width() > to.width() { from } else { to };
                by_real!(wider, quiet()).map(|copy: Shortcut| copy.rounding(rounding))
            }
            (Self::NonZero, Integer(from), Element::BOOL) => by_word!(from, non_zero()),
            (Self::NonZero, Float(from), Element::BOOL) => by_real!(from, non_zero()),
            _ => None,
        }
    }
}

fn saturate(format: FloatFormat, value: &Int, width: u32, signed: bool) -> Result<Int, Fault> {
    if format.is_nan(value) {
        return Err(Fault::undefined("a NaN is cast to an integer"));
    }
    let nearest = format.to_int(value, width, signed, Rounding::NearestEven);
    Ok(nearest.unwrap_or_else(|| match (signed, format.is_negative(value)) {
        (true, true) => Int::signed_min(width),
        (true, false) => Int::signed_max(width),
        (false, true) => Int::zero(width),
        (false, false) => Int::all_ones(width),
    }))
}

fn extend<W: Word>(from: u32, signed: bool) -> Shortcut<'static> {
    let reading = W::reading(from, signed);
    Shortcut::new(move |[a]: [W; 1]| (a & reading, false))
}

fn truncate<W: Word>(to: u32, flags: NoWrap) -> Shortcut<'static> {
    let must_be_clear = !W::reading(to, !flags.unsigned);
    Shortcut::new(move |[a]: [W; 1]| {
        (a, (flags.signed & (a.sign_extended(to) != a)) | !(a & must_be_clear).is_zero())
    })
    .deferring_only_failures()
}

fn int_to_float(from: u32, signed: bool, to: FloatFormat) -> Option<Shortcut<'static>> {
    let is_single = to.machine_format()? == FloatFormat::F32;
    let magnitude_bits = from.saturating_sub(signed.into());
    if magnitude_bits < 32
        && (to == FloatFormat::F32 || (is_single && from <= f32::MANTISSA_DIGITS))
    {
        let reading = i32::reading(from, signed);
        return Some(Shortcut::new(move |[a]: [i32; 1]| ((a & reading) as f32, false)));
    }
    // Where `f64` would round before a narrower format does, the lowest bits are folded into one.
    let low_bits = if to == FloatFormat::F64 { 0 } else { (1 << (64 - f64::MANTISSA_DIGITS)) - 1 };
    let reading = i64::reading(from, signed);
    (from <= 64).then(|| {
        Shortcut::new(move |[a]: [i64; 1]| {
            let a = a & reading;
            let magnitude = if signed { a.unsigned_abs() } else { a as u64 };
            let low_bits = if magnitude >> f64::MANTISSA_DIGITS == 0 { 0 } else { low_bits };
            let folded = ((magnitude | ((magnitude & low_bits) + low_bits)) & !low_bits) as f64;
            (if signed & (a < 0) { -folded } else { folded }, false)
        })
    })
}

fn non_zero<T: Native>() -> Shortcut<'static> {
    Shortcut::new(|[value]: [T; 1]| (u8::from(value != T::zeroed()), false))
}

fn quiet<R: Real>() -> Shortcut<'static> {
    settling(|[value]: [R; 1]| value)
}

fn float_to_int<R: Real>(width: u32, signed: bool, saturates: bool) -> Option<Shortcut<'static>> {
    match width {
        ..=32 => Some(float_to_word::<R, i32>(width, signed, saturates)),
        33..=64 => Some(float_to_word::<R, i64>(width, signed, saturates)),
        _ => None,
    }
}

fn float_to_word<R: Real, W: Word>(width: u32, signed: bool, saturates: bool) -> Shortcut<'static> {
    const REACH: f64 = (1u64 << 51) as f64;
    let end = libm::ldexp(1.0, (width - u32::from(signed)) as i32);
    let (least, greatest) = (if signed { -end } else { 0.0 }, end - 1.0);
    if saturates {
        return Shortcut::new(move |[a]: [R; 1]| {
            let value: f64 = a.as_();
            let raised = if value < least { least } else { value };
            let limited = if raised > greatest { greatest } else { raised };
            let is_within_reach = limited.abs() < REACH;
            (W::nearest(limited), !is_within_reach)
        });
    }
    let is_within_reach = end <= REACH;
    let (least, end) = (R::nearest(least.max(-REACH)), R::nearest(end.min(REACH)));
    let shortcut = Shortcut::new(move |[a]: [R; 1]| {
        let whole = a.trunc();
        let fits = (whole >= least) & (whole < end);
        (W::nearest(whole.as_()), !fits)
    });
    if is_within_reach { shortcut.deferring_only_failures() } else { shortcut }
}
