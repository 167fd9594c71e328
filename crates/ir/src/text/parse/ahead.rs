//! Reads the functions of a large module on several threads.
//!
//! The rest of the text is cut where a line starts like the function just read, and each piece is
//! read on the guess that a function of this module starts there. A piece is used only if the
//! reader arrives at exactly its start, so a wrong guess costs time and nothing else.

use std::collections::VecDeque;

use memchr::memmem;
use rayon::prelude::*;

use super::Parser;
use super::version::Signs;
use crate::{BlockId, Expansion, Location, NewOp, Place, Traits};

/// The least text that is worth a thread.
const MIN_PIECE: usize = 256 << 10;
/// Several pieces for each thread even out their work.
const PIECES_PER_THREAD: usize = 8;

struct Piece<'s> {
    start: usize,
    end: usize,
    ops: Vec<NewOp>,
    expansion: Expansion,
    signs: Signs,
    later_locations: Vec<(&'s [u8], (Location, usize))>,
}

/// The pieces of one block that have been read ahead.
#[derive(Default)]
pub(super) struct Ahead<'s> {
    has_tried: bool,
    pieces: VecDeque<Piece<'s>>,
}

impl<'s> Parser<'s> {
    /// Adds to `block` what has been read ahead from here. `previous` is where its last op began.
    #[inline]
    pub(super) fn catch_up(&mut self, ahead: &mut Ahead<'s>, block: BlockId, previous: usize) {
        let follows_function =
            || self.body.block(block).last_op().is_some_and(|op| op.has(Traits::ISOLATED));
        if !ahead.has_tried
            && self.rest().len() >= 4 * MIN_PIECE
            && !self.is_guessing
            && follows_function()
        {
            ahead.has_tried = true;
            ahead.pieces = self.read_ahead(previous).into();
        }
        while let Some(piece) = ahead.pieces.pop_front_if(|piece| piece.start <= self.at) {
            if piece.start == self.at {
                self.adopt(piece, block);
            }
        }
    }

    fn adopt(&mut self, piece: Piece<'s>, block: BlockId) {
        for op in piece.ops {
            self.body.insert(Place::End(block), op);
        }
        self.adopted_locations.extend(piece.later_locations);
        self.expansion.join(piece.expansion);
        self.signs = self.signs.and(piece.signs);
        self.at = piece.end;
    }

    fn read_ahead(&self, previous: usize) -> Vec<Piece<'s>> {
        let indent =
            self.text[..previous].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let name_end = self.end_of(previous, |byte| !b" (".contains(&byte));
        let line = &self.text[(previous - indent).saturating_sub(1)..name_end];
        if line.first() != Some(&b'\n') || !self.rest().starts_with(&line[1 + indent..]) {
            return Vec::new();
        }
        let step =
            MIN_PIECE.max(self.rest().len() / (rayon::current_num_threads() * PIECES_PER_THREAD));
        let cut_after = |from: usize| {
            let near = &self.text[from..self.text.len().min(from + MIN_PIECE)];
            memmem::find(near, line).map(|found| from + found + 1 + indent)
        };
        let cuts = (self.at + step..self.text.len()).step_by(step).filter_map(cut_after);
        let cuts: Vec<usize> = [self.at].into_iter().chain(cuts).chain([self.text.len()]).collect();
        if cuts.len() == 2 {
            return Vec::new();
        }
        cuts.par_windows(2).map(|cut| self.guessing_at(cut[0]).read_piece(cut[1])).collect()
    }

    fn guessing_at(&self, start: usize) -> Self {
        Self {
            expansion: self.expansion.fork(),
            default_dialect: self.default_dialect,
            type_aliases: self.type_aliases.clone(),
            attribute_aliases: self.attribute_aliases.clone(),
            resources: self.resources.clone(),
            is_guessing: true,
            presumed: self.presumed,
            ..Self::new(self.source, start..self.text.len(), self.registry)
        }
    }

    /// Reads isolated ops up to `limit`. Anything else, errors too, is left to the main reader.
    fn read_piece(mut self, limit: usize) -> Piece<'s> {
        let (start, mut end, mut ops) = (self.at, self.at, Vec::new());
        while self.at < limit
            && let Ok(op) = self.unnamed_op()
            && op.def.traits.intersects(Traits::ISOLATED)
            && op.operands.is_empty()
            && op.successors().is_empty()
            && self.distinct.is_empty()
            && self.quoted_resources.is_empty()
        {
            ops.push(op);
            end = self.at;
        }
        let later_locations =
            self.later_locations.into_iter().filter(|(_, (_, used))| *used < end).collect();
        Piece { start, end, ops, expansion: self.expansion, signs: self.signs, later_locations }
    }
}
