//! Integers of any width, MLIR's float formats, tensor storage and vector kernels.
//!
//! This crate knows no IR.

mod cast;
mod element;
mod elementwise;
mod fault;
mod float;
mod int;
mod nn;
mod reduce;
mod storage;
mod tensor;
mod vector;

pub use cast::Cast;
pub use element::{Element, FloatFormat};
pub use elementwise::{
    Extremum, FastMath, FloatOp, FloatUnary, IntOp, IntUnary, NanMode, NoWrap, Order, Outcome,
    Predicate, Rescale,
};
pub use fault::Fault;
pub use float::Rounding;
pub use int::Int;
pub use nn::{
    AveragePool, Convolution, ConvolutionKind, Fourier, MatMul, MaxPool, Pooling, Quantized,
    Resize, ResizeMode,
};
pub use reduce::Reduction;
pub use storage::{Blob, Source};
pub use tensor::{
    Indexing, MAX_TENSOR_BYTES, MODEST_TENSOR_BYTES, Piece, Span, Tensor, if_modest, write_pieces,
};
