//! Arguments for a function: shapes for what its types leave open, and numbers to fill them.

use foldhash::HashSet;
use foldir_ir::{DYNAMIC, Op, Type, TypeKind, shapes_agree};
use foldir_numeric::{Element, Int, Span, Tensor};

use super::numbers::{Kind, Numbers};

/// The most elements that are all made one by one.
const MAX_UNREPEATED: usize = 1024;
/// The most elements that are stored. A larger argument is broadcast from them.
const MAX_DISTINCT: usize = 1 << 20;
/// The most elements in an argument whose shape is chosen here, if a smaller shape will do.
const MAX_CHOSEN: usize = 1 << 16;
const MAX_RANK: usize = 4;

/// One value for each argument and variable.
pub(super) struct Input {
    pub(super) values: Vec<Tensor>,
    /// Whether all of the numbers are [`Kind::Moderate`].
    pub(super) is_moderate: bool,
}

pub(super) struct Inputs {
    parameters: Vec<(Type, Element)>,
    numbers: Numbers,
    /// The shapes in the code, which a cast or a broadcast may need an argument to have.
    shapes: Vec<&'static [i64]>,
    /// Small extents, and those in the code.
    extents: Vec<usize>,
}

impl Inputs {
    /// Inputs of these types for the code in `ops`.
    pub(super) fn new(
        types: &[Type],
        ops: &[Op<'_>],
        varies_nans: bool,
        seed: u64,
    ) -> Result<Self, String> {
        let parameter = |&ty: &Type| {
            let is_value =
                !ty.is_memref() && !ty.is_scalable() && !matches!(ty.kind(), TypeKind::Dialect(_));
            let element = ty.storage().filter(|_| is_value);
            element.map(|element| (ty, element)).ok_or(format!("foldir cannot make up a {ty}"))
        };
        let values = ops.iter().flat_map(|op| op.operands().chain(op.results()));
        let mut seen = HashSet::default();
        let shapes = values.filter_map(|value| value.ty().shape()).filter(|own| seen.insert(*own));
        let shapes: Vec<_> = shapes.collect();
        let in_code = shapes.iter().flat_map(|shape| *shape).filter_map(|&own| own.try_into().ok());
        let mut extents: Vec<usize> = in_code.chain(0..=8).chain([12, 16]).collect();
        extents.sort_unstable();
        extents.dedup();
        let parameters = types.iter().map(parameter).collect::<Result<_, _>>()?;
        Ok(Self { parameters, numbers: Numbers::new(ops, varies_nans, seed), shapes, extents })
    }

    /// The next input. A plain one has moderate numbers and a batch of one, as models expect.
    pub(super) fn next(&mut self, is_plain: bool) -> Result<Input, String> {
        let is_moderate = is_plain || self.numbers.rng.u8(..4) == 0;
        // Ops often need their operands' extents to be equal.
        let common = match self.numbers.rng.u8(..3) {
            _ if is_plain => Some(1),
            0 => None,
            1 => Some(self.numbers.rng.usize(1..=4)),
            _ => Some(self.numbers.pick(&self.extents)),
        };
        let rank = self.numbers.rng.usize(..=MAX_RANK);
        let parameters = self.parameters.clone();
        let shapes: Vec<_> =
            parameters.iter().map(|(ty, _)| self.shape(*ty, rank, common)).collect();
        // An index is often an offset or a size, which must fit the other arguments.
        let fitting = (self.numbers.rng.bool()).then(|| [&[0, 1], &shapes.concat()[..]].concat());
        let values = parameters.iter().zip(&shapes).map(|(&(ty, element), shape)| match &fitting {
            Some(fitting) if ty == Type::INDEX => {
                Ok(Tensor::scalar(element, Int::from_u64(64, self.numbers.pick(fitting) as u64)))
            }
            _ => self.fill(element, shape, is_moderate),
        });
        Ok(Input { values: values.collect::<Result<_, _>>()?, is_moderate })
    }

    fn shape(&mut self, ty: Type, rank: usize, common: Option<usize>) -> Vec<usize> {
        if let Some(extents) = ty.extents() {
            return extents.to_vec();
        }
        let agrees = |shape: &&[i64]| ty.shape().is_none_or(|own| shapes_agree(own, shape));
        let hints: Vec<_> = self.shapes.iter().copied().filter(agrees).collect();
        let hint = self.numbers.rng.choice(hints).filter(|_| self.numbers.rng.bool());
        let open = vec![DYNAMIC; rank];
        let declared = ty.shape().or(hint).unwrap_or(&open);
        let known = declared.iter().zip(hint.unwrap_or(declared)).map(|(own, hint)| *own.max(hint));
        let choose = |extent: i64| {
            let chosen = usize::try_from(extent).ok().or(common);
            chosen.unwrap_or_else(|| self.numbers.pick(&self.extents))
        };
        let shape: Vec<usize> = known.map(choose).collect();
        if element_count(&shape) <= MAX_CHOSEN {
            return shape;
        }
        declared.iter().map(|&extent| extent.try_into().unwrap_or(1)).collect()
    }

    fn fill(
        &mut self,
        element: Element,
        shape: &[usize],
        is_moderate: bool,
    ) -> Result<Tensor, String> {
        let numbers = &mut self.numbers;
        let bound = numbers.pick(&[2, 4, 8, 64]);
        // One bad element makes a whole run undefined, so a tensor often has just one kind or value.
        let (kind, distinct) = match numbers.rng.u8(..3) {
            _ if is_moderate => (Some(Kind::Moderate), MAX_DISTINCT),
            0 => (Some(numbers.pick(&Kind::ALL)), MAX_DISTINCT),
            1 => (None, MAX_DISTINCT),
            _ => (None, 1),
        };
        // The last dimensions that fit are filled, and broadcast along the others.
        let repeated = (0..shape.len()).take_while(|&at| element_count(&shape[at..]) > distinct);
        let mut filled = shape.to_vec();
        filled[..repeated.count()].fill(1);
        // A long run repeats, with a period that changes so that it hides no wrong offset for long.
        let count = element_count(&filled);
        let period =
            if count <= MAX_UNREPEATED { count } else { count / 16 + numbers.rng.usize(256..512) };
        let values = (0..period).map(|_| {
            let kind = kind.unwrap_or_else(|| numbers.pick(&Kind::ALL));
            numbers.next(element, kind, bound)
        });
        let value = Tensor::from_ints(element, &[period], values).and_then(|run| {
            let run = if period < count {
                run.tile(&[count.div_ceil(period)])?.slice(&[Span::new(0, count)])?
            } else {
                run
            };
            run.reshape(&filled)?.broadcast(shape)
        });
        value.map_err(|fault| format!("an argument is {fault}"))
    }
}

fn element_count(shape: &[usize]) -> usize {
    shape.iter().copied().fold(1, usize::saturating_mul)
}
