//! Passes over the IR, and an interpreter. They know no dialect: ops bring their own rules and
//! evaluators.

mod bodies;
mod budget;
mod canonicalize;
mod cse;

pub use self::budget::Budget;
pub use self::canonicalize::canonicalize;
pub use self::cse::cse;
