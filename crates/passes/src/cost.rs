//! What a module costs to run.

use foldir_ir::{Body, DYNAMIC, Op, Traits, Type};

/// The work in a module, if each op ran once and each dynamic extent were 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// The ops of its functions, but for constants, empty tensors and terminators. Within another
    /// op, only those count that give a tensor.
    pub ops: usize,
    /// The bytes of the tensors that they give. A reshape or a cast of a shape writes none.
    pub written_bytes: u64,
}

impl Work {
    /// The work in `body` and all that is nested in it.
    pub fn of(body: &Body) -> Self {
        let mut work = Self::default();
        body.walk_all(&mut |op| {
            if runs(op) {
                let written = op.results().filter(|_| !op.has(Traits::VIEW));
                let bytes = written.map(|result| written_bytes(result.ty()));
                work.ops += 1;
                work.written_bytes = bytes.fold(work.written_bytes, u64::saturating_add);
            }
        });
        work
    }
}

fn runs(op: Op<'_>) -> bool {
    let idle = Traits::CONSTANT | Traits::UNINITIALIZED | Traits::TERMINATOR;
    !op.has(idle | Traits::SYMBOL | Traits::ISOLATED)
        && (op.parent().is_none() || op.results().any(|result| result.ty().is_tensor()))
}

/// The bytes of a tensor of type `ty` whose dynamic extents are 1. Other values have none.
pub(crate) fn written_bytes(ty: Type) -> u64 {
    let Some(element) = ty.storage().filter(|_| ty.is_tensor()) else { return 0 };
    let known = ty.shape().unwrap_or_default().iter().filter(|&&extent| extent != DYNAMIC);
    known.fold(element.width().div_ceil(8).into(), |bytes, &n| bytes.saturating_mul(n as u64))
}
