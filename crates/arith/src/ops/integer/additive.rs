//! Rules for sums and differences.

use foldir_ir::{Matched, Rewrite, Value, require};
use foldir_numeric::Int;

use super::{AddI, MulI, SubI, Wrapping};
use crate::Overflow;
use crate::common::constants::{add_splat, add_zero, is_splat, scalar};
use crate::common::rules::{either_order, operand_beside};

/// `(a - b) + b` → `a`
pub(super) fn add_undoes_sub(op: AddI, rewrite: &mut Rewrite) -> Matched {
    let undone = either_order(*op).into_iter().find_map(|(difference, addend)| {
        difference.defined_by::<SubI>().filter(|sub| sub.rhs() == addend)
    })?;
    rewrite.replace(undone.lhs())
}

/// `(a + b) - b` → `a`
pub(super) fn sub_undoes_add(op: SubI, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(operand_beside(*op.lhs().defined_by::<AddI>()?, op.rhs())?)
}

/// `a + b * -1` → `a - b`
pub(super) fn add_negated(op: AddI, rewrite: &mut Rewrite) -> Matched {
    let (minuend, negation) = either_order(*op).into_iter().find_map(|(minuend, product)| {
        let mul = product.defined_by::<MulI>()?;
        is_splat(mul.rhs(), Int::is_all_ones).then_some((minuend, mul))
    })?;
    rewrite.replace_with(SubI::new(minuend, negation.lhs(), Overflow::NONE, op.ty()))
}

/// `(a - b) - a` → `0 - b`
pub(super) fn sub_leaves_negation(op: SubI, rewrite: &mut Rewrite) -> Matched {
    let inner = op.lhs().defined_by::<SubI>().filter(|inner| inner.lhs() == op.rhs())?;
    let zero = add_zero(rewrite, op.ty())?;
    rewrite.replace_with(SubI::new(zero, inner.rhs(), op.overflow() & inner.overflow(), op.ty()))
}

/// Where the constant stands in a sum or difference with one.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
}

/// A sum or difference of a variable and a scalar constant.
struct Offset<'a> {
    form: Form,
    variable: Value<'a>,
    constant: Int,
}

impl<'a> Offset<'a> {
    #[inline]
    fn of(op: Wrapping<'a>) -> Option<Self> {
        let read = |form, variable, other| Some(Self { form, variable, constant: scalar(other)? });
        if op.is::<AddI>() {
            return read(Form::Plus, op.lhs(), op.rhs());
        }
        require(op.is::<SubI>())?;
        read(Form::Minus, op.lhs(), op.rhs()).or_else(|| read(Form::From, op.rhs(), op.lhs()))
    }
}

/// `(x ± a) ± b` → `x ± c`, and likewise where `x` is subtracted from a constant
pub(super) fn merge_offsets(op: Wrapping, rewrite: &mut Rewrite) -> Matched {
    use Form::{From, Minus, Plus};
    let outer = Offset::of(op)?;
    let inner_op = outer.variable.defined_by::<Wrapping>()?;
    let inner = Offset::of(inner_op)?;
    let (a, b) = (&inner.constant, &outer.constant);
    let sum = || (a.wrapping_add(b), Overflow::unbroken(|signed| a.add_overflows(b, signed)));
    let difference =
        |a: &Int, b| (a.wrapping_sub(b), Overflow::unbroken(|signed| a.sub_overflows(b, signed)));
    let (form, (constant, unbroken)) = match (inner.form, outer.form) {
        (Plus, Plus) => (Plus, sum()),
        (Minus, Minus) => (Minus, sum()),
        (From, Plus) | (Minus, From) => (From, sum()),
        (Plus, Minus) => (Plus, difference(a, b)),
        (From, Minus) => (From, difference(a, b)),
        (Minus, Plus) | (From, From) => (Plus, difference(b, a)),
        (Plus, From) => (From, difference(b, a)),
    };
    // Under a reading in which neither step nor the new constant wraps, the new op cannot either.
    let still_true = match (inner.form, outer.form) {
        // Both steps move the same way, so an unsigned wrap was poison for every `x`.
        (Plus, Plus | From) | (Minus | From, Minus) => unbroken | Overflow::NUW,
        // MLIR keeps none here.
        (Plus, Minus) => Overflow::NONE,
        _ => unbroken,
    };
    let flags = op.overflow() & inner_op.overflow() & still_true;
    let (x, constant) = (inner.variable, add_splat(rewrite, op.ty(), constant)?);
    rewrite.replace_with(match form {
        Plus => AddI::new(x, constant, flags, op.ty()),
        Minus => SubI::new(x, constant, flags, op.ty()),
        From => SubI::new(constant, x, flags, op.ty()),
    })
}
