//! Cutting a tensor into tiles, and putting it together again.

mod rules;
mod tiling;

use foldir_ir::{
    ANY, Effects, Eval, Evaluated, I64Array, INDEX, Implied, Op, RANKED_TENSOR, Shape, Value,
    Verified, Version, ensure, one, op,
};
use foldir_numeric::{Fault, Span, Tensor};

use self::rules::*;
use self::tiling::Tiling;
use crate::LINALG;
use crate::common::loops::{memory_effects, outputs_of};
use crate::common::verify::verify_destinations;
use crate::constraints::SHAPED;

/// The format of either op, with what comes after the source.
macro_rules! format_with {
    ($padding:literal) => {
        concat!(
            "$source ",
            $padding,
            " (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
             `inner_tiles` `=` index-list($inner_tiles, $static_inner_tiles) `into` $dest attr-dict
             `:` type($source) `->` type($dest) custom<ResultsLike>(ref(type($dest)), type($result))"
        )
    };
}

op! {
    /// `source` with the dimensions `inner_dims_pos` cut into tiles, whose sides become the last
    /// dimensions. The others are then permuted. `padding_value` completes the tiles at the edges.
    Pack = "linalg.pack" in LINALG {
        operands: (source: SHAPED, dest: SHAPED, padding_value: Optional<ANY>, inner_tiles: [INDEX]),
        attributes: (
            outer_dims_perm: Implied<I64Array>, inner_dims_pos: I64Array, static_inner_tiles: I64Array,
        ),
        results: (result: [RANKED_TENSOR]),
        format: format_with!("(`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?"),
        result_name: "pack",
        destinations: outputs_of,
        interfaces: [Effects: memory_effects],
        verify: verify_pack,
        evaluate: evaluate_pack,
        rules: [repack_splat, pack_of_unpack, pack_of_fill, needless_padding, static_tiling],
    }
}

op! {
    /// What a [`Pack`] with the same attributes makes `source` from.
    UnPack = "linalg.unpack" in LINALG {
        operands: (source: SHAPED, dest: SHAPED, inner_tiles: [INDEX]),
        attributes: (
            outer_dims_perm: Implied<I64Array>, inner_dims_pos: I64Array, static_inner_tiles: I64Array,
        ),
        results: (result: [RANKED_TENSOR]),
        format: format_with!(""),
        result_name: "unpack",
        destinations: outputs_of,
        interfaces: [Effects: memory_effects],
        verify: verify_tiles,
        evaluate: evaluate_unpack,
        rules: [repack_splat, unpack_of_pack, unpack_over_update, slice_of_unpack, static_tiling],
    }
}

fn verify_tiles(op: Op) -> Verified {
    let (source, dest) = (op.operand(0).ty(), op.operand(1).ty());
    ensure!(
        dest.is_tensor() || op.version() >= Version::Llvm24,
        "needs tensors in {}",
        op.version()
    );
    ensure!(source.element() == dest.element(), "needs one element type for {source} and {dest}");
    verify_destinations(op, outputs_of(op))?;
    Tiling::of(op).verify()
}

fn verify_pack(op: Pack) -> Verified {
    verify_tiles(*op)?;
    let element = op.source().ty().element();
    match op.padding_value().map(Value::ty) {
        Some(padding) => ensure!(padding == element, "cannot pad {element} with {padding}"),
        None => ensure!(Tiling::of(*op).is_exact() != Some(false), "needs a padding value"),
    }
    Ok(())
}

fn evaluate_pack(op: Pack, eval: &mut Eval) -> Evaluated {
    let ([source, dest], tiling) = (eval.operands(), Tiling::of(*op));
    let tiles = tiling.evaluate(eval, source.shape(), dest.shape())?;
    let padded = match op.padding_value() {
        _ if *tiles.padded == *source.shape() => source.clone(),
        Some(_) => {
            let sides = tiles.padded.iter().zip(source.shape());
            let padding = Vec::from_iter(sides.map(|(padded, own)| [0, (padded - own) as i64]));
            source.pad(&padding, &eval.all_operands()[2], eval.context())?
        }
        None => {
            return Err(Fault::undefined("a tile is incomplete, and there is no padding value"));
        }
    };
    one(padded.reshape(&tiles.split)?.transpose(&tiles.order))
}

fn evaluate_unpack(op: UnPack, eval: &mut Eval) -> Evaluated {
    let ([source, dest], tiling): (&[Tensor; 2], _) = (eval.operands(), Tiling::of(*op));
    let tiles = tiling.evaluate(eval, dest.shape(), source.shape())?;
    let order: Shape = tiles.order.iter().map(|&dim| dim as i64).collect();
    let padded = source.transpose(&super::inverse(&order))?.reshape(&tiles.padded)?;
    one(padded.slice(&Vec::from_iter(dest.shape().iter().map(|&extent| Span::new(0, extent)))))
}
