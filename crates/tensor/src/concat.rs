//! Concatenation.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, I64, Shape, Type, Verified, ensure, extents_agree, one, op,
    shapes_agree,
};
use foldir_numeric::Tensor;
use smallvec::SmallVec;

use crate::TENSOR;
use crate::constraints::{RANKED, shape_of};

op! {
    /// The inputs, joined along `dim`.
    Concat = "tensor.concat" in TENSOR {
        operands: (inputs: [RANKED]),
        attributes: (dim: I64),
        results: (result: RANKED),
        traits: PURE,
        format: "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
        result_name: "concat",
        verify: verify_concat,
        evaluate: evaluate_concat,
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
    one(Tensor::concat(&parts, op.axis()))
}
