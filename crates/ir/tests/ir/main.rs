//! Tests of the core, on a small dialect of their own.

mod affine;
mod blocks;
mod building;
mod errors;
mod extremes;
mod formats;
mod rewriting;
mod syntax;
mod threads;
mod toy;
