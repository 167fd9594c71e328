//! Ops that do more than compute: control flow, variables and custom operators.

mod custom;
mod flow;
mod variable;

pub use self::custom::*;
pub use self::flow::*;
pub use self::variable::*;
