//! The dialects that every module needs.

pub mod builtin;
pub mod func;
