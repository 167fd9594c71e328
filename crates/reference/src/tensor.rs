//! The tensor dialect.

use foldir_ir::{Attribute, Type};

use super::step::Step;
use super::value::{count, positions, shape_of};
use super::{Outcome, Scalar, Value, require, undefined};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let position = |indices: &[Value]| -> Outcome<Vec<_>> {
        indices.iter().map(|index| index.only()?.to_i64()).collect()
    };
    let yielded = |at: &[i64]| {
        let indices = at.iter().map(|&index| Scalar::index(index).into()).collect();
        step.run(0, indices)?.remove(0).only().cloned()
    };
    match (name, &step.operands[..]) {
        ("cast", [source]) => Ok(source.clone()),
        ("bitcast", [source]) => {
            let element = step.element()?;
            step.tabulate(source.shape(), |at| Ok(source.at(at)?.bitcast(element)))
        }
        ("rank", [source]) => Ok(Scalar::index(source.shape().len()).into()),
        ("dim", [source, axis]) => {
            Ok(Scalar::index(source.shape()[axis_of(source, axis.only()?.to_i64()?)?]).into())
        }
        ("empty", sizes) => {
            let unspecified = Scalar::unspecified(step.element()?);
            step.tabulate(&step.declared_shape(sizes)?, |_| Ok(unspecified.clone()))
        }
        ("splat", [scalar, sizes @ ..]) => {
            step.tabulate(&step.declared_shape(sizes)?, |_| scalar.only().cloned())
        }
        ("generate", sizes) => step.tabulate(&step.declared_shape(sizes)?, yielded),
        ("from_elements", elements) => {
            let scalars: Outcome<_> = elements.iter().map(|x| x.only().cloned()).collect();
            Value::new(step.element()?, &step.declared_shape(&[])?, scalars?)
        }
        ("extract", [source, indices @ ..]) => Ok(source.at(&position(indices)?)?.clone().into()),
        ("insert", [scalar, dest, indices @ ..]) => {
            step.charge(count(dest.shape()))?;
            let mut result = Overwriting::new(dest);
            result.write(&position(indices)?, scalar.only()?)?;
            result.finish()
        }
        ("extract_slice", [source, ..]) => {
            let slice = Slice::of(step, 1, source)?;
            let whole = step.tabulate(&slice.sizes, |at| source.at(&slice.locate(at)?).cloned())?;
            whole.reshape(&slice.reduced_shape(step, step.op.ty())?)
        }
        ("insert_slice", [source, dest, ..]) => {
            step.charge(count(dest.shape()))?;
            let mut result = Overwriting::new(dest);
            Slice::of(step, 2, dest)?.insert(step, source, &mut result)?;
            result.finish()
        }
        ("reshape", [source, sizes]) => source.reshape(&shape_of(sizes.to_i64s()?)?),
        ("collapse_shape", [source]) => source.reshape(&collapse(step, source.shape())?),
        ("expand_shape", [source, ..]) => {
            let shape = shape_of(step.mixed("static_output_shape", 1)?)?;
            require(collapse(step, &shape)? == source.shape(), "a group has the wrong size")?;
            source.reshape(&shape)
        }
        ("concat", _) => concatenate(step, step.integer("dim")?),
        ("pad", [source, ..]) => {
            let (low, high) = (step.mixed("static_low", 1)?, step.mixed("static_high", 2)?);
            pad(step, source, &low, &high, yielded)
        }
        ("gather", [source, indices]) => {
            let picks = Picks::of(step, "gather_dims", source, indices)?;
            let whole = step.tabulate(&picks.shape, |at| source.at(&picks.locate(at)?).cloned())?;
            whole.reshape(&picks.shape_as(step.op.ty()))
        }
        ("scatter", [source, dest, indices]) => {
            let picks = Picks::of(step, "scatter_dims", dest, indices)?;
            let expected = picks.shape_as(step.op.operand(0).ty());
            require(source.shape() == expected, "the source has the wrong shape")?;
            step.charge(count(dest.shape()))?;
            let mut result = Overwriting::new(dest);
            for (at, scalar) in positions(&picks.shape).zip(source.scalars()) {
                result.write(&picks.locate(&at)?, scalar)?;
            }
            result.finish()
        }
        _ => Err(step.unknown()),
    }
}

/// `axis` as one of the axes of `value`.
pub(super) fn axis_of(value: &Value, axis: i64) -> Outcome<usize> {
    let axis = usize::try_from(axis).ok().filter(|&axis| axis < value.shape().len());
    axis.ok_or_else(|| undefined("there is no such axis"))
}

/// The product of each group of `expanded` that the op's reassociation names.
fn collapse(step: &Step<'_>, expanded: &[usize]) -> Outcome<Vec<usize>> {
    let extent = |axis: &Attribute| expanded.get(usize::try_from(axis.as_i64()?).ok()?).copied();
    let product = |group: &Attribute| {
        Some(count(&group.as_array()?.iter().map(extent).collect::<Option<Vec<_>>>()?))
    };
    let groups = step.attribute("reassociation")?;
    let sizes: Option<Vec<_>> = groups.as_array().and_then(|all| all.iter().map(product).collect());
    shape_of(sizes.ok_or_else(|| step.unreadable("reassociation"))?)
}

/// All operands, one after another along `axis`.
pub(super) fn concatenate(step: &Step<'_>, axis: i64) -> Outcome<Value> {
    let [first] = step.operands()?;
    let (axis, mut sizes) = (axis_of(first, axis)?, first.sizes());
    sizes[axis] = 0;
    for part in &step.operands {
        let agrees = |other: usize| other == axis || part.shape()[other] == first.shape()[other];
        let fits = part.shape().len() == sizes.len() && (0..sizes.len()).all(agrees);
        require(fits, "the parts' shapes differ")?;
        let total = sizes[axis].checked_add(part.sizes()[axis]);
        sizes[axis] = total.ok_or_else(|| undefined("a size overflows"))?;
    }
    step.tabulate_as(first.element(), &shape_of(sizes)?, |at| {
        let (mut at, mut part) = (at.to_vec(), 0);
        while at[axis] >= step.operands[part].sizes()[axis] {
            at[axis] -= step.operands[part].sizes()[axis];
            part += 1;
        }
        step.operands[part].at(&at).cloned()
    })
}

/// `source` with what `fill` gives for each position around it.
pub(super) fn pad(
    step: &Step<'_>,
    source: &Value,
    low: &[i64],
    high: &[i64],
    fill: impl Fn(&[i64]) -> Outcome<Scalar>,
) -> Outcome<Value> {
    let sizes = source.sizes();
    require(low.len() == sizes.len() && high.len() == sizes.len(), "padding has the wrong rank")?;
    require(low.iter().chain(high).all(|&amount| amount >= 0), "padding is negative")?;
    let padded = |axis: usize| low[axis] as i128 + sizes[axis] as i128 + high[axis] as i128;
    step.tabulate(&shape_of((0..sizes.len()).map(padded))?, |at| {
        let inner: Vec<_> = at.iter().zip(low).map(|(at, low)| at - low).collect();
        source.at(&inner).cloned().or_else(|_| fill(at))
    })
}

/// A copy of a value in which some elements are replaced, in no particular order.
pub(super) struct Overwriting<'a> {
    original: &'a Value,
    written: Vec<Option<Scalar>>,
}

impl<'a> Overwriting<'a> {
    pub(super) fn new(original: &'a Value) -> Self {
        Self { original, written: vec![None; original.scalars().len()] }
    }

    /// Replaces an element, and says whether that is the first time. Writes that disagree leave
    /// the element unspecified.
    pub(super) fn write(&mut self, position: &[i64], scalar: &Scalar) -> Outcome<bool> {
        let slot = &mut self.written[self.original.offset(position)?];
        let races = slot.as_ref().is_some_and(|earlier| earlier != scalar);
        let scalar = if races { Scalar::unspecified(scalar.element()) } else { scalar.clone() };
        Ok(slot.replace(scalar).is_none())
    }

    pub(super) fn finish(self) -> Outcome<Value> {
        let pairs = self.written.into_iter().zip(self.original.scalars());
        let scalars = pairs.map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect();
        Value::new(self.original.element(), self.original.shape(), scalars)
    }
}

/// The offsets, sizes and strides of a slice.
pub(super) struct Slice {
    offsets: Vec<i64>,
    sizes: Vec<usize>,
    strides: Vec<i64>,
}

impl Slice {
    /// The slice of `whole` that is given by three operand groups from `group` on.
    pub(super) fn of(step: &Step<'_>, group: usize, whole: &Value) -> Outcome<Self> {
        let offsets = step.mixed("static_offsets", group)?;
        require(offsets.len() == whole.shape().len(), "a slice has the wrong rank")?;
        let sizes = shape_of(step.mixed("static_sizes", group + 1)?)?;
        let strides = step.mixed("static_strides", group + 2)?;
        // Each axis must fit, even if another is empty. An empty one may start at the end.
        for (axis, extent) in whole.sizes().into_iter().map(i128::from).enumerate() {
            let (first, size) = (i128::from(offsets[axis]), sizes[axis] as i128);
            let last = first + (size - 1).max(0) * i128::from(strides[axis]);
            let room = 0..extent + i128::from(size == 0);
            require(room.contains(&first) && room.contains(&last), "a slice is out of bounds")?;
        }
        Ok(Self { offsets, sizes, strides })
    }

    fn locate(&self, at: &[i64]) -> Outcome<Vec<i64>> {
        let along = |i: usize| at[i].checked_mul(self.strides[i])?.checked_add(self.offsets[i]);
        let position: Option<_> = (0..at.len()).map(along).collect();
        position.ok_or_else(|| undefined("a position is out of bounds"))
    }

    /// The sizes, without the static ones of 1 that `ty` leaves out.
    fn reduced_shape(&self, step: &Step<'_>, ty: Type) -> Outcome<Vec<usize>> {
        let (declared, mut shape) = (ty.shape().unwrap_or_default(), Vec::new());
        let mut to_drop = self.sizes.len().saturating_sub(declared.len());
        for (size, &extent) in step.integers("static_sizes")?.into_iter().zip(&self.sizes) {
            if to_drop > 0 && size == 1 && declared.get(shape.len()) != Some(&1) {
                to_drop -= 1;
            } else {
                shape.push(extent);
            }
        }
        Ok(shape)
    }

    pub(super) fn insert(
        &self,
        step: &Step<'_>,
        source: &Value,
        dest: &mut Overwriting<'_>,
    ) -> Outcome<()> {
        let expected = self.reduced_shape(step, step.op.operand(0).ty())?;
        require(source.shape() == expected, "the source does not have the slice's shape")?;
        step.charge(count(&self.sizes))?;
        for (at, scalar) in positions(&self.sizes).zip(source.scalars()) {
            dest.write(&self.locate(&at)?, scalar)?;
        }
        Ok(())
    }
}

/// The parts of a tensor that a gather reads or a scatter writes.
struct Picks<'a> {
    indices: &'a Value,
    /// The axes along which `indices` gives coordinates.
    axes: Vec<usize>,
    /// The number of leading dimensions of `indices` that count the parts.
    batch_rank: usize,
    /// Those dimensions, then the shape of one part.
    shape: Vec<usize>,
}

impl<'a> Picks<'a> {
    fn of(step: &Step<'_>, axes: &str, whole: &Value, indices: &'a Value) -> Outcome<Self> {
        let axes = shape_of(step.integers(axes)?)?;
        let (&coordinates, batch) = indices.shape().split_last().ok_or_else(|| step.unknown())?;
        require(coordinates == axes.len(), "each axis needs one coordinate")?;
        if step.is_set("unique") {
            let all = indices.to_i64s()?;
            let mut seen = std::collections::HashSet::new();
            require(all.chunks(coordinates.max(1)).all(|x| seen.insert(x)), "an index repeats")?;
        }
        let mut part = whole.shape().to_vec();
        axes.iter().for_each(|&axis| part[axis] = 1);
        Ok(Self { indices, axes, batch_rank: batch.len(), shape: [batch, &part].concat() })
    }

    fn locate(&self, at: &[i64]) -> Outcome<Vec<i64>> {
        let (batch, inner) = at.split_at(self.batch_rank);
        let mut position = inner.to_vec();
        for (nth, &axis) in (0..).zip(&self.axes) {
            position[axis] = self.indices.at(&[batch, &[nth]].concat())?.to_i64()?;
        }
        Ok(position)
    }

    /// The shape of all parts, without the indexed axes if `ty` leaves them out.
    fn shape_as(&self, ty: Type) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if ty.rank() != Some(shape.len()) {
            for axis in self.axes.iter().rev() {
                shape.remove(self.batch_rank + axis);
            }
        }
        shape
    }
}
