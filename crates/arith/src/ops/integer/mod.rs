//! Integer arithmetic with one result.

mod additive;
mod bitwise;
pub(crate) mod identities;
mod multiplicative;

use foldir_ir::{Defaulted, Flag, ScalarFunction, ops, same};
use foldir_numeric::{IntOp, NoWrap};

use self::additive::*;
use self::bitwise::*;
use self::identities::*;
use self::multiplicative::*;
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
        interfaces: [ScalarFunction: wrapping(IntOp::Add)],
        rules: [
            zero_is_neutral, add_undoes_sub, spread_poison, fold_inline, merge_offsets, add_negated,
        ],
    }
    /// The difference.
    SubI = "arith.subi" {
        interfaces: [ScalarFunction: wrapping(IntOp::Sub)],
        rules: [
            cancels_itself, zero_is_neutral, sub_undoes_add, spread_poison, fold_inline,
            merge_offsets, sub_leaves_negation,
        ],
    }
    /// The product.
    MulI = "arith.muli" {
        traits: COMMUTATIVE,
        name_result: name_vscale_multiple,
        interfaces: [ScalarFunction: wrapping(IntOp::Mul)],
        rules: [zero_absorbs, one_is_neutral, spread_poison, fold_inline, merge_factors],
    }
    /// The left shift. One by the width or more is poison.
    ShLI = "arith.shli" {
        interfaces: [ScalarFunction: wrapping(IntOp::Shl)],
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
        interfaces: [ScalarFunction: truncating(|exact| IntOp::Div { signed: false, exact })],
        rules: [one_is_neutral, div_undoes_mul, spread_poison, fold_inline],
    }
    /// The signed quotient, rounded toward zero. Division by zero and overflow are undefined.
    DivSI = "arith.divsi" {
        interfaces: [ScalarFunction: truncating(|exact| IntOp::Div { signed: true, exact })],
        rules: [one_is_neutral, div_undoes_mul, spread_poison, fold_inline],
    }
    /// The right shift that brings in zeros. One by the width or more is poison.
    ShRUI = "arith.shrui" {
        interfaces: [ScalarFunction: truncating(|exact| IntOp::Shr { signed: false, exact })],
        rules: [zero_is_neutral, fold_shift],
    }
    /// The right shift that brings in the sign. One by the width or more is poison.
    ShRSI = "arith.shrsi" {
        interfaces: [ScalarFunction: truncating(|exact| IntOp::Shr { signed: true, exact })],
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
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::CeilDiv { signed: false })],
        rules: [one_is_neutral, spread_poison, fold_inline],
    }
    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::CeilDiv { signed: true })],
        rules: [one_is_neutral, spread_poison, fold_ceiling],
    }
    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::FloorDiv)],
        rules: [one_is_neutral, spread_poison, fold_inline],
    }
    /// The unsigned remainder.
    RemUI = "arith.remui" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Rem { signed: false })],
        rules: [remainder_by_one, spread_poison, fold_inline],
    }
    /// The remainder that has the sign of the dividend.
    RemSI = "arith.remsi" {
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Rem { signed: true })],
        rules: [remainder_by_one, spread_poison, fold_inline],
    }
    /// The bitwise and.
    AndI = "arith.andi" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::And)],
        rules: [
            zero_absorbs, all_ones_is_neutral, and_complement, and_again, spread_poison,
            fold_inline, idempotent, extend_afterwards,
        ],
    }
    /// The bitwise or.
    OrI = "arith.ori" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Or)],
        rules: [
            zero_is_neutral, or_all_ones, or_complement, spread_poison, fold_inline, idempotent,
            extend_afterwards,
        ],
    }
    /// The bitwise exclusive or.
    XOrI = "arith.xori" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Xor)],
        rules: [
            zero_is_neutral, cancels_itself, xor_undoes_xor, spread_poison, fold_inline,
            invert_comparison, extend_afterwards,
        ],
    }
    /// The greater operand, read as signed.
    MaxSI = "arith.maxsi" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Max { signed: true })],
        rules: [idempotent, greatest_absorbs, least_is_neutral, spread_poison, fold_inline],
    }
    /// The greater operand, read as unsigned.
    MaxUI = "arith.maxui" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Max { signed: false })],
        rules: [idempotent, all_ones_absorbs, zero_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, read as signed.
    MinSI = "arith.minsi" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Min { signed: true })],
        rules: [idempotent, least_absorbs, greatest_is_neutral, spread_poison, fold_inline],
    }
    /// The lesser operand, read as unsigned.
    MinUI = "arith.minui" {
        traits: COMMUTATIVE,
        interfaces: [ScalarFunction = ScalarFunction::of(IntOp::Min { signed: false })],
        rules: [idempotent, zero_absorbs, all_ones_is_neutral, spread_poison, fold_inline],
    }
}

fn wrapping(kernel: fn(NoWrap) -> IntOp) -> impl Fn(Wrapping) -> ScalarFunction {
    move |op| ScalarFunction::of(kernel(op.overflow().into()))
}

fn truncating(kernel: fn(bool) -> IntOp) -> impl Fn(Truncating) -> ScalarFunction {
    move |op| ScalarFunction::of(kernel(op.is_exact()))
}
