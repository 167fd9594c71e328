//! torch-mlir's tm_tensor dialect.

use super::control::holds;
use super::step::Step;
use super::value::{count, positions};
use super::{Outcome, Scalar, Value, require, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    let (inputs, outputs) = (step.group(0), step.group(1));
    let mut results: Vec<_> = outputs.iter().map(|output| output.scalars().to_vec()).collect();
    match name {
        "scan" => scan(step, &inputs[0], outputs, &mut results)?,
        "scatter" => scatter(step, inputs, &outputs[0], &mut results[0])?,
        "sort" => sort(step, outputs, &mut results)?,
        "topk" => top(step, inputs, outputs, &mut results)?,
        _ => return Err(step.unknown()),
    }
    let updated = |(old, new): (&Value, _)| Value::new(old.element(), old.shape(), new);
    outputs.iter().zip(results).map(updated).collect()
}

fn run<'s>(step: &Step<'_>, arguments: impl IntoIterator<Item = &'s Scalar>) -> Outcome<Value> {
    Ok(step.run(0, arguments.into_iter().map(|scalar| scalar.clone().into()).collect())?.remove(0))
}

/// For each line along the op's dimension, in row-major order, the offsets of its elements.
fn lines(step: &Step<'_>, value: &Value) -> Outcome<Vec<Vec<usize>>> {
    let (axis, mut across) = (step.integer("dimension")? as usize, value.shape().to_vec());
    let len = across.remove(axis) as i64;
    step.charge(count(&across))?;
    let line = |at: Vec<i64>| {
        (0..len).map(|own| value.offset(&[&at[..axis], &[own], &at[axis..]].concat())).collect()
    };
    positions(&across).map(line).collect()
}

/// The extents of `value`, less the op's dimension.
fn across(step: &Step<'_>, value: &Value) -> Outcome<Vec<usize>> {
    let mut shape = value.shape().to_vec();
    shape.remove(step.integer("dimension")? as usize);
    Ok(shape)
}

fn scan(
    step: &Step<'_>,
    input: &Value,
    outputs: &[Value],
    results: &mut [Vec<Scalar>],
) -> Outcome<()> {
    let fits = outputs[0].shape() == input.shape() && outputs[1].shape() == across(step, input)?;
    require(fits, "the outputs do not have the input's shape")?;
    let (terms, is_inclusive) = (input.scalars(), step.is_set("inclusive"));
    for (index, line) in lines(step, input)?.into_iter().enumerate() {
        if is_inclusive {
            // torch-mlir does not keep the old accumulator, even if its region never runs.
            results[1][index] = Scalar::unspecified(input.element());
        }
        let Some(&first) = line.first() else { continue };
        results[0][first] = if is_inclusive { &terms[first] } else { &results[1][index] }.clone();
        for pair in line.windows(2) {
            let term = &terms[pair[usize::from(is_inclusive)]];
            let total = run(step, [&results[0][pair[0]], term])?.only()?.clone();
            (results[0][pair[1]], results[1][index]) = (total.clone(), total);
        }
    }
    Ok(())
}

fn scatter(
    step: &Step<'_>,
    inputs: &[Value],
    output: &Value,
    result: &mut [Scalar],
) -> Outcome<()> {
    let (updates, indices, dims) = (&inputs[0], &inputs[1], step.integers("dimension_map")?);
    require(updates.shape()[0] == indices.shape()[0], "an update has no position")?;
    for at in positions(updates.shape()) {
        let mut target = [&vec![0; output.shape().len() + 1 - at.len()], &at[1..]].concat();
        for (column, &dim) in (0..).zip(&dims) {
            let start = indices.at(&[at[0], column])?.to_i64()?;
            require(start >= 0, "a position is out of bounds")?;
            target[dim as usize] = target[dim as usize].saturating_add(start);
        }
        let old = &mut result[output.offset(&target)?];
        *old = run(step, [updates.at(&at)?, old])?.only()?.clone();
    }
    Ok(())
}

/// Sorts by insertion, and requires that `goes_before` then is seen to be an order.
fn arrange<T>(items: &mut [T], goes_before: impl Fn(&T, &T) -> Outcome<bool>) -> Outcome<()> {
    for next in 1..items.len() {
        let mut at = next;
        while at > 0 && goes_before(&items[at], &items[at - 1])? {
            items.swap(at, at - 1);
            at -= 1;
        }
    }
    for (at, later) in items.iter().enumerate() {
        for earlier in &items[..at] {
            if !goes_before(earlier, later)? {
                return Err(unsupported("a comparison that is no order"));
            }
        }
    }
    Ok(())
}

fn sort(step: &Step<'_>, outputs: &[Value], results: &mut [Vec<Scalar>]) -> Outcome<()> {
    require(outputs.iter().all(|own| own.shape() == outputs[0].shape()), "the shapes differ")?;
    let in_order = |a: usize, b: usize| {
        holds(&run(step, outputs.iter().flat_map(|own| [&own.scalars()[a], &own.scalars()[b]]))?)
    };
    for line in lines(step, &outputs[0])? {
        let mut sources = line.clone();
        arrange(&mut sources, |&a, &b| {
            let forward = in_order(a, b)?;
            Ok(if forward == in_order(b, a)? { a < b } else { forward })
        })?;
        for (result, output) in results.iter_mut().zip(outputs) {
            line.iter()
                .zip(&sources)
                .for_each(|(&at, &own)| result[at] = output.scalars()[own].clone());
        }
    }
    Ok(())
}

fn top(
    step: &Step<'_>,
    inputs: &[Value],
    outputs: &[Value],
    results: &mut [Vec<Scalar>],
) -> Outcome<()> {
    let pairs_fit =
        [inputs, outputs].iter().all(|pair| pair.iter().all(|own| own.shape() == pair[0].shape()));
    require(
        pairs_fit && across(step, &inputs[0])? == across(step, &outputs[0])?,
        "the shapes differ",
    )?;
    for (line, kept) in lines(step, &inputs[0])?.into_iter().zip(lines(step, &outputs[0])?) {
        let held = kept.iter().map(|&at| [0, 1].map(|part| outputs[part].scalars()[at].clone()));
        let given = line.iter().enumerate().map(|(position, &at)| {
            let index = inputs.get(1).map(|indices| indices.scalars()[at].clone());
            let index = index.unwrap_or_else(|| Scalar::wrapped(outputs[1].element(), position));
            [inputs[0].scalars()[at].clone(), index]
        });
        let mut all: Vec<_> = held.chain(given).enumerate().collect();
        arrange(&mut all, |(a, [x, i]), (b, [y, j])| {
            let forward = holds(&run(step, [x, y])?)?;
            if forward != holds(&run(step, [y, x])?)? {
                return Ok(forward);
            }
            Ok((i.decisive()?.signed(), a) < (j.decisive()?.signed(), b))
        })?;
        for (&at, (_, [value, index])) in kept.iter().zip(all) {
            (results[0][at], results[1][at]) = (value, index);
        }
    }
    Ok(())
}
