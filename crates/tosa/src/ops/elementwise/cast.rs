//! Conversion between element types.

use foldir_ir::{
    Axiswise, Bool, Eval, Evaluated, Implied, Latitude, Matched, Rewrite, ScalarFunction, Since24,
    Type, Verified, ensure, op, same_type,
};
use foldir_numeric::{Fault, Operation};

use super::peepholes::cast_of_widened;
use super::verify_same_shape;
use crate::TOSA;
use crate::common::axes::elementwise;
use crate::common::checks::wrong_type;
use crate::common::constants::fold_splats;
use crate::common::inference::shaped_like_input;
use crate::constraints::{FORMAT, TENSOR};
use crate::types::block_scaled::is_block_scaled;
use crate::types::{is_signed, stored_element};

op! {
    /// Each element in another type. A float rounds to the nearest integer and saturates, an
    /// integer wraps, and a quantized element counts as its stored integer.
    Cast = "tosa.cast" in TOSA {
        operands: (input: TENSOR),
        attributes: (input_unsigned: Since24<Implied<Bool>>),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [
            ScalarFunction: conversion,
            Axiswise: elementwise::<1>,
            Latitude = Latitude::ZeroSigns,
        ],
        verify: verify_cast,
        infer: shaped_like_input,
        evaluate: evaluate_cast,
        rules: [same_type, cast_of_splat],
        peepholes: [cast_of_widened],
    }
}

fn verify_cast(op: Cast) -> Verified {
    let (from, to) = (stored_element(op.input().ty()), op.ty().element());
    let is_integer = from.is_int() && from != Type::BOOL;
    ensure!(is_integer || !op.input_unsigned(), "cannot read {from} as unsigned");
    if is_block_scaled(from) || is_block_scaled(to) {
        let has_floats = op.input().ty().element().is_float() || to.is_float();
        ensure!(has_floats, "converts blocks only to and from floats");
    }
    verify_same_shape(*op)
}

/// LLVM 22 takes this for a note, but whoever wrote it meant what LLVM 24 does.
fn has_stray_sign(op: Cast) -> bool {
    op.discardable().iter().any(|(name, _)| **name == *b"input_unsigned")
}

fn conversion(op: Cast) -> Option<ScalarFunction> {
    let (from, to) =
        op.input().ty().storage().zip(op.ty().storage()).filter(|_| !has_stray_sign(op))?;
    let from = (from, is_signed(op.input().ty()) && !op.input_unsigned());
    let cast = foldir_numeric::Cast::tosa(from, (to, is_signed(op.ty())));
    Some(ScalarFunction::of(Operation::Cast(cast, to)))
}

fn evaluate_cast(op: Cast, eval: &mut Eval) -> Evaluated {
    if has_stray_sign(op) {
        return Err(Fault::unsupported("'input_unsigned' in LLVM 22"));
    }
    conversion(op).ok_or_else(|| wrong_type(*op))?.evaluate(*op, eval)
}

/// `cast(splat)` → `splat`, between integers and floats
fn cast_of_splat(op: Cast, rewrite: &mut Rewrite) -> Matched {
    op.input().ty().element().width()?;
    fold_splats(*op, rewrite)
}
