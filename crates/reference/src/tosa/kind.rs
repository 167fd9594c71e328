//! The arithmetic helpers of the specification, on any type of element.

use std::cmp::Ordering;

use foldir_ir::numeric::Element;
use foldir_ir::{Type, TypeKind};
use num_bigint::BigInt;

use crate::real::{Real, Rounding};
use crate::step::{Step, element_of};
use crate::{Latitude, Outcome, Scalar, Value, require, undefined};

/// A type of element, and how its integers are read.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub(super) element: Element,
    pub(super) is_unsigned: bool,
}

impl Kind {
    pub(super) const I32: Self = Self::signed(Element::Int(32));

    pub(super) const fn signed(element: Element) -> Self {
        Self { element, is_unsigned: false }
    }

    /// The elements of `ty`. A quantized type is the integer that stores it, and `true` is 1.
    pub(super) fn of(ty: Type) -> Outcome<Self> {
        let stored = match ty.element().kind() {
            TypeKind::Dialect(ty) => ty.def.storage.and_then(|storage| storage(&ty.parameters)),
            _ => None,
        };
        let stored = stored.unwrap_or(ty.element());
        let is_unsigned = stored.is_unsigned() || stored == Type::BOOL;
        Ok(Self { element: element_of(ty)?, is_unsigned })
    }

    pub(super) fn of_operand(step: &Step<'_>, operand: usize) -> Outcome<Self> {
        Self::of(step.op.operands().get(operand).ok_or_else(|| step.unknown())?.ty())
    }

    pub(super) fn of_accumulator(step: &Step<'_>) -> Outcome<Self> {
        match step.attribute("acc_type")? {
            foldir_ir::Attribute::Type(ty) => Self::of(ty),
            _ => Err(step.unreadable("acc_type")),
        }
    }

    pub(super) fn unsigned_if(self, is_unsigned: bool) -> Self {
        Self { is_unsigned: self.is_unsigned || is_unsigned, ..self }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self.element, Element::Float(_))
    }

    pub(super) fn is_int(self, width: u32) -> bool {
        self.element == Element::Int(width)
    }

    pub(super) fn int(self, x: &Scalar) -> BigInt {
        if self.is_unsigned { x.unsigned() } else { x.signed() }
    }

    pub(super) fn real(self, x: &Scalar) -> Real {
        if self.is_float() { x.real() } else { Real::from_int(self.int(x)) }
    }

    /// An integer, wrapped or rounded to this type.
    pub(super) fn number(self, value: impl Into<BigInt>) -> Scalar {
        match self.element {
            Element::Int(_) => Scalar::wrapped(self.element, value),
            _ => self.round(&Real::from_int(value)),
        }
    }

    pub(super) fn round(self, real: &Real) -> Scalar {
        Scalar::nearest(self.element, real)
    }

    /// An integer that is required to fit.
    pub(super) fn fitting(self, value: BigInt) -> Outcome<Scalar> {
        let result = self.number(value.clone());
        require(self.int(&result) == value, "an integer overflows")?;
        Ok(result)
    }

    /// The integer of this type that is nearest to `value`.
    pub(super) fn clipped(self, value: BigInt) -> Scalar {
        let values = BigInt::from(1) << self.element.width();
        let least = if self.is_unsigned { BigInt::ZERO } else { -(&values >> 1u8) };
        self.number(value.clamp(least.clone(), least + values - 1))
    }

    /// The specification's `CAST`.
    pub(super) fn cast(self, x: &Scalar, from: Self) -> Outcome<Scalar> {
        Scalar::derive(self.element, &[x], || match from.real(x) {
            real if self.is_int(1) => Ok(Scalar::bool(!real.is_zero())),
            real if self.is_float() => Ok(self.round(&real)),
            _ if !from.is_float() => Ok(self.number(from.int(x))),
            Real::Nan => Err(undefined("NaN is cast to an integer")),
            real => {
                let beyond = BigInt::from(if real.is_negative() { -1 } else { 1 });
                let whole = real.in_units(0, Rounding::NearestEven);
                Ok(self.clipped(whole.unwrap_or_else(|| beyond << self.element.width())))
            }
        })
    }

    pub(super) fn add(self, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        Scalar::derive(self.element, &[a, b], || match self.element {
            Element::Int(_) => self.fitting(self.int(a) + self.int(b)),
            _ => Ok(self.round(&a.real().add(&b.real(), Rounding::NearestEven))),
        })
    }

    pub(super) fn subtract(self, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        Scalar::derive(self.element, &[a, b], || match self.element {
            Element::Int(_) => self.fitting(self.int(a) - self.int(b)),
            _ => Ok(self.round(&a.real().add(&b.real().negated(), Rounding::NearestEven))),
        })
    }

    /// The product, which wraps.
    pub(super) fn multiply(self, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        Scalar::derive(self.element, &[a, b], || match self.element {
            Element::Int(_) => Ok(self.number(self.int(a) * self.int(b))),
            _ => Ok(self.round(&a.real().multiply(&b.real()))),
        })
    }

    pub(super) fn compare(self, a: &Scalar, b: &Scalar) -> Option<Ordering> {
        self.real(a).compare(&self.real(b))
    }

    /// The operand that is further to `side`.
    pub(super) fn extreme(self, side: Side, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        // The sign of a zero decides nothing here, so it need not be settled.
        let settle = |x: &Scalar| match x.latitude() {
            Latitude::AnyZero => x.clone().allowing(Latitude::Exact),
            _ => x.clone(),
        };
        Scalar::derive(self.element, &[&settle(a), &settle(b)], || {
            Ok(match (self.compare(a, b), a.real().is_nan(), b.real().is_nan()) {
                (Some(Ordering::Equal), ..) if a != b && a.real().is_zero() => {
                    a.clone().allowing(Latitude::AnyZero)
                }
                (Some(order), ..) if order == side.order => a.clone(),
                (Some(_), ..) => b.clone(),
                (None, false, true) if side.ignores_nan => a.clone(),
                (None, true, false) if side.ignores_nan => b.clone(),
                (None, ..) => self.round(&Real::Nan),
            })
        })
    }

    /// A zero point, which only 8-bit integers may have.
    pub(super) fn zero_point(self, operand: &Value) -> Outcome<&Scalar> {
        let zero_point = operand.only()?.decisive()?;
        require(self.is_int(8) || zero_point.real().is_zero(), "a zero point is not zero")?;
        Ok(zero_point)
    }

    /// An element of kind `from`, less its zero point, in this type.
    pub(super) fn centered(self, x: &Scalar, zero_point: &Scalar, from: Self) -> Outcome<Scalar> {
        let x = self.cast(x, from)?;
        if self.is_float() { Ok(x) } else { self.subtract(&x, &self.cast(zero_point, from)?) }
    }
}

/// Whether the greater or the lesser operand wins, and what a NaN does.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub(super) order: Ordering,
    pub(super) ignores_nan: bool,
}

impl Side {
    /// The side that `name` speaks of, with the op's `nan_mode`.
    pub(super) fn of(step: &Step<'_>, name: &str) -> Self {
        let order = if name.contains("max") { Ordering::Greater } else { Ordering::Less };
        Self { order, ignores_nan: step.case("nan_mode") == Ok("IGNORE") }
    }
}
