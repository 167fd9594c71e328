//! What decides where control goes at run time.

use foldir_ir::{Eval, Evaluated, Op, STORED_INDEX_WIDTH, Type, Values};
use foldir_numeric::{Element, Fault, Int, Tensor};

/// The scalar that decides where control goes, which must not be poison.
pub(crate) fn deciding_bits(value: &Tensor) -> Result<Int, Fault> {
    if value.has_poison() {
        return Err(Fault::undefined("control flow depends on poison"));
    }
    Ok(value.get(0))
}

/// The `bits` of a value of type `ty` in `op`. An `index` is held in 64 bits, whatever its width.
pub(crate) fn at_true_width(op: Op, ty: Type, bits: Int) -> Int {
    if ty == Type::INDEX { bits.sign_extend(op.index_width()) } else { bits }
}

/// Sends control, and the values that `op` passes, to its successor at `index`.
pub(crate) fn take_edge(op: Op, index: usize, eval: &mut Eval) -> Evaluated {
    let passed = op.edges().nth(index).and_then(|(_, passed)| passed);
    let passed = passed.ok_or(Fault::unsupported("this branch"))?;
    eval.host().branch(index)?;
    Ok(eval.take_group(passed))
}

/// The values that an induction variable takes.
#[derive(Clone)]
pub(crate) struct Counting {
    next: Option<Int>,
    upper: Int,
    step: Int,
    is_signed: bool,
}

impl Counting {
    /// Fails unless `step` is positive.
    pub(crate) fn new([lower, upper, step]: [Int; 3], is_signed: bool) -> Result<Self, Fault> {
        if step.is_zero() || (is_signed && step.is_negative()) {
            return Err(Fault::undefined("a loop's step is not positive"));
        }
        Ok(Self { next: Some(lower), upper, step, is_signed })
    }
}

impl Iterator for Counting {
    type Item = Int;

    fn next(&mut self) -> Option<Int> {
        let value =
            self.next.take().filter(|next| next.compare(&self.upper, self.is_signed).is_lt())?;
        if !value.add_overflows(&self.step, self.is_signed) {
            self.next = Some(value.wrapping_add(&self.step));
        }
        Some(value)
    }
}

/// Visits the induction variables of each iteration of the nest of loops `op`, in row-major order.
pub(crate) fn for_each_point(
    op: Op,
    bounds: [&[i64]; 3],
    mut visit: impl FnMut(Values) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let width = STORED_INDEX_WIDTH;
    let bits = |index| at_true_width(op, Type::INDEX, Int::from_i64(width, index));
    let axis = |at: usize| Counting::new(bounds.map(|list| bits(list[at])), true);
    let axes = (0..bounds[0].len()).map(axis).collect::<Result<Vec<_>, Fault>>()?;
    let mut remaining = axes.clone();
    let Some(mut point) = remaining.iter_mut().map(Counting::next).collect::<Option<Vec<_>>>()
    else {
        return Ok(());
    };
    'points: loop {
        let index = |counter: &Int| Tensor::scalar(Element::Int(width), counter.sign_extend(width));
        visit(point.iter().map(index).collect())?;
        for ((counter, rest), all) in point.iter_mut().zip(&mut remaining).zip(&axes).rev() {
            if let Some(next) = rest.next() {
                *counter = next;
                continue 'points;
            }
            *rest = all.clone();
            *counter = rest.next().expect("no axis is empty");
        }
        return Ok(());
    }
}
