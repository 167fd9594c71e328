//! Tests of the TOSA dialect.

mod building;
mod evaluation;
mod infer;
mod layouts;
mod quant_casts;
mod refinement;
mod rules;
mod support;
mod syntax;
