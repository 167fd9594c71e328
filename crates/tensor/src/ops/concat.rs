//! Concatenation.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, I64, Matched, RANKED_TENSOR, Rewrite, Shape, Speculation, Type,
    Verified, ensure, extents_agree, one, op, require, shapes_agree,
};
use foldir_numeric::Tensor;
use smallvec::SmallVec;

use crate::common::casts::replace_with_cast;
use crate::constraints::shape_of;
use crate::{TENSOR, cast_to};

op! {
    /// The inputs, joined along `dim`.
    Concat = "tensor.concat" in TENSOR {
        operands: (inputs: [RANKED_TENSOR]),
        attributes: (dim: I64),
        results: (result: RANKED_TENSOR),
        traits: PURE,
        format: "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
        result_name: "concat",
        interfaces: [Speculation: Speculation::if_static],
        verify: verify_concat,
        evaluate: evaluate_concat,
        rules: [single_input, refine_inputs, refine_result],
    }
}

impl Concat<'_> {
    fn axis(self) -> usize {
        self.dim() as usize
    }

    /// The shape that the inputs imply, unless they disagree.
    fn joined_shape(self) -> Option<Shape> {
        let (axis, mut shapes) = (self.axis(), self.inputs().types().map(shape_of));
        let mut joined = Shape::from_slice(shapes.next()?);
        for shape in shapes {
            for (dim, (total, &extent)) in joined.iter_mut().zip(shape).enumerate() {
                if dim == axis {
                    let is_static = *total != DYNAMIC && extent != DYNAMIC;
                    *total = if is_static { total.checked_add(extent)? } else { DYNAMIC };
                } else if extents_agree(*total, extent) {
                    *total = extent.max(*total);
                } else {
                    return None;
                }
            }
        }
        Some(joined)
    }
}

fn verify_concat(op: Concat) -> Verified {
    let (ty, dim) = (op.ty(), op.dim());
    ensure!(!op.inputs().is_empty(), "needs at least one input");
    for input in op.inputs().types() {
        let is_alike = input.rank() == ty.rank() && input.element() == ty.element();
        ensure!(is_alike, "needs inputs with the rank and element type of {ty}, not {input}");
    }
    ensure!(op.axis() < shape_of(ty).len(), "joins dimension {dim}, which {ty} does not have");
    let joined = op.joined_shape().ok_or("has inputs whose extents do not fit together")?;
    ensure!(
        shapes_agree(&joined, shape_of(ty)),
        "joins its inputs into {}, not {ty}",
        Type::tensor(&joined, ty.element())
    );
    Ok(())
}

fn evaluate_concat(op: Concat, eval: &mut Eval) -> Evaluated {
    let parts: SmallVec<[&Tensor; 4]> = eval.all_operands().iter().collect();
    one(Tensor::concat(&parts, op.axis(), eval.context()))
}

/// `concat(x)` → `cast(x)`
fn single_input<'a>(op: Concat<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.inputs().len() == 1)?;
    let cast = cast_to(rewrite, op.operand(0), op.ty());
    rewrite.replace(cast)
}

/// `concat(x: ?x?, y: ?x4)` → `concat(cast(x): ?x4, y)`
fn refine_inputs<'a>(op: Concat<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (mut shape, axis, mut matched) = (op.joined_shape()?, op.axis(), None);
    for (position, input) in op.inputs().enumerate() {
        shape[axis] = shape_of(input.ty())[axis];
        if *shape != *shape_of(input.ty()) {
            let cast = cast_to(rewrite, input, input.ty().with_shape(&shape));
            matched = rewrite.set_operand(*op, position, cast);
        }
    }
    matched
}

/// `concat(x: 2, y: 3): ?` → `cast(concat(x, y): 5)`
fn refine_result(op: Concat, rewrite: &mut Rewrite) -> Matched {
    let joined = op.joined_shape()?;
    let is_news = |(&implied, &declared): (&i64, &i64)| implied != DYNAMIC && declared == DYNAMIC;
    require(joined.iter().zip(shape_of(op.ty())).any(is_news))?;
    replace_with_cast(rewrite, Concat::new(op.inputs(), op.dim(), op.ty().with_shape(&joined)))
}
