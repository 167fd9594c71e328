//! Integers of any width, MLIR's float formats, tensor storage and vector kernels.
//!
//! This crate knows no IR.

mod element;
mod fault;
mod float;
mod int;

pub use element::{Element, FloatFormat};
pub use fault::Fault;
pub use float::Rounding;
pub use int::Int;
