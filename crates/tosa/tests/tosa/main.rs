//! The TOSA dialect, tested through its text.

mod infer;
mod operators;
mod rules;
mod shapes;
mod support;
