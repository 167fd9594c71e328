//! Vector loops that reduce many lines side by side.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Lines, Reduction};
use crate::elementwise::{Machine, Real, Word, by_real, by_word, overflows, vectorized};
use crate::{Element, Extremum, FloatFormat, Int, NanMode};

/// Writes the results of some lines as lanes, and gives the lines that it doubts.
pub(super) type Sweep<'a> = Box<dyn Fn(Range<usize>, &mut [u8]) -> Vec<usize> + Sync + 'a>;

/// What a line has come to: a value, and a note that is its row for an argmax, and otherwise
/// nonzero for doubt.
type State<T> = (T, u32);

/// Takes in consecutive rows: the states' values and notes, the elements, their rows, and the
/// number of lines in a group.
type Absorb<'a, T> = dyn Fn(&mut [T], &mut [u32], &[T], Range<u32>, usize) + Sync + 'a;

pub(super) fn for_lines(reduction: Reduction, lines: Lines<'_>) -> Option<Sweep<'_>> {
    u32::try_from(lines.len).ok()?;
    match lines.tensor.element() {
        Element::Int(width) => by_word!(width, of_ints(reduction, lines, width)),
        Element::Float(format)
            if matches!(reduction, Reduction::Sum { .. } | Reduction::Product)
                && reduction.accumulator(format).width() < 32 =>
        {
            of_narrow_floats(reduction, lines, format)
        }
        Element::Float(format) => by_real!(format, of_floats(reduction, lines)),
    }
}

fn of_ints<W: Word>(reduction: Reduction, lines: Lines<'_>, width: u32) -> Sweep<'_> {
    let (start, absorb) = match reduction {
        Reduction::Sum { signed } => {
            let top_if = |flag: bool| W::wrap(u64::from(flag) << (width - 1));
            let (signed, unsigned) = (top_if(signed), top_if(!signed));
            let add = move |(total, doubt): State<W>, x: W, _| {
                let sum = total.wrapping_add(&x);
                (sum, doubt | u32::from(overflows(total, x, sum, signed, unsigned)))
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
    sweep(reduction, lines, start, absorb, |_| false)
}

fn of_floats<R: Real>(reduction: Reduction, lines: Lines<'_>) -> Sweep<'_> {
    let (start, absorb) = match reduction {
        Reduction::Sum { .. } => (R::zero(), absorbing(|(sum, _): State<R>, x, _| (sum + x, 0))),
        Reduction::Product => {
            (R::one(), absorbing(|(product, _): State<R>, x, _| (product * x, 0)))
        }
        Reduction::Extreme(Extremum::Min, _) => (
            R::infinity(),
            absorbing(|(best, doubt): State<R>, x, _| {
                (Extremum::Min.pick(best, x), doubt | u32::from(x.is_nan()))
            }),
        ),
        Reduction::Extreme(Extremum::Max, _) => (
            R::neg_infinity(),
            absorbing(|(best, doubt): State<R>, x, _| {
                (Extremum::Max.pick(best, x), doubt | u32::from(x.is_nan()))
            }),
        ),
        Reduction::ArgMax(order) => {
            let nans_win = order.nans == NanMode::Propagate;
            let pick = move |best: State<R>, x: R, row| {
                let wins_by_nan = (x.is_nan() != best.0.is_nan()) & (x.is_nan() == nans_win);
                if (x > best.0) | wins_by_nan { (x, row) } else { best }
            };
            (if nans_win { R::neg_infinity() } else { R::nan() }, absorbing(pick))
        }
    };
    sweep(reduction, lines, start, absorb, R::is_nan)
}

/// Sums or products in `f32`, with each step rounded to the precision of `format`. A line that
/// leaves the format's normal range is doubted.
fn of_narrow_floats(
    reduction: Reduction,
    lines: Lines<'_>,
    format: FloatFormat,
) -> Option<Sweep<'_>> {
    format.machine_format()?;
    let fraction_bits = format.precision() - 1;
    let least = format.to_f64(&Int::from_u64(format.width(), 1 << fraction_bits)) as f32;
    let largest = format.to_f64(&format.largest()) as f32;
    let dropped = f32::MANTISSA_DIGITS - format.precision();
    let is_product = reduction == Reduction::Product;
    let step = move |(total, doubt): State<f32>, x: f32, _| {
        let next = if is_product { total * x } else { total + x };
        let bits = next.to_bits();
        let up_to_even = bits.wrapping_add((1 << (dropped - 1)) - 1 + (bits >> dropped & 1));
        let is_ordinary = (next == 0.0) | ((least <= next.abs()) & (next.abs() <= largest));
        (f32::from_bits(up_to_even >> dropped << dropped), doubt | u32::from(!is_ordinary))
    };
    Some(sweep(reduction, lines, f32::from(u8::from(is_product)), absorbing(step), f32::is_nan))
}

/// The loops for `step`, which takes a line's state, its next element and that element's row.
fn absorbing<T: Pod>(
    step: impl Fn(State<T>, T, u32) -> State<T> + Copy + Sync + 'static,
) -> Box<Absorb<'static, T>> {
    Box::new(move |values, notes, elements, rows, inner| {
        let groups = elements.chunks_exact(rows.len() * inner);
        if inner == 1 {
            for ((value, note), line) in values.iter_mut().zip(notes).zip(groups) {
                let line = line.iter().zip(rows.clone());
                (*value, *note) =
                    line.fold((*value, *note), |state, (&x, row)| step(state, x, row));
            }
            return;
        }
        let states = values.chunks_exact_mut(inner).zip(notes.chunks_exact_mut(inner));
        vectorized(
            #[inline(always)]
            move || {
                for ((values, notes), group) in states.zip(groups) {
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

fn sweep<'a, T: Machine>(
    reduction: Reduction,
    lines: Lines<'a>,
    start: T,
    absorb: Box<Absorb<'a, T>>,
    is_nan: fn(T) -> bool,
) -> Sweep<'a> {
    let element = lines.tensor.element();
    let (decoder, encoder) = (T::decoder(element), T::encoder(element));
    Box::new(move |range, out| {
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
            Some(encoder) if !encoder.run(&[cast_slice(&values)], out) => return range.collect(),
            Some(_) => {}
            None => out.copy_from_slice(cast_slice(&values)),
        }
        let states = range.zip(values.into_iter().zip(notes));
        states
            .filter(|&(_, (value, note))| note != 0 || is_nan(value))
            .map(|(line, _)| line)
            .collect()
    })
}
