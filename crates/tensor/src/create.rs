//! The ops that make a tensor from sizes and scalars.

use foldir_arith::Poison;
use foldir_ir::{
    ANY, Eval, Evaluated, INDEX, Matched, Op, Rewrite, Traits, Type, Value, Values, Verified,
    element_of, ensure, fold_constants, one, op, require,
};
use foldir_numeric::{Element, Fault, Int, MAX_TENSOR_BYTES, Tensor};
use smallvec::SmallVec;

use crate::cast::{refines, replace_with_cast};
use crate::constraints::{RANKED, STATIC, shape_of};
use crate::index_list::{IndexList, Indices, from_index, numbers, values};
use crate::{Cast, TENSOR};

op! {
    /// A tensor whose elements are unspecified.
    Empty = "tensor.empty" in TENSOR {
        operands: (dynamic_sizes: [INDEX]),
        results: (result: RANKED),
        traits: PURE,
        format: "`(` $dynamic_sizes `)` attr-dict `:` type($result)",
        verify: verify_sizes,
        evaluate: evaluate_empty,
        rules: [constant_sizes],
    }
}

op! {
    /// A tensor whose elements are all `input`.
    Splat = "tensor.splat" in TENSOR {
        operands: (input: ANY = element_of(aggregate), dynamic_sizes: [INDEX]),
        results: (aggregate: RANKED),
        traits: PURE,
        format: "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)",
        result_name: "splat",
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
        verify: verify_from_elements,
        evaluate: evaluate_from_elements,
        rules: [from_constants],
    }
}

op! {
    /// A tensor with what `body` yields for the coordinates of each element.
    Generate = "tensor.generate" in TENSOR {
        operands: (dynamic_extents: [INDEX]),
        results: (result: RANKED),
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

/// Checks that the region of `op` maps the coordinates of an element of its result to a value.
pub(crate) fn verify_element_region(op: Op) -> Verified {
    let (ty, region) = (op.ty(), op.region(0));
    let arguments = region.blocks().flat_map(|block| block.arguments());
    ensure!(
        arguments.map(|argument| argument.ty()).eq(shape_of(ty).iter().map(|_| Type::INDEX)),
        "needs its region to take one index for each dimension of {ty}"
    );
    let yielded = region.terminator().and_then(|last| last.operands().next());
    let element = ty.element();
    ensure!(yielded.is_some_and(|value| value.ty() == element), "needs to yield {element}");
    Ok(())
}

fn evaluate_empty(op: Op, eval: &mut Eval) -> Evaluated {
    one(Ok(Tensor::poison(eval.element(op.ty())?, &sizes_of(op).evaluate_extents(eval)?)))
}

fn evaluate_splat(op: Op, eval: &mut Eval) -> Evaluated {
    // An element that is a vector has a shape of its own, which a tensor cannot hold.
    eval.element(op.ty())?;
    let [input] = eval.operands();
    one(input.broadcast(&sizes_of(op).evaluate_extents(eval)?))
}

fn evaluate_from_elements(op: FromElements, eval: &mut Eval) -> Evaluated {
    let scalars: SmallVec<[&Tensor; 8]> = eval.all_operands().iter().collect();
    let extents = op.ty().extents().unwrap_or_default();
    one(Tensor::from_scalars(eval.element(op.ty())?, &extents, &scalars))
}

fn evaluate_generate(op: Op, eval: &mut Eval) -> Evaluated {
    let extents = sizes_of(op).evaluate_extents(eval)?;
    one(run_for_elements(op, eval, &extents, |_| true))
}

/// A tensor of `extents` with what the region of `op` yields at the coordinates that `is_needed`
/// accepts, and any value at the others.
pub(crate) fn run_for_elements(
    op: Op,
    eval: &mut Eval,
    extents: &[usize],
    is_needed: impl Fn(&[usize]) -> bool,
) -> Result<Tensor, Fault> {
    let (element, region) = (eval.element(op.ty())?, op.region(0));
    let zeros = Tensor::zeros(element, extents);
    if zeros.is_empty() {
        return Ok(zeros);
    }
    let run = |eval: &mut Eval, at: &[usize]| {
        let arguments: Values = at.iter().copied().map(from_index).collect();
        eval.run(region, arguments)?.pop().ok_or(Fault::undefined("the region yields nothing"))
    };
    let mut at = vec![0; extents.len()];
    let ignores_position = region.blocks().flat_map(|b| b.arguments()).all(|a| a.is_unused());
    if ignores_position && region.blocks().flat_map(|block| block.ops()).all(Op::is_pure) {
        return run(eval, &at)?.broadcast(extents);
    }
    let count = zeros.len();
    if count > MAX_TENSOR_BYTES / size_of::<Int>().max(element.stored_bytes()) {
        return Err(Fault::limit("the elements that a region computes"));
    }
    eval.machine().charge(count as u64)?;
    let (mut bits, mut poison) = (Vec::new(), Vec::new());
    for _ in 0..count {
        let scalar = if is_needed(&at) { run(eval, &at)? } else { Tensor::zeros(element, &[]) };
        bits.push(scalar.get(0));
        poison.push(scalar.has_poison());
        advance(&mut at, extents);
    }
    let result = Tensor::from_ints(element, extents, bits)?;
    if !poison.contains(&true) {
        return Ok(result);
    }
    let mask = poison.into_iter().map(Int::from_bool);
    result.add_poison(&Tensor::from_ints(Element::BOOL, extents, mask)?)
}

/// Moves `at` to the next element in row-major order.
fn advance(at: &mut [usize], extents: &[usize]) {
    for (coordinate, &extent) in at.iter_mut().zip(extents).rev() {
        *coordinate = (*coordinate + 1) % extent;
        if *coordinate != 0 {
            break;
        }
    }
}

/// `empty(4): ?` → `cast(empty(): 4)`, and likewise `generate`
fn constant_sizes(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(sizes_of(op).can_fold(0))?;
    let (sizes, mut new) = (sizes_of(op).folded(0), op.to_new());
    new.operands = values(&sizes).map(Value::id).collect();
    new.result_types[0] = op.ty().with_shape(&numbers(&sizes));
    replace_with_cast(rewrite, new)
}

/// `cast(empty(n): ?): 4` → `empty(): 4`
pub(crate) fn cast_of_empty(op: Cast, rewrite: &mut Rewrite) -> Matched {
    let empty = op.source().defined_by::<Empty>()?;
    require(refines(op.ty(), empty.ty()))?;
    let dims = sizes_of(*empty).iter().zip(shape_of(op.ty()));
    let sizes: Indices = dims.map(|(size, &extent)| size.refined(extent)).collect();
    rewrite.replace_with(Empty::new(values(&sizes), op.ty()))
}

/// `from_elements(constants)` → a constant, with 0 for poison
fn from_constants(op: FromElements, rewrite: &mut Rewrite) -> Matched {
    require(
        op.elements()
            .all(|element| element.defining_op().is_some_and(|def| def.has(Traits::CONSTANT))),
    )?;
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
