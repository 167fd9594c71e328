//! arith's ops that take or give floats.

use std::cmp::Ordering;

use foldir_ir::numeric::{Element, FloatFormat};
use num_traits::Signed;

use crate::real::{Real, Rounding};
use crate::step::{Step, has_flag};
use crate::{Latitude, Outcome, Scalar, unsupported};

/// What an op's attributes and result type say.
pub(crate) struct Rules {
    element: Element,
    pub(crate) rounding: Rounding,
    no_nans: bool,
    no_infinities: bool,
    no_signed_zeros: bool,
    /// Whether this extension may undo a rounding, which can reach it through any other ops.
    may_contract: bool,
    is_non_negative: bool,
    predicate: Option<i64>,
}

impl Rules {
    pub(crate) fn of(step: &Step<'_>, name: &str, element: Element) -> Outcome<Self> {
        let rounding = match step.op.attribute("roundingmode").map(|mode| mode.as_i64()) {
            None | Some(Some(0)) => Rounding::NearestEven,
            Some(Some(1)) => Rounding::Downward,
            Some(Some(2)) => Rounding::Upward,
            Some(Some(3)) => Rounding::TowardZero,
            Some(Some(4)) => Rounding::NearestAway,
            Some(_) => return Err(step.unreadable("roundingmode")),
        };
        Ok(Self {
            element,
            rounding,
            no_nans: has_flag(step.op, "fastmath", "nnan"),
            no_infinities: has_flag(step.op, "fastmath", "ninf"),
            no_signed_zeros: has_flag(step.op, "fastmath", "nsz"),
            may_contract: name == "extf" && has_flag(step.op, "fastmath", "contract"),
            is_non_negative: step.is_set("nonNeg"),
            predicate: step.integer("predicate").ok(),
        })
    }

    pub(crate) fn apply(&self, name: &str, operands: &[&Scalar]) -> Outcome<Scalar> {
        let result = match (name, operands) {
            ("negf", [a]) => a.negated(),
            (_, [a]) => Scalar::derive(self.element, operands, || self.unary(name, a))?,
            (_, [a, b]) => Scalar::derive(self.element, operands, || self.binary(name, a, b))?,
            _ => return Err(unsupported(name)),
        };
        Ok(self.with_fast_math(name, operands, result))
    }

    pub(crate) fn with_fast_math(
        &self,
        name: &str,
        operands: &[&Scalar],
        result: Scalar,
    ) -> Scalar {
        let is_excluded = |scalar: &Scalar| {
            (self.no_nans && scalar.real().is_nan())
                || (self.no_infinities && scalar.real().is_infinite())
        };
        if is_excluded(&result) || operands.iter().any(|operand| is_excluded(operand)) {
            return Scalar::poison(self.element);
        }
        let is_loose_zero = |scalar: &Scalar| {
            self.no_signed_zeros
                && matches!(scalar.element(), Element::Float(_))
                && scalar.real().is_zero()
        };
        match result.latitude() {
            Latitude::Poison => result,
            _ if self.may_contract => result.allowing(Latitude::Any),
            Latitude::Exact if is_loose_zero(&result) => result.allowing(Latitude::AnyZero),
            Latitude::Exact if name == "divf" && is_loose_zero(operands[1]) => {
                result.allowing(Latitude::Any)
            }
            _ => result,
        }
    }

    pub(crate) fn round(&self, real: &Real) -> Scalar {
        Scalar::rounded(self.element, real, self.rounding)
    }

    fn unary(&self, name: &str, a: &Scalar) -> Outcome<Scalar> {
        let poison = || Scalar::poison(self.element);
        Ok(match name {
            "flush_denormals" if a.is_denormal() => self.round(&Real::zero(a.real().is_negative())),
            "extf" | "truncf" | "convertf" | "sitofp" | "flush_denormals" => self.round(&a.real()),
            "uitofp" if self.is_non_negative && a.signed().is_negative() => poison(),
            "uitofp" => self.round(&Real::from_int(a.unsigned())),
            "fptosi" | "fptoui" => {
                let read = if name == "fptosi" { Scalar::signed } else { Scalar::unsigned };
                let whole = a.real().in_units(0, Rounding::TowardZero);
                let result = whole.clone().map(|whole| Scalar::wrapped(self.element, whole));
                result.filter(|result| Some(read(result)) == whole).unwrap_or_else(poison)
            }
            _ => return Err(unsupported(name)),
        })
    }

    fn binary(&self, name: &str, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        let (x, y) = (a.real(), b.real());
        Ok(match name {
            "addf" => self.round(&x.add(&y, self.rounding)),
            "subf" => self.round(&x.add(&y.negated(), self.rounding)),
            "mulf" => self.round(&x.multiply(&y)),
            "divf" => self.round(&x.divide(&y)),
            "remf" => self.round(&x.remainder(&y)),
            "cmpf" => Scalar::bool(self.holds(x.compare(&y))?),
            "maximumf" | "minimumf" if x.is_nan() || y.is_nan() => self.round(&Real::Nan),
            "maxnumf" | "minnumf" if x.is_zero() && y.is_zero() && a != b => {
                a.clone().allowing(Latitude::AnyZero)
            }
            "maximumf" | "maxnumf" | "maximumnumf" => {
                self.round(extreme(&x, &y, Ordering::Greater))
            }
            "minimumf" | "minnumf" | "minimumnumf" => self.round(extreme(&x, &y, Ordering::Less)),
            "scaling_extf" | "scaling_truncf" => self.scale(name, a, b)?,
            _ => return Err(unsupported(name)),
        })
    }

    fn holds(&self, order: Option<Ordering>) -> Outcome<bool> {
        // From 1 the ordered predicates, and from 8 the unordered ones in the same sequence.
        let relations =
            [Ordering::is_eq, Ordering::is_gt, Ordering::is_ge, Ordering::is_lt, Ordering::is_le];
        Ok(match self.predicate {
            Some(0) => false,
            Some(code @ 1..=5) => order.is_some_and(relations[code as usize - 1]),
            Some(6) => order.is_some_and(Ordering::is_ne),
            Some(7) => order.is_some(),
            Some(code @ 8..=12) => order.is_none_or(relations[code as usize - 8]),
            Some(13) => order.is_none_or(Ordering::is_ne),
            Some(14) => order.is_none(),
            Some(15) => true,
            _ => return Err(unsupported("this predicate")),
        })
    }

    /// Multiplies or divides by a power of two, in the wider of the op's two types.
    fn scale(&self, name: &str, input: &Scalar, scale: &Scalar) -> Outcome<Scalar> {
        let convert = |element, x: &Scalar| {
            Scalar::derive(element, &[x], || Ok(Scalar::nearest(element, &x.real())))
        };
        let extends = name == "scaling_extf";
        let wide = if extends { self.element } else { input.element() };
        let power = convert(Element::Float(FloatFormat::F8E8M0FNU), scale)?;
        let (input, power) = (convert(wide, input)?, convert(wide, &power)?);
        let operate = if extends { Real::multiply } else { Real::divide };
        let scaled = Scalar::nearest(wide, &operate(&input.real(), &power.real()));
        Scalar::derive(self.element, &[&input, &power, &scaled], || Ok(self.round(&scaled.real())))
    }
}

/// The operand that is further to `side`, where -0 is below +0 and a NaN loses to any number.
fn extreme<'a>(x: &'a Real, y: &'a Real, side: Ordering) -> &'a Real {
    match x.compare(y) {
        Some(order) if order.then(y.is_negative().cmp(&x.is_negative())) == side => x,
        None if y.is_nan() => x,
        _ => y,
    }
}
