//! Merges constant scales and offsets into other constants: each other, weights and biases.
//!
//! An op that only scales or offsets a value is a [`source`]. From there a [`search`] carries its
//! [`coefficient`] through [`Linear`](foldir_ir::Linear) ops, back or forward, until every path
//! ends in a constant. Those [`constants`] are recomputed, and the source goes.

mod coefficient;
mod constants;
mod search;
mod source;

use foldhash::HashMap;
use foldir_ir::attributes::stored_bytes;
use foldir_ir::{
    Body, Growth, Matched, OpId, Place, Rewrite, RewriteOptions, Rewriter, Value, ValueId, require,
};
use foldir_numeric::Tensor;

use self::constants::{Change, Merged, Unrounded};
use self::search::{Direction, Edit};
use self::source::{Source, format_of};
use crate::Budget;
use crate::bodies::{all_bodies, for_each_body};
use crate::stored::{ResourceUses, address, resource_uses};

/// The most sources that [`can_merge_scales`] tries.
const MAX_TRIES: usize = 32;

/// One merge can clear the way for another, but seldom for more than a few in a row.
const MAX_ROUNDS: usize = 8;

/// Whether a sweep takes scales or offsets, and where it carries them. Scales go back first, the
/// last one first, so that those in a row are one before any weight is touched. Offsets go forward
/// before scales, which cannot pass them.
const SWEEPS: [(bool, Direction); 4] = [
    (true, Direction::Back),
    (false, Direction::Back),
    (false, Direction::Forward),
    (true, Direction::Forward),
];

/// Removes the ops that scale or offset floats by a constant, wherever other constants can do their
/// work. Results round differently. Gives the number of ops that went.
///
/// Merged constants are computed in f64 and rounded once. A merge is left if one would overflow or
/// vanish, or if `budget` does not pay for the copy of one that is shared.
pub(super) fn merge_scales(body: &mut Body, budget: &mut Budget) -> usize {
    let (options, resources) = (RewriteOptions::default(), resource_uses(body));
    let (mut rewriter, mut count) = (Rewriter::new(&options), 0);
    for_each_body(body, &mut |body| {
        let mut merger = Merger { merged: Merged::default(), resources: &resources, budget };
        for _ in 0..MAX_ROUNDS {
            let mut sweep = |(is_scale, way)| merger.sweep(body, &mut rewriter, is_scale, way);
            match SWEEPS.into_iter().map(&mut sweep).sum() {
                0 => break,
                merges => count += merges,
            }
        }
    });
    count
}

/// Whether [`merge_scales`] is sure to remove an op. It tries only the first few.
pub(super) fn can_merge_scales(body: &Body) -> bool {
    let (merged, resources) = (Merged::default(), std::cell::LazyCell::new(|| resource_uses(body)));
    let is_free = |source: &Source, direction| {
        let merge = Merge::find(source, direction, &merged);
        merge.is_some_and(|merge| merge.growth(source, &resources).is_none())
    };
    let bodies = all_bodies(body).into_iter();
    let sources = bodies.flat_map(|body| sources(body).into_iter().map(|op| body.op(op)));
    let mut sources = sources.filter_map(Source::of).take(MAX_TRIES);
    sources.any(|source| is_free(&source, Direction::Back) || is_free(&source, Direction::Forward))
}

fn sources(body: &Body) -> Vec<OpId> {
    let mut sources = Vec::new();
    body.walk(|op| sources.extend(Source::may_be(op).then(|| op.id())));
    sources
}

struct Merger<'a> {
    merged: Merged,
    resources: &'a ResourceUses,
    budget: &'a mut Budget,
}

impl Merger<'_> {
    fn sweep(
        &mut self,
        body: &mut Body,
        rewriter: &mut Rewriter<'_>,
        is_scale: bool,
        direction: Direction,
    ) -> usize {
        let mut sources = sources(body);
        if is_scale && matches!(direction, Direction::Back) {
            sources.reverse();
        }
        let merges = |&id: &OpId| {
            let (mut made, mut replaced) = (Vec::new(), Vec::new());
            let is_merged = rewriter.apply(body, id, &mut |_| true, |op, rewrite| {
                let source = Source::of(op).filter(|source| source.is_scale == is_scale)?;
                let merge = Merge::find(&source, direction, &self.merged)?;
                let growth = merge.growth(&source, self.resources);
                let is_paid = |growth| self.budget.spend_on(growth, merge.stores_fill(op.body()));
                require(growth.is_none_or(is_paid))?;
                replaced.extend(merge.replaced(&source).map(|constant| constant.id()));
                merge.plan(&source, rewrite, &mut made)
            });
            if is_merged {
                self.merged.0.extend(made);
                replaced.into_iter().for_each(|constant| self.erase_if_unused(body, constant));
            }
            is_merged
        };
        sources.into_iter().filter(merges).count()
    }

    fn erase_if_unused(&mut self, body: &mut Body, constant: ValueId) {
        let op = body.value(constant).defining_op();
        if let Some(op) = op.filter(|op| !op.is_erased() && op.is_unused()) {
            body.erase(op.id());
            self.merged.0.remove(&constant);
        }
    }
}

/// The new constants after which a source can go, each before and after rounding.
struct Merge(Vec<(Edit, Unrounded, Tensor)>);

impl Merge {
    fn find(source: &Source, direction: Direction, merged: &Merged) -> Option<Self> {
        let compute = |edit: Edit| {
            let constant = edit.constant(source.op.body());
            let unrounded = merged.get(constant)?.changed(&edit.change)?;
            let rounded = unrounded.rounded(format_of(constant.ty())?, &edit.among)?;
            Some((edit, unrounded, rounded))
        };
        let edits = search::edits(source, direction, merged)?;
        edits.into_iter().map(compute).collect::<Option<_>>().map(Self)
    }

    /// The constant of each use that goes.
    fn replaced<'a>(&self, source: &Source<'a>) -> impl Iterator<Item = Value<'a>> {
        self.0.iter().map(|(edit, ..)| edit.constant(source.op.body())).chain([source.constant])
    }

    /// Whether a fill that is not weights would have to be stored in full.
    fn stores_fill(&self, body: &Body) -> bool {
        self.0.iter().any(|(edit, _, rounded)| {
            let (Change::Scale(numbers) | Change::Offset(numbers)) = &edit.change;
            let is_fill = edit.constant(body).splat_bits().is_some();
            is_fill && !edit.is_summed && numbers.len() > 1 && rounded.len() > numbers.len()
        })
    }

    /// What the merge adds to the constants, if anything.
    fn growth<'a>(&self, source: &Source<'a>, resources: &ResourceUses) -> Option<Growth<'a>> {
        let mut lost_uses = HashMap::<ValueId, usize>::default();
        self.replaced(source).for_each(|old| *lost_uses.entry(old.id()).or_default() += 1);
        let freed_by = |(id, lost): (ValueId, usize)| {
            let constant = source.op.body().value(id);
            let data =
                constant.constant_attribute().filter(|_| constant.uses().nth(lost).is_none())?;
            let resource = data.as_elements().and_then(|elements| elements.resource());
            let is_shared = resource.is_some_and(|own| resources.get(&address(own)) > Some(&1));
            (!is_shared).then(|| data.stored_bytes())
        };
        let freed = lost_uses.into_iter().filter_map(freed_by).sum();
        let added = self.0.iter().map(|(.., rounded)| stored_bytes(rounded)).sum();
        (added > Growth::FREE_BYTES.max(freed)).then_some(Growth { op: source.op, added, freed })
    }

    /// Adds the constants, which it lists in `made`, and removes the source.
    fn plan<'a>(
        self,
        source: &Source<'a>,
        rewrite: &mut Rewrite<'a>,
        made: &mut Vec<(ValueId, Unrounded)>,
    ) -> Matched {
        let body = source.op.body();
        for (edit, unrounded, rounded) in self.0 {
            let old = edit.constant(body).defining_op()?;
            if let Some(resource) =
                old.constant_attribute()?.as_elements().and_then(|own| own.resource())
            {
                rewrite.derive_from(resource.clone());
            }
            let ty = if old.ty().is_tensor() {
                old.ty().with_extents(rounded.shape())?
            } else {
                old.ty()
            };
            rewrite.set_place(Place::Before(edit.op));
            let new = rewrite.constant_in(old.def().dialect, ty, rounded)?;
            rewrite.set_operand(body.op(edit.op), edit.position, new)?;
            made.push((new.id(), unrounded));
        }
        rewrite.replace(source.input)
    }
}
