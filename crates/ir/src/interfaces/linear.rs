//! Ops that are linear in their operands, so that a scale or an offset can pass through them.

use foldir_numeric::{Cast, FloatOp, FloatUnary, Operation, Rounding};
use smallvec::SmallVec;

use crate::{Op, Rearranges, ScalarFunction, Shape, Type, interface};

/// An op whose one result is a sum of products of its operands, as in an einsum: an addition, a
/// convolution, a transpose, a conversion between floats. It is asked only about floats, through
/// [`Linear::of`].
///
/// The op's loops are numbered. A product is summed over those that the result lacks.
#[derive(Clone, Debug)]
pub struct Linear {
    /// How the loops index the result.
    pub result: Subscripts,
    /// What is added up.
    pub terms: SmallVec<[Summand; 2]>,
}

interface!(Linear);

/// The op gives a box of its first operand: the one with its result's shape, from these indices on.
pub struct Cut(pub Shape);

interface!(Cut);

/// A product of operands.
#[derive(Clone, Debug)]
pub struct Summand {
    /// The position of each among the operands, and how the loops index it.
    pub factors: SmallVec<[(usize, Subscripts); 2]>,
    /// Whether the product is subtracted.
    pub is_negated: bool,
    /// Whether some element of the result lacks all or part of it, as at a padded border.
    pub has_gaps: bool,
}

/// How loops index a value.
#[derive(Clone, Debug)]
pub struct Subscripts {
    /// The loop that runs along each axis. An axis that is indexed in any other way, such as
    /// through a sliding window, has none.
    pub loops: SmallVec<[Option<usize>; 6]>,
    /// The shape whose axes those are, if the value is first reshaped.
    pub reshaped: Option<Shape>,
    /// The shape to which the op broadcasts the operand, if it would take that in its place.
    pub stretched: Option<Shape>,
}

impl Subscripts {
    /// One of `loops` for each axis.
    pub fn by(loops: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        let loops = loops.into_iter().map(Into::into).collect();
        Self { loops, reshaped: None, stretched: None }
    }

    /// These subscripts, of the value reshaped to `shape`.
    #[must_use]
    pub fn reshaped(self, shape: &[i64]) -> Self {
        Self { reshaped: Some(shape.into()), ..self }
    }

    /// These subscripts, of an operand that is broadcast to `shape`.
    #[must_use]
    pub fn stretched(self, shape: &[i64]) -> Self {
        Self { stretched: Some(shape.into()), ..self }
    }

    /// Whether the loop `index` runs along an axis.
    pub fn has_loop(&self, index: usize) -> bool {
        self.loops.contains(&Some(index))
    }
}

impl Summand {
    /// The product of the operands at these positions.
    pub fn of(factors: impl IntoIterator<Item = (usize, Subscripts)>) -> Self {
        Self { factors: factors.into_iter().collect(), is_negated: false, has_gaps: false }
    }
}

impl Type {
    /// The shape of a ranked tensor, or the empty one of a number.
    pub fn tensor_shape(self) -> Option<&'static [i64]> {
        if self.is_tensor() { self.shape() } else { self.width().map(|_| &[][..]) }
    }
}

impl Linear {
    /// The sum of `terms`.
    pub fn new(result: Subscripts, terms: impl IntoIterator<Item = Summand>) -> Self {
        Self { result, terms: terms.into_iter().collect() }
    }

    /// How `op` is linear: as it says itself, or as follows from its [`ScalarFunction`] or from how
    /// it [`Rearranges`].
    pub fn of(op: Op<'_>) -> Option<Self> {
        op.interface::<Self>().or_else(|| Self::arithmetic(op)).or_else(|| Self::rearrangement(op))
    }

    fn arithmetic(op: Op<'_>) -> Option<Self> {
        use Rounding::NearestEven;
        let (terms, negated): (&[&[usize]], _) = match op.interface::<ScalarFunction>()?.as_one()? {
            Operation::Cast(Cast::Float(NearestEven), _) => (&[&[0]], None),
            Operation::FloatUnary(FloatUnary::Neg) => (&[&[0]], Some(0)),
            Operation::Float(FloatOp::Add(NearestEven)) => (&[&[0], &[1]], None),
            Operation::Float(FloatOp::Sub(NearestEven)) => (&[&[0], &[1]], Some(1)),
            Operation::Float(FloatOp::Mul(NearestEven)) => (&[&[0, 1]], None),
            _ => return None,
        };
        let shape = op.ty().tensor_shape()?;
        let axes = Subscripts::by(0..shape.len());
        let factor = |&position: &usize| (position, axes.clone().stretched(shape));
        let term = |(index, positions): (usize, &&[usize])| Summand {
            is_negated: negated == Some(index),
            ..Summand::of(positions.iter().map(factor))
        };
        Some(Self::new(axes.clone(), terms.iter().enumerate().map(term)))
    }

    fn rearrangement(op: Op<'_>) -> Option<Self> {
        let Rearranges { input, order, .. } = op.interface::<Rearranges>()?;
        let (shape, position) = (op.ty().shape()?, op.operands().position(|own| own == input)?);
        let axes = Subscripts::by(0..shape.len());
        let (result, input) = match order {
            Some(order) => (Subscripts::by(order), axes),
            None => (axes.clone(), axes.reshaped(shape)),
        };
        Some(Self::new(result, [Summand::of([(position, input)])]))
    }

    /// An op that picks or averages elements of its first operand, along the axes without a loop.
    pub fn keeping(loops: impl IntoIterator<Item = Option<usize>>) -> Self {
        let axes = Subscripts::by(loops);
        Self::new(axes.clone(), [Summand::of([(0, axes)])])
    }

    /// An op that is all [pieces](Self::pieces) of its first operand.
    pub fn selection(op: Op<'_>) -> Option<Self> {
        Self::pieces(op, &[0])
    }

    /// An op that is all [pieces](Self::pieces) of its operands.
    pub fn concatenation(op: Op<'_>) -> Option<Self> {
        Self::pieces(op, &Vec::from_iter(0..op.operands().len()))
    }

    /// An op each of whose elements comes from one of the operands at `positions`. Along an axis
    /// that keeps its extent, they keep their places.
    pub fn pieces(op: Op<'_>, positions: &[usize]) -> Option<Self> {
        let (shape, has_gaps) = (op.ty().shape()?, positions.len() > 1);
        let piece = |&position: &usize| {
            let own = op.operand(position).ty().shape()?;
            let is_kept = |&axis: &usize| own.len() == shape.len() && own[axis] == shape[axis];
            let loops = (0..own.len()).map(|axis| Some(axis).filter(is_kept));
            Some(Summand { has_gaps, ..Summand::of([(position, Subscripts::by(loops))]) })
        };
        let terms = positions.iter().map(piece).collect::<Option<_>>()?;
        Some(Self { result: Subscripts::by(0..shape.len()), terms })
    }

    /// An op that sums its first operand along `axis`, which stays with extent 1.
    pub fn sum_along(op: Op<'_>, axis: usize) -> Option<Self> {
        let axes = 0..op.ty().rank()?;
        let result = Subscripts::by(axes.clone().map(|own| (own != axis).then_some(own)));
        Some(Self::new(result, [Summand::of([(0, Subscripts::by(axes))])]))
    }

    /// Each factor, with its term.
    pub fn factors(&self) -> impl Iterator<Item = (&Summand, &(usize, Subscripts))> {
        self.terms.iter().flat_map(|term| term.factors.iter().map(move |factor| (term, factor)))
    }

    /// One more than the number of the last loop.
    pub fn loop_count(&self) -> usize {
        let all = self.factors().map(|(_, (_, subscripts))| subscripts).chain([&self.result]);
        all.flat_map(|subscripts| subscripts.loops.iter().flatten())
            .max()
            .map_or(0, |last| last + 1)
    }

    /// The axes of a factor along which it is summed.
    pub fn summed_axes(&self, factor: &Subscripts) -> SmallVec<[usize; 4]> {
        let is_summed =
            |&axis: &usize| factor.loops[axis].is_some_and(|own| !self.result.has_loop(own));
        (0..factor.loops.len()).filter(is_summed).collect()
    }
}
