//! Resampling of images.

use foldir_ir::{
    Eval, Evaluated, InferredTypes, Latitude, Matched, Rewrite, Value, Verified, ensure, one, op,
    require,
};
use foldir_numeric::{self as numeric, Fault, Tensor};

use crate::common::checks::{verifies_constants, verify_at_least, verify_shape_operands};
use crate::common::extent::{extent, extents_of, known};
use crate::common::inference::inferred;
use crate::common::window::Travel;
use crate::constraints::{FORMAT, SHAPE_2, SHAPE_4, TENSOR_4D};
use crate::types::block_scaled::is_block_scaled;
use crate::types::{is_signed, stored_element};
use crate::{ResizeMode, TOSA};

op! {
    /// Samples `[N, H, W, C]` images on another grid.
    Resize = "tosa.resize" in TOSA {
        operands: (input: TENSOR_4D, scale: SHAPE_4, offset: SHAPE_2, border: SHAPE_2),
        attributes: (mode: ResizeMode),
        results: (output: TENSOR_4D),
        traits: PURE | CHECKS_CONSTANTS,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding],
        verify: verify,
        infer: infer,
        evaluate: evaluate,
        rules: [resize_by_one],
    }
}

/// Where the samples lie. See [`numeric::Resize`].
struct Grid {
    scale: [i64; 4],
    offset: [i64; 2],
    border: [i64; 2],
}

impl Grid {
    fn new([scale, offset, border]: [&Tensor; 3]) -> Option<Self> {
        Some(Self {
            scale: extents_of(scale)?[..].try_into().ok()?,
            offset: extents_of(offset)?[..].try_into().ok()?,
            border: extents_of(border)?[..].try_into().ok()?,
        })
    }

    fn constant(op: Resize) -> Option<Self> {
        let [scale, offset, border] = [op.scale(), op.offset(), op.border()].map(Value::constant);
        Self::new([&scale?, &offset?, &border?])
    }

    /// The way over `pixels` along the height, which is axis 1, or the width.
    fn travel(&self, axis: usize, pixels: i64) -> Travel {
        let [unit, step] = self.scale.as_chunks().0[axis - 1];
        let [pixels, unit, offset, border] =
            [pixels, unit, self.offset[axis - 1], self.border[axis - 1]].map(i128::from);
        Travel { distance: (pixels - 1) * unit - offset + border, step }
    }
}

fn verify(op: Resize) -> Verified {
    let is_nearest = op.mode() == ResizeMode::NearestNeighbor;
    ensure!(is_nearest || !is_block_scaled(op.input().ty()), "cannot interpolate between blocks");
    verify_shape_operands(*op)?;
    let Some(grid) = Grid::constant(op).filter(|_| verifies_constants(*op)) else { return Ok(()) };
    verify_at_least("scale", &grid.scale, 1)?;
    let (Some(input), Some(result)) = (op.input().ty().shape(), op.ty().shape()) else {
        return Ok(());
    };
    // MLIR lets a single pixel stretch to any size.
    let mut axes = [1, 2].into_iter().filter(|&axis| input[axis] > 1);
    axes.try_for_each(|axis| grid.travel(axis, input[axis]).verify(axis, result[axis]))
}

fn infer(op: Resize) -> InferredTypes {
    let (grid, input) = (Grid::constant(op)?, op.input().ty());
    let along = |axis| Some(grid.travel(axis, known(extent(input, axis))?).extent());
    let shape = [extent(input, 0), along(1)?, along(2)?, extent(input, 3)];
    inferred(op.ty(), Some(shape))
}

fn evaluate(op: Resize, eval: &mut Eval) -> Evaluated {
    let [input, scale, offset, border] = eval.operands();
    let Grid { scale, offset, border } = Grid::new([scale, offset, border])
        .ok_or(Fault::undefined("the scale, offset or border has the wrong length"))?;
    let mode = match op.mode() {
        ResizeMode::NearestNeighbor => numeric::ResizeMode::Nearest,
        ResizeMode::Bilinear => numeric::ResizeMode::Bilinear,
    };
    let (output, unsigned) = (eval.element(op.ty())?, !is_signed(op.input().ty()));
    let kernel = numeric::Resize { mode, scale, offset, border, output, unsigned };
    eval.charge(kernel.work(input.shape()))?;
    one(kernel.apply(input, eval.context()))
}

/// `resize(x, n / n)` → `x`, unless floats are weighted: a neighbour times 0 may be NaN
fn resize_by_one(op: Resize, rewrite: &mut Rewrite) -> Matched {
    require(op.input().ty() == op.ty())?;
    require(op.mode() == ResizeMode::NearestNeighbor || !stored_element(op.ty()).is_float())?;
    let Grid { scale, offset, border } = Grid::constant(op)?;
    require(scale[0] == scale[1] && scale[2] == scale[3] && [offset, border] == [[0; 2]; 2])?;
    rewrite.replace(op.input())
}
