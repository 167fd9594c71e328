//! What ops declare so that their tensors can be laid out in another way.

use smallvec::SmallVec;

use crate::{Matched, NewOp, Op, Rewrite, Shape, Type, Value, interface};

/// A list of a tensor's axes.
pub type Axes = SmallVec<[usize; 6]>;

/// The op is a transpose or a reshape.
pub struct Rearranges<'a> {
    /// The tensor whose elements it gives.
    pub input: Value<'a>,
    /// For a transpose, the axis of the input that each axis of the result is.
    pub order: Option<Axes>,
    /// How to make others like it.
    pub builder: &'static Rearranger,
}
interface!(Rearranges<'a>);

/// How a dialect makes transposes and reshapes. Each function adds what the op needs, and gives
/// the op.
pub struct Rearranger {
    /// The transpose of a value in this order, which has this type, if the dialect has such an op.
    pub transpose: Option<for<'a> fn(&mut Rewrite<'a>, Value<'a>, &[usize], Type) -> Option<NewOp>>,
    /// The reshape of a value to this type, of which at most one extent is dynamic.
    pub reshape: for<'a> fn(&mut Rewrite<'a>, Value<'a>, Type) -> Option<NewOp>,
    /// The shape through which a reshape between these two must pass, if it takes two ops.
    pub halfway: fn(&[i64], &[i64]) -> Option<Shape>,
}

/// The op does the same at each position of all but a few axes, so its tensors may be transposed
/// and reshaped together, if those few stay whole. Its one result then has the same bits.
///
/// The op's *tensors* are its first operands, and then its result. They share their axes, and an
/// extent of 1 is stretched to that of the others.
pub struct Axiswise {
    /// How many of its operands are such tensors. The rest are parameters.
    pub operands: usize,
    /// The axes along which it reduces, joins, cuts or otherwise tells positions apart.
    pub along: Axes,
    /// Each tensor that lacks one of the axes, by its index, with that axis.
    pub lacking: SmallVec<[(usize, usize); 1]>,
    /// Whether a tensor of lower rank than the result has its last axes. It is then given them all.
    pub aligns_last_axes: bool,
    /// Whether it can work with these axes.
    pub allows: fn(Op<'_>, NewAxes<'_>) -> bool,
    /// Makes the parameters and attributes of a copy of the op, which has the new tensors
    /// already, refer to the new axes.
    pub adapt: for<'a> fn(Op<'a>, NewAxes<'_>, &mut NewOp, &mut Rewrite<'a>) -> Matched,
}
interface!(Axiswise);

impl Axiswise {
    /// An op that works element by element on its first `operands`.
    pub fn elementwise(operands: usize) -> Self {
        Self {
            operands,
            along: Axes::new(),
            lacking: SmallVec::new(),
            aligns_last_axes: false,
            allows: |_, _| true,
            adapt: |_, _, _, _| Some(()),
        }
    }
}

/// For each axis of an [`Axiswise`] op in a new layout, the old one that it is, if that was kept
/// whole. Those that the op works along always are, and so are the dynamic ones.
#[derive(Clone, Copy, Debug)]
pub struct NewAxes<'n>(pub &'n [Option<usize>]);

impl NewAxes<'_> {
    /// Where the old `axis` is now.
    pub fn position(self, axis: usize) -> Option<usize> {
        self.0.iter().position(|&old| old == Some(axis))
    }
}
