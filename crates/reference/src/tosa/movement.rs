//! The ops that only move elements.

use super::sizes;
use crate::step::Step;
use crate::tensor::{Overwriting, axis_of, concatenate, pad};
use crate::value::{count, positions, shape_of};
use crate::{Outcome, Value, require, unsupported};

/// The size that MLIR lets a reshape or a slice work out for itself.
const INFERRED: i64 = -1;

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    match (name, &step.operands[..]) {
        ("identity", [input]) => Ok(input.clone()),
        ("concat", _) => concatenate(step, step.integer("axis")?),
        ("pad", [input, padding, fill]) => {
            let padding = padding.to_i64s()?;
            let side = |side| padding.iter().copied().skip(side).step_by(2).collect::<Vec<_>>();
            pad(step, input, &side(0), &side(1), |_| fill.only().cloned())
        }
        ("reshape", [input, shape]) => {
            let mut sizes = shape.to_i64s()?;
            if let Some(inferred) = sizes.iter().position(|&size| size == INFERRED) {
                sizes[inferred] = 1;
                let size = count(input.shape()).checked_div(count(&shape_of(sizes.clone())?));
                sizes[inferred] = size.map_or(INFERRED, u64::cast_signed);
            }
            input.reshape(&shape_of(sizes)?)
        }
        ("reverse", [input]) => {
            let (axis, sizes) = (axis_of(input, step.integer("axis")?)?, input.sizes());
            rearrange(
                step,
                input.shape(),
                |at, i| if i == axis { sizes[i] - 1 - at[i] } else { at[i] },
            )
        }
        ("slice", [input, start, size]) => {
            let (start, mut size) = (one_per_axis(input, start)?, one_per_axis(input, size)?);
            for ((&start, size), whole) in start.iter().zip(&mut size).zip(input.sizes()) {
                require(start >= 0, "the slice starts out of bounds")?;
                if *size == INFERRED {
                    *size = whole - start;
                }
                require((1..=whole - start).contains(size), "the slice ends out of bounds")?;
            }
            rearrange(step, &shape_of(size)?, |at, axis| start[axis] + at[axis])
        }
        ("tile", [input, multiples]) => {
            let (multiples, sizes) = (one_per_axis(input, multiples)?, input.sizes());
            if multiples.contains(&INFERRED) {
                return Err(unsupported("a tile of unknown multiples"));
            }
            let tiled = sizes.iter().zip(multiples).map(|(&size, n)| size as i128 * n as i128);
            rearrange(step, &shape_of(tiled)?, |at, axis| at[axis] % sizes[axis])
        }
        ("transpose", [input]) => {
            let perms = shape_of(step.integers("perms")?)?;
            let mut inverse: Vec<_> = (0..perms.len()).collect();
            inverse.sort_by_key(|&axis| perms[axis]);
            let in_order = inverse.iter().map(|&axis| perms[axis]);
            require(in_order.eq(0..input.shape().len()), "this is no permutation")?;
            let shape: Vec<_> = perms.iter().map(|&axis| input.shape()[axis]).collect();
            rearrange(step, &shape, |at, axis| at[inverse[axis]])
        }
        ("gather", [values, indices]) => gather(step, values, indices, 1),
        ("row_gather", [values, indices, rows]) => {
            gather(step, values, indices, rows.only()?.to_i64()?)
        }
        ("scatter", [values, indices, input]) => {
            let ([n, _, c], [batches, w]) = (sizes(values)?, sizes(indices)?);
            require(batches == n && sizes(input)? == [n, w, c], "the shapes do not match")?;
            step.charge(count(values.shape()))?;
            let mut result = Overwriting::new(values);
            for (at, scalar) in positions(input.shape()).zip(input.scalars()) {
                let is_first =
                    result.write(&[at[0], indices.at(&at[..2])?.to_i64()?, at[2]], scalar)?;
                require(is_first, "an index repeats")?;
            }
            result.finish()
        }
        _ => Err(step.unknown()),
    }
}

fn one_per_axis(input: &Value, list: &Value) -> Outcome<Vec<i64>> {
    require(list.shape() == [input.shape().len()], "each axis needs one entry")?;
    list.to_i64s()
}

/// Elements of the first operand. `source` says where along an axis the one for a position is.
fn rearrange(
    step: &Step<'_>,
    shape: &[usize],
    source: impl Fn(&[i64], usize) -> i64,
) -> Outcome<Value> {
    step.tabulate(shape, |at| {
        step.operands[0]
            .at(&(0..at.len()).map(|axis| source(at, axis)).collect::<Vec<_>>())
            .cloned()
    })
}

fn gather(step: &Step<'_>, values: &Value, indices: &Value, rows: i64) -> Outcome<Value> {
    let ([n, _, c], [batches, w]) = (sizes(values)?, sizes(indices)?);
    require(batches == n && rows >= 1, "the batches or the rows are wrong")?;
    step.tabulate(&shape_of([n.into(), w as i128 * rows as i128, c.into()])?, |at| {
        let first = indices.at(&[at[0], at[1] / rows])?.to_i64()?;
        values.at(&[at[0], first.saturating_add(at[1] % rows), at[2]]).cloned()
    })
}
