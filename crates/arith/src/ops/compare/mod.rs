//! Comparisons.

mod float;
mod int;

pub use self::float::*;
pub use self::int::*;
