//! Integer arithmetic with one result.

mod additive;
mod bitwise;
mod identities;
mod multiplicative;

use foldir_ir::{Defaulted, Eval, Evaluated, Flag, Op, one, ops, same};
use foldir_numeric::{IntOp, NoWrap};

use self::additive::*;
use self::bitwise::*;
use self::identities::*;
use self::multiplicative::*;
use crate::common::lanes::{elementwise, flags_in_force};
use crate::common::rules::{fold_inline, idempotent, spread_poison};
use crate::constraints::{INTS_OR_INDICES, check_widths};
use crate::{ARITH, Overflow};

ops! {
    /// Integer arithmetic that wraps, unless its flags make an overflow poison.
    Wrapping in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(result), rhs: INTS_OR_INDICES = same(result)),
        attributes: (overflow as "overflowFlags": Defaulted<Overflow>),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)",
        verify: check_widths,
    }
    /// The sum.
    AddI = "arith.addi" {
        traits: COMMUTATIVE,
        evaluate: wrapping(IntOp::Add),
        rules: [
            zero_is_neutral, add_undoes_sub, spread_poison, fold_inline, merge_offsets, add_negated,
        ],
    }
    /// The difference.
    SubI = "arith.subi" {
        evaluate: wrapping(IntOp::Sub),
        rules: [
            cancels_itself, zero_is_neutral, sub_undoes_add, spread_poison, fold_inline,
            merge_offsets, sub_leaves_negation,
        ],
    }
    /// The product.
    MulI = "arith.muli" {
        traits: COMMUTATIVE,
        name_result: name_vscale_multiple,
        evaluate: wrapping(IntOp::Mul),
        rules: [zero_absorbs, one_is_neutral, spread_poison, fold_inline, merge_factors],
    }
    /// The left shift. One by the width or more is poison.
    ShLI = "arith.shli" {
        evaluate: wrapping(IntOp::Shl),
        rules: [zero_is_neutral, fold_shift],
    }
}

ops! {
    /// Integer arithmetic that discards a remainder, unless `exact` makes one poison.
    Truncating in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(result), rhs: INTS_OR_INDICES = same(result)),
        attributes: (is_exact as "isExact": Flag),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)",
        verify: check_widths,
    }
    /// The unsigned quotient. Division by zero is undefined.
    DivUI = "arith.divui" {
        evaluate: truncating(|exact| IntOp::Div { signed: false, exact }),
        rules: [one_is_neutral, div_undoes_mul, spread_poison, fold_inline],
    }
    /// The signed quotient, rounded toward zero. Division by zero and overflow are undefined.
    DivSI = "arith.divsi" {
        evaluate: truncating(|exact| IntOp::Div { signed: true, exact }),
        rules: [one_is_neutral, div_undoes_mul, spread_poison, fold_inline],
    }
    /// The right shift that brings in zeros. One by the width or more is poison.
    ShRUI = "arith.shrui" {
        evaluate: truncating(|exact| IntOp::Shr { signed: false, exact }),
        rules: [zero_is_neutral, fold_shift],
    }
    /// The right shift that brings in the sign. One by the width or more is poison.
    ShRSI = "arith.shrsi" {
        evaluate: truncating(|exact| IntOp::Shr { signed: true, exact }),
        rules: [zero_is_neutral, fold_shift],
    }
}

ops! {
    /// Integer arithmetic that has no flags.
    IntBinary in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(result), rhs: INTS_OR_INDICES = same(result)),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
        verify: check_widths,
    }
    /// The unsigned quotient, rounded up.
    CeilDivUI = "arith.ceildivui" {
        evaluate: plain(IntOp::CeilDiv { signed: false }),
        rules: [one_is_neutral, spread_poison, fold_inline],
    }
    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi" {
        evaluate: plain(IntOp::CeilDiv { signed: true }),
        rules: [one_is_neutral, spread_poison, fold_ceiling],
    }
    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi" {
        evaluate: plain(IntOp::FloorDiv),
        rules: [one_is_neutral, spread_poison, fold_inline],
    }
    /// The unsigned remainder.
    RemUI = "arith.remui" {
        evaluate: plain(IntOp::Rem { signed: false }),
        rules: [remainder_by_one, spread_poison, fold_inline],
    }
    /// The remainder that has the sign of the dividend.
    RemSI = "arith.remsi" {
        evaluate: plain(IntOp::Rem { signed: true }),
        rules: [remainder_by_one, spread_poison, fold_inline],
    }
    /// The bitwise and.
    AndI = "arith.andi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::And),
        rules: [
            zero_absorbs, all_ones_is_neutral, and_complement, and_again, spread_poison,
            fold_inline, idempotent, extend_afterwards,
        ],
    }
    /// The bitwise or.
    OrI = "arith.ori" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Or),
        rules: [
            zero_is_neutral, or_all_ones, or_complement, spread_poison, fold_inline, idempotent,
            extend_afterwards,
        ],
    }
    /// The bitwise exclusive or.
    XOrI = "arith.xori" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Xor),
        rules: [
            zero_is_neutral, cancels_itself, xor_undoes_xor, spread_poison, fold_inline,
            invert_comparison, extend_afterwards,
        ],
    }
    /// The greater operand, read as signed.
    MaxSI = "arith.maxsi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Max { signed: true }),
        rules: [idempotent, greatest_absorbs, least_is_neutral, spread_poison, fold_inline],
    }
    /// The greater operand, read as unsigned.
    MaxUI = "arith.maxui" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Max { signed: false }),
        rules: [idempotent, all_ones_absorbs, zero_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, read as signed.
    MinSI = "arith.minsi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Min { signed: true }),
        rules: [idempotent, least_absorbs, greatest_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, read as unsigned.
    MinUI = "arith.minui" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Min { signed: false }),
        rules: [idempotent, zero_absorbs, all_ones_is_neutral, spread_poison, fold_inline],
    }
}

fn plain(kernel: IntOp) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| elementwise(op, eval, |[lhs, rhs]| one(kernel.apply(lhs, rhs)))
}

fn wrapping(kernel: fn(NoWrap) -> IntOp) -> impl Fn(Wrapping, &mut Eval) -> Evaluated {
    move |op, eval| plain(kernel(flags_in_force(op.overflow(), eval).into()))(*op, eval)
}

fn truncating(kernel: fn(bool) -> IntOp) -> impl Fn(Truncating, &mut Eval) -> Evaluated {
    move |op, eval| plain(kernel(flags_in_force(op.is_exact(), eval)))(*op, eval)
}
