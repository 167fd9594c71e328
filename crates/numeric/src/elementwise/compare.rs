//! Comparisons, and the ops that pick an operand by comparing.

use std::cmp::Ordering;
use std::hint::cold_path;

use super::{IntOp, Native, Real, ScalarRule, Shortcut, Word, by_real, by_word, evaluate, held};
use crate::{Context, Element, Fault, FloatFormat, Int, Tensor};

/// The outcomes of a comparison for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate {
    /// It holds if the left operand is less.
    pub less: bool,
    /// It holds if the operands are equal.
    pub equal: bool,
    /// It holds if the left operand is greater.
    pub greater: bool,
    /// It holds if either operand is a NaN.
    pub unordered: bool,
}

impl Predicate {
    /// Holds for nothing.
    pub const NEVER: Self = Self { less: false, equal: false, greater: false, unordered: false };
    /// `==`
    pub const EQ: Self = Self { equal: true, ..Self::NEVER };
    /// `<` or `>`, so not for a NaN.
    pub const NE: Self = Self { greater: true, ..Self::LT };
    /// `<`
    pub const LT: Self = Self { less: true, ..Self::NEVER };
    /// `<=`
    pub const LE: Self = Self { equal: true, ..Self::LT };
    /// `>`
    pub const GT: Self = Self { greater: true, ..Self::NEVER };
    /// `>=`
    pub const GE: Self = Self { equal: true, ..Self::GT };
    /// Holds unless an operand is a NaN.
    pub const ORDERED: Self = Self { equal: true, ..Self::NE };

    /// Whether the predicate holds for operands in this order.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match order {
            Some(Ordering::Less) => self.less,
            Some(Ordering::Equal) => self.equal,
            Some(Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }

    /// Compares each pair of elements, with broadcasting. `signed` says how integers are read.
    pub fn apply(
        self,
        a: &Tensor,
        b: &Tensor,
        signed: bool,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let element = a.common_element(b)?;
        let definition = |[a, b]: [&Int; 2]| Ok(Some(self.scalar(element, a, b, signed)));
        evaluate([a, b], Element::BOOL, &definition, &|| self.shortcut(element, signed), context)
    }

    pub(super) fn scalar(self, element: Element, a: &Int, b: &Int, signed: bool) -> Int {
        Int::from_bool(self.holds(element.compare(a, b, signed)))
    }

    pub(super) fn shortcut(self, element: Element, signed: bool) -> Option<Shortcut<'static>> {
        match element {
            Element::Int(width) => by_word!(width, self.int_shortcut(signed)),
            Element::Float(format) => by_real!(format, self.float_shortcut()),
            Element::Complex(_) => None,
        }
    }

    fn int_shortcut<W: Word>(self, signed: bool) -> Shortcut<'static> {
        let key = W::order_key(signed);
        Shortcut::new(move |[a, b]: [W; 2]| (self.test(a ^ key, b ^ key), false))
    }

    fn float_shortcut<R: Real>(self) -> Shortcut<'static> {
        Shortcut::new(move |[a, b]: [R; 2]| {
            (self.test(a, b) | u8::from(self.unordered & (a.is_nan() | b.is_nan())), false)
        })
    }

    #[inline(always)]
    fn test<T: Native>(self, a: T, b: T) -> u8 {
        u8::from((self.less & (a < b)) | (self.equal & (a == b)) | (self.greater & (a > b)))
    }
}

impl Element {
    /// Orders two values of this kind. `signed` says how integers are read. Complex numbers are
    /// equal or unordered.
    #[inline]
    pub fn compare(self, a: &Int, b: &Int, signed: bool) -> Option<Ordering> {
        match self {
            Self::Int(_) => Some(a.compare(b, signed)),
            Self::Float(format) => format.compare(a, b),
            Self::Complex(part) => {
                let ([a, b], [c, d]) = (part.parts(a), part.parts(b));
                part.compare(&a, &c)
                    .filter(|order| order.is_eq())
                    .and(part.compare(&b, &d))
                    .filter(|order| order.is_eq())
            }
        }
    }
}

/// What a minimum or maximum makes of a NaN beside a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NanMode {
    /// The result is a NaN.
    #[default]
    Propagate,
    /// The result is the number.
    Ignore,
}

impl NanMode {
    /// `picked`, which is the minimum or maximum of `a` and `b` unless one of them is a NaN.
    #[inline(always)]
    pub(crate) fn amend<R: Real>(self, picked: R, a: R, b: R) -> R {
        if !(a.is_nan() | b.is_nan()) {
            return picked;
        }
        cold_path();
        if a.is_nan() == (self == Self::Propagate) { a } else { b }.settled([a, b])
    }
}

/// How to order elements of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    /// Whether integers are read as signed.
    pub signed: bool,
    /// What becomes of a NaN.
    pub nans: NanMode,
}

/// TOSA's minimum and maximum, for elements of any kind. They take the two zeros as equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extremum {
    /// The lesser operand, or the second of two equal ones.
    Min,
    /// The greater operand, or the first of two equal ones.
    Max,
}

impl Extremum {
    /// Picks from each pair of elements, with broadcasting.
    pub fn apply(
        self,
        a: &Tensor,
        b: &Tensor,
        order: Order,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let element = a.common_element(b)?;
        let Element::Float(format) = element else {
            return self.on_ints(order).apply(a, b, context);
        };
        let definition = |[a, b]: [&Int; 2]| self.scalar(element, a, b, order).map(Some);
        evaluate(
            [a, b],
            element,
            &definition,
            &|| by_real!(format, self.shortcut(order.nans)),
            context,
        )
    }

    /// Picks from two values of kind `element`.
    pub fn scalar(self, element: Element, a: &Int, b: &Int, order: Order) -> Result<Int, Fault> {
        held(match element {
            Element::Int(_) => self.on_ints(order).scalar(a, b)?,
            Element::Float(format) => self.of_floats(format, order.nans, a, b),
            Element::Complex(_) => return Err(Fault::unsupported("ordering complex numbers")),
        })
    }

    fn on_ints(self, Order { signed, .. }: Order) -> IntOp {
        if self == Self::Min { IntOp::Min { signed } } else { IntOp::Max { signed } }
    }

    pub(super) fn of_floats(
        self,
        format: FloatFormat,
        nans: NanMode,
        a: &Int,
        b: &Int,
    ) -> Option<Int> {
        let takes_first = match format.compare(a, b) {
            Some(order) => order.is_lt() == (self == Self::Min),
            None if nans == NanMode::Ignore && format.is_nan(a) != format.is_nan(b) => {
                format.is_nan(b)
            }
            None => return format.nan_result(&[a, b]),
        };
        Some(if takes_first { a } else { b }.clone())
    }

    /// Picks from two machine numbers, neither of them a NaN.
    #[inline(always)]
    pub(crate) fn pick<T: Native>(self, a: T, b: T) -> T {
        if (a < b) == (self == Self::Min) { a } else { b }
    }

    fn shortcut<R: Real>(self, nans: NanMode) -> Shortcut<'static> {
        Shortcut::new(move |[a, b]: [R; 2]| (nans.amend(self.pick(a, b), a, b), false))
    }
}

/// The rule that limits an `element` to the range from `low` to `high`.
pub(super) fn clamp(element: Element, bounds: [Int; 2], order: Order) -> Result<ScalarRule, Fault> {
    let [low, high] = bounds.clone();
    let are_elements = low.width() == element.width() && high.width() == element.width();
    if !are_elements || !Predicate::LE.holds(element.compare(&low, &high, order.signed)) {
        return Err(Fault::undefined("the bounds of a clamp are not a range of its type"));
    }
    let definition = move |[value]: [&Int; 1]| {
        let raised = Extremum::Max.scalar(element, value, &low, order)?;
        Extremum::Min.scalar(element, &raised, &high, order).map(Some)
    };
    Ok(ScalarRule::new(element, definition, move || match element {
        Element::Int(width) => by_word!(width, clamp_ints(bounds.each_ref(), order.signed)),
        Element::Float(format) => {
            let bounds = bounds.each_ref().map(|bound| format.to_f64(bound));
            by_real!(format, clamp_floats(bounds, order.nans))
        }
        Element::Complex(_) => None,
    }))
}

fn clamp_ints<W: Word>(bounds: [&Int; 2], signed: bool) -> Shortcut<'static> {
    let key = W::order_key(signed);
    let [low, high] = bounds.map(|bound| W::wrap(bound.sign_extend(64).low_u64()) ^ key);
    Shortcut::new(move |[a]: [W; 1]| ((a ^ key).max(low).min(high) ^ key, false))
}

fn clamp_floats<R: Real>(bounds: [f64; 2], nans: NanMode) -> Shortcut<'static> {
    let [low, high] = bounds.map(R::nearest);
    Shortcut::new(move |[a]: [R; 1]| {
        let raised = nans.amend(Extremum::Max.pick(a, low), a, low);
        (nans.amend(Extremum::Min.pick(raised, high), raised, high), false)
    })
}
