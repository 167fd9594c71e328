//! The arith dialect, with `ub.poison` and `vector.broadcast`.

pub(super) mod float;
pub(super) mod index;
mod int;

use foldir_ir::Type;
use foldir_ir::numeric::Element;

use super::step::{Step, element_of};
use super::{Outcome, Scalar, Value, require, unsupported};

pub(super) fn evaluate(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let result = match (step.op.name(), &step.operands[..]) {
        ("arith.constant", _) if !step.op.ty().is_scalable() => {
            step.constant(&step.attribute("value")?)
        }
        ("ub.poison", _) => {
            let poison = Scalar::poison(step.element()?);
            step.tabulate(&step.declared_shape(&[])?, |_| Ok(poison.clone()))
        }
        ("vector.broadcast", [source]) => {
            step.tabulate(&step.declared_shape(&[])?, |at| source.broadcast_at(at).cloned())
        }
        ("arith.select", [condition, a, b]) if !step.op.operand(0).ty().is_shaped() => {
            select_whole(step, condition.only()?, a, b)
        }
        (name, [_, ..]) => {
            let name = name.strip_prefix("arith.").ok_or_else(|| step.unknown())?;
            return (0..step.op.results().len()).map(|at| elementwise(step, name, at)).collect();
        }
        _ => Err(step.unknown()),
    };
    Ok(vec![result?])
}

fn select_whole(step: &Step<'_>, condition: &Scalar, a: &Value, b: &Value) -> Outcome<Value> {
    match condition.decisive() {
        Ok(condition) => Ok(if condition.is_true() { a } else { b }.clone()),
        Err(_) if a.shape() != b.shape() => Err(unsupported("a shape that is not specified")),
        Err(_) => step.tabulate(a.shape(), |at| condition.select(a.at(at)?, b.at(at)?)),
    }
}

/// The result at position `result` of one of arith's ops that work on each element alone.
fn elementwise(step: &Step<'_>, name: &str, result: usize) -> Outcome<Value> {
    let element = computed_element(step, result)?;
    let is_float = [step.op.operand(0).ty(), step.op.ty()].iter().any(|ty| ty.element().is_float());
    let (float, int) = (float::Rules::of(step, name, element)?, int::Rules::of(step, element));
    map_elements(step, result, |operands| match (name, operands) {
        ("select", [condition, a, b]) => condition.select(a, b),
        ("bitcast", [a]) => Ok(a.bitcast(element)),
        _ if is_float => float.apply(name, operands),
        (_, [a]) => int.convert(name, a),
        (_, [a, b]) => int.combine(name, result, a, b),
        _ => Err(step.unknown()),
    })
}

/// The elements of the result at position `result`, with an `index` at its true width.
pub(super) fn computed_element(step: &Step<'_>, result: usize) -> Outcome<Element> {
    let ty = step.op.result_at(result).ty();
    if ty.element() == Type::INDEX {
        Ok(Element::Int(step.op.index_width()))
    } else {
        element_of(ty)
    }
}

/// The result at position `result`, from what `compute` makes of the operands' elements.
pub(super) fn map_elements(
    step: &Step<'_>,
    result: usize,
    compute: impl Fn(&[&Scalar]) -> Outcome<Scalar>,
) -> Outcome<Value> {
    let shape = step.operands[0].shape();
    require(step.operands.iter().all(|x| x.shape() == shape), "the operands' shapes differ")?;
    let (from, to) = (step.op.operand(0).ty(), step.op.result_at(result).ty());
    let index_width = step.op.index_width();
    let is_narrow = |ty: Type| ty.element() == Type::INDEX && index_width != 64;
    step.tabulate_as(element_of(to)?, shape, |at| {
        let operands = step.operands.iter().map(|x| x.at(at)).collect::<Outcome<Vec<_>>>()?;
        let scalar = if is_narrow(from) {
            let narrowed: Vec<_> = operands.iter().map(|x| x.resized(index_width)).collect();
            compute(&narrowed.iter().collect::<Vec<_>>())?
        } else {
            compute(&operands)?
        };
        Ok(if is_narrow(to) { scalar.resized(64) } else { scalar })
    })
}
