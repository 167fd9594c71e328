//! Integers of any width, MLIR's float formats, tensor storage and vector kernels.
//!
//! This crate knows no IR.

mod element;
mod fault;
mod float;
mod int;
mod storage;
mod tensor;

pub use element::{Element, FloatFormat};
pub use fault::Fault;
pub use float::Rounding;
pub use int::Int;
pub use storage::{Blob, Source};
pub use tensor::{Indexing, MAX_TENSOR_BYTES, Piece, Span, Tensor, write_pieces};
