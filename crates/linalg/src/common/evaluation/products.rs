//! Regions that add a product to their output. Whatever their maps, they are a batch of matrix
//! products, once the loops are grouped by the factors that use them.

use foldir_arith::{AddF, AddI, MulF, MulI};
use foldir_ir::{Axes, Eval, Op, Traits, Value, require};
use foldir_numeric::{Fault, MatMul, Tensor};
use smallvec::SmallVec;

use super::view::Nest;
use crate::common::loops::Loops;

/// With a single row or column the kernel's tiles are mostly idle, and compiled code is as fast.
const LEAST_SIDE: usize = 2;

/// The most ops in a region that is looked into. A quantized product has nine.
const MAX_OPS: usize = 12;

/// A value of the region, for all elements of the one tensor operand that it may depend on.
struct Factor {
    operand: Option<usize>,
    values: Tensor,
}

/// The result, unless the kernel cannot be sure to give what the region would.
pub(super) fn evaluate(
    nest: &Nest,
    kept: &[usize],
    reduced: &[usize],
    eval: &mut Eval,
) -> Result<Option<Tensor>, Fault> {
    let sums = if reduced.is_empty() { None } else { multiply(nest, kept, reduced, eval) };
    match sums {
        Some(Err(limit @ Fault::Limit(_))) => Err(limit),
        sums => Ok(sums.and_then(Result::ok)),
    }
}

fn multiply(
    nest: &Nest,
    kept: &[usize],
    reduced: &[usize],
    eval: &mut Eval,
) -> Option<Result<Tensor, Fault>> {
    let (loops, output) = (nest.loops, nest.loops.input_count());
    let product = added_product(loops)?;
    let [a, b] = [0, 1].map(|side| factor(nest, product.operand(side), eval));
    let (a, b) = (a?, b?);
    let (left, right) = (a.operand?, b.operand?);
    let [in_a, in_b] = [left, right].map(|operand| loops.maps[operand].used_inputs());
    let group = |is_in: &dyn Fn(usize) -> bool| {
        kept.iter().copied().filter(|&at| is_in(at)).collect::<Axes>()
    };
    let batch = group(&|index| in_a[index] && in_b[index]);
    let (rows, columns) =
        (group(&|index| !in_b[index]), group(&|index| in_b[index] && !in_a[index]));
    let size = |group: &[usize]| nest.shape(group).into_iter().fold(1, usize::saturating_mul);
    require(size(&rows).min(size(&columns)) >= LEAST_SIDE)?;

    let matrices = |position, tensor: &Tensor, groups: [&[usize]; 3]| {
        nest.view(position, tensor, &groups.concat(), eval)?.reshape(&groups.map(size))
    };
    let sums = || {
        let initial = matrices(output, &nest.operands[output], [&batch, &rows, &columns])?;
        let a = matrices(left, &a.values, [&batch, &rows, reduced])?;
        let b = matrices(right, &b.values, [&batch, reduced, &columns])?;
        let sums = MatMul::accumulate(&initial, &a, &b, eval.context())?;
        let order = [&batch[..], &rows, &columns].concat();
        nest.as_output(output, &sums.reshape(&nest.shape(&order))?, &order)
    };
    Some(sums())
}

/// The multiplication in a region that yields `out + a * b`.
fn added_product<'a>(loops: &Loops<'a>) -> Option<Op<'a>> {
    let block = loops.block();
    require(
        loops.op.results().len() == 1 && block.ops().nth(MAX_OPS).is_none() && loops.op.is_pure(),
    )?;
    let (sum, out) = (loops.yielded().next()?.defining_op()?, block.argument(loops.input_count()));
    let side = sum.operands().position(|value| value == out).filter(|_| out.has_one_use())?;
    let product = sum.operands().get(side ^ 1)?.defining_op().filter(|op| op.block() == block)?;
    // Flags on floats only matter to values that the kernel declines.
    let is_plain = |op: Op| match op.ty().is_float() {
        true => op.attribute("roundingmode").is_none(),
        false => op.ty().is_int() && op.slots().is_empty(),
    };
    let kinds = [sum.def(), product.def()];
    require(kinds == [AddF::DEF, MulF::DEF] || kinds == [AddI::DEF, MulI::DEF])?;
    (is_plain(sum) && is_plain(product)).then_some(product)
}

fn factor(nest: &Nest, value: Value<'_>, eval: &mut Eval) -> Option<Factor> {
    if let Some(position) = nest.loops.operand_behind(value) {
        let values = nest.operands[position].clone();
        return Some(Factor { operand: (values.rank() > 0).then_some(position), values });
    }
    let Some(op) = value.defining_op().filter(|op| op.block() == nest.loops.block()) else {
        let values = eval.host().value(value.id()).ok().filter(|_| !value.ty().is_shaped())?;
        return Some(Factor { operand: None, values });
    };
    if op.has(Traits::CONSTANT) {
        return Some(Factor {
            operand: None,
            values: value.constant().filter(|own| own.rank() == 0)?,
        });
    }
    require(op.results().len() == 1)?;
    let (mut operand, mut operands) = (None, SmallVec::<[Tensor; 3]>::new());
    for own in op.operands() {
        let own = factor(nest, own, eval)?;
        require(operand.is_none() || own.operand.is_none())?;
        operand = operand.or(own.operand);
        operands.push(own.values);
    }
    Some(Factor { operand, values: eval.apply(op, &operands).ok()?.pop()? })
}
