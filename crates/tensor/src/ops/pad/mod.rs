//! Padding.

mod rules;

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, Flag, I64Array, INDEX, IndexList, RANKED_TENSOR, Shape, Verified,
    Version, ensure, one, op,
};
use foldir_numeric::{Fault, Span};
use smallvec::SmallVec;

use self::rules::*;
use crate::common::element_region::{run_for_elements, verify_element_region};
use crate::common::indices::{Extents, to_extents};
use crate::constraints::shape_of;
use crate::{TENSOR, Yield};

op! {
    /// `source` with `low` elements before it and `high` after it in each dimension. `region`
    /// yields each new element from its coordinates. With `nofold`, the op is never folded away.
    Pad = "tensor.pad" in TENSOR {
        operands: (source: RANKED_TENSOR, low: [INDEX], high: [INDEX]),
        attributes: (static_low: I64Array, static_high: I64Array, nofold: Flag),
        results: (result: RANKED_TENSOR),
        regions: (region: OneBlock),
        traits: PURE,
        implicit_terminator: Yield,
        format: "$source (`nofold` $nofold^)? `low` `` index-list($low, $static_low)
                 `high` `` index-list($high, $static_high) $region
                 attr-dict `:` type($source) `to` type($result)",
        result_name: "padded",
        verify: verify_pad,
        evaluate: evaluate_pad,
        rules: [
            no_padding,
            pad_of_cast,
            pad_then_cast,
            merge_orthogonal_pads,
            constant_padding,
            pad_of_pad,
        ],
    }
}

impl<'a> Pad<'a> {
    fn before(self) -> IndexList<'a> {
        IndexList { numbers: self.static_low(), values: self.low() }
    }

    fn after(self) -> IndexList<'a> {
        IndexList { numbers: self.static_high(), values: self.high() }
    }
}

/// The shape of a padded tensor, as far as it is static, unless an extent is out of range.
fn padded_shape(source: &[i64], low: &[i64], high: &[i64]) -> Option<Shape> {
    let padded = |((&extent, &low), &high): ((&i64, &i64), &i64)| {
        if [extent, low, high].contains(&DYNAMIC) {
            return Some(DYNAMIC);
        }
        extent.checked_add(low)?.checked_add(high).filter(|&sum| sum >= 0)
    };
    source.iter().zip(low).zip(high).map(padded).collect()
}

fn verify_pad(op: Pad) -> Verified {
    let (source, ty) = (op.source().ty(), op.ty());
    let rank = shape_of(source).len();
    op.before().verify("low paddings", rank)?;
    op.after().verify("high paddings", rank)?;
    if op.version() >= Version::Llvm24 {
        let mut amounts = op.static_low().iter().chain(op.static_high());
        let is_allowed = amounts.all(|&amount| amount >= 0 || amount == DYNAMIC);
        ensure!(is_allowed, "cannot pad by a negative amount in {}", op.version());
    }
    let padded = padded_shape(shape_of(source), op.static_low(), op.static_high())
        .ok_or("pads to an extent that is out of range")?;
    let fits = |(&implied, &declared): (&i64, &i64)| implied == DYNAMIC || implied == declared;
    ensure!(
        ty.rank() == Some(rank) && padded.iter().zip(shape_of(ty)).all(fits),
        "pads its source to {}, not {ty}",
        source.with_shape(&padded)
    );
    verify_element_region(*op)
}

fn evaluate_pad(op: Pad, eval: &mut Eval) -> Evaluated {
    if op.nofold() && eval.is_folding() {
        return Err(Fault::unsupported("folding a pad that is marked nofold"));
    }
    let source = eval.take(0);
    let (low, high) =
        (to_extents(op.before().evaluate(eval)?)?, to_extents(op.after().evaluate(eval)?)?);
    let (mut extents, mut spans) = (Extents::new(), SmallVec::<[Span; 6]>::new());
    for ((&extent, &low), &high) in source.shape().iter().zip(&low).zip(&high) {
        let padded =
            (extent as i64).checked_add(low as i64).and_then(|n| n.checked_add(high as i64));
        extents.push(padded.ok_or(Fault::limit("a padded extent"))? as usize);
        spans.push(Span::new(low as i64, extent));
    }
    if *extents == *source.shape() {
        return one(Ok(source));
    }
    let is_padding = |at: &[i64]| {
        let mut dims = at.iter().zip(&low).zip(source.shape());
        dims.any(|((&at, &low), &extent)| !(low..low + extent).contains(&(at as usize)))
    };
    one(run_for_elements(*op, eval, &extents, is_padding)?.insert_slice(
        &source,
        &spans,
        eval.context(),
    ))
}
