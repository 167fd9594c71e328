//! The bounds that readers put on their input, so that all later code may recurse over it and
//! write it out in full.

use std::fmt;

/// How deep regions, types and attributes may nest.
pub const MAX_NESTING: usize = 256;

/// Input may expand by this many bytes, and by [`ALLOWANCE_PER_BYTE`] for each of its own.
const ALLOWANCE: usize = 32 << 20;
const ALLOWANCE_PER_BYTE: usize = 64;

/// A step of nesting, as a share of the bound.
#[derive(Clone, Copy)]
pub enum Level {
    /// Into a region, a type or an attribute.
    Whole = 4,
    /// Into a location. A Python stack trace is a chain of up to 1,000, and each takes little stack.
    Location = 1,
}

impl Level {
    /// What `len` bytes count for. Locations count for less, since they stay shared in the output.
    pub fn weigh(self, len: usize) -> usize {
        match self {
            Self::Whole => len,
            Self::Location => len.div_ceil(8),
        }
    }
}

/// A bound that the input has passed.
#[derive(Clone, Copy, Debug)]
pub enum Excess {
    /// It nests too deep.
    Depth,
    /// It expands too far.
    Size,
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Depth => write!(f, "nesting is limited to {MAX_NESTING} levels"),
            Self::Size => f.write_str("this expands to far more than the size of the file"),
        }
    }
}

impl From<Excess> for String {
    fn from(excess: Excess) -> Self {
        excess.to_string()
    }
}

/// How deep and how large a type or attribute is, with all that it shares written out.
#[derive(Clone, Copy, Default)]
pub struct Bulk {
    depth: usize,
    size: usize,
}

impl Bulk {
    /// With `size` more bytes.
    #[must_use]
    pub(crate) fn plus(self, size: usize) -> Self {
        Self { size: self.size.saturating_add(size), ..self }
    }

    /// Without its outermost level, which whatever refers to it has entered already.
    #[must_use]
    pub(crate) fn inside(self) -> Self {
        Self { depth: self.depth.saturating_sub(Level::Whole as usize), ..self }
    }
}

/// How deep a reader is, and how many bytes it has made beyond those that it has read.
///
/// The methods that take `read` judge the size against that many bytes of text.
#[derive(Clone, Copy, Default)]
pub struct Expansion {
    depth: usize,
    deepest: usize,
    size: usize,
    /// The bytes that others have read, and which earn this reader nothing.
    skipped: usize,
}

impl Expansion {
    /// Goes one level deeper, until [`Self::leave`].
    #[inline]
    pub fn enter(&mut self, level: Level) -> Result<(), Excess> {
        self.reach(level as usize)?;
        self.depth += level as usize;
        Ok(())
    }

    /// Undoes [`Self::enter`].
    #[inline]
    pub fn leave(&mut self, level: Level) {
        self.depth -= level as usize;
    }

    #[inline]
    fn reach(&mut self, depth: usize) -> Result<(), Excess> {
        self.deepest = self.deepest.max(self.depth + depth);
        let fits = self.depth + depth <= MAX_NESTING * Level::Whole as usize;
        if fits { Ok(()) } else { Err(Excess::Depth) }
    }

    /// Counts `size` more bytes.
    #[inline]
    pub fn add(&mut self, size: usize, read: usize) -> Result<(), Excess> {
        self.size = self.size.saturating_add(size);
        let earned = read.saturating_sub(self.skipped).saturating_mul(ALLOWANCE_PER_BYTE);
        let fits =
            size <= ALLOWANCE.saturating_add(read) && self.size <= ALLOWANCE.saturating_add(earned);
        if fits { Ok(()) } else { Err(Excess::Size) }
    }

    /// Counts one more use of something that has been read before.
    #[inline]
    pub fn repeat(&mut self, bulk: Bulk, read: usize) -> Result<(), Excess> {
        self.reach(bulk.depth)?;
        self.add(bulk.size, read)
    }

    /// Starts to measure what is read next. Hand the result to [`Self::since`].
    #[inline]
    pub fn mark(&mut self) -> Self {
        std::mem::replace(self, Self { deepest: self.depth, ..*self })
    }

    /// The bulk of what has been read since `mark`.
    #[inline]
    pub fn since(&mut self, mark: Self) -> Bulk {
        let bulk = Bulk { depth: self.deepest - mark.depth, size: self.size - mark.size };
        self.deepest = self.deepest.max(mark.deepest);
        bulk
    }

    /// The count for a second reader that starts here.
    #[must_use]
    pub fn fork(self) -> Self {
        Self { size: 0, deepest: self.depth, ..self }
    }

    /// A [fork](Self::fork) that starts `skipped` bytes into the text.
    #[must_use]
    pub(crate) fn fork_at(self, skipped: usize) -> Self {
        Self { skipped, ..self.fork() }
    }

    /// Counts in what a [fork](Self::fork) has read. The next addition judges the sum.
    pub fn join(&mut self, fork: Self) {
        self.deepest = self.deepest.max(fork.deepest);
        self.size = self.size.saturating_add(fork.size);
    }
}
