//! Carries shapes forward through TOSA's ops, and spells out the sizes that then become known.

use foldir_ir::{Body, ExtraRule, Matched, Op, Rewrite, require};
use foldir_passes::ShapeInference;

use crate::common::checks::is_tosa;
use crate::common::extent::constant_shape;
use crate::{ApplyScale, Reshape, Tile, shape_constant, shape_rank};

/// Inference for the ops of all dialects.
pub const SHAPE_INFERENCE: ShapeInference = ShapeInference {
    cast: foldir_tensor::Cast::DEF,
    refines: |_| true,
    takes_any_shape: |op| {
        use foldir_tensor::{Dim, Extract, Rank};
        // The result of `apply_scale` is not inferred, and must keep the rank of its operands.
        (is_tosa(op) && !op.is::<ApplyScale>())
            || op.is::<Dim>()
            || op.is::<Extract>()
            || op.is::<Rank>()
    },
    folds: |_| false,
};

/// Gives the results of the TOSA ops in a function's `body` the most static types that their
/// operands allow. A user that needs the old type, such as a `return`, gets a `tensor.cast`.
pub fn infer_shapes(body: &mut Body) {
    ShapeInference { refines: is_tosa, ..SHAPE_INFERENCE }.infer(body);
}

/// [`infer_shapes`], which also folds arithmetic on shapes as it goes.
pub fn infer_and_fold_shapes(body: &mut Body) {
    let folds = |op: Op| op.results().any(|result| shape_rank(result.ty()).is_some());
    ShapeInference { refines: is_tosa, folds, ..SHAPE_INFERENCE }.infer(body);
}

/// The rules that replace a size of -1 by what static types say that it is.
pub fn static_size_rules() -> Vec<ExtraRule> {
    vec![
        ExtraRule::new(Reshape::DEF, "reshape_to_static_size", reshape_to_static_size),
        ExtraRule::new(Tile::DEF, "tile_by_static_multiple", tile_by_static_multiple),
    ]
}

/// `reshape(x, [-1, n])` → `reshape(x, [m, n])`
fn reshape_to_static_size(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.ty().has_static_shape())?;
    spell_out(op, op.ty().shape()?, rewrite)
}

/// `tile(x, [-1, n])` → `tile(x, [m, n])`
fn tile_by_static_multiple(op: Op, rewrite: &mut Rewrite) -> Matched {
    let extents = op.ty().extents()?.into_iter().zip(op.operand(0).ty().extents()?);
    let multiple = |(tiled, own): (usize, usize)| (tiled % own == 0).then(|| (tiled / own) as i64);
    spell_out(op, &extents.map(multiple).collect::<Option<Vec<_>>>()?, rewrite)
}

/// Makes `sizes` the op's second operand, if that leaves one of them open and has the others.
fn spell_out(op: Op, sizes: &[i64], rewrite: &mut Rewrite) -> Matched {
    let given = constant_shape(op.operand(1)).filter(|given| given[..] != *sizes)?;
    require(given.iter().zip(sizes).all(|(&given, &size)| given < 0 || given == size))?;
    let sizes = shape_constant(rewrite, sizes)?;
    rewrite.set_operand(op, 1, sizes)
}
