//! Vector loops that reduce many lines side by side.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Lines, Reduction};
use crate::elementwise::{Narrow, Native, Real, Word, by_real, by_word, overflows};
use crate::simd::vectorized;
use crate::{Element, Extremum, FloatFormat, NanMode, Rounding};

/// Writes the results of some lines as lanes, and gives the places among them of those it defers.
pub(super) type Sweep = Box<dyn Fn(Lines, Range<usize>, &mut [u8]) -> Vec<usize> + Sync>;

/// What a line has come to: a value, and a note that is its row for an argmax, and otherwise
/// nonzero to defer the line.
type State<T> = (T, u32);

/// Takes in consecutive rows: the states' values and notes, the elements, their rows, and the
/// number of lines in a group.
type Absorb<T> = Box<dyn Fn(&mut [T], &mut [u32], &[T], Range<u32>, usize) + Sync>;

pub(super) fn new(reduction: Reduction, element: Element) -> Option<Sweep> {
    match element {
        Element::Int(width) => by_word!(width, of_ints(reduction, width)),
        Element::Float(format) => by_real!(format, of_floats(reduction, format)),
        Element::Complex(_) => None,
    }
}

fn of_ints<W: Word>(reduction: Reduction, width: u32) -> Sweep {
    let (start, absorb) = match reduction {
        Reduction::Sum { signed } => {
            let top_if = |flag: bool| W::wrap(u64::from(flag) << (width - 1));
            let (signed, unsigned) = (top_if(signed), top_if(!signed));
            let add = move |(total, defers): State<W>, x: W, _| {
                let sum = total.wrapping_add(&x);
                (sum, defers | u32::from(overflows(total, x, sum, signed, unsigned)))
            };
            (W::zero(), absorbing(add))
        }
        Reduction::Product => {
            (W::one(), absorbing(|(product, _): State<W>, x, _| (product.wrapping_mul(&x), 0)))
        }
        Reduction::Extreme(which, order) => {
            let reversal = if which == Extremum::Max { !W::zero() } else { W::zero() };
            let key = W::order_key(order.signed) ^ reversal;
            let pick = move |(best, _): State<W>, x: W, _| ((best ^ key).min(x ^ key) ^ key, 0);
            (W::max_value() ^ key, absorbing(pick))
        }
        Reduction::ArgMax(order) => {
            let key = W::order_key(order.signed);
            let pick = move |best: State<W>, x: W, row| {
                if x ^ key > best.0 { (x ^ key, row) } else { best }
            };
            (W::min_value(), absorbing(pick))
        }
    };
    sweep(reduction, Element::Int(width), start, absorb)
}

fn of_floats<R: Real>(reduction: Reduction, format: FloatFormat) -> Sweep {
    let (start, absorb) = match reduction {
        Reduction::Sum { .. } => accumulating(reduction, format, R::zero(), |a, b| a + b),
        Reduction::Product => accumulating(reduction, format, R::one(), |a, b| a * b),
        Reduction::Extreme(Extremum::Min, order) => {
            picking(order.nans, |a, b| Extremum::Min.pick(a, b))
        }
        Reduction::Extreme(Extremum::Max, order) => {
            picking(order.nans, |a, b| Extremum::Max.pick(a, b))
        }
        Reduction::ArgMax(order) => {
            let nans_win = order.nans == NanMode::Propagate;
            let pick = move |best: State<R>, x: R, row| {
                let wins_by_nan = (x.is_nan() != best.0.is_nan()) & (x.is_nan() == nans_win);
                if (x > best.0) | wins_by_nan { (x, row) } else { best }
            };
            (if nans_win { R::neg_infinity() } else { R::nan() }, absorbing(pick))
        }
    };
    sweep(reduction, Element::Float(format), start, absorb)
}

/// The start and the loops of a minimum or maximum.
fn picking<R: Real>(
    nans: NanMode,
    pick: impl Fn(R, R) -> R + Copy + Sync + 'static,
) -> (R, Absorb<R>) {
    let step = move |(best, _): State<R>, x: R, row| {
        let best = if row == 0 { x } else { best };
        (nans.amend(pick(best, x), best, x), 0)
    };
    (R::zero(), absorbing(step))
}

/// The start and the loops of a sum or product, with each step rounded to its accumulator.
fn accumulating<R: Real>(
    reduction: Reduction,
    format: FloatFormat,
    identity: R,
    op: impl Fn(R, R) -> R + Copy + Sync + 'static,
) -> (R, Absorb<R>) {
    let next = move |total: R, x: R| op(total, x).settled([total, x]);
    let accumulator = reduction.accumulator(format);
    if accumulator.width() == R::Bits::BITS {
        return (identity, absorbing(move |(total, _), x, _| (next(total, x), 0)));
    }
    let narrow = Narrow::<R>::new(accumulator, Rounding::NearestEven);
    let absorb = absorbing(
        #[inline(always)]
        move |(total, _), x, _| (narrow.round(next(total, x)), 0),
    );
    (narrow.round(identity), absorb)
}

/// The loops for `step`, which takes a line's state, its next element and that element's row.
fn absorbing<T: Pod>(
    step: impl Fn(State<T>, T, u32) -> State<T> + Copy + Sync + 'static,
) -> Absorb<T> {
    Box::new(move |values, notes, elements, rows, inner| {
        let groups = elements.chunks_exact(rows.len() * inner);
        let states = values.chunks_exact_mut(inner).zip(notes.chunks_exact_mut(inner));
        vectorized(
            #[inline(always)]
            move || {
                for ((values, notes), group) in states.zip(groups) {
                    if let ([value], [note]) = (&mut *values, &mut *notes) {
                        let mut state = (*value, *note);
                        for (&x, row) in group.iter().zip(rows.clone()) {
                            state = step(state, x, row);
                        }
                        (*value, *note) = state;
                        continue;
                    }
                    for (elements, row) in group.chunks_exact(inner).zip(rows.clone()) {
                        for ((value, note), &x) in values.iter_mut().zip(&mut *notes).zip(elements)
                        {
                            (*value, *note) = step((*value, *note), x, row);
                        }
                    }
                }
            },
        );
    })
}

fn sweep<T: Native>(reduction: Reduction, element: Element, start: T, absorb: Absorb<T>) -> Sweep {
    let (decoder, encoder) = (T::decoder(element), T::encoder(element, Rounding::NearestEven));
    Box::new(move |lines, range, out| {
        let (mut values, mut notes) = (vec![start; range.len()], vec![0; range.len()]);
        for (block, step) in lines.blocks(range.clone()) {
            let states = block.start - range.start..block.end - range.start;
            for row in (0..lines.len).step_by(step) {
                let rows = row as u32..lines.len.min(row + step) as u32;
                let (first, count) = (lines.position(block.start, row), block.len() * rows.len());
                let lanes = lines.tensor.lanes::<u8>(first..first + count);
                let decoded =
                    decoder.as_ref().map(|decoder| decoder.collect(&lanes, count * size_of::<T>()));
                let elements = cast_slice(decoded.as_deref().unwrap_or(&lanes));
                let (values, notes) = (&mut values[states.clone()], &mut notes[states.clone()]);
                absorb(values, notes, elements, rows, lines.inner.min(block.len()));
            }
        }
        if let Reduction::ArgMax(_) = reduction {
            let indices = cast_slice_mut::<_, u64>(out).iter_mut();
            indices.zip(notes).for_each(|(index, row)| *index = row.into());
            return Vec::new();
        }
        match &encoder {
            // The results are values of the format, or sums of a wider one that has infinities.
            Some(encoder) => drop(encoder.run(&[cast_slice(&values)], out)),
            None => out.copy_from_slice(cast_slice(&values)),
        }
        (0..notes.len()).filter(|&line| notes[line] != 0).collect()
    })
}
