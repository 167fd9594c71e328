//! What more than one family of ops needs.

pub(crate) mod casts;
pub(crate) mod constants;
pub(crate) mod element_region;
pub(crate) mod indices;
