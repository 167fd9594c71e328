//! Reads a long block, such as a module's functions or a model's ops, on several threads.
//!
//! The text ahead is cut where a line starts like the op just read, and each piece is read into a
//! body of its own, on the guess that an op of this block starts there. A piece is used only if the
//! reader arrives at exactly its start, and its names fit with those that are then in scope. So a
//! wrong guess costs time and nothing else, and every error is the main reader's.

use std::ops::Range;

use memchr::memmem;
use rayon::prelude::*;

use super::{Parsed, Parser};
use crate::BlockId;
use crate::body::Renumbering;

/// The text that is worth a thread, and whose ops still fit in its cache.
const PIECE: usize = 128 << 10;
/// A piece has room for this many long ops, whose text is mostly constants that are quick to read.
const LEAST_OPS: usize = 32;
/// Several pieces for each thread even out their work.
const PIECES_PER_THREAD: usize = 6;

/// The ops in `range`, which `reader` has put in its first block.
struct Piece<'s> {
    range: Range<usize>,
    reader: Parser<'s>,
}

/// When to read ahead in one block.
pub(super) struct ReadAhead {
    block: BlockId,
    /// The offset at which to try next.
    due: usize,
    /// It doubles with each try, so that text that defeats the guess is hardly read twice.
    pause: usize,
}

impl ReadAhead {
    /// For `block`, whose ops start at `offset`.
    pub(super) fn new(block: BlockId, offset: usize) -> Self {
        Self { block, due: offset + PIECE / 4, pause: PIECE }
    }
}

impl<'s> Parser<'s> {
    /// Reads an op at the end of the block, and perhaps many more.
    #[inline]
    pub(super) fn op_and_ahead(&mut self, ahead: &mut ReadAhead) -> Parsed {
        let start = self.at;
        self.op(ahead.block)?;
        if self.at >= ahead.due && !self.is_guessing {
            self.read_ahead(ahead.block, start);
            ahead.pause *= 2;
            ahead.due = self.at + ahead.pause;
        }
        Ok(())
    }

    /// Adds pieces to `block` for as long as they fit. `previous` is where its last op began.
    fn read_ahead(&mut self, block: BlockId, previous: usize) {
        if let Some(finder) = PieceFinder::new(self, previous) {
            // Inside the pool, no thread falls asleep between two rounds.
            rayon::scope(|_| self.read_rounds(&finder, block));
        }
    }

    fn read_rounds(&mut self, finder: &PieceFinder<'s>, block: BlockId) {
        let (mut pieces, mut next) = (Vec::<Piece<'s>>::new(), Some(self.at));
        // One round of pieces is adopted while the next is read.
        while next.is_some() || !pieces.is_empty() {
            let ranges = next.map_or(Vec::new(), |start| finder.round_from(start));
            let readers: Vec<_> = ranges.iter().map(|own| self.guessing_at(own.start)).collect();
            let read = |(reader, range): (Self, &Range<usize>)| reader.piece(range.clone());
            let (do_fit, round): (_, Vec<_>) = rayon::join(
                || pieces.iter_mut().all(|piece| self.adopt(piece, block)),
                || readers.into_par_iter().zip(&ranges).map(read).collect(),
            );
            if !do_fit {
                return;
            }
            // Freeing a piece any sooner would contend for the heap of the thread that read it.
            pieces = round.into_iter().map_while(|piece| piece).collect();
            let is_whole = pieces.iter().map(|piece| &piece.range).eq(&ranges);
            next = ranges.last().filter(|_| is_whole).map(|last| last.end);
        }
    }

    pub(super) fn guessing_at(&self, start: usize) -> Self {
        Self {
            expansion: self.expansion.fork_at(start),
            default_dialect: self.default_dialect,
            type_aliases: self.type_aliases.clone(),
            attribute_aliases: self.attribute_aliases.clone(),
            resources: self.resources.clone(),
            is_guessing: true,
            presumed: self.presumed,
            at: start,
            ..Self::new(self.source, self.text.len()..self.text.len(), self.registry)
        }
    }

    /// Reads the ops that start in `range`, unless they need more of the file than a piece knows.
    fn piece(mut self, range: Range<usize>) -> Option<Piece<'s>> {
        // glibc extends a thread's heap by one system call for each page, unless asked for more.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(8 * PIECE)));
        self.types_by_spelling.reserve(PIECE / 512);
        let block = self.body.add_block();
        while self.at < range.end && !b"}^#!{".contains(&self.peek()) {
            self.op(block).ok()?;
        }
        let stands_alone = self.scope.blocks.is_empty()
            && self.distinct.is_empty()
            && self.quoted_resources.is_empty();
        stands_alone.then_some(Piece { range: range.start..self.at, reader: self })
    }

    /// Appends `piece` to `block`, if it fits here. Says which.
    fn adopt(&mut self, piece: &mut Piece<'s>, block: BlockId) -> bool {
        let Piece { range, reader } = piece;
        let mut expansion = self.expansion;
        expansion.join(reader.expansion);
        let is_next = range.start == self.at && expansion.add(0, range.end).is_ok();
        let Some(links) = is_next.then(|| self.links_to(reader)).flatten() else { return false };
        let mut moved = Renumbering::default();
        self.body.absorb(&mut reader.body, Some(block), &mut moved);
        for (stand_in, value) in links {
            self.body.append_uses(moved.value(stand_in), value);
        }
        self.scope
            .values
            .append(&reader.scope.values, |&(first, count)| (moved.value(first), count));
        self.has_later_locations |= reader.has_later_locations;
        self.unknown_properties.append(&mut reader.unknown_properties);
        self.expansion = expansion;
        self.version_clues = self.version_clues.and(reader.version_clues);
        self.at = range.end;
        self.source.release(range.clone());
        true
    }
}

/// Finds the lines that start like a known op of the block.
struct PieceFinder<'s> {
    text: &'s [u8],
    line: memmem::Finder<'s>,
    /// From the line break to the op.
    indent: usize,
    least_len: usize,
}

impl<'s> PieceFinder<'s> {
    /// For the op at `offset`, if it starts its line, and threads are worth starting.
    fn new(parser: &Parser<'s>, offset: usize) -> Option<Self> {
        let text = parser.text;
        let line_break = text[..offset].iter().rposition(|byte| !b" \t".contains(byte))?;
        let end = match text[offset] {
            b'%' => offset + 1,
            _ => parser.end_of(offset, |byte| !b" (\r\n".contains(&byte)),
        };
        let line = memmem::Finder::new(&text[line_break..end]);
        let pays = parser.rest().len() > 4 * PIECE && rayon::current_num_threads() > 1;
        (pays && text[line_break] == b'\n').then_some(Self {
            text,
            line,
            indent: offset - line_break,
            least_len: (parser.at - offset).saturating_mul(LEAST_OPS).clamp(PIECE, 16 * PIECE),
        })
    }

    /// The next few pieces from `start` on.
    fn round_from(&self, mut start: usize) -> Vec<Range<usize>> {
        let next = || {
            let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
            let near = rest.get(self.least_len..).unwrap_or_default();
            let len = match self.line.find(&near[..near.len().min(16 * PIECE)]) {
                Some(distance) => self.least_len + distance + self.indent,
                None => Some(rest.len()).filter(|&len| len < 2 * self.least_len)?,
            };
            start += len;
            Some(start - len..start)
        };
        std::iter::from_fn(next).take(rayon::current_num_threads() * PIECES_PER_THREAD).collect()
    }
}
