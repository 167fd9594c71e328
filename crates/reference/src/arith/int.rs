//! arith's ops on integers.

use foldir_ir::Attribute;
use foldir_ir::numeric::Element;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::step::{Step, has_flag};
use crate::{Latitude, Outcome, Scalar, require, unsupported};

/// What an op's attributes and result type say.
pub(super) struct Rules {
    element: Element,
    no_signed_wrap: bool,
    no_unsigned_wrap: bool,
    is_exact: bool,
    is_non_negative: bool,
    predicate: Option<i64>,
}

impl Rules {
    pub(super) fn of(step: &Step<'_>, element: Element) -> Self {
        Self {
            element,
            no_signed_wrap: has_flag(step.op, "overflowFlags", "nsw"),
            no_unsigned_wrap: has_flag(step.op, "overflowFlags", "nuw"),
            is_exact: step.is_set("isExact"),
            is_non_negative: step.is_set("nonNeg"),
            predicate: match step.attribute("pred") {
                Ok(Attribute::Enum(_, case)) => Some(case.into()),
                _ => step.integer("predicate").ok(),
            },
        }
    }

    fn wrap(&self, value: impl Into<BigInt>) -> Scalar {
        Scalar::wrapped(self.element, value)
    }

    fn poison_if(&self, is_poison: bool, result: Scalar) -> Scalar {
        if is_poison { Scalar::poison(self.element) } else { result }
    }

    /// The result of an op with overflow flags, from its exact value in both readings.
    fn checked(&self, signed: BigInt, unsigned: BigInt) -> Scalar {
        let result = self.wrap(unsigned.clone());
        let wraps = (self.no_signed_wrap && result.signed() != signed)
            || (self.no_unsigned_wrap && result.unsigned() != unsigned);
        self.poison_if(wraps, result)
    }

    pub(super) fn convert(&self, name: &str, a: &Scalar) -> Outcome<Scalar> {
        Scalar::derive(self.element, &[a], || match name {
            "extsi" | "index_cast" => Ok(self.wrap(a.signed())),
            "extui" | "index_castui" => {
                let breaks_promise = self.is_non_negative && a.signed().is_negative();
                Ok(self.poison_if(breaks_promise, self.wrap(a.unsigned())))
            }
            "trunci" => Ok(self.checked(a.signed(), a.unsigned())),
            _ => Err(unsupported(name)),
        })
    }

    /// The result at position `result` of a binary op.
    pub(super) fn combine(
        &self,
        name: &str,
        result: usize,
        a: &Scalar,
        b: &Scalar,
    ) -> Outcome<Scalar> {
        if name.contains("div") || name.starts_with("rem") {
            return self.divide(name, a, b);
        }
        let (sa, sb, ua, ub) = (a.signed(), b.signed(), a.unsigned(), b.unsigned());
        let width = a.element().width();
        Scalar::derive(self.element, &[a, b], || {
            Ok(match (name, result) {
                ("addi" | "addui_extended", 0) => self.checked(sa + sb, ua + ub),
                ("subi" | "subui_extended", 0) => self.checked(sa - sb, ua - ub),
                ("muli" | "mulsi_extended" | "mului_extended", 0) => self.checked(sa * sb, ua * ub),
                ("addui_extended", _) => self.wrap((ua + ub) >> width),
                ("subui_extended", _) => self.wrap(ua < ub),
                ("mulsi_extended", _) => self.wrap((sa * sb) >> width),
                ("mului_extended", _) => self.wrap((ua * ub) >> width),
                ("andi", _) => self.wrap(ua & ub),
                ("ori", _) => self.wrap(ua | ub),
                ("xori", _) => self.wrap(ua ^ ub),
                ("maxsi", _) => self.wrap(sa.max(sb)),
                ("maxui", _) => self.wrap(ua.max(ub)),
                ("minsi", _) => self.wrap(sa.min(sb)),
                ("minui", _) => self.wrap(ua.min(ub)),
                ("shli" | "shrsi" | "shrui", _) => match ub.to_u32().filter(|&by| by < width) {
                    None => Scalar::poison(self.element),
                    Some(by) if name == "shli" => self.checked(sa << by, ua << by),
                    Some(by) => {
                        let value = if name == "shrsi" { sa } else { ua };
                        let shifted = &value >> by;
                        let loses_bits = &shifted << by != value;
                        self.poison_if(self.is_exact && loses_bits, self.wrap(shifted))
                    }
                },
                ("cmpi", _) => self.wrap(match self.predicate {
                    Some(0) => ua == ub,
                    Some(1) => ua != ub,
                    Some(2) => sa < sb,
                    Some(3) => sa <= sb,
                    Some(4) => sa > sb,
                    Some(5) => sa >= sb,
                    Some(6) => ua < ub,
                    Some(7) => ua <= ub,
                    Some(8) => ua > ub,
                    Some(9) => ua >= ub,
                    _ => return Err(unsupported("this predicate")),
                }),
                _ => return Err(unsupported(name)),
            })
        })
    }

    fn divide(&self, name: &str, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
        let is_signed = name.ends_with("si");
        let read = if is_signed { Scalar::signed } else { Scalar::unsigned };
        let (dividend, divisor) = (read(a), read(b.decisive()?));
        require(!divisor.is_zero(), "division by zero")?;
        // Poison or an unspecified element may be the least value, whose quotient overflows.
        if a.latitude() != Latitude::Exact && divisor == BigInt::from(-1) {
            return Err(unsupported("an unknown value divided by -1"));
        }
        Scalar::derive(self.element, &[a], || {
            let (quotient, remainder) = (&dividend / &divisor, &dividend % &divisor);
            let is_inexact = !remainder.is_zero();
            let is_negative = dividend.is_negative() != divisor.is_negative();
            let value = match name {
                "divsi" | "divui" => quotient,
                "ceildivsi" | "ceildivui" => quotient + u8::from(is_inexact && !is_negative),
                "floordivsi" => quotient - u8::from(is_inexact && is_negative),
                "remsi" | "remui" => remainder,
                _ => return Err(unsupported(name)),
            };
            let result = self.wrap(value.clone());
            require(read(&result) == value, "signed division overflows")?;
            Ok(self.poison_if(self.is_exact && is_inexact, result))
        })
    }
}
