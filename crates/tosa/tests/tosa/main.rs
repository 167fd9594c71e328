//! Tests of the TOSA dialect.

mod building;
mod evaluation;
mod infer;
mod rules;
mod support;
mod syntax;
