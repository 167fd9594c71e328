//! Zero points: the stored values that stand for zero.

use foldir_ir::{Type, Value, Verified, ensure};
use foldir_numeric::{Element, Fault, Int, Quantized, Tensor};

use super::constants::only_element;
use crate::types::block_scaled::is_block_scaled;
use crate::types::{is_signed, stored_element};

/// The bits of a zero point, with a float's zero of either sign as 0.
pub(crate) fn zero_point_bits(zero_point: &Tensor) -> Result<Int, Fault> {
    Ok(match (zero_point.element(), only_element(zero_point)?) {
        (Element::Float(format), bits) if format.is_zero(&bits) => Int::zero(format.width()),
        (_, bits) => bits,
    })
}

/// The bits of a zero point that is a constant.
pub(crate) fn constant_zero_point(zero_point: Value<'_>) -> Option<Int> {
    zero_point_bits(&zero_point.constant()?).ok()
}

/// Checks that `zero_point` suits a tensor of type `ty`.
pub(crate) fn verify_zero_point(ty: Type, zero_point: Value<'_>) -> Verified {
    let element = if is_block_scaled(ty) { Type::F32 } else { stored_element(ty) };
    let own = zero_point.ty().element();
    ensure!(element == own, "has a zero point of {own} for elements of {element}");
    let is_byte = element.is_int() && element.width() == Some(8);
    ensure!(
        is_byte || constant_zero_point(zero_point).is_none_or(|bits| bits.is_zero()),
        "needs a zero point of 0 for elements of {element}"
    );
    Ok(())
}

/// The number that `zero_point` is for a tensor of type `ty`.
pub(crate) fn zero_point_of(ty: Type, zero_point: &Tensor) -> Result<i64, Fault> {
    match zero_point_bits(zero_point)? {
        bits if bits.is_zero() => Ok(0),
        bits if zero_point.element() == Element::Int(8) => {
            Ok(bits.extend(64, is_signed(ty)).low_u64() as i64)
        }
        _ => Err(Fault::undefined("only 8-bit integers can have a zero point")),
    }
}

/// `tensor`, of type `ty`, as the kernels read it.
pub(crate) fn quantized<'a>(
    ty: Type,
    tensor: &'a Tensor,
    zero_point: &Tensor,
) -> Result<Quantized<'a>, Fault> {
    Ok(Quantized { tensor, zero_point: zero_point_of(ty, zero_point)?, unsigned: !is_signed(ty) })
}

/// How the elements of `ty`, the type of sums of products, are held.
pub(crate) fn signed_element(ty: Type) -> Result<Element, Fault> {
    let element = ty.storage().filter(|_| is_signed(ty));
    element.ok_or_else(|| Fault::unsupported(format!("sums of type {ty}")))
}
