//! `--fast-math`: the rewrites that round differently. None assumes that there is no NaN or
//! infinity, and none touches integers.

mod scales;
mod widened;

use foldir_ir::{Body, Diagnostic};

use self::scales::{can_merge_scales, merge_scales};
use self::widened::{can_narrow_widened, narrow_widened};
use crate::{Budget, Pass};

/// Computes in f32 what was only widened from f32, and merges constant scales and offsets into each
/// other, into weights and into biases. Ops take part by being [`Linear`](foldir_ir::Linear).
#[derive(Clone, Copy, Debug)]
pub struct FastMath;

impl FastMath {
    /// Rewrites `body` and all that is nested in it, and says whether anything changed. It merges
    /// only if it has narrowed nothing, so that the caller can first drop what is now done twice.
    pub fn improve(body: &mut Body, budget: &mut Budget) -> bool {
        narrow_widened(body) > 0 || merge_scales(body, budget) > 0
    }

    /// Whether it is sure to change `body`. This takes a short look, and may miss something.
    pub fn would_change(body: &Body) -> bool {
        can_narrow_widened(body) || can_merge_scales(body)
    }
}

impl Pass for FastMath {
    fn run(&self, body: &mut Body, budget: &mut Budget) -> Result<(), Diagnostic> {
        narrow_widened(body);
        merge_scales(body, budget);
        Ok(())
    }

    fn needs_budget(&self) -> bool {
        true
    }
}
