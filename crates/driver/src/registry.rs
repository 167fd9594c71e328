//! The dialects that foldir's commands know.

use foldir_ir::{Dialect, Registry};

/// The other dialects that `mlir-opt` has. Their generic form passes through without a flag.
const FOREIGN: &[&str] = &[
    "acc",
    "affine",
    "amdgpu",
    "amx",
    "arm_neon",
    "arm_sme",
    "arm_sve",
    "async",
    "bufferization",
    "complex",
    "dlti",
    "emitc",
    "gpu",
    "index",
    "irdl",
    "linalg",
    "llvm",
    "math",
    "memref",
    "ml_program",
    "mpi",
    "nvgpu",
    "nvvm",
    "omp",
    "pdl",
    "pdl_interp",
    "ptr",
    "quant",
    "rocdl",
    "shape",
    "shard",
    "smt",
    "sparse_tensor",
    "spirv",
    "test",
    "test_dyn",
    "test_irdl_to_cpp",
    "transform",
    "wasmssa",
    "x86vector",
    "xegpu",
    "xevm",
];

/// All of foldir's dialects.
pub static DIALECTS: &[&Dialect] = &[
    &foldir_arith::ARITH,
    &foldir_arith::UB,
    &foldir_arith::VECTOR,
    &foldir_control::CF,
    &foldir_control::SCF,
    &foldir_tensor::TENSOR,
    &foldir_tosa::TOSA,
];

/// A registry of [`DIALECTS`], in which the other dialects of MLIR pass through in generic form.
pub fn registry() -> Registry {
    Registry::new(DIALECTS).with_foreign(FOREIGN)
}
