//! Making masks, and running an op under one.

use foldir_ir::{
    ANY, Block, Effects, I64Array, INDEX, NewOp, Op, Parsed, Parser, Place, Traits, Type, Value,
    Verified, directive, ensure, op, same,
};

use super::Gather;
use crate::VECTOR;
use crate::common::effects::Maskable;
use crate::common::shape::{Extent, extents, vector_of};
use crate::constraints::{BOOLS, MASK};

op! {
    /// A mask that is true below a constant bound in each dimension.
    ConstantMask = "vector.constant_mask" in VECTOR {
        attributes: (bounds as "mask_dim_sizes": I64Array),
        results: (result: BOOLS),
        traits: PURE,
        format: "$bounds attr-dict `:` type($result)",
        verify: verify_constant_mask,
    }
}

op! {
    /// A mask that is true below a bound in each dimension.
    CreateMask = "vector.create_mask" in VECTOR {
        operands: (bounds: [INDEX]),
        results: (result: BOOLS),
        traits: PURE,
        format: "$bounds attr-dict `:` type($result)",
        verify: |op: CreateMask| bounded(op.ty(), op.bounds().len()).map(drop),
    }
}

op! {
    /// Runs the op in its region where a mask is true.
    Mask = "vector.mask" in VECTOR {
        operands: (mask: MASK, otherwise: Optional<ANY> = same(outputs)),
        results: (outputs: [ANY]),
        regions: (code: OneBlock),
        traits: NO_REGION_ARGUMENTS,
        format: "$mask (`,` $otherwise^)? custom<Masked>($code) attr-dict `:` type($mask) (`->` result-types($outputs)^)?",
        interfaces: [Effects: effects_of_mask],
        verify: verify_mask,
    }
}

op! {
    /// Gives the results of a `vector.mask`.
    Yield = "vector.yield" in VECTOR {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        format: "attr-dict ($values^ `:` type($values))?",
    }
}

directive! {
    /// `{ op }` on one line, whose results are yielded.
    pub(crate) Masked(code: Region) {
        parse: |parser, op, _| parse_masked(parser, op),
        print: |_, printer, code| {
            printer.list("{ ", " }", code.entry().and_then(Block::first_op), |printer, op| printer.unnamed_op(op));
        },
    }
}

fn parse_masked(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    parser.region(op, &[])?;
    parser.complete_region(op);
    let body = parser.body();
    let Some(block) = body.region(op.regions()[0]).entry() else { return Ok(()) };
    if !block.last_op().is_some_and(|last| last.has(Traits::TERMINATOR)) {
        let mut last = Yield::new(block.last_op().into_iter().flat_map(Op::results));
        last.origin = op.origin.clone();
        body.insert(Place::End(block.id()), last);
    }
    Ok(())
}

impl<'a> Mask<'a> {
    /// The op that runs under the mask, if there is one.
    pub fn masked(self) -> Option<Op<'a>> {
        self.code().terminator()?.prev()
    }
}

fn effects_of_mask(op: Mask<'_>) -> Option<Effects<'_>> {
    op.masked()
        .map_or(Some(Effects::default()), |inner| Some(inner.interface::<Maskable>()?.effects))
}

/// The dimensions of `mask`, if it is given a bound for each. One of rank 0 has one.
fn bounded(mask: Type, bounds: usize) -> Result<Vec<Extent>, String> {
    let all = Some(extents(mask)).filter(|all| !all.is_empty()).unwrap_or(vec![Extent::fixed(1)]);
    ensure!(all.len() == bounds, "needs {} bounds for {mask}, not {bounds}", all.len());
    Ok(all)
}

fn verify_constant_mask(op: ConstantMask) -> Verified {
    let (bounds, ty) = (op.bounds(), op.ty());
    for (&bound, extent) in bounds.iter().zip(bounded(ty, bounds.len())?) {
        ensure!((0..=extent.size).contains(&bound), "has the bound {bound} outside {ty}");
        ensure!(
            !extent.is_scalable || bound == 0 || bound == extent.size,
            "must set all or none of a scalable dimension"
        );
        ensure!((bound == 0) == (bounds[0] == 0), "needs all bounds to be 0 if one is");
    }
    Ok(())
}

fn verify_mask(op: Mask) -> Verified {
    let last =
        op.code().terminator().and_then(Op::to::<Yield>).ok_or("needs to end with vector.yield")?;
    ensure!(last.values().types().eq(op.outputs().map(Value::ty)), "needs to yield its results");
    ensure!(
        op.otherwise().is_none() || op.outputs().len() == 1,
        "needs one result for the value that passes through"
    );
    let Some(inner) = op.masked() else { return Ok(()) };
    ensure!(inner.prev().is_none(), "can mask only one op");
    ensure!(
        last.values().eq(inner.results()),
        "needs to yield the results of the op that it masks"
    );
    if !inner.def().is_registered() {
        return Ok(());
    }
    let maskable =
        inner.interface::<Maskable>().ok_or_else(|| format!("cannot mask {}", inner.name()))?;
    let (needed, given) = (vector_of(&maskable.extents, Type::BOOL), op.mask().ty());
    ensure!(needed == given, "needs a mask of type {needed}, not {given}");
    ensure!(
        op.otherwise().is_none() || inner.is::<Gather>(),
        "cannot pass a value through {}",
        inner.name()
    );
    Ok(())
}
