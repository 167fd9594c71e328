//! Which values may be the dimensions and symbols of a map.
//!
//! A symbol stays the same throughout every loop of its function, and a dimension is an affine
//! function of symbols and of the counters of affine loops. What cannot be told is allowed: an op
//! that foldir does not know may be pure, and its regions may count as functions.

use std::iter::successors;

use foldir_ir::{Op, Operands, Region, Traits, Type, Value, Verified, ensure};

use super::{Apply, Delinearize, For, Linearize, Parallel};

/// How many values are looked at for one operand. It is allowed if that does not settle it.
const MAX_SEARCH: usize = 64;

/// What a value may be used as.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Neither,
    Dimension,
    Symbol,
}

/// A search through the ops that give a value, which may not have been verified yet.
struct Search<'a> {
    /// The nearest region around the user that belongs to an unknown op.
    unknown: Option<Region<'a>>,
    allowance: usize,
}

impl<'a> Search<'a> {
    fn is_outermost(&self, value: Value<'a>) -> bool {
        let Some(block) = value.block() else { return true };
        let home = block.region();
        home.parent().is_none()
            || self.unknown.is_some_and(|own| own.id() == home.id() || !own.contains(block))
    }

    fn role(&mut self, value: Value<'a>) -> Role {
        if value.ty() != Type::INDEX {
            return Role::Neither;
        }
        if self.allowance == 0 || self.is_outermost(value) {
            return Role::Symbol;
        }
        self.allowance -= 1;
        let Some(op) = value.defining_op() else {
            let parent = value.block().and_then(|block| block.region().parent());
            let counts =
                |op: Op| op.is::<Parallel>() || (op.is::<For>() && value.position() == Some(0));
            return if parent.is_some_and(counts) { Role::Dimension } else { Role::Neither };
        };
        if self.is_fixed_extent(op) {
            return Role::Symbol;
        }
        if !op.has(Traits::PURE | Traits::PURE_IF_REGIONS_ARE | Traits::UNREGISTERED) {
            return Role::Neither;
        }
        match op.operands().map(|operand| self.role(operand)).min().unwrap_or(Role::Symbol) {
            Role::Dimension
                if !(op.is::<Apply>() || op.is::<Linearize>() || op.is::<Delinearize>()) =>
            {
                Role::Neither
            }
            least => least,
        }
    }

    /// Whether `op` gives an extent of an outermost value, or of a memref whose maker was told it.
    fn is_fixed_extent(&self, op: Op<'a>) -> bool {
        let is_fixed = |array: Value<'a>| {
            self.is_outermost(array) || (array.ty().is_memref() && array.defining_op().is_some())
        };
        matches!(op.name(), "memref.dim" | "tensor.dim")
            && op.operands().next().is_some_and(is_fixed)
    }
}

fn role(user: Op<'_>, value: Value<'_>) -> Role {
    let mut regions = successors(Some(user), |op| op.parent()).map(|op| op.block().region());
    let unknown = regions.find(|region| !region.parent_def().is_registered());
    Search { unknown, allowance: MAX_SEARCH }.role(value)
}

/// Checks that `inputs` are `dims` dimensions and then `symbols` symbols.
pub(super) fn verify_inputs(op: Op, inputs: Operands, (dims, symbols): (usize, usize)) -> Verified {
    let (needed, given) = (dims + symbols, inputs.len());
    ensure!(
        needed == given,
        "needs an operand for each dimension and symbol: {needed}, not {given}"
    );
    let first = op.position_of(&inputs);
    for (at, input) in inputs.enumerate() {
        let (least, name) =
            if at < dims { (Role::Dimension, "dimension") } else { (Role::Symbol, "symbol") };
        ensure!(role(op, input) >= least, "cannot use operand #{} as a {name}", first + at);
    }
    Ok(())
}

/// `affine.apply` takes any index, but no dimension as a symbol.
pub(super) fn verify_symbols(op: Apply) -> Verified {
    for (at, input) in op.inputs().enumerate().skip(op.map().dims) {
        ensure!(role(*op, input) != Role::Dimension, "cannot use operand #{at} as a symbol");
    }
    Ok(())
}
