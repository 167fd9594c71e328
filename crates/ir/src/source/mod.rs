//! The input: places in it, errors about it, and how much it may hold.

mod diagnostic;
pub mod limits;
mod location;

pub use self::diagnostic::{Diagnostic, SourceFile};
pub use self::location::{Location, LocationKind, Origin};
