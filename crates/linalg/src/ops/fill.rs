//! The ops that fill a tensor from scalars.

use foldir_ir::{
    ANY, AttributeKind, DYNAMIC, DerivedAttribute, I64Array, ImpliedRegion, Matched, Op, Rewrite,
    Shape, Use, Value, ValueId, ensure, require,
};
use foldir_tensor::{CollapseShape, Concat, Empty, ExpandShape, Extract, InsertSlice, Pad};

use super::named::{
    NAMED_FORMAT, Notation, memoized_maps, noted_loops, same_shape_loops, verify_named,
};
use crate::common::declare::*;
use crate::common::payload::{IMPLIED_REGION, Payload};
use crate::constraints::{is_array, shape_of};

/// The most insertions in a row that are followed from a fill.
const MAX_INSERTIONS: usize = 16;

structured! { op! {
    /// The output with the one input in each element.
    Fill = "linalg.fill" {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        format: NAMED_FORMAT,
        loops: same_shape_loops,
        interfaces: [Payload = Payload::Move, ImpliedRegion = IMPLIED_REGION],
        verify: |op: Op| {
            verify_named(op)?;
            ensure!(!is_array(op.operand(0).ty()), "needs a scalar, not {}", op.operand(0).ty());
            Ok(())
        },
        rules: [users_of_fill, padding_into_fill],
    }
}}

structured! { op! {
    /// A matrix of pseudo-random numbers, from their least and greatest and a seed.
    FillRng2D = "linalg.fill_rng_2d" {
        operands: (inputs: [ANY], outputs: [SHAPED]),
        format: NAMED_FORMAT,
        loops: noted_loops,
        interfaces: [
            Payload = Payload::Random,
            Notation = Notation("mn: -> m n"),
            ImpliedRegion = IMPLIED_REGION,
            DerivedAttribute: memoized_maps,
        ],
        verify: verify_named,
    }
}}

/// The scalar in each element of `tensor`, if that is a fill.
pub(super) fn filling(tensor: Value<'_>) -> Option<Value<'_>> {
    Some(tensor.defined_by::<Fill>()?.operand(0))
}

/// Whether two scalars are sure to be equal.
pub(super) fn are_equal(a: Value<'_>, b: Value<'_>) -> bool {
    a == b || (a.is_constant() && a.constant_attribute() == b.constant_attribute())
}

/// Replaces the root by a fill of `init` with what `filled` is filled with.
pub(super) fn refill(rewrite: &mut Rewrite, filled: Value, init: Value) -> Matched {
    let scalar = filling(filled).filter(|scalar| scalar.ty() == init.ty().element())?;
    rewrite.replace_with(Fill::new([scalar], [init], [init.ty()]))
}

/// `copy(fill(v) into y)` → `fill(v into y)`
pub(super) fn copy_of_fill(op: Op, rewrite: &mut Rewrite) -> Matched {
    refill(rewrite, op.operand(0), op.operand(1))
}

/// `extract(fill(v))` → `v`, and `op(fill(v))` → `fill(v)` for a reshape, a concatenation of such
/// fills, and padding with `v`
///
/// The ops of `tensor` do not know this one, so it looks at all its users in one go.
fn users_of_fill<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (scalar, filled, mut matched) = (op.operand(0), op.results().next()?, None);
    let is_alike = |value| filling(value).is_some_and(|own| are_equal(own, scalar));
    for user in filled.uses().filter(|usage| usage.position() == 0).map(Use::user) {
        rewrite.move_to(user);
        let init = if user.is::<Extract>() {
            matched = rewrite.replace(scalar);
            continue;
        } else if user.is::<Pad>() && user.ty().has_static_shape() && pads_with(user, scalar) {
            Empty::new(None::<ValueId>, user.ty())
        } else if user.is::<ExpandShape>()
            || user.is::<CollapseShape>()
            || (user.is::<Concat>() && user.operands().all(is_alike))
        {
            let mut same = user.to_new();
            let unfilled =
                |value: Value<'a>| value.defined_by::<Fill>().map_or(value, |own| own.operand(1));
            same.operands = user.operands().map(|value| unfilled(value).id()).collect();
            same
        } else {
            continue;
        };
        let init = rewrite.add(init);
        matched = refill(rewrite, filled, init);
    }
    matched
}

/// `insert_slice(pad(x, v), fill(v))` → `insert_slice(x, fill(v))`, also after insertions elsewhere
fn padding_into_fill(op: Op, rewrite: &mut Rewrite) -> Matched {
    let filled = op.results().next()?;
    let insertion = |usage: Use<'_>| usage.user().is::<InsertSlice>() && usage.position() == 1;
    filled.uses().filter(|&usage| insertion(usage)).find_map(|first| {
        let next = |last: &Op<'_>| {
            last.result_at(0).uses().find(|&own| insertion(own)).map(|own| own.user().id())
        };
        let chain =
            std::iter::successors(Some(first.user()), |last| Some(op.body().op(next(last)?)));
        let chain = Vec::from_iter(chain.take(MAX_INSERTIONS).filter_map(Op::to::<InsertSlice>));
        (0..chain.len())
            .find_map(|at| insert_unpadded(chain[at], &chain[..at], op.operand(0), rewrite))
    })
}

/// Has `insert` leave out a padding of `scalar`, if that is already there despite the `earlier` ones.
fn insert_unpadded<'a>(
    insert: InsertSlice<'a>,
    earlier: &[InsertSlice],
    scalar: Value,
    rewrite: &mut Rewrite,
) -> Matched {
    let pad = insert.operand(0).defined_by::<Pad>().filter(|pad| pads_with(**pad, scalar))?;
    let sizes = shape_of(pad.source().ty());
    require(
        insert.operands().len() == 2 && pad.operands().len() == 1 && !sizes.contains(&DYNAMIC),
    )?;
    require(
        sizes.len() == insert.static_sizes().len()
            && pad.static_low().iter().chain(pad.static_high()).all(|&own| own >= 0),
    )?;
    let span = |op: InsertSlice, dim: usize| {
        let [start, size, step] =
            [op.static_offsets(), op.static_sizes(), op.static_strides()].map(|list| list[dim]);
        require(start >= 0 && size >= 0 && step == 1)?;
        Some(start..start.checked_add(size)?)
    };
    let own = (0..sizes.len()).map(|dim| span(insert, dim)).collect::<Option<Vec<_>>>()?;
    let is_apart = |other: InsertSlice, dim: usize| {
        span(other, dim)
            .is_some_and(|other| other.end <= own[dim].start || own[dim].end <= other.start)
    };
    require(earlier.iter().all(|&other| (0..sizes.len()).any(|dim| is_apart(other, dim))))?;
    let starts: Shape =
        own.iter().zip(pad.static_low()).map(|(own, low)| own.start + low).collect();
    let mut new = insert.to_new();
    new.operands[0] = pad.source().id();
    new.set_attribute("static_offsets", I64Array::to_attribute(&starts));
    new.set_attribute("static_sizes", I64Array::to_attribute(sizes));
    rewrite.move_to(rewrite.root().body().op(insert.id()));
    rewrite.replace_with(new)
}

fn pads_with(pad: Op<'_>, scalar: Value<'_>) -> bool {
    let padding = pad.region(0).terminator().map(|last| last.operand(0));
    pad.to::<Pad>().is_some_and(|pad| !pad.nofold())
        && padding.is_some_and(|own| are_equal(own, scalar))
}
