//! The ops that compute on constants alone.

use std::sync::Arc;

use foldir_ir::{Body, Dialect, Growth, Op, OpId, Resource, Type, Value, Values};
use smallvec::SmallVec;

use super::Reason;
use super::history::Fingerprint;
use crate::analysis::BodyIndex;

#[derive(Clone, PartialEq)]
pub(super) enum State {
    /// A constant op.
    Source,
    /// Evaluated, or yet to be, and not decided on.
    Open,
    /// To be replaced by a constant, or erased if all its users are.
    Selected,
    /// To stay, for this reason if there is one worth telling.
    Left(Option<Reason>),
}

/// For each of [`inputs_of`] an op, its node and which result of that it is.
pub(super) type Inputs = SmallVec<[(u32, u32); 3]>;

/// One computation. Several ops may make it, if they do the same to the same resources.
pub(super) struct Node {
    /// One of those ops.
    pub(super) site: (BodyIndex, OpId),
    /// How many there are.
    pub(super) op_count: usize,
    pub(super) fingerprint: Fingerprint,
    pub(super) inputs: Inputs,
    /// How many uses its results have, less those by selected nodes.
    pub(super) uses: usize,
    pub(super) state: State,
    /// Whether it has been evaluated, in this run or an earlier one.
    pub(super) is_measured: bool,
    /// What storing its results would take.
    pub(super) bytes: u64,
    pub(super) ancestry: Ancestry,
    /// Whether it holds stored data over again, repeated or in wider elements.
    pub(super) is_expansion: bool,
    /// Whether no budget at hand could pay for it or its users, unless it turns out to be a splat.
    pub(super) is_unaffordable: bool,
    /// Set if its results are known, but cannot be constants.
    pub(super) obstacle: Option<Option<Reason>>,
    pub(super) values: Option<Box<Values>>,
}

/// The constants that a node is, or is computed from.
#[derive(Clone)]
pub(super) struct Ancestry {
    /// The bytes of all, some perhaps counted twice.
    pub(super) bytes: u64,
    /// The dialect of the largest.
    pub(super) dialect: &'static Dialect,
    /// The bytes in an element of the largest, if that may be weights.
    pub(super) weight_width: Option<usize>,
    /// The resource of the largest that has one, and how often the module names that.
    pub(super) resource: Option<(Arc<Resource>, usize)>,
}

impl Node {
    /// Its bytes as the budget counts them.
    pub(super) fn weight(&self) -> u64 {
        if self.bytes <= Growth::FREE_BYTES { 0 } else { self.bytes }
    }

    pub(super) fn op<'a>(&self, bodies: &[&'a Body]) -> Op<'a> {
        bodies[self.site.0].op(self.site.1)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = usize> + use<> {
        self.inputs.clone().into_iter().map(|(node, _)| node as usize)
    }
}

/// An op of the graph.
pub(super) struct Member {
    pub(super) op: OpId,
    pub(super) node: usize,
    /// Whether no constant could take its place.
    pub(super) is_unstorable: bool,
}

/// Each node comes after its inputs.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// The ops of each body, each after its inputs.
    pub(super) members: Vec<Vec<Member>>,
    /// For each body that calls a function, the body in which that is defined.
    pub(super) symbol_tables: Vec<Option<BodyIndex>>,
    /// For each body, whether it is a function that is called.
    pub(super) is_called: Vec<bool>,
    /// The dialects of its ops, and of the functions that they may call.
    pub(super) dialects: Vec<&'static Dialect>,
    /// The nodes that were to go with their users, but turned out to need a constant.
    pub(super) lacking: Vec<usize>,
    /// Whether another run may find more: an op with regions failed, or an op in one was folded.
    pub(super) has_uncovered_more: bool,
}

impl Graph {
    pub(super) fn add_dialect_of(&mut self, op: Op<'_>) {
        let dialect = op.def().dialect;
        if !self.dialects.iter().any(|&known| std::ptr::eq(known, dialect)) {
            self.dialects.push(dialect);
        }
    }
}

/// The operands of `op`, then the values from outside it that its regions use.
pub(super) fn inputs_of(op: Op<'_>) -> SmallVec<[Value<'_>; 4]> {
    let mut inputs: SmallVec<_> = op.operands().collect();
    for region in op.regions() {
        let is_outside =
            |value: &Value<'_>| !value.block().is_some_and(|block| region.contains(block));
        region.walk(&mut |inner| inputs.extend(inner.operands().filter(is_outside)));
    }
    inputs
}

/// What storing the largest result of `op` takes unless it is a splat, if its type tells.
pub(super) fn declared_bytes(op: Op<'_>) -> Option<u64> {
    let bytes = |ty: Type| match ty.storage() {
        Some(element) if ty.is_shaped() => {
            Some(ty.element_count()?.saturating_mul(element.stored_bytes() as u64))
        }
        element => Some(element.map_or(0, |element| element.stored_bytes() as u64)),
    };
    op.results().try_fold(0, |most, result| Some(bytes(result.ty())?.max(most)))
}
