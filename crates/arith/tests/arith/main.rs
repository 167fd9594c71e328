//! Tests of the `arith` dialect.

mod building;
mod evaluation;
mod refinement;
mod rules;
mod support;
mod syntax;
