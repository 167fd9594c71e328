//! Maps as functions: evaluating, composing and inverting them.

use smallvec::{SmallVec, smallvec};

use super::AffineExpr::{self, Dim, Symbol};
use super::{AffineMap, IntegerSet};
use crate::Shape;

impl AffineMap {
    /// The map of `dims` dimensions and `symbols` symbols to `results`.
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into_iter().collect() }
    }

    /// `(d0, d1, …) -> (d0, d1, …)`
    pub fn identity(dims: usize) -> Self {
        Self::projection(dims, 0..dims)
    }

    /// The map that gives the `chosen` ones of `dims` dimensions, in that order.
    pub fn projection(dims: usize, chosen: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dims, 0, chosen.into_iter().map(Dim))
    }

    /// Whether each dimension maps to itself.
    pub fn is_identity(&self) -> bool {
        self.results.len() == self.dims
            && self.results.iter().enumerate().all(|(i, result)| *result == Dim(i))
    }

    /// The dimension that each result is, if there are no symbols and each is a different one.
    pub fn as_projection(&self) -> Option<SmallVec<[usize; 8]>> {
        let mut is_chosen: SmallVec<[bool; 16]> = smallvec![false; self.dims];
        let choose = |result: &AffineExpr| {
            let dim = result.as_dim()?;
            (!std::mem::replace(is_chosen.get_mut(dim)?, true)).then_some(dim)
        };
        if self.symbols == 0 { self.results.iter().map(choose).collect() } else { None }
    }

    /// [`AffineMap::as_projection`], if no dimension is left out.
    pub fn as_permutation(&self) -> Option<SmallVec<[usize; 8]>> {
        self.as_projection().filter(|chosen| chosen.len() == self.dims)
    }

    /// The map from the results back to the dimensions, if each dimension is among the results.
    /// One that is there twice is taken from the first.
    pub fn inverse(&self) -> Option<Self> {
        let mut places: SmallVec<[_; 8]> = smallvec![None; self.dims];
        for (place, result) in self.results.iter().enumerate() {
            if let Some(dim) = result.as_dim() {
                places.get_mut(dim)?.get_or_insert(Dim(place));
            }
        }
        let results = places.into_iter().collect::<Option<_>>()?;
        Some(Self { dims: self.results.len(), symbols: 0, results })
    }

    /// The map that applies `inner`, which has a result for each of this map's dimensions, and
    /// then this map. Its symbols are this map's, and then those of `inner`.
    #[must_use]
    pub fn compose(&self, inner: &Self) -> Self {
        assert_eq!(self.dims, inner.results.len(), "the inner map gives each dimension");
        let symbols = self.symbols + inner.symbols;
        let shifted: Vec<_> = (self.symbols..symbols).map(Symbol).collect();
        let dims: Vec<_> = inner.results.iter().map(|own| own.substituted(&[], &shifted)).collect();
        Self::new(inner.dims, symbols, self.results.iter().map(|own| own.substituted(&dims, &[])))
    }

    /// The map with each result [simplified](AffineExpr::simplified).
    #[must_use]
    pub fn simplified(&self) -> Self {
        Self::new(self.dims, self.symbols, self.results.iter().map(AffineExpr::simplified))
    }

    /// For each dimension and then each symbol, whether a result mentions it.
    pub fn used_inputs(&self) -> SmallVec<[bool; 16]> {
        let mut is_used = smallvec![false; self.dims + self.symbols];
        for part in self.results.iter().flat_map(AffineExpr::parts) {
            match *part {
                Dim(index) => is_used[index] = true,
                Symbol(index) => is_used[self.dims + index] = true,
                _ => {}
            }
        }
        is_used
    }

    /// The results for `inputs`, the dimensions and then the symbols, if each
    /// [has a value](AffineExpr::evaluate).
    pub fn evaluate(&self, inputs: &[i64]) -> Option<Shape> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}

impl IntegerSet {
    /// Whether `point`, the dimensions and then the symbols, meets every constraint, if each
    /// [has a value](AffineExpr::evaluate).
    pub fn contains(&self, point: &[i64]) -> Option<bool> {
        let (dims, symbols) = point.split_at_checked(self.dims)?;
        self.constraints.iter().try_fold(true, |holds, (expression, is_equality)| {
            let value = expression.evaluate(dims, symbols)?;
            Some(holds && if *is_equality { value == 0 } else { value >= 0 })
        })
    }
}
