//! The TOSA dialect, tested through its text.

mod control;
mod infer;
mod networks;
mod operators;
mod quant;
mod rules;
mod shapes;
mod support;
mod versions;
