//! What types an operand or result may have, and how one type follows from another.

use crate::Type;

/// A set of types.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes the sentence "it must be …".
    pub summary: &'static str,
    /// Whether a type is in the set.
    pub accepts: fn(Type) -> bool,
    /// The one type in the set, if that is all there is. Custom syntax then need not spell it.
    pub only: Option<Type>,
}

impl TypeConstraint {
    /// The types that `accepts` accepts.
    pub const fn new(summary: &'static str, accepts: fn(Type) -> bool) -> Self {
        Self { summary, accepts, only: None }
    }
}

/// Any type but `token`.
pub const ANY: TypeConstraint = TypeConstraint::new("any type but token", |ty| ty != Type::TOKEN);

/// `index`
pub const INDEX: TypeConstraint =
    TypeConstraint { summary: "index", accepts: |ty| ty == Type::INDEX, only: Some(Type::INDEX) };

/// `i1`
pub const BOOL: TypeConstraint =
    TypeConstraint { summary: "i1", accepts: |ty| ty == Type::BOOL, only: Some(Type::BOOL) };

/// A tensor type that has a rank.
pub const RANKED_TENSOR: TypeConstraint =
    TypeConstraint::new("a ranked tensor", Type::is_ranked_tensor);

/// A derived type that equals the other.
pub fn same(ty: Type) -> Type {
    ty
}

/// A derived type that is the other's element type.
pub fn element_of(ty: Type) -> Type {
    ty.element()
}

/// A derived type that has the other's shape, and `i1` elements.
pub fn bool_like(ty: Type) -> Type {
    ty.with_element(Type::BOOL)
}
