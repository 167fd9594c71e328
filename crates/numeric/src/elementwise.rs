//! Operations that compute each element from those at the same position.
//!
//! An op is defined once, exactly, on [`Int`]s; that alone serves scalars, splats and rare types.
//! For dense data it may add a [`Shortcut`]: a vector loop on machine numbers that is right in the
//! ordinary case and *defers* the rest, such as an overflow. Those elements go to the definition,
//! so the rules for poison and faults are written only there.

mod compare;
mod dense;
mod directed;
mod fixed_point;
mod float;
mod function;
mod int;
mod math;
mod narrow;
mod native;
mod operation;
mod select;
mod shortcut;

use std::borrow::Cow;

pub use self::compare::{Extremum, NanMode, Order, Predicate};
use self::dense::Kernel;
pub use self::fixed_point::Rescale;
pub(crate) use self::float::settling;
pub use self::float::{FastMath, FloatOp};
pub use self::function::FloatUnary;
pub use self::int::{IntOp, IntUnary, NoWrap};
pub(crate) use self::int::{overflows, product_cost};
pub use self::math::FloatClass;
pub(crate) use self::narrow::Narrow;
pub(crate) use self::native::{Native, Real, Word, by_real, by_word};
pub use self::operation::{Operation, ScalarRule};
pub(crate) use self::shortcut::{Pipeline, Shortcut, Stage};
use crate::tensor::element_count;
use crate::{Context, Element, Fault, Int, Tensor};

/// What an op makes of one element: a value, poison (`None`), or a fault.
pub type Outcome = Result<Option<Int>, Fault>;

type Definition<'a, const N: usize> = &'a (dyn Fn([&Int; N]) -> Outcome + Sync);

/// The elements that pass through all the stages of a shortcut together, within the cache.
pub(crate) const RUN: usize = 4096;

/// Fewer elements than this are not worth a shortcut.
const FEW: usize = 4;

/// The work in applying a definition to an element, where copying a byte is 1.
pub(crate) const DEFINITION_COST: usize = 256;

/// The same for any element: a wide one is allocated, and goes through loops or soft floats.
pub(crate) fn definition_cost(element: Element) -> usize {
    match element.lane_bytes() {
        ..=8 => DEFINITION_COST,
        bytes => 8 * DEFINITION_COST + 4 * bytes,
    }
}

impl Tensor {
    /// Applies `rule` to the elements of `operands`, which broadcast to one shape, and gives a
    /// tensor of `element`.
    ///
    /// The rule runs once if all operands are splats, and on several threads if they are large.
    /// Where an operand is poison it does not run, and the result is poison. It has the default
    /// [`Context`]; [`Operation::custom`] takes any, and can be compiled.
    ///
    /// ```
    /// # use foldir_numeric::{Element, Int, Tensor};
    /// let bytes = Tensor::splat(Element::Int(8), &[1 << 40], Int::from_u64(8, 0b1011));
    /// let counts = Tensor::map([&bytes], Element::Int(8), |[byte]| {
    ///     Ok(Some(Int::from_u64(8, byte.count_ones().into())))
    /// });
    /// assert_eq!(counts.unwrap().splat_value(), Some(Int::from_u64(8, 3)));
    /// ```
    pub fn map<const N: usize>(
        operands: [&Self; N],
        element: Element,
        rule: impl Fn([&Int; N]) -> Outcome + Sync,
    ) -> Result<Self, Fault> {
        let checked = |values: [&Int; N]| of_width(rule(values), element);
        evaluate(operands, element, &checked, &|| None, &Context::default())
    }
}

/// The outcome of a rule that the caller wrote, unless it is no `element`.
fn of_width(outcome: Outcome, element: Element) -> Outcome {
    match outcome? {
        Some(value) if value.width() != element.width() => {
            Err(Fault::undefined("the result has the wrong width"))
        }
        outcome => Ok(outcome),
    }
}

/// The one path of every elementwise op. Plain scalars are settled here, where the definition can
/// be inlined.
#[inline(always)]
pub(crate) fn evaluate<'a, const N: usize>(
    operands: [&Tensor; N],
    element: Element,
    definition: Definition<N>,
    shortcut: &dyn Fn() -> Option<Shortcut<'a>>,
    context: &Context,
) -> Result<Tensor, Fault> {
    let is_plain = operands.iter().all(|operand| {
        operand.rank() == 0 && !operand.has_poison() && operand.element().width() <= 64
    });
    match splat_values(operands) {
        Some(values) if is_plain => Ok(splat_of(definition(values)?, element, &[])),
        _ => evaluate_shaped(operands, element, definition, shortcut, context),
    }
}

#[inline(always)]
fn splat_of(outcome: Option<Int>, element: Element, shape: &[usize]) -> Tensor {
    match outcome {
        Some(value) => Tensor::splat(element, shape, value),
        None => Tensor::poison(element, shape),
    }
}

fn evaluate_shaped<'a, const N: usize>(
    operands: [&Tensor; N],
    element: Element,
    definition: Definition<N>,
    shortcut: &dyn Fn() -> Option<Shortcut<'a>>,
    context: &Context,
) -> Result<Tensor, Fault> {
    let shape = broadcast_shape(&operands)?;
    if shape.contains(&0) {
        return Ok(Tensor::zeros(element, &shape));
    }
    let inherited = inherited_poison(&operands, &shape)?;
    if inherited.as_ref().is_some_and(|mask| mask.splat_value().is_some()) {
        return Ok(Tensor::poison(element, &shape));
    }
    let result = if let Some(values) = splat_values(operands) {
        context.charge_each(1, definition_cost(widest(&operands, element)))?;
        let outcome = definition(values).map_err(|fault| blame(fault, &operands, 0, &shape));
        splat_of(outcome?, element, &shape)
    } else {
        let pipeline = (element_count(&shape) >= FEW).then(shortcut).flatten();
        let pipeline =
            pipeline.and_then(|shortcut| shortcut.between(&operands.map(Tensor::element), element));
        let kernel = Kernel { element, definition, pipeline: pipeline.as_ref(), context };
        kernel.apply(operands, &shape, inherited.as_ref())?
    };
    match inherited {
        Some(mask) => result.add_poison(&mask),
        None => Ok(result),
    }
}

fn widest(operands: &[&Tensor], result: Element) -> Element {
    let elements = operands.iter().map(|operand| operand.element());
    elements
        .max_by_key(|element| element.width())
        .filter(|own| own.width() > result.width())
        .unwrap_or(result)
}

/// Adds to `fault` the elements of `operands` that raised it, and where those are. Whoever
/// passes scalars knows them already.
#[cold]
fn blame(fault: Fault, operands: &[&Tensor], index: usize, shape: &[usize]) -> Fault {
    if shape.is_empty() {
        return fault;
    }
    let values = operands.iter().map(|operand| operand.element().show(&operand.get(index), true));
    fault.for_values(values).at(index, shape)
}

/// The shape to which all of `operands` stretch, aligned at their last dimensions.
#[inline]
fn broadcast_shape<'a>(operands: &[&'a Tensor]) -> Result<Cow<'a, [usize]>, Fault> {
    let longest = operands.iter().map(|operand| operand.shape()).max_by_key(|shape| shape.len());
    let mut shape = Cow::Borrowed(longest.unwrap_or_default());
    for operand in operands {
        let added = shape.len() - operand.rank();
        for (dim, &extent) in (added..).zip(operand.shape()) {
            match shape[dim] {
                common if extent == common || extent == 1 => {}
                1 => shape.to_mut()[dim] = extent,
                _ => return Err(Fault::undefined("the shapes do not broadcast")),
            }
        }
    }
    Ok(shape)
}

/// The mask of the positions where some operand is poison, if there are any.
#[inline]
fn inherited_poison(operands: &[&Tensor], shape: &[usize]) -> Result<Option<Tensor>, Fault> {
    if !operands.iter().any(|operand| operand.has_poison()) {
        return Ok(None);
    }
    let mut masks = operands.iter().filter_map(|operand| operand.poison_mask());
    let union = masks.try_fold(Tensor::zeros(Element::BOOL, shape), Tensor::add_poison)?;
    Ok(union.poison_mask().cloned())
}

#[inline]
fn splat_values<const N: usize>(operands: [&Tensor; N]) -> Option<[&Int; N]> {
    let first = operands.first()?.stored_splat()?;
    let mut values = [first; N];
    for (value, operand) in values.iter_mut().zip(operands) {
        *value = operand.stored_splat()?;
    }
    Some(values)
}

/// The fault for a result, such as a NaN or a negative number, that its float format lacks.
#[inline]
pub(crate) fn held(result: Option<Int>) -> Result<Int, Fault> {
    result.ok_or_else(|| Fault::unsupported("the float format cannot hold the result"))
}
