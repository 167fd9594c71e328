//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod cast;
mod compare;
mod constant;
mod extended;
mod float;
pub(crate) mod integer;
mod select;
mod ub;

pub use self::cast::*;
pub use self::compare::*;
pub use self::constant::*;
pub use self::extended::*;
pub use self::float::*;
pub use self::integer::*;
pub use self::select::*;
pub use self::ub::*;
