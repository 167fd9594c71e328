//! Tests of the TOSA dialect.

mod building;
mod evaluation;
mod infer;
mod refinement;
mod rules;
mod support;
mod syntax;
