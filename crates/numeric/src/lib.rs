//! Integers of any width, MLIR's float formats, tensor storage and vector kernels.
//!
//! This crate knows no IR.

mod cast;
mod complex;
mod context;
mod element;
mod elementwise;
mod fault;
mod float;
mod int;
mod nn;
mod program;
mod reduce;
mod simd;
mod storage;
mod tensor;

pub use cast::Cast;
pub use complex::{ComplexFunction, ComplexOp};
pub use context::{Context, Limits};
pub use element::{Element, FloatFormat};
pub use elementwise::{
    Extremum, FastMath, FloatClass, FloatOp, FloatUnary, IntOp, IntUnary, NanMode, NoWrap,
    Operation, Order, Outcome, Predicate, Rescale, ScalarRule,
};
pub use fault::Fault;
pub use float::Rounding;
pub use int::Int;
pub use nn::{
    AveragePool, Convolution, ConvolutionKind, Fourier, MatMul, MaxPool, Pooling, Quantized,
    Resize, ResizeMode,
};
pub use program::{Code, Grid, GridResults, Program, Register};
pub use reduce::Reduction;
pub use storage::{Blob, Source};
pub use tensor::{Indexing, Piece, Span, Tensor, write_pieces};
