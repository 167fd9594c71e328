//! What the ops compute.

mod control;
mod networks;
mod operators;
