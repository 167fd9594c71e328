//! The ops of `memref`, by family. A family keeps its declarations, verifiers and rules together.

mod access;
mod allocation;
mod cast;
mod dma;
mod global;
mod metadata;
mod reshape;
mod view;

pub use self::access::*;
pub use self::allocation::*;
pub use self::cast::*;
pub use self::dma::*;
pub use self::global::*;
pub use self::metadata::*;
pub use self::reshape::*;
pub use self::view::*;
