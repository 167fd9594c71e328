//! Integer arithmetic with one result.

use foldir_ir::{Defaulted, Eval, Evaluated, Flag, Op, one, ops, same};
use foldir_numeric::{IntOp, NoWrap};

use crate::constraints::INTS_OR_INDICES;
use crate::lanes::{binding, elementwise};
use crate::{ARITH, Overflow};

ops! {
    /// Integer arithmetic that wraps, unless its flags make an overflow poison.
    Wrapping in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(result), rhs: INTS_OR_INDICES = same(result)),
        attributes: (overflow as "overflowFlags": Defaulted<Overflow>),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)",
    }
    /// The sum.
    AddI = "arith.addi" {
        traits: COMMUTATIVE,
        evaluate: wrapping(IntOp::Add),
    }
    /// The difference.
    SubI = "arith.subi" {
        evaluate: wrapping(IntOp::Sub),
    }
    /// The product.
    MulI = "arith.muli" {
        traits: COMMUTATIVE,
        evaluate: wrapping(IntOp::Mul),
    }
    /// The left shift. One by the width or more is poison.
    ShLI = "arith.shli" {
        evaluate: wrapping(IntOp::Shl),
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
    }
    /// The unsigned quotient. Division by zero is undefined.
    DivUI = "arith.divui" {
        evaluate: truncating(|exact| IntOp::Div { signed: false, exact }),
    }
    /// The signed quotient, rounded toward zero. Division by zero and overflow are undefined.
    DivSI = "arith.divsi" {
        evaluate: truncating(|exact| IntOp::Div { signed: true, exact }),
    }
    /// The right shift that brings in zeros. One by the width or more is poison.
    ShRUI = "arith.shrui" {
        evaluate: truncating(|exact| IntOp::Shr { signed: false, exact }),
    }
    /// The right shift that brings in the sign. One by the width or more is poison.
    ShRSI = "arith.shrsi" {
        evaluate: truncating(|exact| IntOp::Shr { signed: true, exact }),
    }
}

ops! {
    /// Integer arithmetic that has no flags.
    IntBinary in ARITH {
        operands: (lhs: INTS_OR_INDICES = same(result), rhs: INTS_OR_INDICES = same(result)),
        results: (result: INTS_OR_INDICES),
        traits: PURE,
        format: "$lhs `,` $rhs attr-dict `:` type($result)",
    }
    /// The unsigned quotient, rounded up.
    CeilDivUI = "arith.ceildivui" {
        evaluate: plain(IntOp::CeilDiv { signed: false }),
    }
    /// The signed quotient, rounded up.
    CeilDivSI = "arith.ceildivsi" {
        evaluate: plain(IntOp::CeilDiv { signed: true }),
    }
    /// The signed quotient, rounded down.
    FloorDivSI = "arith.floordivsi" {
        evaluate: plain(IntOp::FloorDiv),
    }
    /// The unsigned remainder.
    RemUI = "arith.remui" {
        evaluate: plain(IntOp::Rem { signed: false }),
    }
    /// The remainder that has the sign of the dividend.
    RemSI = "arith.remsi" {
        evaluate: plain(IntOp::Rem { signed: true }),
    }
    /// The bitwise and.
    AndI = "arith.andi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::And),
    }
    /// The bitwise or.
    OrI = "arith.ori" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Or),
    }
    /// The bitwise exclusive or.
    XOrI = "arith.xori" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Xor),
    }
    /// The greater operand, read as signed.
    MaxSI = "arith.maxsi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Max { signed: true }),
    }
    /// The greater operand, read as unsigned.
    MaxUI = "arith.maxui" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Max { signed: false }),
    }
    /// The lesser operand, read as signed.
    MinSI = "arith.minsi" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Min { signed: true }),
    }
    /// The lesser operand, read as unsigned.
    MinUI = "arith.minui" {
        traits: COMMUTATIVE,
        evaluate: plain(IntOp::Min { signed: false }),
    }
}

fn plain(kernel: IntOp) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| elementwise(op, eval, |[lhs, rhs]| one(kernel.apply(lhs, rhs)))
}

fn wrapping(kernel: fn(NoWrap) -> IntOp) -> impl Fn(Wrapping, &mut Eval) -> Evaluated {
    move |op, eval| plain(kernel(binding(op.overflow(), eval).into()))(*op, eval)
}

fn truncating(kernel: fn(bool) -> IntOp) -> impl Fn(Truncating, &mut Eval) -> Evaluated {
    move |op, eval| plain(kernel(binding(op.is_exact(), eval)))(*op, eval)
}
