//! What more than one family of ops needs.

pub(crate) mod effects;
pub(crate) mod shape;
pub(crate) mod syntax;
