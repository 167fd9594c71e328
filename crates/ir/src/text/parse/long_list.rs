//! Reads a long literal of numbers on several threads.
//!
//! The text is cut after commas. Counting those before a piece tells which element it starts with,
//! and so which brackets it must have. If anything is amiss, the main reader goes over the literal
//! itself, so every error is that reader's.

use std::ops::Range;

use rayon::prelude::*;

use super::Parser;
use crate::{Type, TypeKind};

/// The text that one thread reads at a time.
const PIECE: usize = 128 << 10;

/// A literal's lists.
struct Lists {
    element: Type,
    element_bytes: usize,
    /// How many elements a list holds at each depth, innermost first.
    sizes: Vec<usize>,
}

impl Lists {
    /// How many lists start at the element `index`, or end before it.
    fn edges_at(&self, index: usize) -> usize {
        self.sizes.iter().take_while(|&&size| index.is_multiple_of(size)).count()
    }
}

impl Parser<'_> {
    /// The bytes of the elements of `ty`, if a long and regular list of them comes before `>`.
    pub(super) fn long_list(&mut self, ty: Type) -> Option<Vec<u8>> {
        let end = self.at + memchr::memchr(b'>', self.rest()).filter(|&len| len > 2 * PIECE)?;
        let (element, storage) = (ty.element(), ty.storage()?);
        if !(1..=64).contains(&storage.width()) || matches!(element.kind(), TypeKind::Complex(_)) {
            return None;
        }
        let sizes = ty.extents()?.into_iter().rev().scan(1, |size: &mut usize, extent| {
            *size = size.saturating_mul(extent);
            Some(*size)
        });
        let lists =
            Lists { element, element_bytes: storage.stored_bytes(), sizes: sizes.collect() };

        let (text, pieces) = (self.text, self.cut_after_commas(end));
        let count = |piece: &Range<usize>| {
            memchr::memchr_iter(b',', &text[piece.clone()]).count() + usize::from(piece.end == end)
        };
        let counts: Vec<_> = pieces.par_iter().map(count).collect();
        let len = lists.sizes.last().filter(|&&len| len == counts.iter().sum())?;

        let mut bytes = vec![0; len * lists.element_bytes];
        let (mut tasks, mut first, mut rest) = (Vec::new(), 0, &mut bytes[..]);
        for (piece, count) in pieces.into_iter().zip(counts) {
            let own = rest.split_off_mut(..count * lists.element_bytes)?;
            tasks.push((self.guessing_at(piece.start), piece, first, own));
            first += count;
        }
        let is_regular = tasks.into_par_iter().all(|(mut reader, piece, first, out)| {
            let is_read = reader.run_of_numbers(&lists, first, out).is_some();
            reader.source.release(piece.clone());
            // Were a comma or the `>` in a comment, the reader would not rest here.
            is_read && reader.at == piece.end
        });
        is_regular.then(|| {
            self.at = end;
            bytes
        })
    }

    /// Covers the text up to `end` with pieces. Each ends where a token starts, after a comma.
    fn cut_after_commas(&self, end: usize) -> Vec<Range<usize>> {
        let from = |start: usize| {
            let ahead = self.text.get(start + PIECE..end).unwrap_or_default();
            let after = memchr::memchr(b',', ahead).map_or(end, |at| start + PIECE + at + 1);
            start..self.end_of(after, |byte| byte.is_ascii_whitespace())
        };
        let next = |piece: &Range<usize>| (piece.end < end).then(|| from(piece.end));
        std::iter::successors(Some(from(self.at)), next).collect()
    }

    /// Fills `out` with the elements from `first` on, and takes their brackets and commas.
    fn run_of_numbers(&mut self, lists: &Lists, first: usize, out: &mut [u8]) -> Option<()> {
        let (row, len) = (lists.sizes[0], *lists.sizes.last()?);
        let (mut edges, mut left_in_row) = (lists.edges_at(first), row - first % row);
        for (next, cell) in (first + 1..).zip(out.chunks_exact_mut(lists.element_bytes)) {
            (0..edges).all(|_| self.eat("[")).then_some(())?;
            let bits = self.scalar(lists.element).ok()?.low_u64().to_le_bytes();
            cell.iter_mut().zip(bits).for_each(|(byte, bits)| *byte = bits);
            (edges, left_in_row) =
                if left_in_row == 1 { (lists.edges_at(next), row) } else { (0, left_in_row - 1) };
            ((0..edges).all(|_| self.eat("]")) && (next == len || self.eat(","))).then_some(())?;
        }
        Some(())
    }
}
