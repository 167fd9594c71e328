//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod linear;
mod map;

pub use self::linear::*;
pub use self::map::*;
