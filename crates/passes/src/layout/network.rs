//! A block, seen through its transposes and reshapes.

use std::ops::Range;

use foldhash::HashMap;
use foldir_ir::{
    Axiswise, Block, Growth, Op, OpId, Rearranger, Rearranges, Type, Value, ValueId, require,
};
use smallvec::SmallVec;

use super::ChooseLayouts;
use super::rearrangement::{Id, Rearrangement, Table};
use super::route::{Cost, Route};
use super::space::{Space, plain_shape};

/// The most layouts in which one tensor is supplied. One with more is left as it is.
const MAX_WANTED: usize = 16;

/// A tensor that no transpose or reshape gives. Each layout of it is a rearrangement of the tensor
/// as it was found.
pub(super) struct Source {
    pub(super) value: ValueId,
    pub(super) ty: Type,
    /// The node that gives it.
    pub(super) producer: Option<usize>,
    /// The edges by which nodes take it as one of their tensors.
    pub(super) consumers: SmallVec<[usize; 2]>,
    /// Set if it can simply be stored in each layout that is wanted.
    pub(super) constant: Option<Constant>,
    pub(super) supply: Supply,
}

#[derive(Clone, Copy)]
pub(super) struct Constant {
    /// What a second copy adds to the module.
    bytes: u64,
    /// Whether its data stays, whatever its consumers want.
    is_shared: bool,
}

/// How a [`Source`] reaches its users.
#[derive(Clone)]
pub(super) struct Supply {
    /// The layout in which it is computed.
    pub(super) held: Id,
    /// The layouts in which it is used, and how often.
    wanted: SmallVec<[(Id, u32); 2]>,
    pub(super) cost: Cost,
    /// Whether a new [`Route`] takes the place of the transposes and reshapes that were found.
    pub(super) is_new: bool,
}

/// A use of a [`Source`], or of a transpose or reshape of it.
pub(super) struct Edge {
    pub(super) source: usize,
    pub(super) user: OpId,
    pub(super) position: usize,
    /// The node that has it as one of its tensors.
    pub(super) node: Option<usize>,
    /// The op of this block before which it must be ready.
    pub(super) before: OpId,
    /// The layout that the operand had when it was found.
    pub(super) found: Id,
    pub(super) wanted: Id,
}

/// An [`Axiswise`] op.
pub(super) struct Node {
    pub(super) op: OpId,
    /// The edges of the operands that are among its tensors.
    pub(super) inputs: Range<usize>,
    /// The source that its result is.
    pub(super) output: usize,
    /// Its axes, if it has been given another layout.
    pub(super) new_axes: Option<Vec<Option<usize>>>,
}

/// The tensors of one block, and the ops that can take them in another layout. All lists are in
/// the order of the block.
pub(super) struct Network {
    pub(super) table: Table,
    pub(super) describe: fn(Op<'_>) -> Option<Axiswise>,
    pub(super) builder: &'static Rearranger,
    pub(super) sources: Vec<Source>,
    pub(super) edges: Vec<Edge>,
    pub(super) nodes: Vec<Node>,
}

impl Supply {
    pub(super) fn wanted(&self) -> impl Iterator<Item = Id> {
        self.wanted.iter().map(|&(layout, _)| layout)
    }

    /// Counts one more user of `layout`.
    pub(super) fn want(&mut self, layout: Id) {
        let is_full = self.is_overrun();
        match self.wanted.iter_mut().find(|(own, _)| *own == layout) {
            Some((_, count)) => *count += 1,
            None if is_full => {}
            None => self.wanted.push((layout, 1)),
        }
    }

    /// Counts one less.
    pub(super) fn release(&mut self, layout: Id) {
        if !self.is_overrun() {
            self.wanted.retain(|(own, count)| {
                *count -= u32::from(*own == layout);
                *count > 0
            });
        }
    }

    fn is_overrun(&self) -> bool {
        self.wanted.len() > MAX_WANTED
    }
}

impl Source {
    /// Whether it costs nothing in any number of layouts, so that its users need not agree.
    pub(super) fn is_free(&self) -> bool {
        self.constant.is_some_and(|constant| constant.bytes == 0)
    }

    /// What a new supply of all that is wanted costs, if there can be one.
    pub(super) fn price(&self, table: &mut Table) -> Option<Cost> {
        let supply = &self.supply;
        require(!supply.is_overrun())?;
        let Some(Constant { bytes, is_shared }) = self.constant else {
            return Some(Route::new(table, supply.held, supply.wanted())?.cost(self.ty));
        };
        let others = supply.wanted().filter(|&layout| layout != supply.held).count();
        let stays = is_shared || others < supply.wanted.len();
        let copies = (others + usize::from(stays)).saturating_sub(1);
        Some(Cost { copied: i128::from(bytes) * copies as i128, ..Cost::default() })
    }
}

/// Walks a block to find its [`Network`].
struct Finder {
    network: Network,
    /// The source of each value, and the layout of it that the value is.
    found: HashMap<ValueId, (usize, Id)>,
}

impl Network {
    /// That of `block`, if it has a transpose or a reshape. `has_shared_data` says whether another
    /// op holds the same data as a constant.
    pub(super) fn of(
        block: Block<'_>,
        ChooseLayouts { describe }: ChooseLayouts,
        has_shared_data: &dyn Fn(Value<'_>) -> bool,
    ) -> Option<Self> {
        let mut builders =
            block.ops().filter_map(Op::interface::<Rearranges>).map(|own| own.builder);
        let builder = builders.clone().find(|own| own.transpose.is_some()).or(builders.next())?;
        let (sources, edges, nodes) = Default::default();
        let network = Self { table: Table::new(builder), describe, builder, sources, edges, nodes };
        let mut finder = Finder { network, found: HashMap::default() };
        for op in block.ops() {
            // In a block that is never reached, a value may be used before it is defined.
            require(op.results().all(|result| !finder.found.contains_key(&result.id())))?;
            if finder.add_rearrangement(op).or_else(|| finder.add_node(op)).is_some() {
                finder.add_uses_elsewhere(op)?;
            } else {
                finder.add_fixed_operands(op, 0);
            }
        }
        let mut network = finder.network;
        for source in &mut network.sources {
            let value = block.body().value(source.value);
            // A constant that is transposed at run time has been found too large to store twice.
            if source.supply.cost.ops == 0 && value.constant().is_some() {
                let bytes = value.constant_attribute()?.stored_bytes();
                let has_other_users = value.uses().nth(source.consumers.len()).is_some();
                source.constant = Some(Constant {
                    bytes: if bytes <= Growth::FREE_BYTES { 0 } else { bytes },
                    is_shared: has_other_users || has_shared_data(value),
                });
            }
            let cost = source.price(&mut network.table);
            if let Some(cost) = cost.filter(|&cost| cost < source.supply.cost) {
                (source.supply.cost, source.supply.is_new) = (cost, true);
            }
        }
        Some(network)
    }
}

impl Finder {
    /// The source of `value`, and which layout of it that is.
    fn trace(&mut self, value: Value<'_>) -> Option<(usize, Id)> {
        if let Some(&found) = self.found.get(&value.id()) {
            return Some(found);
        }
        let Network { table, sources, .. } = &mut self.network;
        let held = table.add(Rearrangement::identity(plain_shape(value.ty())?));
        sources.push(Source {
            value: value.id(),
            ty: value.ty(),
            producer: None,
            consumers: SmallVec::new(),
            constant: None,
            supply: Supply { held, wanted: SmallVec::new(), cost: Cost::default(), is_new: false },
        });
        self.found.insert(value.id(), (sources.len() - 1, held));
        Some((sources.len() - 1, held))
    }

    fn add_rearrangement(&mut self, op: Op<'_>) -> Option<()> {
        let Rearranges { input, order, .. } = op.interface::<Rearranges>()?;
        let (from, to) = (plain_shape(input.ty())?, plain_shape(op.ty())?);
        let own = self.network.table.add(Rearrangement::of(from, order.as_deref(), to)?);
        let (source, layout) = self.trace(input)?;
        let layout = self.network.table.then(layout, own)?;
        self.network.sources[source].supply.cost += Cost::of_op(op.ty(), order.is_some());
        self.found.insert(op.result_at(0).id(), (source, layout));
        self.add_fixed_operands(op, 1);
        Some(())
    }

    fn add_node(&mut self, op: Op<'_>) -> Option<()> {
        let declared = (self.network.describe)(op).filter(|_| op.is_pure())?;
        Space::of(op, &declared)?;
        let (node, first) = (self.network.nodes.len(), self.network.edges.len());
        for position in 0..declared.operands {
            let (source, _) = self.trace(op.operand(position))?;
            self.network.sources[source].consumers.push(first + position);
            self.add_edge(op, position, op, Some(node));
        }
        self.add_fixed_operands(op, declared.operands);
        let (inputs, (output, _)) =
            (first..first + declared.operands, self.trace(op.result_at(0))?);
        self.network.sources[output].producer = Some(node);
        self.network.nodes.push(Node { op: op.id(), inputs, output, new_axes: None });
        Some(())
    }

    /// Adds the operands from `first` on, which must keep their layout.
    fn add_fixed_operands(&mut self, op: Op<'_>, first: usize) {
        for (position, operand) in op.operands().enumerate().skip(first) {
            let may_change = |&(source, _): &(usize, Id)| {
                let source = &self.network.sources[source];
                source.producer.is_some() || source.value != operand.id()
            };
            if self.found.get(&operand.id()).is_some_and(may_change) {
                self.add_edge(op, position, op, None);
            }
        }
    }

    /// Other blocks get what they got, so that no work moves into a loop or out of a branch.
    fn add_uses_elsewhere(&mut self, op: Op<'_>) -> Option<()> {
        for usage in op.result_at(0).uses().filter(|usage| usage.user().block() != op.block()) {
            self.add_edge(usage.user(), usage.position(), op.next()?, None);
        }
        Some(())
    }

    fn add_edge(&mut self, user: Op<'_>, position: usize, before: Op<'_>, node: Option<usize>) {
        let (source, found) = self.found[&user.operand(position).id()];
        self.network.sources[source].supply.want(found);
        let (user, before) = (user.id(), before.id());
        self.network.edges.push(Edge {
            source,
            user,
            position,
            node,
            before,
            found,
            wanted: found,
        });
    }
}
