//! When a rule makes many like changes at once.

/// Up to this many like changes are made one by one, as in MLIR, whose order shows in the output.
/// More are made at once, or the time would be quadratic.
pub(crate) const LONG_RUN: usize = 16;

/// Likewise, in a body of up to this many blocks, dead ones wait for the end of a sweep.
pub(crate) const MANY_BLOCKS: usize = 64;

/// The first of `matches` alone, or all if they are a [`LONG_RUN`]. Nothing if there is none.
pub(crate) fn one_or_many<T>(matches: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let mut matches: Vec<T> = matches.collect();
    if matches.len() <= LONG_RUN {
        matches.truncate(1);
    }
    (!matches.is_empty()).then_some(matches)
}
