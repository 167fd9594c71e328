//! Elementwise work that can be left out, or done on less, without changing a bit.

mod broadcasts;
mod casts;
mod constants;

pub(super) use self::broadcasts::*;
pub(super) use self::casts::*;
pub(super) use self::constants::*;
