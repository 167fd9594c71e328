//! Integer arithmetic that also gives the bits which do not fit.

use foldir_ir::{
    Matched, Op, Rewrite, ScalarFunction, Term, Verified, bool_like, op, ops, require, same,
};
use foldir_numeric::{Int, IntOp, NoWrap, Operation, Predicate};

use crate::common::constants::{add_zero, is_splat};
use crate::common::rules::{fold_inline, spread_poison};
use crate::constraints::{BOOLS, INTS_OR_INDICES, check_same_layout, check_widths};
use crate::{ARITH, AddI, CmpI, CmpIPredicate, ExtSI, MulI, Overflow, SubI, Wrapping};

op! {
    /// The sum, and whether it carries.
    AddUIExtended = "arith.addui_extended" in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(sum), rhs: INTS_OR_INDICES = same(sum)),
        results: (sum: INTS_OR_INDICES, overflow: BOOLS),
        traits: PURE | COMMUTATIVE,
        format: "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
        interfaces: [ScalarFunction = add_with_carry()],
        verify: verify_carry,
        rules: [zero_carries_nothing, spread_poison, fold_inline, drop_unused_excess],
    }
}

op! {
    /// The difference, and whether it borrows.
    SubUIExtended = "arith.subui_extended" in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(diff), rhs: INTS_OR_INDICES = same(diff)),
        results: (diff: INTS_OR_INDICES, borrow: BOOLS),
        traits: PURE | SINCE_24,
        format: "$lhs `,` $rhs attr-dict `:` type($diff) `,` type($borrow)",
        interfaces: [ScalarFunction = subtract_with_borrow()],
        verify: verify_carry,
        rules: [
            zero_carries_nothing,
            subtract_itself_extended,
            spread_poison,
            fold_inline,
            drop_unused_excess,
        ],
    }
}

ops! {
    /// The two halves of a product at twice the width.
    MulExtended in ARITH {
        operands: (lhs: INTS_OR_INDICES, rhs: INTS_OR_INDICES = same(lhs)),
        results: (low: INTS_OR_INDICES = same(lhs), high: INTS_OR_INDICES = same(lhs)),
        traits: PURE | COMMUTATIVE,
        format: "$lhs `,` $rhs attr-dict `:` type($lhs)",
        interfaces: [ScalarFunction: multiply_in_halves],
        verify: check_widths,
        rules: [multiply_by_zero],
    }
    /// The halves of the signed product.
    MulSIExtended = "arith.mulsi_extended" {
        rules: [spread_poison, fold_inline, drop_unused_excess, multiply_signed_by_one],
    }
    /// The halves of the unsigned product.
    MulUIExtended = "arith.mului_extended" {
        rules: [multiply_unsigned_by_one, spread_poison, fold_inline, drop_unused_excess],
    }
}

fn verify_carry(op: Op) -> Verified {
    check_widths(op)?;
    check_same_layout(op.ty(), op.result_at(1).ty())
}

const OPERANDS: [Term; 2] = [Term::Operand(0), Term::Operand(1)];
const IS_BELOW: Operation = Operation::Compare { predicate: Predicate::LT, signed: false };

fn add_with_carry() -> ScalarFunction {
    ScalarFunction::of(IntOp::Add(NoWrap::NONE)).and(IS_BELOW, &[Term::Step(0), Term::Operand(0)])
}

fn subtract_with_borrow() -> ScalarFunction {
    ScalarFunction::of(IntOp::Sub(NoWrap::NONE)).and(IS_BELOW, &OPERANDS)
}

fn multiply_in_halves(op: MulExtended) -> ScalarFunction {
    let high = IntOp::MulHigh { signed: op.is::<MulSIExtended>() };
    ScalarFunction::of(IntOp::Mul(NoWrap::NONE)).and(high, &OPERANDS)
}

/// Replaces the root by its left operand and zero, if its right one is a splat that passes `test`.
fn keep_lhs_without_excess(rewrite: &mut Rewrite, test: fn(&Int) -> bool) -> Matched {
    let op = rewrite.root();
    require(is_splat(op.operand(1), test))?;
    let zero = add_zero(rewrite, op.result_at(1).ty())?;
    rewrite.replace_all([op.operand(0), zero])
}

/// `addui_extended(x, 0)` → `x, false`, and likewise `subui_extended`
fn zero_carries_nothing(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_without_excess(rewrite, Int::is_zero)
}

/// `subui_extended(x, x)` → `0, false`
fn subtract_itself_extended(op: SubUIExtended, rewrite: &mut Rewrite) -> Matched {
    require(op.lhs() == op.rhs())?;
    let zeros = [add_zero(rewrite, op.diff().ty())?, add_zero(rewrite, op.borrow().ty())?];
    rewrite.replace_all(zeros)
}

/// `mului_extended(x, 1)` → `x, 0`
fn multiply_unsigned_by_one(_: Op, rewrite: &mut Rewrite) -> Matched {
    keep_lhs_without_excess(rewrite, Int::is_one)
}

/// `mulsi_extended(x, 1)` → `x, extsi(x < 0)`
fn multiply_signed_by_one(op: MulSIExtended, rewrite: &mut Rewrite) -> Matched {
    // In one bit, `true` is -1 and there is no 1. No extension gives an `index`.
    require(is_splat(op.rhs(), Int::is_one) && op.ty().element().width()? > 1)?;
    let zero = add_zero(rewrite, op.ty())?;
    let sign = rewrite.add(CmpI::new(op.lhs(), zero, CmpIPredicate::Slt, bool_like(op.ty())));
    let high = rewrite.add(ExtSI::new(sign, op.ty()));
    rewrite.replace_all([op.lhs(), high])
}

/// `mul_extended(x, 0)` → `0, 0`
fn multiply_by_zero(op: MulExtended, rewrite: &mut Rewrite) -> Matched {
    require(is_splat(op.rhs(), Int::is_zero))?;
    let zero = add_zero(rewrite, op.ty())?;
    rewrite.replace_all([zero, zero])
}

/// `op_extended(a, b)` → `op(a, b)`, if only the low bits are used
fn drop_unused_excess(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.result_at(1).is_unused())?;
    let plain = match op.def() {
        def if def == AddUIExtended::DEF => AddI::DEF,
        def if def == SubUIExtended::DEF => SubI::DEF,
        _ => MulI::DEF,
    };
    let low =
        rewrite.add(Wrapping::new(plain, op.operand(0), op.operand(1), Overflow::NONE, op.ty()));
    rewrite.replace_uses(op.result_at(0), low)?;
    rewrite.erase(op)
}
