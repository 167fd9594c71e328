//! Tests of the binaries and of the library.

mod cases;
mod check;
mod compiled;
mod extremes;
mod fast_math;
mod files;
mod fold;
mod formats;
mod linalg;
mod npy;
mod op_table;
mod opt;
mod programs;
mod run;
mod sandbox;
mod shapes;
mod target;
