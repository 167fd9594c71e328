//! Reductions along one axis.
//!
//! Elements are combined strictly in order, as TOSA's pseudocode has it, so a result depends on
//! neither storage nor threads. As with elementwise ops, a vector loop does the ordinary work and
//! hands the results that it defers to an exact definition.

mod lines;
mod sweep;

use self::lines::Lines;
use crate::elementwise::{DEFINITION_COST, definition_cost, held, product_cost};
use crate::tensor::element_count;
use crate::{
    Cast, Context, Element, Extremum, Fault, FloatFormat, FloatOp, Int, IntOp, NanMode, NoWrap,
    Order, Rounding, Tensor,
};

/// The most steps spent on a float splat whose running sum or product keeps changing.
const MAX_SPLAT_STEPS: usize = 1 << 26;

/// The work in each of them.
const SPLAT_STEP_COST: usize = 16;

/// The kind in which an index is found.
const INDEX: Element = Element::Int(64);

/// A way to combine the elements along an axis into one.
///
/// Floats are rounded to their own format after every step, but `bf16` is summed in `f32`: that is
/// the one wider accumulator that TOSA states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// The sum. For integers it is undefined if any partial sum overflows.
    Sum {
        /// Whether integers are read as signed.
        signed: bool,
    },
    /// The product. For integers it wraps.
    Product,
    /// The least or the greatest element.
    Extreme(Extremum, Order),
    /// The index of the first greatest element, as an `i64`. A NaN is greater than any number if
    /// NaNs propagate, and less if they are ignored.
    ArgMax(Order),
}

impl Reduction {
    /// Whether all of some booleans are true.
    pub const ALL: Self = Self::Extreme(Extremum::Min, Self::FALSE_FIRST);
    /// Whether any of some booleans is true.
    pub const ANY: Self = Self::Extreme(Extremum::Max, Self::FALSE_FIRST);

    const FALSE_FIRST: Order = Order { signed: false, nans: NanMode::Propagate };

    /// Reduces `tensor` along `axis`, which is kept with an extent of 1. A result is poison if any
    /// of its elements is.
    pub fn apply(self, tensor: &Tensor, axis: usize, context: &Context) -> Result<Tensor, Fault> {
        let mut shape = tensor.shape().to_vec();
        let len = tensor.extent(axis)?;
        shape[axis] = 1;
        let element = self.result(tensor.element());
        if let Some(mask) = tensor.poison_mask() {
            // A whole line is cleared, since its other elements must not raise a fault either.
            let poison = Self::ANY.apply(mask, axis, context)?;
            let zero = Tensor::zeros(tensor.element(), &[]);
            let cleared = poison.select(&zero, &tensor.clone().without_poison(), context)?;
            return self.apply(&cleared, axis, context)?.add_poison(&poison);
        }
        if shape.contains(&0) {
            return Ok(Tensor::zeros(element, &shape));
        }
        if let (Self::Product, Element::Int(width)) = (self, element) {
            let by_squaring = 2 * len.max(1).ilog2() as usize;
            let count = tensor.stored_splat().map_or(tensor.len(), |_| by_squaring);
            context.charge_each(count, if width > 64 { product_cost(width) } else { 0 })?;
        }
        if let Some(value) = tensor.stored_splat() {
            // Only a sum or product of floats takes a step for each copy.
            let is_stepped =
                matches!((self, element), (Self::Sum { .. } | Self::Product, Element::Float(_)));
            let steps = if is_stepped { len.min(MAX_SPLAT_STEPS) * SPLAT_STEP_COST } else { 0 };
            context.charge_each(1, steps + definition_cost(element))?;
            return Ok(Tensor::splat(
                element,
                &shape,
                self.of_copies(tensor.element(), value, len)
                    .map_err(|fault| fault.at(0, &shape))?,
            ));
        }
        if len == 1 && matches!(self, Self::Extreme(..)) {
            return Ok(tensor.clone());
        }
        let inner = element_count(&shape[axis..]);
        Lines { tensor: &*tensor.streamable(context)?, len, inner }.reduce(self, &shape, context)
    }

    fn result(self, element: Element) -> Element {
        if matches!(self, Self::ArgMax(_)) { INDEX } else { element }
    }

    /// The definition: reduces one line of values.
    fn of(self, element: Element, mut line: impl Iterator<Item = Int>) -> Result<Int, Fault> {
        let empty = || Fault::unsupported("the extreme of no elements");
        match (self, element) {
            (_, Element::Complex(_)) => Err(Fault::unsupported("reducing complex numbers")),
            (Self::Sum { signed }, Element::Int(width)) => {
                let add = IntOp::Add(NoWrap::reading(signed));
                line.try_fold(Int::zero(width), |sum, x| add.scalar(&sum, &x)?.ok_or_else(overflow))
            }
            (Self::Product, Element::Int(width)) => {
                Ok(line.fold(Int::one(width), |product, x| product.wrapping_mul(&x)))
            }
            (Self::Sum { .. }, Element::Float(format)) => {
                self.accumulate(FloatOp::Add(Rounding::NearestEven), 0.0, format, line)
            }
            (Self::Product, Element::Float(format)) => {
                self.accumulate(FloatOp::Mul(Rounding::NearestEven), 1.0, format, line)
            }
            (Self::Extreme(which, order), _) => {
                let first = line.next().ok_or_else(empty)?;
                line.try_fold(first, |best, x| which.scalar(element, &best, &x, order))
            }
            (Self::ArgMax(order), _) => {
                let is_nan = |x: &Int| element.compare(x, x, order.signed).is_none();
                let beats = |x: &Int, best: &Int| match element.compare(x, best, order.signed) {
                    Some(order) => order.is_gt(),
                    None if order.nans == NanMode::Propagate => !is_nan(best),
                    None => !is_nan(x),
                };
                let best =
                    (0..).zip(line).reduce(|best, x| if beats(&x.1, &best.1) { x } else { best });
                Ok(Int::from_u64(INDEX.width(), best.ok_or_else(empty)?.0))
            }
        }
    }

    /// Reduces `count` copies of `value`, in time that does not grow with their number.
    fn of_copies(self, element: Element, value: &Int, count: usize) -> Result<Int, Fault> {
        let copies = |count: usize| std::iter::repeat_n(value.clone(), count);
        match (self, element) {
            (Self::Sum { signed }, Element::Int(width)) => {
                let wide = width + usize::BITS;
                let sum =
                    value.extend(wide, signed).wrapping_mul(&Int::from_u64(wide, count as u64));
                let fit = Cast::Truncate(NoWrap::reading(signed));
                fit.scalar(&sum, Element::Int(wide), element)?.ok_or_else(overflow)
            }
            (Self::Product, Element::Int(width)) => {
                let digits = (0..usize::BITS - count.leading_zeros()).rev();
                Ok(digits.fold(Int::one(width), |power, digit| {
                    let square = power.wrapping_mul(&power);
                    if count >> digit & 1 == 1 { square.wrapping_mul(value) } else { square }
                }))
            }
            (Self::Sum { .. } | Self::Product, Element::Float(format)) => {
                match self.of_float_copies(format, format.to_f64(value), count)? {
                    Some(result) => held(format.from_f64(result)),
                    None if count <= 2 * MAX_SPLAT_STEPS / DEFINITION_COST => {
                        self.of(element, copies(count))
                    }
                    None if format.is_nan(value) => self.of(element, copies(1)),
                    None => Err(long_splat()),
                }
            }
            (Self::Extreme(..), Element::BOOL) if count == 0 => {
                Ok(Int::from_bool(self == Self::ALL))
            }
            _ => self.of(element, copies(count.min(2))),
        }
    }

    /// The same in a machine float, if one holds the format and the value is not a NaN.
    fn of_float_copies(
        self,
        format: FloatFormat,
        value: f64,
        count: usize,
    ) -> Result<Option<f64>, Fault> {
        Ok(Some(match (self.accumulator(format), self) {
            _ if value.is_nan() => return Ok(None),
            (FloatFormat::F32, Self::Product) => repeat(1.0, count, |x| x * value as f32)?.into(),
            (FloatFormat::F32, _) => repeat(0.0, count, |x| x + value as f32)?.into(),
            (FloatFormat::F64, Self::Product) => repeat(1.0, count, |x| x * value)?,
            (FloatFormat::F64, _) => repeat(0.0, count, |x| x + value)?,
            (narrow, _) if narrow.machine_format().is_some() => {
                let is_product = self == Self::Product;
                // Steps go from bits to bits, so that an overflow to NaN also ends the repetition.
                let step = |bits| {
                    let x = f64::from_bits(bits);
                    let next = narrow.from_f64(if is_product { x * value } else { x + value });
                    next.map_or(f64::NAN, |next| narrow.to_f64(&next)).to_bits()
                };
                let start = narrow.to_f64(&held(narrow.from_f64(u8::from(is_product).into()))?);
                f64::from_bits(repeat(start.to_bits(), count, step)?)
            }
            _ => return Ok(None),
        }))
    }

    /// The format in which sums and products of `format` are kept.
    fn accumulator(self, format: FloatFormat) -> FloatFormat {
        match (self, format) {
            (Self::Sum { .. }, FloatFormat::BF16) => FloatFormat::F32,
            _ => format,
        }
    }

    fn accumulate(
        self,
        op: FloatOp,
        identity: f64,
        format: FloatFormat,
        mut line: impl Iterator<Item = Int>,
    ) -> Result<Int, Fault> {
        let wide = self.accumulator(format);
        let total = line.try_fold(held(wide.from_f64(identity))?, |total, x| {
            op.scalar(wide, &total, &held(format.convert(&x, wide, Rounding::NearestEven))?)
        })?;
        held(wide.convert(&total, format, Rounding::NearestEven))
    }
}

fn overflow() -> Fault {
    Fault::undefined("an integer sum does not fit its type")
}

fn long_splat() -> Fault {
    Fault::limit("the reduction would take too many steps")
}

/// Applies `step` `count` times, stopping early once two more steps change nothing.
fn repeat<T: Copy + PartialEq>(start: T, count: usize, step: impl Fn(T) -> T) -> Result<T, Fault> {
    let mut value = if count % 2 == 1 { step(start) } else { start };
    for _ in 0..(count / 2).min(MAX_SPLAT_STEPS / 2) {
        let next = step(step(value));
        if next == value {
            return Ok(next);
        }
        value = next;
    }
    if count <= MAX_SPLAT_STEPS { Ok(value) } else { Err(long_splat()) }
}
