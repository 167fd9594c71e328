//! Finding the end of hex digits, and decoding or copying them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Source;
use crate::vector::vectorized;

/// Digits checked at a time. The step that fails is searched with the next smaller size.
const CHECK_STEPS: [usize; 3] = [4096, 256, 32];

/// The digits that one thread checks at a time. A run no longer than this starts no thread.
const SCAN_TASK: usize = 2 << 20;

/// The offset of the first byte from `start` on that is not a hex digit.
pub(super) fn end_of_digits(source: &Source, start: usize) -> usize {
    let text = source.bytes();
    let (next, end) = (AtomicUsize::new(start), AtomicUsize::new(text.len()));
    // Tasks are claimed in order, so at most one for each thread lies past the end.
    let run_task = || {
        let from = next.fetch_add(SCAN_TASK, Relaxed);
        if from >= end.load(Relaxed) {
            return false;
        }
        let digits = leading_digits(&text[from..text.len().min(from + SCAN_TASK)]);
        source.release(from..from + digits);
        if digits < SCAN_TASK {
            end.fetch_min(from + digits, Relaxed);
        }
        digits == SCAN_TASK
    };
    if run_task() {
        (0..rayon::current_num_threads()).into_par_iter().for_each(|_| while run_task() {});
    }
    end.into_inner()
}

fn leading_digits(text: &[u8]) -> usize {
    let mut digits = 0;
    for step in CHECK_STEPS {
        let steps = text[digits..].chunks_exact(step);
        digits += step * steps.take_while(|step| const_hex::check_raw(step)).count();
    }
    digits + text[digits..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count()
}

/// Decodes digits that have been checked, three times as fast as a decoder that checks them again.
pub(super) fn decode(digits: &[u8], out: &mut [u8]) {
    const STEP: usize = 32;
    if out.len() < STEP {
        return decode_pairs(digits, out);
    }
    // The last step overlaps the one before, so that a short row has no scalar tail.
    let (last, mut at) = (out.len() - STEP, 0);
    vectorized(
        #[inline(always)]
        move || {
            while at < out.len() {
                let start = at.min(last);
                let mut bytes = [0; STEP];
                decode_pairs(&digits[2 * start..][..2 * STEP], &mut bytes);
                out[start..][..STEP].copy_from_slice(&bytes);
                at += STEP;
            }
        },
    );
}

#[inline(always)]
fn decode_pairs(digits: &[u8], out: &mut [u8]) {
    for (byte, &pair) in out.iter_mut().zip(digits.as_chunks().0) {
        // A letter has bit 6 set, and its low bits fall 9 short of its value.
        let pair = u16::from_le_bytes(pair);
        let nibbles = (pair & 0x0F0F) + 9 * (pair >> 6 & 0x0101);
        *byte = (nibbles << 4 | nibbles >> 8) as u8;
    }
}

/// Copies digits in upper case.
pub(crate) fn copy_upper(digits: &[u8], out: &mut [u8]) {
    vectorized(
        #[inline(always)]
        move || out.iter_mut().zip(digits).for_each(|(to, &digit)| *to = digit ^ case_bit(digit)),
    );
}

pub(crate) fn has_lower_case(digits: &[u8]) -> bool {
    vectorized(
        #[inline(always)]
        || digits.iter().fold(0, |seen, &digit| seen | case_bit(digit)) != 0,
    )
}

/// Bit 5 if `digit` is in lower case: of the digits, only `a` to `f` have both that and bit 6.
#[inline(always)]
fn case_bit(digit: u8) -> u8 {
    digit & digit >> 1 & 0x20
}
