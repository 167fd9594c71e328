//! Between an index and its digits in a mixed radix.
//!
//! A basis has a size for each digit, or for each but the first. That outer bound is only a hint,
//! and no result depends on it.

mod rules;

use std::borrow::Cow;

use foldir_ir::AffineExpr::{self, Constant, Dim};
use foldir_ir::{
    AffineMap, AffineOp, Eval, Evaluated, I64Array, INDEX, Index, IndexList, Indices, NativeFlag,
    NewOp, Op, ScalarForm, Type, TypeConstraint, Value, Verified, ensure, fold_constants, one, op,
    same,
};
use foldir_numeric::Fault;

use self::rules::*;
use crate::AFFINE;
use crate::common::{index, numbers};

/// The most digits whose arithmetic is compiled.
const MAX_COMPILED_DIGITS: usize = 16;

const INDICES: TypeConstraint = TypeConstraint::new("index, or a vector of them", |ty| {
    ty == Type::INDEX || (ty.is_vector() && ty.element() == Type::INDEX)
});

op! {
    /// The index that has these digits. With `disjoint`, it is poison unless each but the first is
    /// within its size.
    Linearize = "affine.linearize_index" in AFFINE {
        operands: (digits: [INDICES] = same(result), dynamic_basis: [INDEX]),
        attributes: (static_basis: I64Array, is_disjoint as "disjoint": NativeFlag),
        results: (result: INDICES),
        traits: PURE,
        format: "(`disjoint` $is_disjoint^)? ` ` `[` $digits `]` `by`
                 index-list($dynamic_basis, $static_basis, `(`, `)`) attr-dict `:` type($result)",
        interfaces: [ScalarForm: form_of_linearize],
        verify: |op: Linearize| op.basis().verify(),
        evaluate: evaluate_linearize,
        rules: [fold_constants, linearize_one_digit, tidy_linearize, linearize_of_delinearize],
    }
}

op! {
    /// The digits of an index. The first takes all that is left, and alone may be negative. A size
    /// that is not positive is undefined.
    Delinearize = "affine.delinearize_index" in AFFINE {
        operands: (input: INDICES = same(digits), dynamic_basis: [INDEX]),
        attributes: (static_basis: I64Array),
        results: (digits: [INDICES]),
        traits: PURE,
        format: "$input `into` index-list($dynamic_basis, $static_basis, `(`, `)`) attr-dict
                 `:` type($digits)",
        interfaces: [ScalarForm: form_of_delinearize],
        verify: verify_delinearize,
        evaluate: evaluate_delinearize,
        rules: [fold_constants, delinearize_one_digit, tidy_delinearize, delinearize_of_linearize],
    }
}

/// The sizes of some number of digits.
struct Basis<'a> {
    list: IndexList<'a>,
    digits: usize,
}

/// The size of each digit. The first may have none.
type Sizes<'a> = Vec<Option<Index<'a>>>;

impl<'a> Basis<'a> {
    fn verify(&self) -> Verified {
        let (sizes, digits) = (self.list.numbers.len(), self.digits);
        ensure!(
            sizes == digits || sizes + 1 == digits,
            "needs a size for each of its {digits} digits, or for each but the first, not {sizes}"
        );
        self.list.verify("sizes", sizes)
    }

    /// The sizes, with numbers for positive constants.
    fn sizes(&self, op: Op<'a>) -> Sizes<'a> {
        let folded = self.list.iter().map(|size| match size {
            Index::Dynamic(value) => match crate::common::constant(op, value) {
                Some(number @ 1..) => Index::Static(number),
                _ => size,
            },
            Index::Static(_) => size,
        });
        let unbounded = (self.list.numbers.len() < self.digits).then_some(None);
        unbounded.into_iter().chain(folded.map(Some)).collect()
    }

    /// The sizes of all digits but the first, given the `dynamic` ones.
    fn inner(&self, dynamic: &[i64]) -> Vec<i64> {
        let mut dynamic = dynamic.iter().copied();
        let all = self.list.iter().filter_map(|size| match size {
            Index::Static(number) => Some(number),
            Index::Dynamic(_) => dynamic.next(),
        });
        all.skip(self.list.numbers.len() + 1 - self.digits.max(1)).collect()
    }

    /// [`Basis::inner`], if the sizes are few and static.
    fn compiled(&self) -> Option<Vec<AffineExpr>> {
        let is_plain =
            self.list.values.is_empty() && (1..=MAX_COMPILED_DIGITS).contains(&self.digits);
        is_plain.then(|| self.inner(&[]).into_iter().map(Constant).collect())
    }
}

fn listed<'a>(sizes: &[Option<Index<'a>>]) -> Indices<'a> {
    sizes.iter().flatten().copied().collect()
}

impl<'a> Linearize<'a> {
    fn basis(self) -> Basis<'a> {
        let list = IndexList { numbers: self.static_basis(), values: self.dynamic_basis() };
        Basis { list, digits: self.digits().len() }
    }

    /// An op like this one, on other digits.
    fn with(self, digits: &[Value<'a>], sizes: &[Option<Index<'a>>]) -> NewOp {
        let (digits, sizes) = (digits.iter().copied(), listed(sizes));
        Self::new(
            digits,
            Index::values(&sizes),
            &Index::numbers(&sizes),
            self.is_disjoint(),
            self.ty(),
        )
    }
}

impl<'a> Delinearize<'a> {
    fn basis(self) -> Basis<'a> {
        let list = IndexList { numbers: self.static_basis(), values: self.dynamic_basis() };
        Basis { list, digits: self.digits().len() }
    }

    /// An op that gives a digit of `input` for each of `sizes`.
    fn of(input: Value<'a>, sizes: &[Option<Index<'a>>]) -> NewOp {
        let (types, sizes) = (vec![input.ty(); sizes.len()], listed(sizes));
        Self::new(input, Index::values(&sizes), &Index::numbers(&sizes), types)
    }
}

fn verify_delinearize(op: Delinearize) -> Verified {
    ensure!(op.digits().len() > 0, "needs a result");
    ensure!(op.digits().all(|digit| digit.ty() == op.input().ty()), "needs results of one type");
    op.basis().verify()?;
    let is_positive = |size| !matches!(size, Index::Static(..=0));
    ensure!(op.basis().list.iter().all(is_positive), "needs positive sizes");
    Ok(())
}

fn form_of_linearize(op: Linearize<'_>) -> Option<ScalarForm<'_>> {
    let sizes = op.basis().compiled().filter(|_| !op.is_disjoint())?;
    let sum = sizes.into_iter().zip(1..).fold(Dim(0), |sum, (size, at)| sum * size + Dim(at));
    let map = AffineMap::new(op.digits().len(), 0, [sum]);
    Some(ScalarForm::Affine { map: Cow::Owned(map), combine: None })
}

fn form_of_delinearize(op: Delinearize<'_>) -> Option<ScalarForm<'_>> {
    let (mut rest, mut digits) = (Dim(0), Vec::new());
    for size in op.basis().compiled()?.into_iter().rev() {
        digits.push(AffineExpr::binary(AffineOp::Mod, rest.clone(), size.clone()));
        rest = AffineExpr::binary(AffineOp::FloorDiv, rest, size);
    }
    let map = AffineMap::new(1, 0, [rest].into_iter().chain(digits.into_iter().rev()));
    Some(ScalarForm::Affine { map: Cow::Owned(map), combine: None })
}

fn evaluate_linearize(op: Linearize, eval: &mut Eval) -> Evaluated {
    // Any value refines poison.
    let is_checked = op.is_disjoint() && !eval.is_folding();
    let sum = numbers(*op, eval.all_operands())?.and_then(|numbers| {
        let (digits, dynamic) = numbers.split_at(op.digits().len());
        let Some((&first, rest)) = digits.split_first() else { return Some(0) };
        let mut terms = rest.iter().zip(op.basis().inner(dynamic));
        let sum = terms.try_fold(i128::from(first), |sum, (&digit, size)| {
            let sum = sum.checked_mul(size.into())?.checked_add(digit.into());
            sum.filter(|_| !is_checked || (0..size).contains(&digit))
        });
        sum?.try_into().ok()
    });
    one(Ok(index(*op, sum)))
}

fn evaluate_delinearize(op: Delinearize, eval: &mut Eval) -> Evaluated {
    let (input, dynamic) = eval.all_operands().split_at(1);
    let dynamic = numbers(*op, dynamic)?.filter(|sizes| sizes.iter().all(|&size| size > 0));
    let dynamic = dynamic.ok_or(Fault::undefined("a size is not positive"))?;
    let (mut rest, mut digits) = (numbers(*op, input)?.map(|input| input[0]), Vec::new());
    for size in op.basis().inner(&dynamic).into_iter().rev() {
        digits.push(rest.map(|rest| rest.rem_euclid(size)));
        rest = rest.map(|rest| rest.div_euclid(size));
    }
    Ok([rest].into_iter().chain(digits.into_iter().rev()).map(|digit| index(*op, digit)).collect())
}
