//! Comparisons.

mod float;
mod int;

pub use self::float::{CmpF, CmpFPredicate};
pub use self::int::{CmpI, CmpIPredicate};
