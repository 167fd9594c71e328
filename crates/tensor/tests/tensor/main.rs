//! Tests of the `tensor` dialect.

mod building;
mod evaluation;
mod refinement;
mod rules;
mod support;
mod syntax;
