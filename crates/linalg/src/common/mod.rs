//! What more than one family of ops needs.

pub(crate) mod declare;
pub(crate) mod evaluation;
pub(crate) mod layouts;
pub(crate) mod linear;
pub(crate) mod loops;
pub(crate) mod payload;
pub(crate) mod rules;
pub(crate) mod syntax;
pub(crate) mod verify;
