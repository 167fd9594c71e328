//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod control;
mod dma;
mod linear;
mod map;
mod memory;
mod parallel;
mod scope;
mod syntax;

pub use self::control::*;
pub use self::dma::*;
pub use self::linear::*;
pub use self::map::*;
pub use self::memory::*;
pub use self::parallel::*;
pub(crate) use self::syntax::{MapOperands, Subscripts};
