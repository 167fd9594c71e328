//! What the families of ops share.

use foldir_arith::FastMath;
use foldir_ir::{Op, ScalarFunction};
use foldir_numeric::Operation;

/// Describes an op as `operation`, under the assumptions of its `fastmath` flags.
pub(crate) fn applying(operation: impl Into<Operation>) -> impl Fn(Op<'_>) -> ScalarFunction {
    let operation = operation.into();
    move |op| ScalarFunction::of(operation.clone()).assuming(FastMath::of(op))
}
