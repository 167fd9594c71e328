//! Questions about a tensor's shape.

use foldir_arith::{IndexCast, index_constant};
use foldir_ir::{DYNAMIC, Eval, Evaluated, INDEX, Matched, Rewrite, Type, one, op, require};
use foldir_numeric::Fault;

use crate::cast::precise_source;
use crate::constraints::{TENSOR_TYPE, WITH_DIMENSIONS};
use crate::create::sizes_of;
use crate::index_list::{from_index, to_index};
use crate::slice::Window;
use crate::{Cast, Empty, Extract, ExtractSlice, Generate, Insert, InsertSlice, Reshape, TENSOR};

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
    let extent = usize::try_from(to_index(index)?).ok().and_then(|dim| source.shape().get(dim));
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
    let rank = index_constant(rewrite, op.tensor().ty().rank()? as i64);
    rewrite.replace(rank)
}

/// `dim(t: ?x4, 1)` → `4`
fn static_dim(op: Dim, rewrite: &mut Rewrite) -> Matched {
    let source = precise_source(op.source()).unwrap_or(op.source());
    let extent = *source.ty().shape()?.get(op.dimension()?)?;
    require(extent != DYNAMIC)?;
    let extent = index_constant(rewrite, extent);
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
    let size = sizes.iter().nth(op.dimension()?)?.to_value(rewrite);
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
    let producer = op.source().defining_op()?;
    let updated = if producer.is::<Insert>() || producer.is::<InsertSlice>() {
        producer.operand(1)
    } else {
        // The last operands of the loop are the tensors that its results start from.
        require(producer.name() == "scf.forall" && producer.def().is_registered())?;
        producer.operands().nth_back(producer.results().len() - 1 - op.source().position()?)?
    };
    rewrite.set_operand(*op, 0, updated)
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
