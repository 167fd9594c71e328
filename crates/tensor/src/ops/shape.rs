//! Questions about a tensor's shape.

use std::iter::successors;

use foldir_arith::{IndexCast, index_value};
use foldir_ir::{
    DYNAMIC, Eval, Evaluated, INDEX, Index, Matched, Rewrite, Type, Use, one, op, require,
};
use foldir_numeric::Fault;

use crate::common::indices::from_index;
use crate::constraints::{TENSOR_TYPE, WITH_DIMENSIONS};
use crate::ops::create::sizes_of;
use crate::ops::slice::window::Window;
use crate::{Cast, Empty, Extract, ExtractSlice, Generate, Reshape, TENSOR};

op! {
    /// The extent of dimension `index`.
    Dim = "tensor.dim" in TENSOR {
        operands: (source: WITH_DIMENSIONS, index: INDEX),
        results: (result: INDEX),
        traits: PURE,
        format: "attr-dict $source `,` $index `:` type($source)",
        result_name: "dim",
        evaluate: evaluate_dim,
        rules: [static_dim, dim_of_sized, dim_of_cast, dim_of_update, dim_of_reshape],
    }
}

op! {
    /// The number of dimensions.
    Rank = "tensor.rank" in TENSOR {
        operands: (tensor: TENSOR_TYPE),
        results: (result: INDEX),
        traits: PURE,
        format: "$tensor attr-dict `:` type($tensor)",
        result_name: "rank",
        evaluate: |_: Rank, eval: &mut Eval| one(Ok(from_index(eval.all_operands()[0].rank()))),
        rules: [static_rank],
    }
}

fn evaluate_dim(_: Dim, eval: &mut Eval) -> Evaluated {
    let [source, index] = eval.operands();
    let extent = usize::try_from(Index::read(index)?).ok().and_then(|dim| source.shape().get(dim));
    one(extent.copied().map(from_index).ok_or(Fault::undefined("the tensor has no such dimension")))
}

impl Dim<'_> {
    /// The dimension that is asked for, if that is a constant.
    pub(crate) fn dimension(self) -> Option<usize> {
        self.index().constant_i64()?.try_into().ok()
    }
}

/// `rank(t: 2x?)` → `2`
fn static_rank(op: Rank, rewrite: &mut Rewrite) -> Matched {
    let rank = index_value(rewrite, Index::Static(op.tensor().ty().rank()? as i64));
    rewrite.replace(rank)
}

/// `dim(t: ?x4, 1)` → `4`
fn static_dim(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let source = op.source().precise_source().unwrap_or(op.source());
    let extent = *source.ty().shape()?.get(op.dimension()?)?;
    require(extent != DYNAMIC)?;
    let extent = index_value(rewrite, Index::Static(extent));
    rewrite.replace(extent)
}

/// `dim(empty(n), 0)` → `n`, and likewise `generate` and an `extract_slice` that keeps the rank
fn dim_of_sized<'a>(op: Dim<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let producer = op.source().defining_op()?;
    let sizes = if producer.is::<Empty>() || producer.is::<Generate>() {
        sizes_of(producer)
    } else {
        require(producer.to::<ExtractSlice>()?.source().ty().rank() == producer.ty().rank())?;
        Window::of(producer).sizes
    };
    let size = index_value(rewrite, sizes.iter().nth(op.dimension()?)?);
    rewrite.replace(size)
}

/// `dim(cast(t), i)` → `dim(t, i)`
fn dim_of_cast(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let source = op.source().defined_by::<Cast>()?.source();
    require(source.ty().rank() != Some(0))?;
    rewrite.set_operand(*op, 0, source)
}

/// `dim(insert(a, t), i)` → `dim(t, i)`, and likewise `insert_slice` and `scf.forall`
fn dim_of_update(op: Dim, rewrite: &mut Rewrite) -> Matched {
    /// Below a chain of more updates than this, all `dim`s are done at once, so that it is
    /// walked once.
    const LONG_CHAIN: usize = 8;
    op.source().destination()?;
    // In a graph region the chain may be a cycle.
    let chain = successors(Some(op.source()), |value| value.destination());
    let chain: Vec<_> = chain.take(op.body().value_id_bound()).collect();
    let &[.., first_update, original] = &chain[..] else { return None };
    require(original.destination().is_none())?;
    if chain.len() <= LONG_CHAIN {
        return rewrite.set_operand(*op, 0, original);
    }
    let mut updates = vec![first_update];
    while let Some(update) = updates.pop() {
        updates.extend(update.uses().filter_map(Use::update));
        for dim in update.users().filter(|user| user.is::<Dim>()) {
            rewrite.set_operand(dim, 0, original)?;
        }
    }
    Some(())
}

/// `dim(reshape(t, shape), i)` → `extract(shape, i)`
fn dim_of_reshape(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let shape = op.source().defined_by::<Reshape>()?.shape();
    let mut extent = rewrite.add(Extract::new(shape, [op.index()], shape.ty().element()));
    if extent.ty() != Type::INDEX {
        extent = rewrite.add(IndexCast::new(extent, Type::INDEX));
    }
    rewrite.replace(extent)
}
