//! What more than one family of ops needs.

pub(crate) mod casts;
pub(crate) mod constants;
pub(crate) mod lanes;
pub(crate) mod rules;
