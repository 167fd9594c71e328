//! Integers and floats, one at a time, against independent implementations.

mod floats;
mod ints;
mod literals;
