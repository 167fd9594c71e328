//! One element of a value, and how far an implementation may stray from it.

use std::fmt;

use foldir_ir::numeric::{Element, FloatFormat, Int};
use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

use super::format::Format;
use super::real::{Real, Rounding};
use super::{Outcome, Stop, undefined, unsupported};

/// What else an element may be, besides the bits that the reference computed for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Latitude {
    /// Nothing else. A NaN that was only moved is exact.
    Exact,
    /// Any NaN: arithmetic made this one.
    AnyNan,
    /// Either zero.
    AnyZero,
    /// Any number at most this far away.
    Within(f64),
    /// Any complex number whose parts, of this format, are each at most this far away.
    PartsWithin(FloatFormat, f64),
    /// Anything: the element is unspecified, or was computed from one that has latitude.
    Any,
    /// Anything, and it is undefined behaviour to depend on it.
    Poison,
}

/// An integer or a float.
#[derive(Clone, PartialEq)]
pub struct Scalar {
    element: Element,
    bits: BigUint,
    latitude: Latitude,
}

impl Scalar {
    /// What else the element may be.
    pub fn latitude(&self) -> Latitude {
        self.latitude
    }

    /// Whether an element that was `before` may be this one instead.
    pub fn refines(&self, before: &Self) -> bool {
        match (before.latitude, self.latitude) {
            (Latitude::Poison | Latitude::Any, _) => true,
            (_, Latitude::Poison) | (Latitude::Exact, Latitude::AnyNan | Latitude::AnyZero) => {
                false
            }
            (Latitude::Exact, _) => self.bits == before.bits,
            (Latitude::AnyNan, _) => self.real().is_nan(),
            (Latitude::AnyZero, _) => self.real().is_zero(),
            (Latitude::PartsWithin(format, _), _) => {
                self.parts(format).iter().zip(&before.parts(format)).all(|(a, b)| a.refines(b))
            }
            (Latitude::Within(distance), _) => {
                let error = self.real().add(&before.real().negated(), Rounding::NearestEven);
                self.bits == before.bits || error.to_f64().abs() <= distance
            }
        }
    }

    pub(super) fn from_bits(element: Element, bits: &Int) -> Self {
        let mut bytes = Vec::new();
        bits.write_le_bytes(&mut bytes);
        Self::wrapped(element, BigUint::from_bytes_le(&bytes))
    }

    pub(super) fn to_bits(&self) -> Int {
        let mut bytes = self.bits.to_bytes_le();
        bytes.resize(self.element.stored_bytes(), 0);
        Int::from_le_bytes(self.element.width(), &bytes)
    }

    /// The element whose bits are the low bits of `value`, in two's complement.
    pub(super) fn wrapped(element: Element, value: impl Into<BigInt>) -> Self {
        let mask = (BigInt::one() << element.width()) - 1u8;
        Self { element, bits: (value.into() & mask).into_parts().1, latitude: Latitude::Exact }
    }

    pub(super) fn bool(value: bool) -> Self {
        Self::wrapped(Element::BOOL, value)
    }

    pub(super) fn index(value: impl Into<BigInt>) -> Self {
        Self::wrapped(Element::Int(64), value)
    }

    pub(super) fn poison(element: Element) -> Self {
        Self::wrapped(element, 0).allowing(Latitude::Poison)
    }

    pub(super) fn unspecified(element: Element) -> Self {
        Self::wrapped(element, 0).allowing(Latitude::Any)
    }

    /// The result of arithmetic, which is unspecified if the format has no way to hold it.
    pub(super) fn rounded(element: Element, real: &Real, rounding: Rounding) -> Self {
        let Element::Float(format) = element else { return Self::unspecified(element) };
        let Some(bits) = Format::of(format).encode(real, rounding) else {
            return Self::unspecified(element);
        };
        let is_nan = Format::of(format).decode(bits).is_nan();
        let latitude = if is_nan { Latitude::AnyNan } else { Latitude::Exact };
        Self { element, bits: bits.into(), latitude }
    }

    pub(super) fn nearest(element: Element, real: &Real) -> Self {
        Self::rounded(element, real, Rounding::NearestEven)
    }

    pub(super) fn allowing(self, latitude: Latitude) -> Self {
        Self { latitude, ..self }
    }

    /// What `compute` makes of the numbers that `operands` stand for, with their poison and their
    /// latitude passed on.
    pub(super) fn derive(
        element: Element,
        operands: &[&Self],
        compute: impl FnOnce() -> Outcome<Self>,
    ) -> Outcome<Self> {
        if operands.iter().any(|operand| operand.is_poison()) {
            return Ok(Self::poison(element));
        }
        let is_settled = |x: &&Self| matches!(x.latitude, Latitude::Exact | Latitude::AnyNan);
        match compute() {
            outcome if operands.iter().all(is_settled) => outcome,
            Ok(result) => Ok(result.allowing(Latitude::Any)),
            Err(_) => Err(Self::unsettled()),
        }
    }

    fn unsettled() -> Stop {
        unsupported("depending on a value that is not fully specified")
    }

    /// The element, as something that steers the run: a condition, a position or a divisor.
    pub(super) fn decisive(&self) -> Outcome<&Self> {
        match self.latitude {
            Latitude::Exact => Ok(self),
            Latitude::Poison => Err(undefined("depends on poison")),
            _ => Err(Self::unsettled()),
        }
    }

    /// A signed size or position.
    pub(super) fn to_i64(&self) -> Outcome<i64> {
        self.decisive()?.signed().to_i64().ok_or_else(|| undefined("a size or position overflows"))
    }

    pub(super) fn element(&self) -> Element {
        self.element
    }

    pub(super) fn is_poison(&self) -> bool {
        self.latitude == Latitude::Poison
    }

    pub(super) fn is_true(&self) -> bool {
        !self.bits.is_zero()
    }

    pub(super) fn unsigned(&self) -> BigInt {
        self.bits.clone().into()
    }

    pub(super) fn signed(&self) -> BigInt {
        match self.element.width().checked_sub(1) {
            Some(top) if self.bits.bit(top.into()) => self.unsigned() - (BigInt::from(2) << top),
            _ => self.unsigned(),
        }
    }

    fn float_bits(&self) -> Option<(Format, u128)> {
        let Element::Float(format) = self.element else { return None };
        Some((Format::of(format), self.bits.to_u128()?))
    }

    /// The value of a float, or of a signed integer.
    pub(super) fn real(&self) -> Real {
        match self.float_bits() {
            Some((format, bits)) => format.decode(bits),
            None => Real::from_int(self.signed()),
        }
    }

    /// The gap between neighbouring elements of this one's size.
    pub(super) fn last_place(&self) -> f64 {
        let exponent = self.float_bits().map_or(0, |(format, _)| format.last_place(&self.real()));
        libm::exp2(exponent as f64)
    }

    /// A result of libm's, with the latitude that another library needs.
    pub(super) fn approximate(element: Element, value: f64) -> Outcome<Self> {
        let result = Self::nearest(element, &Real::from_f64(value));
        let places = match element.width() {
            ..64 => 1.0,
            64 => 4.0,
            _ => return Err(unsupported("a function of floats wider than f64")),
        };
        if result.latitude != Latitude::Exact || result.real().is_infinite() {
            return Ok(result);
        }
        let distance = places * result.last_place();
        Ok(result.allowing(Latitude::Within(distance)))
    }

    pub(super) fn is_denormal(&self) -> bool {
        self.float_bits().is_some_and(|(format, bits)| format.is_denormal(bits))
    }

    /// A float with the other sign, and every other bit kept.
    pub(super) fn negated(&self) -> Self {
        match self.float_bits().and_then(|(format, bits)| format.negate(bits)) {
            Some(bits) => Self { bits: bits.into(), ..*self },
            None if self.is_poison() => self.clone(),
            None => Self::unspecified(self.element),
        }
    }

    /// Whether a float's sign is negative, as that of a NaN may be too.
    pub(super) fn has_sign(&self) -> bool {
        let flipped = self.negated();
        flipped.latitude == self.latitude && flipped.bits < self.bits
    }

    /// A float with this sign, and every other bit kept.
    pub(super) fn with_sign(&self, is_negative: bool) -> Self {
        let result = if self.has_sign() == is_negative { self.clone() } else { self.negated() };
        match self.latitude {
            Latitude::Within(_) => result.allowing(Latitude::Any),
            _ => result,
        }
    }

    /// The same bits as another kind of element. Those of an arithmetic NaN are unspecified.
    pub(super) fn bitcast(&self, element: Element) -> Self {
        let is_kept =
            element == self.element || matches!(self.latitude, Latitude::Exact | Latitude::Poison);
        let latitude = if is_kept { self.latitude } else { Latitude::Any };
        Self { element, bits: self.bits.clone(), latitude }
    }

    /// The real and imaginary parts of a complex number.
    pub(super) fn parts(&self, format: FloatFormat) -> [Self; 2] {
        let latitude = match self.latitude {
            Latitude::PartsWithin(_, distance) => Latitude::Within(distance),
            latitude => latitude,
        };
        let part = |shift| Self::wrapped(Element::Float(format), &self.bits >> shift);
        [0, self.element.width() / 2].map(|shift| part(shift).allowing(latitude))
    }

    /// The complex number with these parts. It is unspecified unless both are exact.
    pub(super) fn from_parts(element: Element, [real, imaginary]: [&Self; 2]) -> Self {
        let whole = Self::wrapped(element, &real.bits | &imaginary.bits << (element.width() / 2));
        match [real.latitude, imaginary.latitude] {
            [Latitude::Exact, Latitude::Exact] => whole,
            both if both.contains(&Latitude::Poison) => Self::poison(element),
            _ => whole.allowing(Latitude::Any),
        }
    }

    /// An integer, truncated or sign-extended to `width`.
    pub(super) fn resized(&self, width: u32) -> Self {
        Self::wrapped(Element::Int(width), self.signed()).allowing(self.latitude)
    }

    /// One of two elements. The other one does not matter, even if it is poison.
    pub(super) fn select(&self, if_true: &Self, if_false: &Self) -> Outcome<Self> {
        let chosen = if self.is_true() { if_true } else { if_false };
        Self::derive(chosen.element, &[self], || Ok(chosen.clone()))
    }
}

impl fmt::Debug for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element {
            _ if self.is_poison() => return f.write_str("poison"),
            Element::BOOL => write!(f, "{}", self.is_true())?,
            Element::Int(_) => write!(f, "{}", self.signed())?,
            Element::Float(_) => write!(f, "{:?} ({:#x})", self.real().to_f64(), self.bits)?,
            Element::Complex(_) => write!(f, "{:#x}", self.bits)?,
        }
        match self.latitude {
            Latitude::Exact => Ok(()),
            latitude => write!(f, " or {latitude:?}"),
        }
    }
}
