//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod contraction;
mod elementwise;
mod fill;
mod generic;
mod map_reduce;
mod movement;
mod named;
mod pack;
mod softmax;
mod winograd;

pub use self::contraction::*;
pub use self::elementwise::*;
pub use self::fill::*;
pub use self::generic::*;
pub use self::map_reduce::*;
pub use self::movement::*;
pub use self::named::*;
pub use self::pack::*;
pub use self::softmax::*;
pub use self::winograd::*;
