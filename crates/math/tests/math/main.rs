//! Tests of the `math` and `complex` dialects.

mod complex;
mod real;
