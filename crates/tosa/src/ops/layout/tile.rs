//! Repeating a tensor.

use foldir_ir::{
    Axiswise, DYNAMIC, Eval, Evaluated, InferredTypes, Linear, Matched, Repetition, Rewrite, Shape,
    Verified, ensure, one, op, require,
};
use foldir_numeric::Fault;

use super::axes::tile_axes;
use super::peepholes::tile_of_tile;
use super::{IMPLIED, as_extent, sizes_of, unknown_shape};
use crate::common::checks::{verify_same_elements, verify_shape_operands};
use crate::common::constants::splat;
use crate::common::extent::{constant_shape, extent, known};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, SHAPE, TENSOR_WITH_AXIS};
use crate::{TOSA, shape_rank};

op! {
    /// Its input, repeated in each dimension. A multiple of -1 is what the result's type implies.
    Tile = "tosa.tile" in TOSA {
        operands: (input: TENSOR_WITH_AXIS, multiples: SHAPE),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Axiswise: tile_axes, Linear: Linear::selection, Repetition = Repetition::Broadcast],
        verify: verify_tile,
        infer: infer_tile,
        evaluate: evaluate_tile,
        rules: [tile_once],
        peepholes: [tile_of_tile],
    }
}

fn verify_tile(op: Tile) -> Verified {
    verify_shape_operands(*op)?;
    verify_same_elements(op.input().ty(), op.ty())?;
    let list = op.multiples().ty();
    for ty in [op.input().ty(), op.ty()] {
        let fits = ty.rank().is_none_or(|rank| shape_rank(list) == Some(rank));
        ensure!(fits, "needs a multiple for each dimension of {ty}, not {list}");
    }
    for multiple in constant_shape(op.multiples()).unwrap_or_default() {
        ensure!(multiple > 0 || multiple == IMPLIED, "cannot repeat its input {multiple} times");
    }
    Ok(())
}

fn infer_tile(op: Tile) -> InferredTypes {
    let Some(multiples) = constant_shape(op.multiples()) else {
        return inferred(op.ty(), unknown_shape(op.multiples(), 1));
    };
    let repeated = |(axis, &multiple): (usize, &i64)| {
        known(extent(op.input().ty(), axis))?.checked_mul(known(as_extent(multiple))?)
    };
    let extents = multiples.iter().enumerate().map(repeated);
    inferred(op.ty(), Some(extents.map(|extent| extent.unwrap_or(DYNAMIC)).collect::<Shape>()))
}

fn evaluate_tile(op: Tile, eval: &mut Eval) -> Evaluated {
    let [input, multiples] = eval.operands();
    let resolve = |(axis, multiple): (usize, i64)| match multiple {
        IMPLIED => (usize::try_from(extent(op.ty(), axis)).ok())
            .and_then(|tiled| tiled.checked_div(*input.shape().get(axis)?))
            .ok_or(Fault::unsupported("a multiple of -1 that the result's type leaves open")),
        1.. => usize::try_from(multiple).map_err(|_| Fault::limit("a multiple")),
        _ => Err(Fault::undefined("a multiple is not positive")),
    };
    let multiples = sizes_of(multiples)?.into_iter().enumerate().map(resolve);
    one(input.tile(&multiples.collect::<Result<Vec<_>, _>>()?))
}

/// `tile(x, 1)` → `x`
fn tile_once(op: Tile, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty() && splat(op.multiples())?.is_one())?;
    rewrite.replace(op.input())
}
