//! What the rules make of programs, as input and expected text.

mod branches;
mod conditionals;
mod loops;
mod parallel;
mod scale;
