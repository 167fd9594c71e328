//! The passes that look through branches, regions and calls.

mod dead_values;
mod inline;
mod licm;
mod sccp;

pub use self::dead_values::remove_dead_values;
pub use self::inline::Inline;
pub use self::licm::hoist_loop_invariants;
pub use self::sccp::propagate_constants;
