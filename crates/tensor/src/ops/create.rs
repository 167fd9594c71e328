//! The ops that make a tensor from sizes and scalars.

use foldir_arith::Poison;
use foldir_ir::{
    ANY, Eval, Evaluated, INDEX, Index, IndexList, Indices, Matched, Op, RANKED_TENSOR, Rewrite,
    Speculation, Value, Verified, element_of, ensure, fold_constants, one, op, require,
};
use foldir_numeric::{Int, Tensor};
use smallvec::SmallVec;

use crate::common::casts::replace_with_cast;
use crate::common::element_region::{run_for_elements, verify_element_region};
use crate::common::indices::to_extents;
use crate::constraints::{STATIC, shape_of};
use crate::{Cast, TENSOR};

op! {
    /// A tensor whose elements are unspecified.
    Empty = "tensor.empty" in TENSOR {
        operands: (dynamic_sizes: [INDEX]),
        results: (result: RANKED_TENSOR),
        traits: PURE | UNINITIALIZED,
        format: "`(` $dynamic_sizes `)` attr-dict `:` type($result)",
        interfaces: [Speculation: Speculation::if_static],
        verify: verify_sizes,
        evaluate: evaluate_empty,
        rules: [constant_sizes],
    }
}

op! {
    /// A tensor whose elements are all `input`.
    Splat = "tensor.splat" in TENSOR {
        operands: (input: ANY = element_of(aggregate), dynamic_sizes: [INDEX]),
        results: (aggregate: RANKED_TENSOR),
        traits: PURE,
        format: "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)",
        result_name: "splat",
        interfaces: [Speculation: Speculation::if_static],
        verify: verify_sizes,
        evaluate: evaluate_splat,
        rules: [static_splat_of_constant],
    }
}

op! {
    /// A tensor of `elements`, in row-major order.
    FromElements = "tensor.from_elements" in TENSOR {
        operands: (elements: [ANY] = element_of(result)),
        results: (result: STATIC),
        traits: PURE,
        format: "$elements attr-dict `:` type($result)",
        result_name: "from_elements",
        interfaces: [Speculation: Speculation::if_static],
        verify: verify_from_elements,
        evaluate: evaluate_from_elements,
        rules: [from_constants],
    }
}

op! {
    /// A tensor with what `body` yields for the coordinates of each element.
    Generate = "tensor.generate" in TENSOR {
        operands: (dynamic_extents: [INDEX]),
        results: (result: RANKED_TENSOR),
        regions: (body: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "$dynamic_extents $body attr-dict `:` type($result)",
        result_name: "generated",
        verify: |op: Op| verify_sizes(op).and_then(|()| verify_element_region(op)),
        evaluate: evaluate_generate,
        rules: [constant_sizes],
    }
}

op! {
    /// Gives the value of one element of a `tensor.generate` or `tensor.pad`.
    Yield = "tensor.yield" in TENSOR {
        operands: (value: ANY),
        traits: PURE | TERMINATOR,
        parents: ["tensor.generate", "tensor.pad"],
        format: "$value attr-dict `:` type($value)",
    }
}

/// The extents of the result of an op whose last operands give the dynamic ones.
pub(crate) fn sizes_of(op: Op<'_>) -> IndexList<'_> {
    IndexList::of_type(op.ty(), op.operand_group(op.def().operands.len() - 1))
}

fn verify_sizes(op: Op) -> Verified {
    let sizes = sizes_of(op);
    sizes.verify("sizes", sizes.numbers.len())
}

fn verify_from_elements(op: FromElements) -> Verified {
    let (ty, count) = (op.ty(), op.elements().len());
    ensure!(ty.element_count() == Some(count as u64), "cannot fill {ty} with {count} elements");
    Ok(())
}

fn evaluate_empty(op: Op, eval: &mut Eval) -> Evaluated {
    one(Ok(Tensor::poison(eval.element(op.ty())?, &to_extents(sizes_of(op).evaluate(eval)?)?)))
}

fn evaluate_splat(op: Op, eval: &mut Eval) -> Evaluated {
    // An element that is a vector has a shape of its own, which a tensor cannot hold.
    eval.element(op.ty())?;
    let [input] = eval.operands();
    one(input.broadcast(&to_extents(sizes_of(op).evaluate(eval)?)?))
}

fn evaluate_from_elements(op: FromElements, eval: &mut Eval) -> Evaluated {
    let scalars: SmallVec<[&Tensor; 8]> = eval.all_operands().iter().collect();
    let extents = op.ty().extents().unwrap_or_default();
    one(Tensor::from_scalars(eval.element(op.ty())?, &extents, &scalars))
}

fn evaluate_generate(op: Op, eval: &mut Eval) -> Evaluated {
    let extents = to_extents(sizes_of(op).evaluate(eval)?)?;
    one(run_for_elements(op, eval, &extents, |_| true))
}

/// `empty(4): ?` → `cast(empty(): 4)`, and likewise `generate`
fn constant_sizes(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(sizes_of(op).can_fold(0))?;
    let (sizes, mut new) = (sizes_of(op).folded(0), op.to_new());
    new.operands = Index::values(&sizes).map(Value::id).collect();
    new.result_types[0] = op.ty().with_shape(&Index::numbers(&sizes));
    replace_with_cast(rewrite, new)
}

/// `cast(empty(n): ?): 4` → `empty(): 4`
pub(crate) fn cast_of_empty(op: Cast, rewrite: &mut Rewrite) -> Matched {
    let empty = op.source().defined_by::<Empty>()?;
    require(op.ty().refines(empty.ty()))?;
    let dims = sizes_of(*empty).iter().zip(shape_of(op.ty()));
    let sizes: Indices = dims.map(|(size, &extent)| size.refined(extent)).collect();
    rewrite.replace_with(Empty::new(Index::values(&sizes), op.ty()))
}

/// `op(empty())` → `empty()`, if `op` only picks or moves elements and its shape is static
pub(crate) fn view_of_empty(op: Op, rewrite: &mut Rewrite) -> Matched {
    op.operand(0).defined_by::<Empty>().filter(|_| op.ty().has_static_shape())?;
    rewrite.replace_with(Empty::new(None::<Value>, op.ty()))
}

/// `from_elements(constants)` → a constant, with 0 for poison
fn from_constants(op: FromElements, rewrite: &mut Rewrite) -> Matched {
    require(op.elements().all(Value::is_constant))?;
    let (element, extents) = (op.ty().storage()?, op.ty().extents()?);
    let bits = |value: Value| {
        value
            .splat_bits()
            .or_else(|| value.defined_by::<Poison>().map(|_| Int::zero(element.width())))
    };
    let bits: Option<Vec<Int>> = op.elements().map(bits).collect();
    rewrite.replace_with_constants([Tensor::from_ints(element, &extents, bits?).ok()?])
}

/// `splat(constant)` → a constant, if the shape is static
fn static_splat_of_constant(op: Splat, rewrite: &mut Rewrite) -> Matched {
    require(op.dynamic_sizes().is_empty())?;
    fold_constants(*op, rewrite)
}
