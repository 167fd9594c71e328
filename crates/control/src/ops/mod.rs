//! The ops, by family. A family keeps its declarations, verifiers, evaluators and rules together.

mod assert;
mod branch;
mod conditional;
mod execute_region;
mod for_loop;
mod forall;
mod index_switch;
mod parallel;
mod switch;
mod while_loop;
mod yielding;

pub use self::assert::*;
pub use self::branch::*;
pub use self::conditional::*;
pub use self::execute_region::*;
pub use self::for_loop::*;
pub use self::forall::*;
pub use self::index_switch::*;
pub use self::parallel::*;
pub use self::switch::*;
pub use self::while_loop::*;
pub use self::yielding::*;
