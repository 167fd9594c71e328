//! The linalg dialect, on tensors.

mod maps;

use foldir_ir::AffineMap;
use foldir_ir::numeric::Element;

use super::real::Real;
use super::step::{Step, element_of};
use super::tensor::axis_of;
use super::value::{count, positions};
use super::{Latitude, Outcome, Scalar, Value, require, undefined};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    step.op.operands().types().try_for_each(|ty| element_of(ty).map(drop))?;
    match name {
        "index" => {
            step.frame.counter(step.integer("dim")?).map(|at| vec![Scalar::index(at).into()])
        }
        "pack" | "unpack" => retile(step, name == "pack").map(|result| vec![result]),
        "softmax" => softmax(step).map(|result| vec![result]),
        _ => run_loops(step, &maps::of(step, name)?),
    }
}

/// Runs the region at each point in turn, on the elements that `maps` pick.
fn run_loops(step: &Step<'_>, maps: &[AffineMap]) -> Outcome<Vec<Value>> {
    let mut extents = vec![None; maps.first().map_or(0, |map| map.dims)];
    for (map, operand) in maps.iter().zip(&step.operands) {
        for (result, &extent) in map.results.iter().zip(operand.shape()) {
            let known = result.as_dim().map(|dim| *extents[dim].get_or_insert(extent));
            require(known.is_none_or(|known| known == extent), "the operands differ in extent")?;
        }
    }
    let extents = Vec::from_iter(extents.into_iter().flatten());
    step.charge(count(&extents))?;
    let first_output = step.operands.len() - step.op.results().len();
    let mut scalars = Vec::from_iter(step.operands.iter().map(|own| own.scalars().to_vec()));
    for point in positions(&extents) {
        let offset = |(map, operand): (&AffineMap, &Value)| {
            operand.offset(&map.evaluate(&point).ok_or_else(|| undefined("an index overflows"))?)
        };
        let offsets = maps.iter().zip(&step.operands).map(offset).collect::<Outcome<Vec<_>>>()?;
        let arguments = scalars.iter().zip(&offsets).map(|(all, &at)| all[at].clone().into());
        let yielded = step.frame.at_point(point.clone(), || step.run(0, arguments.collect()))?;
        for (output, value) in (first_output..).zip(yielded) {
            scalars[output][offsets[output]] = value.only()?.clone();
        }
    }
    let outputs = step.operands.iter().zip(scalars).skip(first_output);
    outputs.map(|(old, scalars)| Value::new(old.element(), old.shape(), scalars)).collect()
}

/// `pack` or `unpack`, from where each element of the packed tensor is in the plain one.
fn retile(step: &Step<'_>, is_pack: bool) -> Outcome<Value> {
    let [source, dest] = step.operands()?;
    let (plain, packed) = if is_pack { (source, dest) } else { (dest, source) };
    let (rank, inner) = (plain.shape().len(), step.integers("inner_dims_pos")?);
    let sides = step.mixed("static_inner_tiles", if is_pack { 3 } else { 2 })?;
    require(sides.iter().all(|&side| side > 0), "a tile is empty")?;
    let outer = step.integers("outer_dims_perm").ok().filter(|order| !order.is_empty());
    let outer = outer.unwrap_or_else(|| (0..rank as i64).collect());
    let tile_of = |dim: i64| inner.iter().position(|&own| own == dim);
    let side_of = |dim: i64| tile_of(dim).map_or(1, |tile| sides[tile]);
    let tiles =
        outer.iter().map(|&dim| plain.shape()[dim as usize].div_ceil(side_of(dim) as usize) as i64);
    require(tiles.chain(sides.iter().copied()).eq(packed.sizes()), "the tiles do not fit")?;
    if !is_pack {
        return step.tabulate(plain.shape(), |at| {
            let tiles = outer.iter().map(|&dim| at[dim as usize] / side_of(dim));
            let within = inner.iter().map(|&dim| at[dim as usize] % side_of(dim));
            packed.at(&Vec::from_iter(tiles.chain(within))).cloned()
        });
    }
    step.tabulate(packed.shape(), |at| {
        let mut origin = vec![0; rank];
        for (&dim, tile) in outer.iter().zip(at) {
            origin[dim as usize] =
                tile * side_of(dim) + tile_of(dim).map_or(0, |own| at[rank + own]);
        }
        match (plain.at(&origin), step.group(2)) {
            (Err(_), [padding]) => padding.only().cloned(),
            (element, _) => element.cloned(),
        }
    })
}

/// The true softmax, give or take the roundings on the way to it.
fn softmax(step: &Step<'_>) -> Outcome<Value> {
    let ([input, output], element) = (step.operands()?, step.element()?);
    let Element::Float(format) = element else { return Err(step.unknown()) };
    require(input.shape() == output.shape(), "the operands differ in shape")?;
    let axis = axis_of(input, step.integer("dimension")?)?;
    step.charge(count(input.shape()).saturating_mul(input.shape()[axis] as u64))?;
    step.tabulate(input.shape(), |at| {
        let along = |index| input.at(&[&at[..axis], &[index], &at[axis + 1..]].concat());
        let line = (0..input.sizes()[axis]).map(along).collect::<Outcome<Vec<_>>>()?;
        Scalar::derive(element, &line, || {
            let numbers = Vec::from_iter(line.iter().map(|scalar| scalar.real().to_f64()));
            let greatest = numbers.iter().copied().fold(f64::MIN, f64::max);
            let below = numbers[at[axis] as usize] - greatest;
            let total: f64 = numbers.iter().map(|number| libm::exp(number - greatest)).sum();
            let share = libm::exp(below) / total;
            let result = Scalar::nearest(element, &Real::from_f64(share));
            let roundings = 2.0 * numbers.len() as f64 + 4.0 - below.max(-800.0);
            let error = roundings * share * libm::exp2(1.0 - f64::from(format.precision()));
            let latitude = Latitude::Within(error + 2.0 * result.last_place());
            Ok(result.allowing(if numbers.iter().all(|own| own.is_finite()) {
                latitude
            } else {
                Latitude::Any
            }))
        })
    })
}
