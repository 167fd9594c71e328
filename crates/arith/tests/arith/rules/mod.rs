//! What the rules make of programs, as input and expected text.

mod casts;
mod floats;
mod integers;
