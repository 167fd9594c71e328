//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod broadcast;
mod create;
mod mask;
mod memory;
mod parts;
mod print;
mod product;
mod rearrange;
mod reduce;
mod transfer;

pub use self::broadcast::*;
pub use self::create::*;
pub use self::mask::*;
pub use self::memory::*;
pub use self::parts::*;
pub use self::print::*;
pub use self::product::*;
pub use self::rearrange::*;
pub use self::reduce::*;
pub use self::transfer::*;
