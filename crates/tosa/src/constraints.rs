//! The types that the ops take, and their shared syntax.

use foldir_ir::{Type, TypeConstraint, TypeKind};
use foldir_numeric::FloatFormat;

use crate::shape_rank;
use crate::types::block_scaled::{has_whole_blocks, is_block_scaled};
use crate::types::{is_mxint8, quantized_storage};

/// The syntax of nearly every op.
pub(crate) const FORMAT: &str =
    "operands `` custom<Clauses>() `:` functional-type(operands, results)";

fn is_integer(ty: Type) -> bool {
    ty.is_signless_int() || ty.is_unsigned()
}

fn is_integer_or_float(ty: Type) -> bool {
    ty.is_float() || is_integer(ty)
}

fn is_number(ty: Type) -> bool {
    is_integer_or_float(ty)
        || is_mxint8(ty)
        || is_block_scaled(ty)
        || matches!(quantized_storage(ty).and_then(Type::width), Some(4 | 8 | 16 | 32))
}

fn is_i32_or_i64(ty: Type) -> bool {
    ty == Type::I32 || ty == Type::I64
}

pub(crate) fn is_block_data(ty: Type) -> bool {
    use FloatFormat::{F4E2M1FN, F6E2M3FN, F6E3M2FN, F8E4M3FN, F8E5M2};
    is_mxint8(ty)
        || matches!(ty.float_format(), Some(F8E4M3FN | F8E5M2 | F4E2M1FN | F6E2M3FN | F6E3M2FN))
}

pub(crate) fn is_block_scale(ty: Type) -> bool {
    ty.float_format() == Some(FloatFormat::F8E8M0FNU)
}

/// Whether `ty` is a tensor of such elements that is unranked, or of such a shape and not empty.
#[inline]
fn is_tensor(ty: Type, of: impl Fn(Type) -> bool, shaped: impl Fn(&[i64]) -> bool) -> bool {
    match ty.kind() {
        TypeKind::Tensor { shape, element, .. } => {
            of(*element) && shaped(shape) && !shape.contains(&0) && has_whole_blocks(ty)
        }
        TypeKind::UnrankedTensor(element) => of(*element) && has_whole_blocks(ty),
        _ => false,
    }
}

/// Whether `ty` is such a scalar, or a vector or tensor of them.
fn is_like(ty: Type, of: impl Fn(Type) -> bool) -> bool {
    of(ty) || (ty.is_vector() && ty.rank() > Some(0) && of(ty.element())) || is_tensor(ty, of, any)
}

fn is_list(ty: Type, of: impl Fn(Type) -> bool) -> bool {
    ty.is_tensor() && ty.rank().is_none_or(|rank| rank == 1) && of(ty.element())
}

fn any(_: &[i64]) -> bool {
    true
}

fn rank<const RANK: usize>(shape: &[i64]) -> bool {
    shape.len() == RANK
}

fn has_axis(shape: &[i64]) -> bool {
    !shape.is_empty()
}

fn single(shape: &[i64]) -> bool {
    shape == [1]
}

macro_rules! constraints {
    ($ty:ident: $($name:ident = $summary:literal: $accepts:expr;)*) => {$(
        pub(crate) const $name: TypeConstraint = TypeConstraint::new($summary, |$ty| $accepts);
    )*};
}

constraints! { ty:
    TENSOR = "a non-empty tensor of numbers": is_tensor(ty, is_number, any);
    TENSOR_1D = "a non-empty 1-D tensor of numbers": is_tensor(ty, is_number, rank::<1>);
    TENSOR_3D = "a non-empty 3-D tensor of numbers": is_tensor(ty, is_number, rank::<3>);
    TENSOR_4D = "a non-empty 4-D tensor of numbers": is_tensor(ty, is_number, rank::<4>);
    TENSOR_5D = "a non-empty 5-D tensor of numbers": is_tensor(ty, is_number, rank::<5>);
    TENSOR_WITH_AXIS = "a non-empty tensor of numbers, of rank 1 or more":
        is_tensor(ty, is_number, has_axis);

    BOOL_TENSOR = "a non-empty tensor of i1": is_tensor(ty, |ty| ty == Type::BOOL, any);
    FLOAT_TENSOR = "a non-empty tensor of floats": is_tensor(ty, Type::is_float, any);
    I32_OR_I64_TENSOR = "a non-empty tensor of i32 or i64": is_tensor(ty, is_i32_or_i64, any);
    INDEX_TENSOR_2D = "a non-empty 2-D tensor of i32 or i64":
        is_tensor(ty, if ty.is_ranked_tensor() { is_i32_or_i64 } else { is_number }, rank::<2>);
    I8_LIST = "a 1-D tensor of i8": is_list(ty, |ty| ty == Type::I8);
    I16_OR_I32_LIST = "a 1-D tensor of i16 or i32":
        is_list(ty, |ty| ty == Type::I16 || ty == Type::I32);

    SCALAR = "a 1-D tensor of one number":
        is_tensor(ty, if ty.is_ranked_tensor() { is_number } else { is_integer_or_float }, single);
    SCALAR_INT_OR_FLOAT = "a 1-D tensor of one integer or float":
        is_tensor(ty, is_integer_or_float, single);
    SCALAR_I8 = "a 1-D tensor of one i8": is_tensor(ty, |ty| ty == Type::I8, single);
    SCALAR_I32 = "a 1-D tensor of one i32": is_tensor(ty, |ty| ty == Type::I32, single);

    INT_LIKE = "an integer, or a vector or tensor of integers": is_like(ty, is_integer);
    I8_LIKE = "an i8, or a vector or tensor of i8": is_like(ty, |ty| ty == Type::I8);

    BLOCK_DATA = "a tensor of a micro-scaling format, of rank 1 or more":
        is_tensor(ty, is_block_data, has_axis);
    BLOCK_DATA_3D = "a 3-D tensor of a micro-scaling format":
        is_tensor(ty, is_block_data, rank::<3>);
    BLOCK_DATA_4D = "a 4-D tensor of a micro-scaling format":
        is_tensor(ty, is_block_data, rank::<4>);
    BLOCK_SCALE_4D = "a 4-D tensor of f8E8M0FNU": is_tensor(ty, is_block_scale, rank::<4>);
    BLOCK_SCALE = "a tensor of f8E8M0FNU, of rank 1 or more":
        is_tensor(ty, is_block_scale, has_axis);
    BLOCK_SCALE_3D = "a 3-D tensor of f8E8M0FNU": is_tensor(ty, is_block_scale, rank::<3>);

    SHAPE = "a !tosa.shape": shape_rank(ty).is_some();
    SHAPE_2 = "a !tosa.shape<2>": shape_rank(ty) == Some(2);
    SHAPE_4 = "a !tosa.shape<4>": shape_rank(ty) == Some(4);
}
