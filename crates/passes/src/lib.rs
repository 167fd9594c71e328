//! Passes over the IR, and an interpreter. They know no dialect: ops bring their own rules and
//! evaluators.

mod bodies;
mod budget;
mod canonicalize;
mod cse;
mod fold;
mod interpret;
mod symbol_dce;

pub use self::budget::Budget;
pub use self::canonicalize::canonicalize;
pub use self::cse::cse;
pub use self::fold::{FoldOptions, FoldReport, Reason, Unfolded, constant_bytes, fold_constants};
pub use self::interpret::{Interpreter, Trap};
pub use self::symbol_dce::symbol_dce;
