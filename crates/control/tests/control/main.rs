//! Tests of the `cf` and `scf` dialects.

mod building;
mod evaluation;
mod rules;
mod support;
mod syntax;
