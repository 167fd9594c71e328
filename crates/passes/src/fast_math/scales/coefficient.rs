//! Scales and offsets on their way through a graph.
//!
//! A coefficient is a tensor of f64 that has the rank of the value that it applies to, and extent 1
//! wherever it does not vary. Inside an op it has an axis for each of the op's loops.

use foldir_ir::{Subscripts, require};
use foldir_numeric::{Cast, Context, Element, FloatFormat, FloatOp, Rounding, Span, Tensor};
use smallvec::{SmallVec, smallvec};

const WIDE: Element = Element::Float(FloatFormat::F64);

/// The most elements to which a coefficient is spread so that it can pass a reshape.
const MAX_SPREAD: usize = 1 << 20;

type Extents = SmallVec<[usize; 6]>;

pub(super) fn widened(values: &Tensor) -> Option<Tensor> {
    match values.element() {
        WIDE => Some(values.clone()),
        _ => Cast::Float(Rounding::NearestEven).apply(values, WIDE, &Context::default()).ok(),
    }
}

/// The coefficient of this rank that is `value` everywhere.
pub(super) fn uniform(value: f64, rank: usize) -> Option<Tensor> {
    Some(Tensor::splat(WIDE, &vec![1; rank], FloatFormat::F64.from_f64(value)?))
}

pub(super) fn is_zero(values: &Tensor) -> bool {
    let Element::Float(format) = values.element() else { return false };
    !values.is_empty() && format.is_zero(&values.get(0)) && values.splat_value().is_some()
}

pub(super) fn product(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    combined(FloatOp::Mul(Rounding::NearestEven), a, b)
}

pub(super) fn sum(a: &Tensor, b: &Tensor) -> Option<Tensor> {
    combined(FloatOp::Add(Rounding::NearestEven), a, b)
}

pub(super) fn negated_if(is_negated: bool, values: Tensor) -> Option<Tensor> {
    if is_negated { product(&values, &uniform(-1.0, 0)?) } else { Some(values) }
}

pub(super) fn reciprocal(values: &Tensor) -> Option<Tensor> {
    combined(FloatOp::Div(Rounding::NearestEven), &uniform(1.0, 0)?, values)
}

/// The scale of a value of `shape` that is `scale` in the box of `sizes` at `starts`, and 1 around it.
pub(super) fn in_box(
    scale: &Tensor,
    starts: &[i64],
    sizes: &[i64],
    shape: &[i64],
) -> Option<Tensor> {
    require(starts.len() == shape.len() && sizes.len() == shape.len())?;
    let (mut inner, mut padding) = (Extents::from_slice(scale.shape()), vec![[0; 2]; shape.len()]);
    for axis in (0..shape.len()).filter(|&axis| sizes[axis] != shape[axis]) {
        inner[axis] = sizes[axis].try_into().ok()?;
        padding[axis] =
            [starts[axis], shape[axis].checked_sub(starts[axis])?.checked_sub(sizes[axis])?];
        require(shape[axis] >= 0)?;
    }
    let spread = (0..shape.len())
        .map(|axis| if padding[axis] == [0; 2] { inner[axis] as i64 } else { shape[axis] });
    require(count(&spread.collect::<Vec<_>>())? <= MAX_SPREAD)?;
    scale.broadcast(&inner).ok()?.pad(&padding, &uniform(1.0, 0)?, &Context::default()).ok()
}

/// Declines where each stretches the other, for the result would be dearer to read than both.
fn combined(op: FloatOp, a: &Tensor, b: &Tensor) -> Option<Tensor> {
    let stretches = |a: &Tensor, b: &Tensor| a.shape().iter().zip(b.shape()).any(|(a, b)| a > b);
    require(!(stretches(a, b) && stretches(b, a)))?;
    op.apply(a, b, &Context::default()).ok()
}

/// Whether `coefficient` broadcasts to `shape`, whatever its dynamic extents turn out to be.
pub(super) fn fits(coefficient: &Tensor, shape: &[i64]) -> bool {
    let fits = |(&own, &extent): (&usize, &i64)| own == 1 || own as i64 == extent;
    coefficient.rank() == shape.len() && coefficient.shape().iter().zip(shape).all(fits)
}

/// `values` with extent 1 along each axis where they do not vary.
pub(super) fn shrunk(mut values: Tensor) -> Option<Tensor> {
    for axis in 0..values.rank() {
        let mut spans: Vec<_> = values.shape().iter().map(|&len| Span::new(0, len)).collect();
        spans[axis] = Span::new(0, 1);
        let first = values.slice(&spans).ok()?;
        if first.len() < values.len() && first.broadcast(values.shape()).ok()? == values {
            values = first;
        }
    }
    Some(values)
}

/// The coefficient of a value of `shape`, along the `count` loops of an op with these subscripts.
pub(super) fn along_loops(
    coefficient: &Tensor,
    shape: &[i64],
    subscripts: &Subscripts,
    count: usize,
) -> Option<Tensor> {
    let seen = match &subscripts.reshaped {
        Some(seen) => reshaped(coefficient, shape, seen)?,
        None => coefficient.clone(),
    };
    moved(&seen, count, |axis| *subscripts.loops.get(axis)?)
}

/// The inverse of [`along_loops`].
pub(super) fn along_axes(
    coefficient: &Tensor,
    shape: &[i64],
    subscripts: &Subscripts,
) -> Option<Tensor> {
    let axis_of = |index| subscripts.loops.iter().position(|&own| own == Some(index));
    let seen = moved(coefficient, subscripts.loops.len(), axis_of)?;
    match &subscripts.reshaped {
        Some(own) if fits(&seen, own) => reshaped(&seen, own, shape),
        Some(_) => None,
        None => fits(&seen, shape).then_some(seen),
    }
}

/// Puts each axis along which `coefficient` varies where `target` says, among `rank` axes.
fn moved(
    coefficient: &Tensor,
    rank: usize,
    target: impl Fn(usize) -> Option<usize>,
) -> Option<Tensor> {
    let (mut shape, mut targets): (Extents, Extents) = (smallvec![1; rank], smallvec![]);
    for (axis, &extent) in coefficient.shape().iter().enumerate() {
        let to = if extent == 1 { rank } else { target(axis)? };
        if let Some(slot) = shape.get_mut(to) {
            *slot = extent;
        }
        targets.push(to);
    }
    let mut order: Extents = (0..targets.len()).collect();
    order.sort_by_key(|&axis| targets[axis]);
    coefficient.transpose(&order).ok()?.reshape(&shape).ok()
}

/// The coefficient that a value of shape `from` has once it is reshaped to `to`.
fn reshaped(coefficient: &Tensor, from: &[i64], to: &[i64]) -> Option<Tensor> {
    let varies = |&extent: &usize| extent != 1;
    let mut shape: Extents = smallvec![1; to.len()];
    let Some(first) = coefficient.shape().iter().position(varies) else {
        return coefficient.reshape(&shape).ok();
    };
    let end = coefficient.shape().iter().rposition(varies)? + 1;
    // In row-major order each number is repeated `run` times, and all of that with this `period`.
    let (run, period) = (count(from.get(end..)?)?, count(&from[first..])?);
    let holds_periods = |&axis: &usize| count(&to[axis..]).is_some_and(|len| len % period == 0);
    let start = (0..to.len()).rev().find(holds_periods)?;
    let lies_in_run = |&axis: &usize| count(&to[axis..]).is_some_and(|len| run % len == 0);
    let stop = (start..=to.len()).find(lies_in_run)?;
    require(count(&to[start..stop])? <= MAX_SPREAD)?;

    let mut one_period = Extents::from_slice(coefficient.shape());
    (first..end).for_each(|axis| one_period[axis] = from[axis] as usize);
    (start..stop).for_each(|axis| shape[axis] = to[axis] as usize);
    let numbers = coefficient.broadcast(&one_period).ok()?.reshape(&[1, period / run, 1]).ok()?;
    let spread = [count(&to[start..])? / period, period / run, run / count(&to[stop..])?];
    shrunk(numbers.broadcast(&spread).ok()?.reshape(&shape).ok()?)
}

/// The number of elements in `shape`, if it is static and has some.
fn count(shape: &[i64]) -> Option<usize> {
    let times = |count: usize, &extent: &i64| count.checked_mul(extent.try_into().ok()?);
    shape.iter().try_fold(1, times).filter(|&count| count > 0)
}
