//! The ops, by family.

mod float;
mod function;
mod integer;

pub use self::float::*;
pub use self::function::*;
pub use self::integer::*;
