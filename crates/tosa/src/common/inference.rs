//! The result types that ops infer.

use foldir_ir::{InferredTypes, Op, Type, TypeKind};
use smallvec::smallvec;

/// The result of an op that has one: a tensor like `ty`, of `shape` or unranked without one.
pub(crate) fn inferred(ty: Type, shape: Option<impl AsRef<[i64]>>) -> InferredTypes {
    Some(smallvec![tensor_like(ty, shape.as_ref().map(AsRef::as_ref))])
}

/// The result type of an op that keeps the shape of its first operand.
pub(crate) fn shaped_like_input(op: Op<'_>) -> InferredTypes {
    inferred(op.ty(), op.operand(0).ty().shape())
}

/// The tensor type of `shape`, or unranked without one, that has the elements of `like`.
pub(crate) fn tensor_like(like: Type, shape: Option<&[i64]>) -> Type {
    match shape {
        Some(shape) => like.with_shape(shape),
        None => Type::new(TypeKind::UnrankedTensor(like.element())),
    }
}

/// What can be said of values that have either the types `a` or the types `b`.
pub(crate) fn either(
    a: impl Iterator<Item = Type>,
    b: impl Iterator<Item = Type>,
) -> InferredTypes {
    Some(a.zip(b).map(|(a, b)| foldir_passes::common_type(a, b)).collect())
}
