//! Operations that compute each element from those at the same position.
//!
//! An op is defined once, exactly, on [`Int`]s; that alone serves scalars, splats and rare types.
//! For dense data it may add a [`Shortcut`]: a vector loop on machine numbers that is right in the
//! ordinary case and *doubts* the rest, such as a NaN or an overflow. Doubted elements go back to
//! the definition, so the rules for poison, faults and NaNs are written only there.

mod compare;
mod fixed_point;
mod float;
mod function;
mod int;
mod machine;
mod select;
mod shortcut;

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use smallvec::SmallVec;

pub use self::compare::{Extremum, NanMode, Order, Predicate};
pub use self::fixed_point::Rescale;
pub use self::float::{FastMath, FloatOp};
pub use self::function::FloatUnary;
pub use self::int::{IntOp, IntUnary, NoWrap};
pub(crate) use self::int::{check_product_work, overflows};
pub(crate) use self::machine::{Machine, Real, Word, by_real, by_word};
pub(crate) use self::shortcut::{Shortcut, Stage, vectorized};
use crate::tensor::{Lanes, Output, fill_lanes};
use crate::{Element, Fault, FloatFormat, Int, Tensor};

/// What an op makes of one element: a value, poison (`None`), or a fault.
pub type Outcome = Result<Option<Int>, Fault>;

type Definition<'a, const N: usize> = &'a (dyn Fn([&Int; N]) -> Outcome + Sync);

/// The elements that pass through all the stages of a shortcut together, within the cache.
pub(crate) const RUN: usize = 4096;

/// The elements that go back to the definition when one of them is doubted. Fewer than this are
/// not worth a shortcut at all.
const PIECE: usize = 16;

/// The work in applying a definition to an element, where copying a byte is 1.
pub(crate) const DEFINITION_COST: usize = 128;

impl Tensor {
    /// Applies `rule` to the elements of `operands`, which broadcast to one shape, and gives a
    /// tensor of `element`.
    ///
    /// The rule runs once if all operands are splats, and on several threads if they are large.
    /// Where an operand is poison it does not run, and the result is poison.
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
        let checked = |values: [&Int; N]| match rule(values)? {
            Some(value) if value.width() != element.width() => {
                Err(Fault::undefined("the result has the wrong width"))
            }
            outcome => Ok(outcome),
        };
        evaluate(operands, element, &checked, &|| None)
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
) -> Result<Tensor, Fault> {
    let is_plain = operands.iter().all(|operand| operand.rank() == 0 && !operand.has_poison());
    match splat_values(operands) {
        Some(values) if is_plain => Ok(splat_of(definition(values)?, element, &[])),
        _ => evaluate_shaped(operands, element, definition, shortcut),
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
        splat_of(definition(values)?, element, &shape)
    } else {
        let operands = operands.iter().map(|operand| streamable(operand, &shape));
        let operands: SmallVec<[_; 3]> = operands.collect::<Result<_, _>>()?;
        let operands = std::array::from_fn(|index| &operands[index]);
        let pipeline = (operands[0].len() >= PIECE).then(shortcut).flatten();
        let pipeline = pipeline.and_then(|shortcut| shortcut.between(&operands, element));
        let (inherited, poison) = (inherited.as_ref(), Mutex::default());
        Dense { operands, element, definition, pipeline, inherited, poison }.evaluate()?
    };
    match inherited {
        Some(mask) => result.add_poison(&mask),
        None => Ok(result),
    }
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

fn streamable(operand: &Tensor, shape: &[usize]) -> Result<Tensor, Fault> {
    Ok(operand.clone().without_poison().broadcast(shape)?.streamable()?.into_owned())
}

/// An op at work on operands of one shape, not all of them splats.
struct Dense<'a, const N: usize> {
    operands: [&'a Tensor; N],
    element: Element,
    definition: Definition<'a, N>,
    pipeline: Option<shortcut::Pipeline<'a>>,
    inherited: Option<&'a Tensor>,
    /// The poison that the op itself makes, once there is any.
    poison: Mutex<Option<Output>>,
}

impl<const N: usize> Dense<'_, N> {
    fn evaluate(self) -> Result<Tensor, Fault> {
        let shape = self.operands[0].shape();
        let elements = self.operands.iter().map(|operand| operand.element()).chain([self.element]);
        let widest = elements.map(Element::lane_bytes).fold(8, usize::max);
        let cost = self.pipeline.as_ref().map_or(DEFINITION_COST, |pipeline| pipeline.cost());
        let mut output = Output::new(self.element, shape, &self.operands)?;
        let cost_per_byte = cost.div_ceil(self.element.lane_bytes());
        output.fill(RUN * 8 / widest, cost_per_byte, |start, out| self.fill_run(start, out))?;
        Ok(match self.poison.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Some(mask) => output.finish().with_poison(mask.finish()),
            None => output.finish(),
        })
    }

    fn fill_run(&self, start: usize, out: &mut [u8]) -> Result<(), Fault> {
        let lane_bytes = self.element.lane_bytes();
        let len = out.len() / lane_bytes;
        let loaded: [Lanes<u8>; N] = self.operands.map(|operand| operand.lanes(start..start + len));
        let inputs = |first: usize, count: usize| -> [&[u8]; N] {
            std::array::from_fn(|index| {
                let lane_bytes = self.operands[index].element().lane_bytes();
                &loaded[index][first * lane_bytes..][..count * lane_bytes]
            })
        };
        let is_settled = |first: usize, out: &mut [u8]| {
            let count = out.len() / lane_bytes;
            self.pipeline.as_ref().is_some_and(|fast| fast.run(&inputs(first, count), out, count))
        };
        if is_settled(0, out) {
            return Ok(());
        }
        let mut poison = Vec::new();
        for (first, piece) in (0..).step_by(PIECE).zip(out.chunks_mut(PIECE * lane_bytes)) {
            if is_settled(first, piece) {
                continue;
            }
            for (index, lane) in (first..).zip(piece.chunks_exact_mut(lane_bytes)) {
                match self.define(start + index, inputs(index, 1))? {
                    Some(value) => fill_lanes(&value, lane),
                    None => {
                        lane.fill(0);
                        poison.push(start + index);
                    }
                }
            }
        }
        self.mark_poison(&poison)
    }

    fn define(&self, index: usize, lanes: [&[u8]; N]) -> Outcome {
        if self.inherited.is_some_and(|mask| !mask.get(index).is_zero()) {
            return Ok(None);
        }
        let values: [Int; N] = std::array::from_fn(|operand| {
            Int::from_le_bytes(self.operands[operand].element().width(), lanes[operand])
        });
        (self.definition)(values.each_ref())
    }

    fn mark_poison(&self, indices: &[usize]) -> Result<(), Fault> {
        if indices.is_empty() {
            return Ok(());
        }
        let mut poison = self.poison.lock().unwrap_or_else(PoisonError::into_inner);
        let mask = match &mut *poison {
            Some(mask) => mask,
            None => {
                let mut mask =
                    Output::new(Element::BOOL, self.operands[0].shape(), &self.operands)?;
                mask.lanes_mut::<u8>().fill(0);
                poison.insert(mask)
            }
        };
        let flags = mask.lanes_mut::<u8>();
        indices.iter().for_each(|&index| flags[index] = 1);
        Ok(())
    }
}

impl Tensor {
    /// The element kind of both tensors.
    #[inline]
    fn common_element(&self, other: &Self) -> Result<Element, Fault> {
        if self.element() != other.element() {
            return Err(Fault::undefined("the operands' element types differ"));
        }
        Ok(self.element())
    }
}

impl Element {
    #[inline]
    pub(crate) fn int_width(self) -> Result<u32, Fault> {
        match self {
            Self::Int(width) => Ok(width),
            Self::Float(_) => Err(Fault::unsupported("an integer operation on floats")),
        }
    }

    #[inline]
    pub(crate) fn float_format(self) -> Result<FloatFormat, Fault> {
        match self {
            Self::Float(format) => Ok(format),
            Self::Int(_) => Err(Fault::unsupported("a float operation on integers")),
        }
    }
}

/// The fault for a result, such as a NaN or a negative number, that its float format lacks.
#[inline]
pub(crate) fn held(result: Option<Int>) -> Result<Int, Fault> {
    result.ok_or_else(|| Fault::unsupported("the float format cannot hold the result"))
}
