//! Vector loops against the scalar definitions, and the definitions against known values.

mod known;
mod reductions;
mod samples;
mod shortcuts;

use std::sync::LazyLock;

use foldir_numeric::Context;

static CONTEXT: LazyLock<Context> = LazyLock::new(Context::default);
