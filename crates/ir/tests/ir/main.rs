//! Tests of the core, on a small dialect of their own.

mod errors;
mod rewriting;
mod syntax;
mod toy;
