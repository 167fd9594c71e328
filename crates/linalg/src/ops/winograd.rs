//! The steps of Winograd's convolution. MLIR leaves their matrices open, so they are not evaluated.

use foldir_ir::{DYNAMIC, RANKED_TENSOR, Shape, Verified, ensure, ops, require, shapes_agree};

use crate::common::loops::outputs_of;
use crate::constraints::shape_of;
use crate::{LINALG, WinogradSizes};

ops! {
    /// A change of basis before or after the products of Winograd's convolution.
    WinogradTransform in LINALG {
        operands: (input: RANKED_TENSOR, output: RANKED_TENSOR),
        attributes: (fmr: WinogradSizes),
        results: (result: RANKED_TENSOR),
        traits: PURE,
        format: "attr-dict `fmr` `(` $fmr `)` `ins` `(` $input `:` type($input) `)`
                 `outs` `(` $output `:` type($output) `)` `->` type($result)",
        destinations: outputs_of,
        verify: verify_transform,
    }
    /// That of the filter.
    WinogradFilterTransform = "linalg.winograd_filter_transform" {}
    /// That of the tiles of the input.
    WinogradInputTransform = "linalg.winograd_input_transform" {}
    /// That which gives the tiles of the output.
    WinogradOutputTransform = "linalg.winograd_output_transform" {}
}

fn verify_transform(op: WinogradTransform) -> Verified {
    let (input, output) = (op.input().ty(), op.output().ty());
    ensure!(op.ty() == output && input.element() == output.element(), "needs one element type");
    let expected = transformed_shape(op, shape_of(input), shape_of(output));
    ensure!(
        expected.is_some_and(|shape| shapes_agree(&shape, shape_of(output))),
        "cannot transform {input} into {output}"
    );
    Ok(())
}

/// The shape of the output. A side of extent 1 is one along which nothing is transformed.
fn transformed_shape(op: WinogradTransform, input: &[i64], output: &[i64]) -> Option<Shape> {
    let (tile, filter) = match op.fmr() {
        WinogradSizes::F2x3 => (2, 3),
        WinogradSizes::F4x3 => (4, 3),
        WinogradSizes::F2x5 => (2, 5),
    };
    let patch = tile + filter - 1;
    let shape: &[i64] = match (input, output) {
        (&[f, height, width, c], _) if op.is::<WinogradFilterTransform>() => {
            require([height, width] != [1, 1])?;
            let side = |own| if own == filter { Some(patch) } else { (own == 1).then_some(1) };
            &[side(height)?, side(width)?, c, f]
        }
        (&[n, height, width, c], &[rows, columns, ..]) if op.is::<WinogradInputTransform>() => {
            let side = |own| if own == 1 { 1 } else { patch };
            let tiles = |extent, own| match (extent, own) {
                (DYNAMIC, _) | (_, 1) => extent,
                _ => (extent - (filter - 1)) / tile,
            };
            &[side(rows), side(columns), tiles(height, rows), tiles(width, columns), n, c]
        }
        (&[rows, columns, down, across, n, f], _) if op.is::<WinogradOutputTransform>() => {
            let extent = |own, tiles: i64| match (own, tiles) {
                (DYNAMIC, _) | (_, DYNAMIC) => Some(DYNAMIC),
                (1, _) => Some(tiles),
                _ => tiles.checked_mul(tile).filter(|_| own == patch),
            };
            &[n, extent(rows, down)?, extent(columns, across)?, f]
        }
        _ => return None,
    };
    Some(shape.into())
}
