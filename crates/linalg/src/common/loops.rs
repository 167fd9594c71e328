//! What every structured op is: a nest of loops that runs a region on elements of its operands.

use std::borrow::Cow;

use foldir_ir::{
    Access, AffineExpr, AffineMap, AnyMap, Attribute, AttributeKind, Block, DYNAMIC, Effects,
    Latitude, Linear, Memory, Op, Operands, Repetition, Shape, Value, interface, require,
};
use smallvec::{SmallVec, smallvec};

use crate::constraints::shape_of;
use crate::{Index, Reduce};

/// A map for each operand.
pub(crate) type Maps<'a> = SmallVec<[Cow<'a, AffineMap>; 4]>;

/// The loops of a structured op. At each point, its region takes one element of each operand, and
/// yields the new element of each output.
pub struct Loops<'a> {
    /// The op.
    pub op: Op<'a>,
    /// For each operand, the map from the counters of the loops to its coordinates.
    pub maps: SmallVec<[Cow<'a, AffineMap>; 4]>,
    /// The number of loops.
    pub count: usize,
}
interface!(Loops<'a>);

/// The last operands of a structured op, which it updates.
pub(crate) fn outputs_of(op: Op<'_>) -> Operands<'_> {
    match op.to::<Reduce>() {
        Some(reduce) => reduce.inits(),
        None => op.operand_group(1),
    }
}

/// The maps that an [`IndexingMaps`](crate::IndexingMaps) attribute lists.
pub(crate) fn listed_maps(maps: &[Attribute]) -> Maps<'_> {
    maps.iter().filter_map(AnyMap::from_attribute).map(Cow::Borrowed).collect()
}

impl<'a> Loops<'a> {
    /// As many loops as the last of `maps` takes.
    pub(crate) fn new(op: Op<'a>, maps: Maps<'a>) -> Self {
        Self { op, count: maps.last().map_or(0, |map| map.dims), maps }
    }

    /// [`Loops::new`], of maps that the op does not hold.
    pub(crate) fn owning(op: Op<'a>, maps: impl IntoIterator<Item = AffineMap>) -> Self {
        Self::new(op, maps.into_iter().map(Cow::Owned).collect())
    }

    /// The loops of `op`, which must be structured.
    pub(crate) fn of(op: Op<'a>) -> Self {
        op.interface::<Loops>().expect("a structured op declares its loops")
    }

    /// How many of the operands come before the outputs.
    pub fn input_count(&self) -> usize {
        self.op.operands().len() - outputs_of(self.op).len()
    }

    /// The maps of the outputs.
    pub fn output_maps(&self) -> &[Cow<'a, AffineMap>] {
        &self.maps[self.input_count()..]
    }

    /// The block that runs at each point.
    pub fn block(&self) -> Block<'a> {
        self.op.region(0).entry().expect("the region has been verified")
    }

    /// What the block yields for each output.
    pub fn yielded(&self) -> Operands<'a> {
        self.block().last_op().expect("the region has been verified").operands()
    }

    /// The position of the operand whose element `value` is, if it is an argument of the block.
    pub(crate) fn operand_behind(&self, value: Value<'_>) -> Option<usize> {
        value.position().filter(|_| value.argument_of() == Some(self.block()))
    }

    /// Whether the block looks at the elements of the operand at `position`.
    pub(crate) fn reads(&self, position: usize) -> bool {
        !self.block().argument(position).is_unused()
    }

    /// The ops by which the block reads the counters.
    pub(crate) fn counters(&self) -> impl Iterator<Item = Index<'a>> + Clone + use<'a> {
        self.block().ops().filter_map(Op::to)
    }

    /// Each dimension of an operand that a loop runs along: the loop, the operand's position and
    /// the dimension.
    pub(crate) fn plain_dimensions(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        self.maps.iter().enumerate().flat_map(|(operand, map)| {
            let results = map.results.iter().enumerate();
            results.filter_map(move |(dim, result)| Some((result.as_dim()?, operand, dim)))
        })
    }

    /// The number of trips of each loop, as far as the type of any operand tells.
    pub fn static_extents(&self) -> Shape {
        let mut extents: Shape = smallvec![DYNAMIC; self.count];
        for (index, operand, dim) in self.plain_dimensions() {
            extents[index] = extents[index].max(shape_of(self.op.operand(operand).ty())[dim]);
        }
        extents
    }

    /// The loop along each dimension of the operand at `position`, and `None` for a dimension of
    /// extent 1 that is indexed by 0. That must be all that its map does, with no loop twice.
    pub(crate) fn axes(&self, position: usize) -> Option<SmallVec<[Option<usize>; 6]>> {
        let mut is_taken: SmallVec<[bool; 16]> = smallvec![false; self.count];
        let axis = |(result, &extent): (&AffineExpr, &i64)| match *result {
            AffineExpr::Dim(index) => {
                (!std::mem::replace(&mut is_taken[index], true)).then_some(Some(index))
            }
            AffineExpr::Constant(0) if extent == 1 => Some(None),
            _ => None,
        };
        let shape = shape_of(self.op.operand(position).ty());
        self.maps[position].results.iter().zip(shape).map(axis).collect()
    }

    /// Whether each element of the output at `position` is written at exactly one point.
    pub(crate) fn writes_once(&self, position: usize) -> bool {
        self.axes(position).is_some_and(|axes| axes.iter().flatten().count() == self.count)
    }

    /// The input whose elements the op gives, if it has one result and does nothing else.
    pub(crate) fn moved_input(&self) -> Option<usize> {
        require(self.op.results().len() == 1 && self.block().ops().nth(1).is_none())?;
        let (input, output) = (self.operand_behind(self.yielded().next()?)?, self.input_count());
        (input < output && self.writes_once(output)).then_some(input)
    }
}

/// An op with `outputs` reads the memrefs among its operands, and writes those among the outputs.
pub(crate) fn memory_effects(op: Op<'_>) -> Effects<'_> {
    let mut effects = Effects::default();
    if op.results().len() == 0 {
        for (access, values) in [(Access::Read, op.operands()), (Access::Write, outputs_of(op))] {
            let buffers = values.filter(|value| value.ty().is_memref());
            effects.0.extend(buffers.map(|buffer| (access, Memory::Of(buffer))));
        }
    }
    effects
}

/// That of the ops in the region. An implementation may also run the trips of a sum in any order.
pub(crate) fn latitude(op: Op<'_>) -> Latitude {
    let reduces =
        |loops: Loops| (loops.input_count()..loops.maps.len()).any(|own| !loops.writes_once(own));
    let mut most = Latitude::Exact;
    op.region(0).walk(&mut |inner| {
        if inner.def().implements::<Loops>() {
            return;
        }
        let is_reordered = inner.operands().len() == 2
            && Linear::of(inner).is_some()
            && inner.parent().and_then(Op::interface::<Loops>).is_some_and(reduces);
        most = most.max(if is_reordered { Latitude::Rounding } else { inner.latitude() });
    });
    most
}

/// An op that only moves elements repeats them if some loop leaves its input where it is.
pub(crate) fn repetition(op: Op<'_>) -> Option<Repetition> {
    require(op.region(0).entry()?.ops().nth(1).is_none() && op.results().len() == 1)?;
    let loops = Loops::of(op);
    let (yielded, output) = (loops.yielded().next()?, loops.input_count());
    require(loops.writes_once(output))?;
    let Some(input) = loops.operand_behind(yielded) else { return Some(Repetition::Fill) };
    let source = op.operand(input);
    if !source.ty().is_tensor() {
        return Some(Repetition::Fill);
    }
    let (is_used, extents) = (loops.maps[input].used_inputs(), loops.static_extents());
    let repeats = is_used.iter().zip(&extents).any(|(&is_used, &extent)| !is_used && extent != 1);
    let is_splat = source.dense_constant().is_some_and(|own| own.stored_splat().is_some());
    repeats.then_some(if is_splat { Repetition::Fill } else { Repetition::Broadcast })
}
