//! Rules for `affine.linearize_index` and `affine.delinearize_index`.

use foldir_arith::index_value;
use foldir_ir::{Index, Matched, Op, Rewrite, STORED_INDEX_WIDTH, Value, require};

use super::{Delinearize, Linearize, listed};
use crate::common::constant;

const UNIT: Option<Index> = Some(Index::Static(1));

/// The size of a digit that stands for several, if theirs are static and an index holds it.
fn product<'a>(op: Op<'_>, sizes: &[Option<Index<'_>>]) -> Option<Index<'a>> {
    let times = |product: i64, size: &Option<Index>| match *size {
        Some(Index::Static(size @ 1..)) => product.checked_mul(size),
        _ => None,
    };
    let greatest = i64::MAX >> STORED_INDEX_WIDTH.saturating_sub(op.index_width()).min(63);
    sizes.iter().try_fold(1, times).filter(|&product| product <= greatest).map(Index::Static)
}

/// `linearize [x]` → `x`
pub(super) fn linearize_one_digit(op: Linearize, rewrite: &mut Rewrite) -> Matched {
    require(op.digits().len() == 1)?;
    rewrite.replace(op.operand(0))
}

/// `delinearize x`, into one digit → `x`
pub(super) fn delinearize_one_digit(op: Delinearize, rewrite: &mut Rewrite) -> Matched {
    require(op.digits().len() == 1)?;
    rewrite.replace(op.input())
}

/// `linearize [0, a, 0, b] by (2, 3, 1, %c4)` → `linearize [a, b] by (3, 4)`
pub(super) fn tidy_linearize<'a>(op: Linearize<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let is_zero = |digit| constant(*op, digit) == Some(0);
    let adds_nothing = |at: usize, digit, size| match at {
        0 => is_zero(digit) && op.digits().len() > 1,
        _ => size == UNIT && (op.is_disjoint() || is_zero(digit)),
    };
    let all = op.digits().zip(op.basis().sizes(*op)).enumerate();
    let kept = all.filter(|&(at, (digit, size))| !adds_nothing(at, digit, size));
    let (digits, sizes): (Vec<_>, Vec<_>) = kept.map(|(_, pair)| pair).unzip();
    require(digits.len() < op.digits().len() || !op.basis().list.iter().eq(listed(&sizes)))?;
    rewrite.replace_with(op.with(&digits, &sizes))
}

/// `delinearize x into (2, 1, %c4)` → a 0 amid `delinearize x into (2, 4)`
pub(super) fn tidy_delinearize<'a>(op: Delinearize<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let all = op.basis().sizes(*op);
    let is_kept = |at: usize| at == 0 || all[at] != UNIT;
    let sizes = Vec::from_iter((0..all.len()).filter(|&at| is_kept(at)).map(|at| all[at]));
    require(!op.basis().list.iter().eq(listed(&sizes)))?;
    let mut kept = rewrite.add_all(Delinearize::of(op.input(), &sizes)).into_iter();
    let digit =
        |at| if is_kept(at) { kept.next() } else { Some(index_value(rewrite, Index::Static(0))) };
    let digits: Vec<_> = (0..all.len()).map(digit).collect::<Option<_>>()?;
    rewrite.replace_all(digits)
}

/// `linearize [a, digits of x…, b]` → `linearize [a, x, b]`, if their sizes agree
pub(super) fn linearize_of_delinearize<'a>(
    op: Linearize<'a>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let (mut digits, mut sizes) = (Vec::from_iter(op.digits()), op.basis().sizes(*op));
    let whole_at = |start: usize| {
        let split = digits[start].defined_by::<Delinearize>()?;
        let span = start..start + split.digits().len();
        require(span.len() > 1 && split.digits().eq(digits.get(span.clone())?.iter().copied()))?;
        require(split.basis().sizes(*split)[1..] == sizes[start + 1..span.end])?;
        let size = product(*op, &sizes[span.clone()]);
        (size.is_some() || start == 0).then_some((span, split.input(), size))
    };
    let (span, whole, size) = (0..digits.len()).find_map(whole_at)?;
    digits.splice(span.clone(), [whole]);
    sizes.splice(span, [size]);
    rewrite.replace_with(op.with(&digits, &sizes))
}

/// `delinearize (linearize disjoint [a…, b])` → the digits of `linearize disjoint [a…]` and those
/// of `b`, if the last sizes make up that of `b`
pub(super) fn delinearize_of_linearize<'a>(
    op: Delinearize<'a>,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let joined = op.input().defined_by::<Linearize>().filter(|joined| joined.is_disjoint())?;
    let (digits, their_sizes): (Vec<Value>, _) =
        (joined.digits().collect(), joined.basis().sizes(*joined));
    let last = digits.len().checked_sub(1).filter(|&last| last > 0)?;
    let sizes = op.basis().sizes(*op);
    let makes_up_last = |&start: &usize| match sizes[start..] {
        [only] => only == their_sizes[last],
        _ => product(*op, &sizes[start..]) == their_sizes[last],
    };
    let (leading, trailing) = sizes.split_at((1..sizes.len()).rev().find(makes_up_last)?);
    let rest = rewrite.add(joined.with(&digits[..last], &their_sizes[..last]));
    let mut results = rewrite.add_all(Delinearize::of(rest, leading));
    results.extend(rewrite.add_all(Delinearize::of(digits[last], trailing)));
    rewrite.replace_all(results)
}
