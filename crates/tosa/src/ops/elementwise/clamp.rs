//! Clamping to a range.

use foldir_ir::{
    Attribute, Axiswise, Defaulted, Latitude, Matched, Rewrite, ScalarFunction, Verified, ensure,
    op, require,
};
use foldir_numeric::{Element, Extremum, Int, Operation, Order, Predicate};

use super::peepholes::{bounds_into_clamp, stretch_by_broadcast};
use super::verify_uniform;
use crate::common::axes::elementwise;
use crate::common::inference::shaped_like_input;
use crate::constraints::{FORMAT, TENSOR};
use crate::types::{is_signed, stored_element};
use crate::{NanPropagation, Number, TOSA};

op! {
    /// Each element, brought into a range. A NaN that is ignored becomes the minimum.
    Clamp = "tosa.clamp" in TOSA {
        operands: (input: TENSOR),
        attributes: (min_val: Number, max_val: Number, nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [
            ScalarFunction: clamping,
            Axiswise: elementwise::<1>,
            Latitude = Latitude::ZeroSigns,
        ],
        verify: verify_clamp,
        infer: shaped_like_input,
        rules: [clamp_to_whole_range, clamp_of_clamp],
        peepholes: [bounds_into_clamp, stretch_by_broadcast],
    }
}

impl Clamp<'_> {
    fn bounds(self) -> Option<(Int, Int)> {
        self.min_val().splat_bits().zip(self.max_val().splat_bits())
    }

    fn order(self) -> Order {
        Order { signed: is_signed(self.ty()), nans: self.nan_mode().into() }
    }

    /// Whether `predicate` holds between two of the op's elements.
    fn holds(self, a: &Int, predicate: Predicate, b: &Int) -> bool {
        let compare = |element: Element| element.compare(a, b, is_signed(self.ty()));
        predicate.holds(self.ty().storage().and_then(compare))
    }
}

fn verify_clamp(op: Clamp) -> Verified {
    verify_uniform(*op)?;
    let (element, min, max) = (stored_element(op.ty()), op.min_val(), op.max_val());
    ensure!(
        min.ty() == Some(element) && max.ty() == Some(element),
        "needs bounds of type {element}, not {min} and {max}"
    );
    let is_range = op.bounds().is_some_and(|(low, high)| op.holds(&low, Predicate::LE, &high));
    ensure!(is_range, "needs its bounds to be a range, not from {min} to {max}");
    Ok(())
}

fn clamping(op: Clamp) -> Option<ScalarFunction> {
    Some(ScalarFunction::of(Operation::Clamp(op.bounds()?.into(), op.order())))
}

/// `clamp(x, least, greatest)` → `x`
fn clamp_to_whole_range(op: Clamp, rewrite: &mut Rewrite) -> Matched {
    let (element, width) = (op.ty().element(), op.ty().element().width()?);
    let whole = match element.float_format() {
        Some(_) if op.nan_mode() == NanPropagation::Ignore => return None,
        Some(format) => (format.infinity(true)?, format.infinity(false)?),
        None if is_signed(element) => (Int::signed_min(width), Int::signed_max(width)),
        None => (Int::zero(width), Int::all_ones(width)),
    };
    require(op.bounds()? == whole)?;
    rewrite.replace(op.input())
}

/// `clamp(clamp(x, a, b), c, d)` → `clamp(x, max(a, c), min(b, d))`, where the ranges overlap
fn clamp_of_clamp(op: Clamp, rewrite: &mut Rewrite) -> Matched {
    let inner = op.input().defined_by::<Clamp>()?;
    // A NaN that passed the inner clamp would become the outer minimum, not the common one.
    require(op.nan_mode() == NanPropagation::Propagate || inner.nan_mode() == op.nan_mode())?;
    let ((a, b), (c, d)) = (inner.bounds()?, op.bounds()?);
    require(op.holds(&a, Predicate::LT, &d) && op.holds(&c, Predicate::LT, &b))?;
    let (element, ty) = (op.ty().storage()?, stored_element(op.ty()));
    let bound = |extremum: Extremum, first, second| {
        let bits = extremum.scalar(element, first, second, op.order()).ok()?;
        Some(if ty.is_float() { Attribute::Float(ty, bits) } else { Attribute::Int(ty, bits) })
    };
    let (min, max) = (bound(Extremum::Max, &a, &c)?, bound(Extremum::Min, &b, &d)?);
    rewrite.replace_with(Clamp::new(inner.input(), &min, &max, inner.nan_mode(), op.ty()))
}
