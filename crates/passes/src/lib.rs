//! Passes over the IR, and an interpreter. They know no dialect: ops bring their own rules and
//! evaluators.

pub mod analysis;
mod bodies;
mod budget;
mod canonicalize;
mod common_rules;
mod cost;
mod cse;
mod fast_math;
mod flow;
mod fold;
mod interpret;
mod layout;
mod narrowing;
mod pass;
mod shapes;
mod simplify;
mod stored;
mod structure;
mod symbol_dce;

pub use self::budget::Budget;
pub use self::canonicalize::{Canonicalize, canonicalize};
pub use self::cost::Work;
pub use self::cse::cse;
pub use self::fast_math::FastMath;
pub use self::flow::{Inline, hoist_loop_invariants, propagate_constants, remove_dead_values};
pub use self::fold::{
    ConstantFolder, FoldConstants, FoldOptions, FoldReport, Reason, Unfolded, fold_constants,
};
pub use self::interpret::{Disturbance, Interpreter, Trap};
pub use self::layout::ChooseLayouts;
pub use self::narrowing::Narrowing;
pub use self::pass::Pass;
pub use self::shapes::{ShapeInference, common_type};
pub use self::simplify::Simplifier;
pub use self::stored::constant_bytes;
pub use self::symbol_dce::{require_symbol_table, symbol_dce};
