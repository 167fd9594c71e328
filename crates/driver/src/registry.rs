//! The dialects that foldir's commands know.

use foldir_ir::{Dialect, Registry};

/// The other dialects that `mlir-opt` has. Their generic form passes through without a flag.
const FOREIGN: &[&str] = &[
    "acc",
    "amdgpu",
    "amx",
    "arm_neon",
    "arm_sme",
    "arm_sve",
    "async",
    "dlti",
    "emitc",
    "gpu",
    "irdl",
    "llvm",
    "mpi",
    "nvgpu",
    "nvvm",
    "omp",
    "pdl",
    "pdl_interp",
    "ptr",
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
    &foldir_affine::AFFINE,
    &foldir_arith::ARITH,
    &foldir_arith::index::DIALECT,
    &foldir_arith::UB,
    &foldir_control::CF,
    &foldir_control::SCF,
    &foldir_math::COMPLEX,
    &foldir_linalg::LINALG,
    &foldir_math::MATH,
    &foldir_memref::BUFFERIZATION,
    &foldir_memref::MEMREF,
    &foldir_memref::ML_PROGRAM,
    &foldir_tensor::TENSOR,
    &foldir_tm_tensor::TM_TENSOR,
    &foldir_tosa::QUANT,
    &foldir_tosa::TOSA,
    &foldir_vector::VECTOR,
];

/// A registry of [`DIALECTS`], in which the other dialects of MLIR pass through in generic form.
pub fn registry() -> Registry {
    Registry::new(DIALECTS).with_foreign(FOREIGN)
}
