//! The types that the ops take.

use foldir_ir::{Type, TypeConstraint};

pub(crate) const INTEGER: TypeConstraint = TypeConstraint::new("an integer", Type::is_int);

pub(crate) const COUNTER: TypeConstraint =
    TypeConstraint::new("a signless integer or index", |ty| {
        ty == Type::INDEX || ty.is_signless_int()
    });
