//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod cast;
mod concat;
mod create;
mod element;
mod gather;
mod pad;
mod reshape;
mod shape;
mod slice;

pub use self::cast::*;
pub use self::concat::*;
pub use self::create::*;
pub use self::element::*;
pub use self::gather::*;
pub use self::pad::*;
pub use self::reshape::*;
pub use self::shape::*;
pub use self::slice::*;
