//! What more than one family of ops needs.

pub(crate) mod axes;
pub(crate) mod checks;
pub(crate) mod constants;
pub(crate) mod extent;
pub(crate) mod inference;
pub(crate) mod window;
pub(crate) mod zero_point;
