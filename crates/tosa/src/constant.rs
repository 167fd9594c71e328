//! Constants, and the op that passes its operand on.

use foldir_ir::{
    AnyElements, Elements, ElementsData, Eval, Matched, Op, Rewrite, Type, Value, Verified, ensure,
    fold_constants, one, op, require,
};
use foldir_numeric::{Element, Fault, Int, Tensor};

use crate::TOSA;
use crate::block_type::{is_block_scaled, verify_encoding, verify_scaled_values};
use crate::constraints::{FORMAT, Indices, SHAPE, TENSOR};
use crate::extent::shaped_like_input;
use crate::types::{quantized_storage, shape_rank, shape_type, stored_element};

op! {
    /// A tensor. One of a quantized type is given by its stored integers.
    Const = "tosa.const" in TOSA {
        attributes: (values: AnyElements),
        results: (output: TENSOR),
        traits: PURE | CONSTANT | CUSTOM_SINCE_24,
        format: FORMAT,
        verify: verify_const,
    }
}

op! {
    /// A shape.
    ConstShape = "tosa.const_shape" in TOSA {
        attributes: (values: Indices),
        results: (output: SHAPE),
        traits: PURE | CONSTANT,
        format: FORMAT,
        verify: verify_const_shape,
    }
}

op! {
    /// Its operand.
    Identity = "tosa.identity" in TOSA {
        operands: (input: TENSOR),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        infer: shaped_like_input,
        evaluate: |_: Identity, eval: &mut Eval| one(Ok(eval.all_operands()[0].clone())),
    }
}

fn verify_const(op: Const) -> Verified {
    let (given, ty) = (op.values().ty(), op.ty());
    ensure!(
        given.is_tensor() && given.shape() == ty.shape(),
        "cannot give {ty} from values of type {given}"
    );
    if is_block_scaled(given) {
        return verify_scaled_values(op.values(), ty);
    }
    verify_encoding(op.values(), given.element())?;
    let is_storage = quantized_storage(ty.element()) == Some(given.element());
    ensure!(
        given.element() == ty.element() || is_storage,
        "cannot give elements of type {} from values of type {given}",
        ty.element()
    );
    Ok(())
}

fn verify_const_shape(op: ConstShape) -> Verified {
    let (given, ty) = (op.values().ty(), op.ty());
    let fits = match (given.shape(), shape_rank(ty)) {
        (Some([1]), Some(0)) => true,
        (Some(&[count]), Some(rank)) => usize::try_from(count) == Ok(rank),
        _ => false,
    };
    ensure!(fits, "needs a 1-D list of as many values as {ty} has, not {given}");
    Ok(())
}

/// Plans a `tosa.const` or `tosa.const_shape` of type `ty` that holds `value`, if there can be one.
/// Where `ty` is not static, a `tensor.cast` follows the constant.
pub fn materialize<'a>(rewrite: &mut Rewrite<'a>, ty: Type, value: Tensor) -> Option<Value<'a>> {
    if shape_rank(ty).is_some() {
        let listed = Type::tensor(&[value.len().try_into().ok()?], Type::INDEX);
        return Some(rewrite.add(ConstShape::new(&Elements::dense(listed, value)?, ty)));
    }
    let exact = ty.with_extents(value.shape()).filter(|_| ty.is_tensor())?;
    let values = rewrite.constant_attribute(exact.with_element(stored_element(ty)), value)?;
    let constant = rewrite.add(Const::new(values.as_elements()?, exact));
    Some(if exact == ty { constant } else { rewrite.add(foldir_tensor::Cast::new(constant, ty)) })
}

/// Plans a `tosa.const_shape` of `extents`.
pub fn shape_constant<'a>(rewrite: &mut Rewrite<'a>, extents: &[i64]) -> Option<Value<'a>> {
    let values = extents.iter().map(|&extent| Int::from_i64(64, extent));
    let value = Tensor::from_ints(Element::Int(64), &[extents.len()], values).ok()?;
    materialize(rewrite, shape_type(extents.len().try_into().ok()?), value)
}

/// The numbers of a constant that lists them inline: the only ones that MLIR's folds read.
#[inline]
pub(crate) fn inline_tensor(value: Value<'_>) -> Option<&Tensor> {
    match value.constant_attribute()?.as_elements()?.data() {
        ElementsData::Dense(tensor) => Some(tensor),
        _ => None,
    }
}

/// The bits that all elements of an inline constant share.
#[inline]
pub(crate) fn splat(value: Value<'_>) -> Option<Int> {
    inline_tensor(value)?.splat_value()
}

/// The element of an operand that must have just one.
pub(crate) fn only_element(operand: &Tensor) -> Result<Int, Fault> {
    if operand.len() != 1 || operand.has_poison() {
        return Err(Fault::undefined("a scalar operand is not one number"));
    }
    Ok(operand.get(0))
}

/// `op(splats…)` → `splat`, for a result of integers or floats
pub(crate) fn fold_splats(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operands().all(|operand| splat(operand).is_some()))?;
    op.ty().element().width()?;
    fold_constants(op, rewrite)
}
