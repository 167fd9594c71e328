//! The `linalg` dialect.

mod building;
mod evaluation;
mod rules;
mod support;
mod syntax;
