//! What the rules make of programs, as input and expected text.

mod networks;
mod operators;
mod peepholes;
mod shapes;
