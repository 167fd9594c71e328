//! Tests of the core, on a small dialect of their own.

mod building;
mod errors;
mod rewriting;
mod syntax;
mod toy;
