//! Tests of the `tensor` dialect.

mod building;
mod evaluation;
mod rules;
mod support;
mod syntax;
