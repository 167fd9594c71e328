//! What holds of a module's values, across branches, regions and calls.
//!
//! A [`FlowGraph`] records where values are only passed on, from what the ops declare. The
//! [`Solver`] carries the facts of an [`Analysis`] along it, forward or backward.

mod calls;
pub(crate) mod constants;
mod graph;
pub(crate) mod liveness;
mod solver;
pub(crate) mod symbols;

pub(crate) use self::calls::has_only_effects;
pub use self::calls::{BodyIndex, CallGraph, Function, Site};
pub use self::graph::{FlowGraph, Lane, Passage, Side};
pub use self::solver::{Analysis, Direction, Fact, Facts, Solver};
