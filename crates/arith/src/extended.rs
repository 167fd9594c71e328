//! Integer arithmetic that also gives the bits which do not fit.

use foldir_ir::{Eval, Evaluated, op, ops, same};
use foldir_numeric::{IntOp, NoWrap, Predicate};
use smallvec::smallvec;

use crate::ARITH;
use crate::constraints::{BOOLS, INTS_OR_INDICES, check_same_layout};
use crate::lanes::elementwise;

op! {
    /// The sum, and whether it carries.
    AddUIExtended = "arith.addui_extended" in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(sum), rhs: INTS_OR_INDICES = same(sum)),
        results: (sum: INTS_OR_INDICES, overflow: BOOLS),
        traits: PURE | COMMUTATIVE,
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
        verify: |op: AddUIExtended| check_same_layout(op.sum().ty(), op.overflow().ty()),
        evaluate: add_with_carry,
    }
}

ops! {
    /// The two halves of a product at twice the width.
    MulExtended in ARITH {
        operands: (lhs: INTS_OR_INDICES, rhs: INTS_OR_INDICES = same(lhs)),
        results: (low: INTS_OR_INDICES = same(lhs), high: INTS_OR_INDICES = same(lhs)),
        traits: PURE | COMMUTATIVE,
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
        evaluate: multiply_in_halves,
    }
    /// The halves of the signed product.
    MulSIExtended = "arith.mulsi_extended" {}
    /// The halves of the unsigned product.
    MulUIExtended = "arith.mului_extended" {}
}

fn add_with_carry(op: AddUIExtended, eval: &mut Eval) -> Evaluated {
    elementwise(*op, eval, |[lhs, rhs]| {
        let sum = IntOp::Add(NoWrap::NONE).apply(lhs, rhs)?;
        let carry = Predicate::LT.apply(&sum, lhs, false)?;
        Ok(smallvec![sum, carry])
    })
}

fn multiply_in_halves(op: MulExtended, eval: &mut Eval) -> Evaluated {
    let halves = [IntOp::Mul(NoWrap::NONE), IntOp::MulHigh { signed: op.is::<MulSIExtended>() }];
    elementwise(*op, eval, |[lhs, rhs]| halves.iter().map(|half| half.apply(lhs, rhs)).collect())
}
