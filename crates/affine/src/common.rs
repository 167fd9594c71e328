//! Indices as integers.

use foldir_ir::{Op, STORED_INDEX_WIDTH, Value};
use foldir_numeric::{Element, Fault, Int, Tensor};

/// The number in the bits of an index, of which `op` sees as many as the data layout says.
fn signed(op: Op<'_>, bits: &Int) -> Option<i64> {
    bits.sign_extend(op.index_width().min(STORED_INDEX_WIDTH)).to_i64()
}

/// The number that `op` is given as `operand`, if that is a constant.
pub(crate) fn constant(op: Op<'_>, operand: Value<'_>) -> Option<i64> {
    signed(op, &operand.splat_bits().filter(|_| op.index_width() <= STORED_INDEX_WIDTH)?)
}

/// The numbers that `op` is given as `operands`, unless one is poison.
pub(crate) fn numbers(op: Op<'_>, operands: &[Tensor]) -> Result<Option<Vec<i64>>, Fault> {
    if op.index_width() > STORED_INDEX_WIDTH {
        return Err(Fault::unsupported("an index of more than 64 bits"));
    }
    if op.ty().is_shaped() {
        return Err(Fault::unsupported("index arithmetic on vectors"));
    }
    let number = |operand: &Tensor| signed(op, &operand.get(0)).filter(|_| !operand.has_poison());
    Ok(operands.iter().map(number).collect())
}

/// `number` as a result of `op`. It is poison if there is none, or if an index cannot hold it.
pub(crate) fn index(op: Op<'_>, number: Option<i64>) -> Tensor {
    let element = Element::Int(STORED_INDEX_WIDTH);
    let bits = number.map(|number| Int::from_i64(STORED_INDEX_WIDTH, number));
    match bits.filter(|bits| signed(op, bits) == number) {
        Some(bits) => Tensor::scalar(element, bits),
        None => Tensor::poison(element, &[]),
    }
}
