//! The parts of an op that follow from the rest of it.

use smallvec::SmallVec;

use crate::{Attribute, BlockId, Body, NewOp, OpId, Verified, interface};

/// The op's one region follows from its other parts. Custom syntax leaves it out, and so does a
/// rule or a builder that makes such an op.
///
/// The function fills in the block of an op that has not been verified yet, or says why it cannot.
#[derive(Clone, Copy)]
pub struct ImpliedRegion(pub fn(&mut Body, OpId, BlockId) -> Verified);
interface!(ImpliedRegion);

/// An attribute that MLIR computes from an op and keeps on it, which only generic syntax shows.
pub struct DerivedAttribute {
    /// Its name.
    pub name: &'static str,
    /// Computes it.
    pub value: fn(crate::Op<'_>) -> Attribute,
}
interface!(DerivedAttribute);

/// The words with which custom syntax names the first arguments of the op's regions.
pub struct ArgumentNames(pub SmallVec<[&'static str; 4]>);
interface!(ArgumentNames);

impl Body {
    /// Gives `op` an empty region, if it lacks its [`ImpliedRegion`].
    #[inline]
    pub(crate) fn reserve_implied_region(&mut self, op: &mut NewOp) {
        if op.regions().len() < op.def.regions.len() && op.def.implements::<ImpliedRegion>() {
            op.add_region(self.add_region());
        }
    }

    /// Builds the [`ImpliedRegion`] of `op`, if it has one and that is still empty.
    pub(crate) fn build_implied_region(&mut self, op: OpId) -> Verified {
        let region = self.op(op).regions().next().filter(|region| region.is_empty());
        match region
            .and_then(|region| Some((region.id(), self.op(op).interface::<ImpliedRegion>()?)))
        {
            Some((region, ImpliedRegion(build))) => {
                let block = self.append_block(region);
                build(self, op, block)
            }
            None => Ok(()),
        }
    }
}
