//! What the rules make of programs, as input and expected text.

mod families;
mod headline;
mod scale;
