//! Maps together with their operands, for rules to put in normal form.

use foldhash::HashMap;
use foldir_ir::AffineExpr::{self, Constant, Dim, Symbol};
use foldir_ir::{AffineMap, Op, Type, Value};

use super::Apply;
use crate::common::constant;

/// How many values are looked at to tell whether one is a symbol.
const MAX_SYMBOL_SEARCH: usize = 32;

/// How often a map is simplified before it is taken to be as simple as it gets.
const MAX_ROUNDS: usize = 4;

/// An affine map, with a value for each of its dimensions and symbols.
#[derive(Clone, Default, PartialEq)]
pub struct BoundMap<'a> {
    /// The results of the map.
    pub results: Vec<AffineExpr>,
    /// The value of each dimension.
    pub dims: Vec<Value<'a>>,
    /// The value of each symbol.
    pub symbols: Vec<Value<'a>>,
}

impl<'a> BoundMap<'a> {
    /// `map` on `inputs`, which are its dimensions and then its symbols.
    pub fn new(map: &AffineMap, inputs: impl IntoIterator<Item = Value<'a>>) -> Self {
        let mut dims = Vec::from_iter(inputs);
        Self { results: map.results.to_vec(), symbols: dims.split_off(map.dims), dims }
    }

    /// The map alone.
    pub fn map(&self) -> AffineMap {
        AffineMap::new(self.dims.len(), self.symbols.len(), self.results.iter().cloned())
    }

    /// The values of the dimensions, and then of the symbols.
    pub fn inputs(&self) -> impl Iterator<Item = Value<'a>> {
        self.dims.iter().chain(&self.symbols).copied()
    }

    /// The input that `expression` is, if it is nothing more.
    pub(super) fn variable(&self, expression: &AffineExpr) -> Option<Value<'a>> {
        match *expression {
            Dim(index) => Some(self.dims[index]),
            Symbol(index) => Some(self.symbols[index]),
            _ => None,
        }
    }

    /// Takes on the inputs of `other`, and gives its results in terms of them.
    pub(super) fn adopt(&mut self, other: &Self, as_symbols: bool) -> Vec<AffineExpr> {
        let dims = Vec::from_iter(other.dims.iter().map(|&value| self.push(value, as_symbols)));
        let symbols = Vec::from_iter(other.symbols.iter().map(|&value| self.push(value, true)));
        other.results.iter().map(|result| result.substituted(&dims, &symbols)).collect()
    }

    fn push(&mut self, value: Value<'a>, is_symbol: bool) -> AffineExpr {
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        list.push(value);
        if is_symbol { Symbol(list.len() - 1) } else { Dim(list.len() - 1) }
    }

    /// Puts an expression for each dimension and then each symbol.
    fn substitute(&mut self, variables: &[AffineExpr], dims: usize) {
        let (dims, symbols) = variables.split_at(dims);
        self.results.iter_mut().for_each(|result| *result = result.substituted(dims, symbols));
    }

    /// The same function with each input that an `affine.apply` gives spelled out, unless that
    /// would be large.
    #[must_use]
    pub fn composed(self) -> Self {
        let (mut new, mut variables) = (self.clone(), Vec::new());
        let own = (0..self.dims.len()).map(Dim).chain((0..self.symbols.len()).map(Symbol));
        for (variable, value) in own.zip(self.inputs()) {
            variables.push(match value.defined_by::<Apply>() {
                Some(inner) if inner.map().results[0].is_small() => {
                    let inner = Self::new(inner.map(), inner.inputs());
                    new.adopt(&inner, matches!(variable, Symbol(_))).remove(0)
                }
                _ => variable,
            });
        }
        new.substitute(&variables, self.dims.len());
        if new.results.iter().all(AffineExpr::is_small) { new } else { self }
    }

    /// The same function for `user`, simplified. Its inputs are all used, different and no
    /// constants, and are symbols where they may be.
    #[must_use]
    pub fn normalized(mut self, user: Op<'a>) -> Self {
        for _ in 0..MAX_ROUNDS {
            let mut next = self.with_needed_inputs(user);
            next.results.iter_mut().for_each(|result| *result = result.simplified());
            if next == self {
                break;
            }
            self = next;
        }
        self
    }

    fn with_needed_inputs(&self, user: Op<'a>) -> Self {
        let (is_used, inputs) = (self.map().used_inputs(), Vec::from_iter(self.inputs()));
        let mut new = Self { results: self.results.clone(), ..Self::default() };
        let (mut variables, mut known) = (vec![Constant(0); inputs.len()], HashMap::default());
        let dims = self.dims.len();
        // As in MLIR, dimensions that become symbols follow the others.
        for at in (dims..inputs.len()).chain(0..dims).filter(|&at| is_used[at]) {
            let value = inputs[at];
            let add = || match constant(user, value) {
                Some(number) => Constant(number),
                None => new.push(value, at >= dims || is_symbol(value, &mut { MAX_SYMBOL_SEARCH })),
            };
            variables[at] = known.entry(value.id()).or_insert_with(add).clone();
        }
        new.substitute(&variables, dims);
        new
    }
}

/// Whether `value` is sure to stay the same throughout every loop of its function.
fn is_symbol(value: Value<'_>, allowance: &mut usize) -> bool {
    let Some(left) = allowance.checked_sub(1) else { return false };
    *allowance = left;
    let is_outermost = value.block().is_some_and(|block| block.region().parent().is_none());
    let is_plain = |op: &Op| !op.has_regions() && op.is_speculatable();
    value.ty() == Type::INDEX
        && (is_outermost
            || (value.defining_op().filter(is_plain))
                .is_some_and(|op| op.operands().all(|operand| is_symbol(operand, allowance))))
}
