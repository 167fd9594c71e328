//! Sorting, and choosing the first few.

use foldir_ir::{
    DYNAMIC, Effects, Eval, Evaluated, I64, Op, RANKED_TENSOR, Region, STEPS_PER_OP, Type, Value,
    Values, Verified, ensure, op, shapes_agree,
};
use foldir_numeric::{Element, Fault, Indexing, Int, Tensor};

use crate::common::{
    RANKED, absorb_operand_casts, effects, outputs, shape_of, verify_dimension, verify_operands,
    verify_region, whole,
};
use crate::{TM_TENSOR, Yield};

op! {
    /// Its outputs, all put in one order along `dimension`. The region takes two elements of each,
    /// and says whether they are in order. Those that it does not tell apart keep theirs.
    Sort = "tm_tensor.sort" in TM_TENSOR {
        operands: (inputs: [RANKED], outputs: [RANKED]),
        attributes: (dimension: I64),
        results: (updated: [RANKED_TENSOR]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "attr-dict `dimension` `(` $dimension `)` (`ins` `(` $inputs^ `:` type($inputs) `)`)?
                 `outs` `(` $outputs `:` type($outputs) `)` $code (`->` type($updated)^)?",
        destinations: outputs,
        interfaces: [Effects: effects],
        verify: verify_sort,
        evaluate: evaluate_sort,
        rules: [absorb_operand_casts],
    }
}

op! {
    /// The first values along `dimension`, with their indices, among those of its input and those
    /// that its outputs hold. The region says whether one goes before another, and else the lesser
    /// index does. The indices are the second input, or the positions.
    TopK = "tm_tensor.topk" in TM_TENSOR {
        operands: (inputs: [RANKED], outputs: [RANKED]),
        attributes: (dimension: I64),
        results: (updated: [RANKED_TENSOR]),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        format: "attr-dict `dimension` `(` $dimension `)` `ins` `(` $inputs `:` type($inputs) `)`
                 `outs` `(` $outputs `:` type($outputs) `)` $code (`->` type($updated)^)?",
        destinations: outputs,
        interfaces: [Effects: effects],
        verify: verify_top,
        evaluate: evaluate_top,
        rules: [absorb_operand_casts],
    }
}

fn verify_sort(op: Sort) -> Verified {
    verify_operands(*op, &[0], op.outputs().len().max(1))?;
    let first = op.operand(0);
    verify_dimension(op.dimension(), first)?;
    ensure!(op.outputs().all(|own| shape_of(own) == shape_of(first)), "needs outputs of one shape");
    verify_region(op.code(), op.outputs().types().map(Type::element), Type::BOOL)
}

fn verify_top(op: TopK) -> Verified {
    verify_operands(*op, &[1, 2], 2)?;
    let [input, values, indices] =
        [0, op.inputs().len(), op.inputs().len() + 1].map(|at| op.operand(at));
    let (axis, element) = (verify_dimension(op.dimension(), input)?, input.ty().element());
    ensure!(values.ty().element() == element, "needs an output of {element}");
    let is_indexed = |values: Value, indices: Value| {
        indices.ty().element().is_int() && shapes_agree(shape_of(values), shape_of(indices))
    };
    ensure!(is_indexed(values, indices), "needs an integer index for each value of its output");
    if let Some(given) = op.inputs().get(1) {
        ensure!(is_indexed(input, given), "needs an integer index for each value of its input");
        let is_i32 = |own: Value| own.ty().element().width() == Some(32);
        ensure!(is_i32(given) && is_i32(indices), "needs 32-bit indices");
    }
    let mut kept = shape_of(input).to_vec();
    kept[axis] = DYNAMIC;
    ensure!(
        shapes_agree(&kept, shape_of(values)),
        "needs outputs that differ only in that dimension"
    );
    verify_region(op.code(), [element].into_iter(), Type::BOOL)
}

fn evaluate_sort(op: Sort, eval: &mut Eval) -> Evaluated {
    let all = eval.take_group(op.outputs());
    sorted(*op, eval, &all, op.dimension() as usize, all.len())
}

fn evaluate_top(op: TopK, eval: &mut Eval) -> Evaluated {
    let (axis, context) = (op.dimension() as usize, eval.context());
    let (inputs, held) = (eval.take_group(op.inputs()), eval.take_group(op.outputs()));
    let indices = match inputs.get(1) {
        Some(indices) => indices.clone(),
        None => positions(inputs[0].shape(), axis, held[1].element(), eval)?,
    };
    let values = Tensor::concat(&[&held[0], &inputs[0]], axis, context)?;
    let all = [values, Tensor::concat(&[&held[1], &indices], axis, context)?];
    let first = whole(held[0].shape());
    sorted(*op, eval, &all, axis, 1)?.iter().map(|own| own.slice(&first)).collect()
}

/// A tensor of `shape` whose elements are their own positions along `axis`.
fn positions(shape: &[usize], axis: usize, element: Element, eval: &Eval) -> Result<Tensor, Fault> {
    let mut line = vec![1; shape.len()];
    line[axis] = shape[axis];
    eval.charge((shape[axis] as u64).saturating_mul(STEPS_PER_OP))?;
    let counts = (0..shape[axis]).map(|at| Int::from_u64(element.width(), at as u64));
    Tensor::from_ints(element, &line, counts)?.broadcast(shape)
}

/// `all`, in the order along `axis` that the region of `op` gives to the first `keys` of them. Ties
/// go by the integers in the next, if there is one.
fn sorted(op: Op, eval: &mut Eval, all: &[Tensor], axis: usize, keys: usize) -> Evaluated {
    let shape = all[0].shape();
    if all.iter().any(|own| own.shape() != shape) {
        return Err(Fault::undefined("the operands differ in shape"));
    }
    if all[0].is_empty() {
        return Ok(all.into());
    }
    let (count, len, stride) =
        (all[0].len(), shape[axis], shape[axis + 1..].iter().product::<usize>());
    eval.charge((count as u64).saturating_mul(STEPS_PER_OP))?;
    let flat = all.iter().map(|own| own.reshape(&[count])).collect::<Evaluated>()?;
    let order = Order { region: op.region(0), keys: &flat[..keys], ties: flat.get(keys) };
    let mut sources = vec![0; count];
    for start in (0..count).filter(|start| (start / stride).is_multiple_of(len)) {
        let line = Vec::from_iter((start..).step_by(stride).take(len));
        line.iter().zip(order.sort(&line, eval)?).for_each(|(&at, source)| sources[at] = source);
    }
    let sources = sources.into_iter().map(|source| Int::from_u64(64, source as u64));
    let sources = Tensor::from_ints(Element::Int(64), &[count, 1], sources)?;
    let indexing = Indexing { batch_dims: 0, dims: &[0] };
    flat.iter().map(|own| own.gather(&sources, indexing, eval.context())?.reshape(shape)).collect()
}

/// How the positions in some flat tensors compare.
struct Order<'a> {
    region: Region<'a>,
    keys: &'a [Tensor],
    ties: Option<&'a Tensor>,
}

impl Order<'_> {
    /// A merge sort, since the library's may panic on a region that is no total order.
    fn sort(&self, line: &[usize], eval: &mut Eval) -> Result<Vec<usize>, Fault> {
        if line.len() < 2 {
            return Ok(line.to_vec());
        }
        let (left, right) = line.split_at(line.len() / 2);
        let (left, right) = (self.sort(left, eval)?, self.sort(right, eval)?);
        let (mut left, mut right, mut merged) = (&left[..], &right[..], Vec::new());
        while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
            let side = if self.may_precede(a, b, eval)? { &mut left } else { &mut right };
            merged.extend(side.split_off_first());
        }
        Ok([&merged, left, right].concat())
    }

    fn may_precede(&self, a: usize, b: usize, eval: &mut Eval) -> Result<bool, Fault> {
        let holds = self.holds([a, b], eval)?;
        let wins_tie = self.ties.is_none_or(|ties| ties.get(a).compare(&ties.get(b), true).is_le());
        Ok(if holds == wins_tie || holds == self.holds([b, a], eval)? { wins_tie } else { holds })
    }

    fn holds(&self, pair: [usize; 2], eval: &mut Eval) -> Result<bool, Fault> {
        let elements = self.keys.iter().flat_map(|key| pair.map(|at| key.extract(&[at as i64])));
        let answer = eval.run(self.region, elements.collect::<Result<Values, _>>()?)?.remove(0);
        if answer.has_poison() {
            return Err(Fault::undefined("the order depends on poison"));
        }
        Ok(answer.get(0).is_one())
    }
}
