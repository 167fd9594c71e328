//! Merged constants: their values before rounding, and whether rounding does them harm.

use foldhash::HashMap;
use foldir_ir::{Value, ValueId, require};
use foldir_numeric::{
    Cast, Context, Element, Extremum, FloatFormat, FloatUnary, Int, IntOp, NanMode, Order,
    Predicate, Reduction, Rounding, Tensor,
};

use super::coefficient::{product, sum, uniform, widened};

/// What is done to a value.
#[derive(Clone)]
pub(super) enum Change {
    Scale(Tensor),
    Offset(Tensor),
}

/// A constant as `base * scale`. The two are kept apart so that weights are not held in f64.
#[derive(Clone)]
pub(super) struct Unrounded {
    base: Tensor,
    scale: Option<Tensor>,
}

/// The constants that merges have made. A later merge starts from these, and so rounds once.
#[derive(Default)]
pub(super) struct Merged(pub(super) HashMap<ValueId, Unrounded>);

impl Merged {
    /// The value of any constant.
    pub(super) fn get(&self, constant: Value<'_>) -> Option<Unrounded> {
        let as_stored = || Some(Unrounded { base: constant.constant()?, scale: None });
        self.0.get(&constant.id()).cloned().or_else(as_stored)
    }
}

impl Unrounded {
    /// The value in f64.
    pub(super) fn value(&self) -> Option<Tensor> {
        let base = widened(&self.base)?;
        match &self.scale {
            Some(scale) => product(&base, scale),
            None => Some(base),
        }
    }

    pub(super) fn changed(self, change: &Change) -> Option<Self> {
        Some(match (change, &self.scale) {
            (Change::Offset(offset), _) => Self { base: sum(&self.value()?, offset)?, scale: None },
            (Change::Scale(scale), None) => Self { scale: Some(scale.clone()), ..self },
            (Change::Scale(scale), Some(earlier)) => match product(earlier, scale) {
                Some(both) if none(&vanished(&both, [earlier, scale])?) => {
                    Self { scale: Some(both), ..self }
                }
                _ => Self { base: self.value()?, scale: Some(scale.clone()) },
            },
        })
    }

    /// The value in `format`, unless an element overflows or vanishes there. Small elements are
    /// judged beside the greatest along the axes `among`.
    pub(super) fn rounded(&self, format: FloatFormat, among: &[usize]) -> Option<Tensor> {
        let (exact, element, context) = (self.value()?, Element::Float(format), Context::default());
        let rounded = Cast::Float(Rounding::NearestEven).apply(&exact, element, &context).ok()?;
        let magnitudes = |values: &Tensor| FloatUnary::Abs.apply(values, &context).ok();
        let (mut sizes, largest) =
            (magnitudes(&rounded)?, Tensor::scalar(element, format.largest()));
        require(all(&compare(Predicate::LE, &sizes, &largest)?))?;
        let least_normal = Int::one(format.width()).shl(format.precision() - 1);
        let least_normal = Tensor::scalar(element, least_normal);
        if all(&compare(Predicate::GE, &sizes, &least_normal)?) {
            return Some(rounded);
        }

        // A subnormal number has few digits, which matters unless a normal one outweighs it.
        for &axis in among {
            sizes =
                Reduction::Extreme(Extremum::Max, MAGNITUDES).apply(&sizes, axis, &context).ok()?;
        }
        let is_faint = compare(Predicate::LT, &sizes, &least_normal)?;
        let is_inexact = || compare(Predicate::NE, &widened(&rounded)?, &exact);
        require(none(&is_faint) || none(&both(&is_faint, &is_inexact()?)?))?;
        let is_lost = vanished(&rounded, [&self.base, &self.scale.clone().or(uniform(1.0, 0))?])?;
        if none(&is_lost) {
            return Some(rounded);
        }

        // Of a million weights in f16, a few are at the very bottom of the range. They stay there.
        require(self.base.element() == element && none(&both(&is_lost, &is_faint)?))?;
        let was_normal = compare(Predicate::GE, &magnitudes(&self.base)?, &least_normal)?;
        require(none(&both(&is_lost, &was_normal)?))?;
        let bits = Element::Int(format.width());
        let last_bit = Cast::Extend { signed: false }.apply(&is_lost, bits, &context).ok()?;
        IntOp::Or
            .apply(&rounded.bitcast(bits).ok()?, &last_bit, &context)
            .ok()?
            .bitcast(element)
            .ok()
    }
}

const MAGNITUDES: Order = Order { signed: false, nans: NanMode::Propagate };

/// Where `product` has a zero although neither of `factors` does.
fn vanished(product: &Tensor, factors: [&Tensor; 2]) -> Option<Tensor> {
    let to_zero = |predicate, values: &Tensor| {
        compare(predicate, values, &Tensor::zeros(values.element(), &[]))
    };
    let narrow_down = |is_lost: Tensor, factor| both(&is_lost, &to_zero(Predicate::NE, factor)?);
    factors.into_iter().try_fold(to_zero(Predicate::EQ, product)?, narrow_down)
}

fn compare(predicate: Predicate, a: &Tensor, b: &Tensor) -> Option<Tensor> {
    predicate.apply(a, b, false, &Context::default()).ok()
}

fn both(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    IntOp::And.apply(a, b, &Context::default()).ok()
}

fn all(flags: &Tensor) -> bool {
    flags.splat_value().is_some_and(|flag| !flag.is_zero())
}

fn none(flags: &Tensor) -> bool {
    flags.splat_value().is_some_and(|flag| flag.is_zero())
}
