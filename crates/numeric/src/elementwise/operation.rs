//! The elementwise kernels as data, so that an op can name its own and a program can hold it.

use std::fmt;
use std::sync::Arc;

use super::compare::clamp;
use super::float::finite;
use super::math::{multiply_add, whole_power};
use super::select::blend;
use super::{
    FastMath, FloatClass, FloatOp, FloatUnary, IntOp, IntUnary, NoWrap, Order, Outcome, Predicate,
    Shortcut, by_real, by_word, evaluate, of_width,
};
use crate::{Cast, Context, Element, Fault, FloatFormat, Int, Rounding, Tensor};

/// A function of one, two or three scalars.
#[derive(Clone, Debug)]
pub enum Operation {
    /// The operand itself.
    Identity,
    /// Arithmetic on two integers.
    Int(IntOp),
    /// The same, but undefined where that makes poison, as in TOSA.
    StrictInt(IntOp),
    /// A function of one integer.
    IntUnary(IntUnary),
    /// Arithmetic on two floats.
    Float(FloatOp),
    /// A function of one float.
    FloatUnary(FloatUnary),
    /// `a * b + c` on floats, rounded once.
    MultiplyAdd(Rounding),
    /// A float or a signed integer to the power of a signed integer. A negative power of an integer
    /// divides, toward zero, so that of 0 is undefined.
    WholePower,
    /// Whether a float is in a class.
    Classify(FloatClass),
    /// Whether two numbers stand in a relation.
    Compare {
        /// The relation.
        predicate: Predicate,
        /// How integers are read.
        signed: bool,
    },
    /// A conversion to this kind.
    Cast(Cast, Element),
    /// The same, but undefined where that makes poison.
    StrictCast(Cast, Element),
    /// The same bits as this kind.
    Bitcast(Element),
    /// The second operand if the first is true, and else the third. Poison in the other is ignored.
    Select,
    /// The operand, limited to the range between two bounds of its kind. That is undefined if the
    /// range is empty or has a NaN for a bound.
    Clamp([Int; 2], Order),
    /// The operand, or poison if it is a float that breaks the assumptions.
    Assume(FastMath),
    /// Any other: see [`Operation::custom`].
    Custom(ScalarRule),
}

/// An [`Operation`] on operands of known kinds: its exact definition, and perhaps a vector loop.
#[derive(Clone)]
pub struct ScalarRule {
    arity: usize,
    pub(crate) result: Element,
    pub(crate) definition: Arc<dyn Fn(&[&Int]) -> Outcome + Send + Sync>,
    pub(crate) shortcut: Arc<dyn Fn() -> Option<Shortcut<'static>> + Send + Sync>,
}

macro_rules! operations_from {
    ($($kernel:ident => $variant:ident),*) => {$(
        impl From<$kernel> for Operation {
            #[inline]
            fn from(kernel: $kernel) -> Self {
                Self::$variant(kernel)
            }
        }
    )*};
}

operations_from! {
    IntOp => Int, IntUnary => IntUnary, FloatOp => Float, FloatUnary => FloatUnary,
    FloatClass => Classify
}

impl Operation {
    /// The operation that `rule` defines, with a result of kind `element`. See [`Outcome`].
    pub fn custom<const N: usize>(
        element: Element,
        rule: impl Fn([&Int; N]) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        const { assert!(0 < N && N <= 3, "an operation has one, two or three operands") };
        let checked = move |values: [&Int; N]| of_width(rule(values), element);
        Self::Custom(ScalarRule::new(element, checked, || None))
    }

    /// The number of operands.
    #[inline]
    pub fn arity(&self) -> usize {
        match self {
            Self::Int(_) | Self::StrictInt(_) | Self::Float(_) | Self::Compare { .. } => 2,
            Self::WholePower => 2,
            Self::Select | Self::MultiplyAdd(_) => 3,
            Self::Custom(rule) => rule.arity,
            _ => 1,
        }
    }

    /// What a fold computes in its place. Any value refines poison, so flags that only make poison
    /// are dropped. A number that does not convert has no value that would do, so that fails.
    #[inline]
    #[must_use]
    pub fn when_folding(self) -> Self {
        match self {
            Self::Int(op) => Self::Int(op.without_flags()),
            Self::IntUnary(IntUnary::NonNegative) | Self::Assume(_) => Self::Identity,
            Self::Cast(Cast::Truncate(_), to) => Self::Cast(Cast::Truncate(NoWrap::NONE), to),
            Self::Cast(cast @ Cast::FloatToInt { .. }, to) => Self::StrictCast(cast, to),
            other => other,
        }
    }

    /// Whether it may fail on some operands that are all of `element`, given the second if that is
    /// known.
    pub fn may_fail(&self, element: Element, second: Option<&Int>) -> bool {
        use FloatFormat::{BF16, F16, F32, F64};
        // Other formats lack some results, or some functions.
        let is_usual = |element| matches!(element, Element::Float(F16 | BF16 | F32 | F64));
        match *self {
            Self::Int(op) => op.may_be_undefined(second),
            Self::StrictInt(op) => !matches!(
                op,
                IntOp::And | IntOp::Or | IntOp::Xor | IntOp::Min { .. } | IntOp::Max { .. }
            ),
            Self::IntUnary(op) => op == IntUnary::Abs,
            Self::Float(FloatOp::StrictPow) | Self::Cast(Cast::SaturatingToInt { .. }, _) => true,
            Self::Float(_) | Self::FloatUnary(_) | Self::MultiplyAdd(_) | Self::WholePower => {
                !is_usual(element)
            }
            Self::Cast(_, to) => matches!(to, Element::Float(_)) && !is_usual(to),
            Self::StrictCast(..) | Self::Custom(_) => true,
            Self::Clamp(..) => self.rule(&[element]).is_err(),
            Self::Identity | Self::Compare { .. } | Self::Bitcast(_) => false,
            Self::Select | Self::Assume(_) | Self::Classify(_) => false,
        }
    }

    /// Applies the operation to the elements of `operands`, with broadcasting.
    #[inline]
    pub fn apply(&self, operands: &[&Tensor], context: &Context) -> Result<Tensor, Fault> {
        match (self, operands) {
            (Self::Identity, &[a]) => Ok(a.clone()),
            (Self::Int(op), [a, b]) => op.apply(a, b, context),
            (Self::StrictInt(op), [a, b]) => op.apply_strictly(a, b, context),
            (Self::IntUnary(op), [a]) => op.apply(a, context),
            (Self::Float(op), [a, b]) => op.apply(a, b, context),
            (Self::FloatUnary(op), [a]) => op.apply(a, context),
            (Self::Compare { predicate, signed }, [a, b]) => {
                predicate.apply(a, b, *signed, context)
            }
            (Self::Cast(cast, to), [a]) => cast.apply(a, *to, context),
            (Self::Bitcast(to), [a]) => a.bitcast(*to),
            (Self::Select, [condition, a, b]) => condition.select(a, b, context),
            (Self::Assume(assumptions), [a]) => assumptions.apply(a, context),
            (_, &[a]) => self.apply_rule([a], context),
            (_, &[a, b]) => self.apply_rule([a, b], context),
            (_, &[a, b, c]) => self.apply_rule([a, b, c], context),
            _ => Err(unsuitable()),
        }
    }

    fn apply_rule<const N: usize>(
        &self,
        operands: [&Tensor; N],
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let rule = self.rule(&operands.map(Tensor::element))?;
        evaluate(
            operands,
            rule.result,
            &|values| (rule.definition)(&values),
            &*rule.shortcut,
            context,
        )
    }

    /// The operation on operands of these kinds that are not poison.
    pub(crate) fn rule(&self, operands: &[Element]) -> Result<ScalarRule, Fault> {
        use Element::{Float, Int as Integer};
        let same = |result| ScalarRule::new(result, |[a]| Ok(Some(a.clone())), || None);
        Ok(match (self.clone(), operands) {
            (Self::Identity, &[a]) | (Self::Assume(_), &[a @ Integer(_)]) => same(a),
            (Self::Bitcast(to), &[a]) if a.width() == to.width() => same(to),
            (Self::Int(op), &[a @ Integer(width), b]) if a == b => {
                ScalarRule::new(a, move |[a, b]| op.scalar(a, b), move || op.shortcut(width))
            }
            (Self::StrictInt(op), &[a @ Integer(width), b]) if a == b => {
                ScalarRule::new(a, move |[a, b]| op.strict_scalar(a, b), move || op.shortcut(width))
            }
            (Self::IntUnary(op), &[a @ Integer(width)]) => {
                ScalarRule::new(a, move |[a]| op.scalar(a), move || op.shortcut(width))
            }
            (Self::Float(op), &[a @ Float(format), b]) if a == b => {
                let definition = move |[a, b]: [&Int; 2]| op.scalar(format, a, b).map(Some);
                ScalarRule::new(a, definition, move || op.shortcut(format))
            }
            (Self::FloatUnary(op), &[a @ Float(format)]) => ScalarRule::new(
                a,
                move |[a]| op.scalar(format, a).map(Some),
                move || op.shortcut(format),
            ),
            (Self::MultiplyAdd(rounding), &[a @ Float(format), b, c]) if a == b && a == c => {
                multiply_add(format, rounding)
            }
            (Self::WholePower, &[base @ (Float(_) | Integer(_)), Integer(_)]) => whole_power(base),
            (Self::Classify(class), &[Float(format)]) => class.test(format),
            (Self::Compare { predicate, signed }, &[kind, b]) if kind == b => {
                let definition =
                    move |[a, b]: [&Int; 2]| Ok(Some(predicate.scalar(kind, a, b, signed)));
                ScalarRule::new(Element::BOOL, definition, move || predicate.shortcut(kind, signed))
            }
            (Self::Cast(cast, to), &[from]) => ScalarRule::new(
                to,
                move |[a]| cast.scalar(a, from, to),
                move || cast.shortcut(from, to),
            ),
            (Self::StrictCast(cast, to), &[from]) => {
                let definition = move |[a]: [&Int; 1]| {
                    let converted = cast.scalar(a, from, to)?;
                    converted.map(Some).ok_or(Fault::undefined("an element does not convert"))
                };
                ScalarRule::new(to, definition, move || cast.shortcut(from, to))
            }
            (Self::Select, &[Element::BOOL, kind, b]) if kind == b => {
                let definition = |[condition, a, b]: [&Int; 3]| {
                    Ok(Some(if condition.is_zero() { b } else { a }.clone()))
                };
                ScalarRule::new(kind, definition, move || by_word!(kind.width(), blend()))
            }
            (Self::Clamp(bounds, order), &[a]) => clamp(a, bounds, order)?,
            (Self::Assume(assumptions), &[a @ Float(format)]) => {
                let definition =
                    move |[a]: [&Int; 1]| Ok(assumptions.allows(format, a).then(|| a.clone()));
                ScalarRule::new(a, definition, move || by_real!(format, finite()))
            }
            (Self::Custom(rule), _) if rule.arity == operands.len() => rule,
            _ => return Err(unsuitable()),
        })
    }
}

fn unsuitable() -> Fault {
    Fault::unsupported("an operation on operands that do not suit it")
}

impl ScalarRule {
    pub(super) fn new<const N: usize>(
        result: Element,
        definition: impl Fn([&Int; N]) -> Outcome + Send + Sync + 'static,
        shortcut: impl Fn() -> Option<Shortcut<'static>> + Send + Sync + 'static,
    ) -> Self {
        let definition = move |values: &[&Int]| definition(std::array::from_fn(|at| values[at]));
        Self { arity: N, result, definition: Arc::new(definition), shortcut: Arc::new(shortcut) }
    }
}

impl fmt::Debug for ScalarRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ScalarRule({} operands -> {:?})", self.arity, self.result)
    }
}
