//! The func, cf and scf dialects.

use foldir_ir::numeric::Element;
use foldir_ir::{Attribute, Block, Op};
use num_traits::Signed;

use super::step::Step;
use super::tensor::{Overwriting, Slice};
use super::value::{positions, shape_of};
use super::{Outcome, Scalar, Value, require, undefined};

pub(super) fn evaluate(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let (execution, operands) = (step.frame.execution, &step.operands);
    let symbol = |name| match step.attribute(name)? {
        Attribute::Symbol(symbol) => Ok(symbol),
        _ => Err(step.unreadable(name)),
    };
    match step.op.name() {
        "func.call" => execution.call(&symbol("callee")?, operands.clone()),
        // A function as a value is the bytes of its name.
        "func.constant" => {
            let (name, byte) = (symbol("value")?, Element::Int(8));
            let bytes = name.iter().map(|&value| Scalar::wrapped(byte, value)).collect();
            Ok(vec![Value::new(byte, &[name.len()], bytes)?])
        }
        "func.call_indirect" => {
            let name: Vec<_> = operands[0].to_i64s()?.into_iter().map(|byte| byte as u8).collect();
            execution.call(&name, operands[1..].to_vec())
        }
        "cf.assert" => require(holds(&operands[0])?, "it fails").map(|()| Vec::new()),
        "scf.execute_region" => step.run(0, Vec::new()),
        "scf.if" => step.run(usize::from(!holds(&operands[0])?), Vec::new()),
        "scf.index_switch" => {
            let (flag, width) = (operands[0].only()?.decisive()?, step.op.index_width());
            let is_flag = |&case: &i64| Scalar::index(case).resized(width) == flag.resized(width);
            let case = step.integers("cases")?.iter().position(is_flag);
            step.run(case.map_or(0, |case| case + 1), Vec::new())
        }
        "scf.for" => for_loop(step),
        "scf.while" => while_loop(step),
        "scf.parallel" => parallel(step),
        "scf.forall" => forall(step),
        _ => Err(step.unknown()),
    }
}

/// Where a terminator goes and with what, unless it leaves its region.
pub(super) fn branch<'a>(
    terminator: Op<'a>,
    step: &Step<'_>,
) -> Outcome<Option<(Block<'a>, Vec<Value>)>> {
    let (successor, arguments) = match terminator.name() {
        "ub.unreachable" => return Err(undefined("ub.unreachable is reached")),
        "cf.br" => (0, &step.operands[..]),
        "cf.cond_br" if holds(&step.operands[0])? => (0, step.group(1)),
        "cf.cond_br" => (1, step.group(2)),
        "cf.switch" => {
            let flag = step.operands[0].only()?.decisive()?;
            let cases =
                terminator.attribute("case_values").map(|x| step.constant(x)).transpose()?;
            match cases.and_then(|cases| cases.scalars().iter().position(|case| case == flag)) {
                None => (0, step.group(1)),
                Some(case) => {
                    let sizes = shape_of(step.integers("case_operand_segments")?)?;
                    (case + 1, &step.group(2)[sizes[..case].iter().sum()..][..sizes[case]])
                }
            }
        }
        _ if terminator.successors().len() == 0 => return Ok(None),
        _ => return Err(step.unknown()),
    };
    Ok(Some((terminator.successor(successor), arguments.to_vec())))
}

pub(super) fn holds(condition: &Value) -> Outcome<bool> {
    Ok(condition.only()?.decisive()?.is_true())
}

fn for_loop(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let width = step.op.operand(0).ty().width().unwrap_or(step.op.index_width());
    let reading = if step.is_set("unsignedCmp") { Scalar::unsigned } else { Scalar::signed };
    let read = |value: &Value| Ok(reading(&value.only()?.decisive()?.resized(width)));
    let [lower, upper, stride] = step.operands()?;
    let (mut at, end, stride) = (read(lower)?, read(upper)?, read(stride)?);
    require(stride.is_positive(), "the step is not positive")?;
    let mut carried = step.group(3).to_vec();
    while at < end {
        carried.insert(0, Scalar::wrapped(lower.element(), at.clone()).into());
        carried = step.run(0, carried)?;
        at += &stride;
    }
    Ok(carried)
}

fn while_loop(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let mut carried = step.operands.clone();
    loop {
        carried = step.run(0, carried)?;
        if !holds(&carried.remove(0))? {
            return Ok(carried);
        }
        carried = step.run(1, carried)?;
    }
}

/// The induction variables of each iteration of a nest of loops, in order.
fn iterations([lower, upper, strides]: [Vec<i64>; 3]) -> Outcome<impl Iterator<Item = Vec<Value>>> {
    require(strides.iter().all(|&stride| stride > 0), "a step is not positive")?;
    let trips = |axis: usize| {
        let (span, stride) = (upper[axis] as i128 - lower[axis] as i128, strides[axis] as i128);
        ((span.max(0) + stride - 1) / stride).min(i64::MAX.into())
    };
    Ok(positions(&shape_of((0..lower.len()).map(trips))?).map(move |trip| {
        let at = |axis: usize| lower[axis] as i128 + trip[axis] as i128 * strides[axis] as i128;
        (0..trip.len()).map(|axis| Scalar::index(at(axis)).into()).collect()
    }))
}

fn body_terminator<'a>(step: &Step<'a>) -> Outcome<Op<'a>> {
    step.op.region(0).terminator().ok_or_else(|| step.unknown())
}

/// Reduces in the order of the iterations.
fn parallel(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let bounds = |group| -> Outcome<_> {
        step.group(group).iter().map(|bound| bound.only()?.to_i64()).collect()
    };
    let (reduce, mut totals) = (body_terminator(step)?, step.group(3).to_vec());
    for variables in iterations([bounds(0)?, bounds(1)?, bounds(2)?])? {
        let terms = step.run(0, variables)?;
        for ((total, term), region) in totals.iter_mut().zip(terms).zip(reduce.regions()) {
            *total = step.frame.run(region, vec![total.clone(), term])?.remove(0);
        }
    }
    Ok(totals)
}

/// Every iteration reads the outputs as they were before the loop.
fn forall(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let lower = step.mixed("staticLowerBound", 0)?;
    let (rank, outputs) = (lower.len(), step.group(3));
    let bounds = [lower, step.mixed("staticUpperBound", 1)?, step.mixed("staticStep", 2)?];
    let mut results: Vec<_> = outputs.iter().map(Overwriting::new).collect();
    let inserts = body_terminator(step)?.region(0).blocks().flat_map(Block::ops);
    for variables in iterations(bounds)? {
        step.run(0, [&variables, outputs].concat())?;
        for insert in inserts.clone() {
            let insert = step.frame.step(insert)?;
            let [source, dest] = insert.operands()?;
            let mut shared = step.op.region(0).blocks().flat_map(Block::arguments).skip(rank);
            let output = shared.position(|output| output == insert.op.operand(1));
            let result = &mut results[output.ok_or_else(|| insert.unknown())?];
            Slice::of(&insert, 2, dest)?.insert(&insert, source, result)?;
        }
    }
    results.into_iter().map(Overwriting::finish).collect()
}
