//! Reading, writing and verifying.

mod operators;
mod quant;
mod versions;
