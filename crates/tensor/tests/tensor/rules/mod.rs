//! What the rules make of programs, as input and expected text.

mod by_family;
mod scale;
mod slices_reshapes_casts;
