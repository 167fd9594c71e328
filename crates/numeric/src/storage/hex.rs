//! Finding the end of hex digits, and decoding or copying them.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::Source;
use crate::simd::vectorized;

/// Digits checked at a time. The step that fails is searched with the next smaller size.
const CHECK_STEPS: [usize; 3] = [4096, 256, 32];

/// The text whose leading digits are counted, and remembered, as one.
const BLOCK: usize = 32 << 10;
/// A run of no more blocks than this starts no thread.
const SHORT_RUN: usize = 16;
/// The blocks that one thread checks at a time, and how many times it does so for one survey.
const BLOCKS_PER_TASK: usize = 64;
const TASKS_PER_THREAD: usize = 4;

/// How many digits each block of an input starts with, as far as that is known.
///
/// A long run of digits is mostly followed by another. So threads survey the text ahead, past the
/// end of one run, and the next is then known without a look.
#[derive(Default)]
pub(super) struct Survey(OnceLock<Box<[OnceLock<u16>]>>);

impl Survey {
    fn known(&self, block: usize) -> Option<usize> {
        Some(usize::from(*self.0.get()?.get(block)?.get()?))
    }

    fn extend(&self, source: &Source, first: usize) {
        let text = source.bytes();
        let blocks = self.0.get_or_init(|| vec![OnceLock::new(); text.len() / BLOCK + 1].into());
        let count = rayon::current_num_threads() * TASKS_PER_THREAD * BLOCKS_PER_TASK;
        let ahead = &blocks[first..blocks.len().min(first + count)];
        ahead.par_chunks(BLOCKS_PER_TASK).enumerate().for_each(|(task, blocks)| {
            let start = (first + task * BLOCKS_PER_TASK) * BLOCK;
            for (block, from) in blocks.iter().zip((start..).step_by(BLOCK)) {
                block.get_or_init(|| {
                    leading_digits(&text[from..text.len().min(from + BLOCK)]) as u16
                });
            }
            source.release(start..start + blocks.len() * BLOCK);
        });
    }
}

/// The offset of the first byte from `start` on that is not a hex digit.
pub(super) fn end_of_digits(source: &Source, start: usize) -> usize {
    let (text, survey, mut at) = (source.bytes(), source.survey(), start);
    loop {
        let (block, end) = (at / BLOCK, (at + 1).next_multiple_of(BLOCK));
        if at - start > SHORT_RUN * BLOCK && survey.known(block).is_none() {
            survey.extend(source, block);
        }
        at += survey.known(block).filter(|_| at.is_multiple_of(BLOCK)).unwrap_or_else(|| {
            let digits = leading_digits(&text[at..text.len().min(end)]);
            source.release(at..at + digits);
            digits
        });
        if at < end {
            return at;
        }
    }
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
