//! Tests of the `affine` dialect's index arithmetic.

mod carried;
mod linear;
mod map;
