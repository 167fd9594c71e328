//! The folds and canonicalizations of the slice ops.

use foldir_ir::{
    ExtraRule, Index, Indices, Matched, Op, Place, Rewrite, Shape, Type, Value, fold_constants,
    require,
};

use super::window::{Window, kept_dims};
use super::{ExtractSlice, InsertSlice};
use crate::common::casts::replace_with_cast;
use crate::common::indices::set_lists;
use crate::constraints::shape_of;
use crate::{Cast, cast_to, fold_cast_into_consumer};

/// The rule `extract_slice(constant)` → a constant, for the slices that `control` accepts.
///
/// The source may have other users, so the rule can grow a module, and is no canonicalization.
/// `control` sees only slices whose operands are all constant.
///
/// ```
/// use foldir_ir::RewriteOptions;
///
/// let rule = foldir_tensor::constant_slice_rule(|slice| slice.source().has_one_use());
/// let options = RewriteOptions { extra_rules: vec![rule], ..RewriteOptions::default() };
/// ```
pub fn constant_slice_rule(
    control: impl Fn(ExtractSlice<'_>) -> bool + Send + Sync + 'static,
) -> ExtraRule {
    ExtraRule::new(ExtractSlice::DEF, "extract_slice_of_constant", move |op, rewrite| {
        require(op.operands().all(|operand| operand.constant_attribute().is_some()))?;
        require(control(op.to()?))?;
        fold_constants(op, rewrite)
    })
}

/// The type of `part` once `window` has the new `sizes`. It leaves out the same dimensions.
fn resized_part(window: &Window, part: Type, sizes: &[Index]) -> Type {
    let sizes = Index::numbers(sizes);
    let kept = kept_dims(window.sizes.numbers, shape_of(part));
    part.with_shape(&kept.map(|dim| sizes[dim]).collect::<Shape>())
}

/// The lists of `window` once its `part` is known to have the type `precise`.
fn refined_lists<'a>(window: &Window<'a>, part: Type, precise: Type) -> [Indices<'a>; 3] {
    let [offsets, mut sizes, strides] = window.lists();
    for (dim, &extent) in kept_dims(window.sizes.numbers, shape_of(part)).zip(shape_of(precise)) {
        sizes[dim] = sizes[dim].refined(extent);
    }
    [offsets, sizes, strides]
}

/// `extract_slice(t)` or `insert_slice(t, _)` → `t`, if the window is all of a static tensor
pub(super) fn whole_window(op: Op, rewrite: &mut Rewrite) -> Matched {
    let source = op.operand(0);
    require(source.ty() == op.ty())?;
    let (window, shape) = (Window::of(op), shape_of(op.ty()));
    require(window.sizes.iter().map(Index::constant).eq(shape.iter().copied().map(Some)))?;
    require(window.offsets.is_all(0) && window.strides.is_all(1))?;
    rewrite.replace(source)
}

/// The insertion that gives `whole`, if it writes a part of type `part` to the window of `op`.
fn insertion_at<'a>(whole: Value<'a>, op: Op<'a>, part: Type) -> Option<InsertSlice<'a>> {
    let insert = whole.defined_by::<InsertSlice>()?;
    (insert.source().ty() == part && Window::of(*insert) == Window::of(op)).then_some(insert)
}

/// `extract_slice(insert_slice(a, t, window), window)` → `a`
pub(super) fn extract_of_insert_slice(op: ExtractSlice, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(insertion_at(op.source(), *op, op.ty())?.source())
}

/// `insert_slice(b, insert_slice(a, t, window), window)` → `insert_slice(b, t, window)`
pub(super) fn overwritten_insertion(op: InsertSlice, rewrite: &mut Rewrite) -> Matched {
    let earlier = insertion_at(op.dest(), *op, op.source().ty())?;
    require(*earlier != *op)?;
    rewrite.set_operand(*op, 1, earlier.dest())
}

/// `insert_slice(extract_slice(t, window), t, window)` → `t`
pub(super) fn insert_of_extract_slice(op: InsertSlice, rewrite: &mut Rewrite) -> Matched {
    let extract = op.source().defined_by::<ExtractSlice>()?;
    require(extract.source() == op.dest() && Window::of(*extract) == Window::of(*op))?;
    rewrite.replace(op.dest())
}

/// `insert_slice(a, t)` → `t`, if a size is 0
pub(super) fn empty_insertion(op: InsertSlice, rewrite: &mut Rewrite) -> Matched {
    require(op.static_sizes().contains(&0) || op.sizes().any(|n| n.constant_i64() == Some(0)))?;
    rewrite.replace(op.dest())
}

/// `extract_slice(t[%c1] [%c2] [1])` → `cast(extract_slice(t[1] [2] [1]))`
pub(super) fn extract_constant_window(op: ExtractSlice, rewrite: &mut Rewrite) -> Matched {
    let window = Window::of(*op);
    let (lists, mut new) = (window.folded(op.source().ty())?, op.to_new());
    set_lists(&mut new, &lists);
    new.result_types[0] = resized_part(&window, op.ty(), &lists[1]);
    replace_with_cast(rewrite, new)
}

/// `insert_slice(a, t[%c1] [%c2] [1])` → `insert_slice(cast(a), t[1] [2] [1])`
pub(super) fn insert_constant_window<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (window, source) = (Window::of(op), op.operand(0));
    let (lists, mut new) = (window.folded(op.operand(1).ty())?, op.to_new());
    set_lists(&mut new, &lists);
    let part = resized_part(&window, source.ty(), &lists[1]);
    if !op.is::<InsertSlice>() {
        // Only insertions may be in an `scf.forall.in_parallel`.
        rewrite.set_place(Place::Before(op.parent()?.id()));
    }
    let uncast = source.precise_source().filter(|uncast| uncast.ty() == part);
    new.operands[0] = cast_to(rewrite, uncast.unwrap_or(source), part).id();
    rewrite.set_place(Place::Before(op.id()));
    rewrite.replace_with(new)
}

/// `extract_slice(cast(t))` → `extract_slice(t)`
pub(super) fn extract_slice_of_cast(op: Op, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(op, rewrite, |_, _| Some(()))
}

/// `insert_slice(cast(a), cast(t))` → `cast(insert_slice(a, t))`, with the sizes that `a` tells
pub(super) fn insert_slice_of_cast(op: Op, rewrite: &mut Rewrite) -> Matched {
    fold_cast_into_consumer(op, rewrite, |insert, types| {
        set_lists(insert, &refined_lists(&Window::of(op), op.operand(0).ty(), types[0]));
        insert.result_types.fill(types[1]);
        Some(())
    })
}

/// `cast(extract_slice(t[0] [%n] [1])): 4` → `extract_slice(t[0] [4] [1])`
pub(crate) fn cast_of_extract_slice(op: Cast, rewrite: &mut Rewrite) -> Matched {
    let slice = op.source().defined_by::<ExtractSlice>()?;
    require(op.ty().refines(slice.ty()) && op.ty() != slice.ty())?;
    let mut new = slice.to_new();
    set_lists(&mut new, &refined_lists(&Window::of(*slice), slice.ty(), op.ty()));
    new.result_types[0] = op.ty();
    rewrite.replace_with(new)
}
