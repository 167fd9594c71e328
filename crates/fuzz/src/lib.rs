//! Holds foldir to the reference semantics, on programs made for the purpose.
//!
//! ```
//! use foldir_fuzz::{Checker, Program, Size};
//!
//! let program = Program::generate(7, Size::Small);
//! assert_eq!(Checker::default().check(&program.to_string()).err(), None);
//! ```
//!
//! The binary, which `cargo xtask fuzz` runs, does that for many seeds and shrinks what fails.

mod check;
mod generate;
mod runner;
mod shrink;

pub use self::check::{Checker, Event, Finding, Tally};
pub use self::generate::{Program, Size};
pub use self::runner::{Agreement, Runner, Trial};
pub use self::shrink::shrink;
