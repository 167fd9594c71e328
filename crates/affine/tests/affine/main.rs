//! Tests of the `affine` dialect's index arithmetic.

mod linear;
mod map;
