//! Tests of the `arith` dialect.

mod building;
mod evaluation;
mod index;
mod refinement;
mod rules;
mod support;
mod syntax;
