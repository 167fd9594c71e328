//! Vector loops against the scalar definitions, and the definitions against known values.

mod known;
mod reductions;
mod samples;
mod shortcuts;
