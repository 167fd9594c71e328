//! Regions that give an element from its coordinates, as in `tensor.generate` and `tensor.pad`.

use foldir_ir::{Eval, Op, Type, Values, Verified, ensure};
use foldir_numeric::{Element, Fault, Int, MAX_TENSOR_BYTES, Tensor};

use super::indices::from_index;
use crate::constraints::shape_of;

/// Checks that the region of `op` maps the coordinates of an element of its result to a value.
pub(crate) fn verify_element_region(op: Op) -> Verified {
    let (ty, region) = (op.ty(), op.region(0));
    let arguments = region.blocks().flat_map(|block| block.arguments());
    ensure!(
        arguments.map(|argument| argument.ty()).eq(shape_of(ty).iter().map(|_| Type::INDEX)),
        "needs its region to take one index for each dimension of {ty}"
    );
    let yielded = region.terminator().and_then(|last| last.operands().next());
    let element = ty.element();
    ensure!(yielded.is_some_and(|value| value.ty() == element), "needs to yield {element}");
    Ok(())
}

/// A tensor of `extents` with what the region of `op` yields at the coordinates that `is_needed`
/// accepts, and any value at the others.
pub(crate) fn run_for_elements(
    op: Op,
    eval: &mut Eval,
    extents: &[usize],
    is_needed: impl Fn(&[usize]) -> bool,
) -> Result<Tensor, Fault> {
    let (element, region) = (eval.element(op.ty())?, op.region(0));
    let zeros = Tensor::zeros(element, extents);
    if zeros.is_empty() {
        return Ok(zeros);
    }
    let run = |eval: &mut Eval, at: &[usize]| {
        let arguments: Values = at.iter().copied().map(from_index).collect();
        eval.run(region, arguments)?.pop().ok_or(Fault::undefined("the region yields nothing"))
    };
    let mut at = vec![0; extents.len()];
    let ignores_position = region.blocks().flat_map(|b| b.arguments()).all(|a| a.is_unused());
    if ignores_position && region.blocks().flat_map(|block| block.ops()).all(Op::is_pure) {
        return run(eval, &at)?.broadcast(extents);
    }
    let count = zeros.len();
    if count > MAX_TENSOR_BYTES / size_of::<Int>().max(element.stored_bytes()) {
        return Err(Fault::limit("the elements that a region computes"));
    }
    eval.machine().charge(count as u64)?;
    let (mut bits, mut poison) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let scalar = if is_needed(&at) { run(eval, &at)? } else { Tensor::zeros(element, &[]) };
        bits.push(scalar.get(0));
        poison.push(scalar.has_poison());
        advance(&mut at, extents);
    }
    let result = Tensor::from_ints(element, extents, bits)?;
    if !poison.contains(&true) {
        return Ok(result);
    }
    let mask = poison.into_iter().map(Int::from_bool);
    result.add_poison(&Tensor::from_ints(Element::BOOL, extents, mask)?)
}

/// Moves `at` to the next element in row-major order.
fn advance(at: &mut [usize], extents: &[usize]) {
    for (coordinate, &extent) in at.iter_mut().zip(extents).rev() {
        *coordinate = (*coordinate + 1) % extent;
        if *coordinate != 0 {
            break;
        }
    }
}
