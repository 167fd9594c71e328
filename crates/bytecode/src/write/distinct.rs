//! The identities of distinct attributes.
//!
//! In bytecode an identity is an entry, or a number that holds within one entry of text. An unknown
//! dialect's attributes can only go as text, so two of them cannot share an identity.

use std::fmt::{self, Display};

use foldhash::HashMap;
use foldir_ir::text::renumber_distinct;

/// Bytecode cannot hold a module in which a `distinct[…]` is both within a type or attribute that is
/// written as text, such as an unknown dialect's, and somewhere else.
#[derive(Clone, Copy, Debug)]
pub struct SharedIdentity;

impl Display for SharedIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytecode cannot hold a distinct[…] that other dialects' attributes share")
    }
}

impl std::error::Error for SharedIdentity {}

#[derive(Default)]
pub(super) struct Identities {
    /// The number that each id is written as.
    numbers: HashMap<u64, u64>,
    /// Whether one is in two entries, where a reader takes it for two.
    pub(super) is_any_split: bool,
}

impl Identities {
    /// The text of a new entry.
    pub(super) fn text_of(&mut self, item: impl Display) -> Vec<u8> {
        let (text, first) = (item.to_string(), self.numbers.len() as u64);
        renumber_distinct(text.as_bytes(), |id| self.number(id, first)).into_owned()
    }

    /// Notes that `id` gets an entry of its own.
    pub(super) fn add_entry(&mut self, id: u64) {
        self.number(id, self.numbers.len() as u64);
    }

    /// The number of `id`, in an entry whose own numbers start at `first`.
    fn number(&mut self, id: u64, first: u64) -> u64 {
        let next = self.numbers.len() as u64;
        let number = *self.numbers.entry(id).or_insert(next);
        self.is_any_split |= number < first;
        number
    }
}
