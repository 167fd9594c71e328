//! Aliases: what is defined once, above or below the ops, and referred to by name.

use std::ops::Range;

use hashbrown::HashTable;
use rayon::prelude::*;

use super::{Chunk, Hole, Printer};
use crate::intern::hash_of;
use crate::{Attribute, Location, LocationKind, Type, TypeKind};

/// The most members of a tuple that is written in place.
const MAX_INLINE_TUPLE: usize = 16;

/// The aliases that are worth a thread.
const PER_THREAD: usize = 4096;

/// What the name of an alias starts with. Definitions come in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum AliasKind {
    Tuple,
    Distinct,
    Location,
    Map,
    Set,
}

impl AliasKind {
    const SPELLINGS: [&str; 5] = ["!tuple", "#distinct", "#loc", "#map", "#set"];

    /// That of `ty`, if it is given an alias.
    pub(super) fn of_type(ty: Type) -> Option<Self> {
        matches!(ty.kind(), TypeKind::Tuple(members) if members.len() > MAX_INLINE_TUPLE)
            .then_some(Self::Tuple)
    }

    /// That of `attribute`, if it is given an alias.
    #[inline]
    pub(super) fn of(attribute: &Attribute) -> Option<Self> {
        match attribute {
            Attribute::Type(ty) => Self::of_type(*ty),
            Attribute::AffineMap(_) => Some(Self::Map),
            Attribute::IntegerSet(_) => Some(Self::Set),
            Attribute::Location(_) => Some(Self::Location),
            Attribute::Distinct(distinct) if *distinct.contents != Attribute::Unit => {
                Some(Self::Distinct)
            }
            _ => None,
        }
    }
}

/// A mention of something aliased. Aliases are numbered in the order of these.
pub(super) struct Mention {
    aliased: Attribute,
    /// Whether the alias may be defined below this mention.
    is_deferrable: bool,
}

struct Alias {
    aliased: Attribute,
    /// The aliases that the definition uses, as a run of [`Aliases::parts`].
    parts: Range<u32>,
    number: u32,
    /// One more than that of any of its parts.
    depth: u16,
    kind: AliasKind,
    is_deferrable: bool,
}

/// The aliases of a file, with their names.
#[derive(Default)]
pub(super) struct Aliases {
    /// In the order of their first mention.
    all: Vec<Alias>,
    positions: HashTable<u32>,
    parts: Vec<u32>,
    /// Positions in the order of definition.
    order: Vec<u32>,
}

impl Aliases {
    /// The aliases of what `printer` has mentioned, and of their parts.
    pub(super) fn of(printer: &mut Printer<'_>) -> Self {
        let (mut aliases, mut scratch) = (Self::default(), printer.fork());
        for mention in std::mem::take(&mut printer.mentions) {
            aliases.add(mention, &mut scratch);
        }
        let Self { all, order, .. } = &mut aliases;
        order.extend(0..all.len() as u32);
        order.sort_by_key(|&position| (all[position as usize].depth, all[position as usize].kind));
        let mut counts = AliasKind::SPELLINGS.map(|_| 0);
        for &position in &*order {
            let alias = &mut all[position as usize];
            alias.number = counts[alias.kind as usize];
            counts[alias.kind as usize] += 1;
        }
        aliases
    }

    fn position_of(&self, aliased: &Attribute) -> Option<u32> {
        let is_it = |&position: &u32| self.all[position as usize].aliased == *aliased;
        self.positions.find(hash_of(aliased), is_it).copied()
    }

    fn add(&mut self, mention: Mention, scratch: &mut Printer<'_>) -> u32 {
        let Mention { aliased, is_deferrable } = mention;
        if let Some(position) = self.position_of(&aliased) {
            if !is_deferrable {
                self.pin(position);
            }
            return position;
        }
        let mentions = scratch.mentions_in(&aliased);
        let (position, hash) = (self.all.len() as u32, hash_of(&aliased));
        let kind = AliasKind::of(&aliased).expect("only what has a kind is mentioned");
        self.all.push(Alias { aliased, parts: 0..0, number: 0, depth: 1, kind, is_deferrable });
        let rehash = |&position: &u32| hash_of(&self.all[position as usize].aliased);
        self.positions.insert_unique(hash, position, rehash);

        let add_part = |part| self.add(Mention { is_deferrable, ..part }, scratch);
        let parts: Vec<u32> = mentions.into_iter().map(add_part).collect();
        let depth = parts.iter().map(|&part| self.all[part as usize].depth).max();
        let (alias, start) = (&mut self.all[position as usize], self.parts.len() as u32);
        self.parts.extend(parts);
        (alias.depth, alias.parts) = (depth.unwrap_or(0) + 1, start..self.parts.len() as u32);
        position
    }

    /// Makes an alias and its parts be defined above the ops.
    fn pin(&mut self, position: u32) {
        let alias = &mut self.all[position as usize];
        if std::mem::take(&mut alias.is_deferrable) {
            alias.parts.clone().for_each(|part| self.pin(self.parts[part as usize]));
        }
    }

    /// Has `printer` write the definitions that go below the ops, or else those that go above.
    pub(super) fn define(&self, printer: &mut Printer<'_>, are_below: bool) {
        let define_run = |printer: &mut Printer<'_>, run: &[u32]| {
            let aliases = run.iter().map(|&position| &self.all[position as usize]);
            for alias in aliases.filter(|alias| alias.is_deferrable == are_below) {
                alias.write_name(&mut printer.chunk.text);
                printer.text(" = ");
                printer.attribute_in_full(&alias.aliased);
                printer.text("\n");
                printer.mentions.clear();
            }
        };
        match self.order.len() {
            0..PER_THREAD => define_run(printer, &self.order),
            _ => printer.in_parallel(self.order.chunks(PER_THREAD).collect(), define_run),
        }
    }

    /// Writes the name of each alias into its holes in `chunks`. What has none is written in full,
    /// as `printer` would.
    pub(super) fn fill(&self, chunks: &mut [Chunk], printer: &Printer<'_>) {
        let fill = |chunk: &mut Chunk| {
            if chunk.holes.iter().any(|(_, hole)| matches!(hole, Hole::Alias(_))) {
                self.append_filled(std::mem::take(chunk), chunk, printer);
            }
        };
        match self.all.len() {
            0..PER_THREAD => chunks.iter_mut().for_each(fill),
            _ => chunks.par_iter_mut().for_each(fill),
        }
    }

    fn append_filled(&self, Chunk { text, holes }: Chunk, out: &mut Chunk, printer: &Printer<'_>) {
        out.text.reserve(text.len() + holes.len() * "#loc123456".len());
        let mut copied = 0;
        for (offset, hole) in holes {
            out.text.extend_from_slice(&text[std::mem::replace(&mut copied, offset)..offset]);
            let Hole::Alias(aliased) = hole else {
                out.holes.push((out.text.len(), hole));
                continue;
            };
            if let Some(position) = self.position_of(&aliased) {
                self.all[position as usize].write_name(&mut out.text);
            } else {
                let mut in_full = printer.fork();
                in_full.attribute_in_full(&aliased);
                self.append_filled(in_full.chunk, out, printer);
            }
        }
        out.text.extend_from_slice(&text[copied..]);
    }
}

impl Alias {
    fn write_name(&self, text: &mut Vec<u8>) {
        text.extend_from_slice(AliasKind::SPELLINGS[self.kind as usize].as_bytes());
        if self.number > 0 {
            text.extend_from_slice(itoa::Buffer::new().format(self.number).as_bytes());
        }
    }
}

impl Printer<'_> {
    /// Numbers an alias for `aliased` here, unless aliases are not in use.
    pub(super) fn mention(&mut self, aliased: Attribute, is_deferrable: bool) {
        if !self.options.local_scope && !self.borrows_aliases {
            self.mentions.push(Mention { aliased, is_deferrable });
        }
    }

    /// Writes the alias of `aliased`, unless aliases are not in use. Says which.
    pub(super) fn alias(&mut self, aliased: impl Fn() -> Attribute) -> bool {
        if !self.options.local_scope {
            self.mention(aliased(), false);
            self.hole(Hole::Alias(aliased()));
        }
        !self.options.local_scope
    }

    /// What the definition of `aliased` mentions.
    fn mentions_in(&mut self, aliased: &Attribute) -> Vec<Mention> {
        let is_plain = |own: &Location| matches!(own.kind(), LocationKind::File { .. });
        if !matches!(aliased, Attribute::Location(location) if is_plain(location)) {
            self.attribute_in_full(aliased);
            self.chunk.text.clear();
            self.chunk.holes.clear();
        }
        std::mem::take(&mut self.mentions)
    }
}
