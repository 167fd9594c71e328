//! Reductions along one axis.

use foldir_ir::{
    Axiswise, Defaulted, Eval, Evaluated, I32, InferredTypes, Latitude, Linear, Matched, Op,
    Rewrite, Shape, Type, Verified, ensure, one, ops, require,
};
use foldir_numeric::{
    Cast, Element, Extremum, Fault, FloatUnary, IntUnary, NoWrap, Order, Reduction, Tensor,
};

use crate::common::axes::along_axis;
use crate::common::checks::{verify_axis, verify_result, wrong_type};
use crate::common::extent::{axis_in, axis_of, extent, has_unit_axis};
use crate::common::inference::inferred;
use crate::constraints::{FORMAT, TENSOR, TENSOR_WITH_AXIS};
use crate::types::is_signed;
use crate::{Equal, NanPropagation, TOSA};

ops! {
    /// Combines the elements along an axis, in order. The axis stays, with extent 1.
    Reduce in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (axis: I32),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: along_axis, Latitude = Latitude::Rounding],
        verify: verify_reduce,
        infer: infer_reduce,
        rules: [reduce_one_element],
    }
    /// Whether all are true.
    ReduceAll = "tosa.reduce_all" {
        evaluate: on_booleans(Reduction::ALL),
        peepholes: [all_least_by_maximum],
    }
    /// Whether any is true.
    ReduceAny = "tosa.reduce_any" { evaluate: on_booleans(Reduction::ANY), }
    /// The product.
    ReduceProduct = "tosa.reduce_product" {
        evaluate: |op: Op, eval: &mut Eval| one(reduce(op, eval, Reduction::Product)),
    }
    /// The sum. Integer overflow is undefined.
    ReduceSum = "tosa.reduce_sum" {
        interfaces: [Linear: |op: Op| Linear::sum_along(op, axis_of(op) as usize)],
        evaluate: |op: Op, eval: &mut Eval| {
            one(reduce(op, eval, Reduction::Sum { signed: is_signed(op.ty()) }))
        },
    }
}

ops! {
    /// Picks one of the elements along an axis. The axis stays, with extent 1.
    ReduceExtremum in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (axis: I32, nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR_WITH_AXIS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: along_axis, Latitude = Latitude::ZeroSigns],
        verify: verify_reduce,
        infer: infer_reduce,
        rules: [reduce_one_element],
    }
    /// The greatest.
    ReduceMax = "tosa.reduce_max" { evaluate: pick(Extremum::Max), }
    /// The least.
    ReduceMin = "tosa.reduce_min" { evaluate: pick(Extremum::Min), }
}

ops! {
    /// The index of one of the elements along an axis, which goes.
    ArgExtremum in TOSA {
        operands: (input: TENSOR_WITH_AXIS),
        attributes: (axis: I32, nan_mode: Defaulted<NanPropagation>),
        results: (output: TENSOR),
        traits: PURE,
        format: FORMAT,
        interfaces: [Axiswise: index_axes],
        verify: verify_index,
        infer: infer_index,
        evaluate: evaluate_index,
        rules: [index_of_one_element],
    }
    /// The index of the first greatest element.
    ArgMax = "tosa.argmax" {}
    /// The index of the first least element.
    ArgMin = "tosa.argmin" { traits: SINCE_24, }
}

/// The shape of the input, if it is ranked, as `change` leaves it at the op's axis.
fn changed_shape(op: Op, change: impl Fn(&mut Shape, usize)) -> Option<Shape> {
    let mut shape = Shape::from_slice(op.operand(0).ty().shape()?);
    let axis = axis_in(axis_of(op), shape.len()).ok()?;
    change(&mut shape, axis);
    Some(shape)
}

fn reduced_shape(op: Op) -> Option<Shape> {
    changed_shape(op, |shape, axis| shape[axis] = 1)
}

fn shape_without_axis(op: Op) -> Option<Shape> {
    changed_shape(op, |shape, axis| _ = shape.remove(axis))
}

fn verify_reduce(op: Op) -> Verified {
    let (input, ty, axis) = (op.operand(0).ty(), op.ty(), axis_of(op));
    let index = usize::try_from(axis).map_err(|_| format!("cannot reduce along axis {axis}"))?;
    verify_axis(axis, input)?;
    verify_axis(axis, ty)?;
    ensure!(extent(ty, index) <= 1, "needs an extent of 1 along axis {axis} of {ty}");
    ensure!(input.element() == ty.element(), "cannot reduce {input} to {ty}");
    verify_result(ty, reduced_shape(op).as_deref())
}

fn verify_index(op: ArgExtremum) -> Verified {
    ensure!(op.ty().element().is_int(), "needs a result of integers, not {}", op.ty());
    verify_axis(op.axis(), op.input().ty())?;
    verify_result(op.ty(), shape_without_axis(*op).as_deref())
}

fn index_axes(op: Op) -> Option<Axiswise> {
    let declared = along_axis(op)?;
    Some(Axiswise { lacking: [(1, declared.along[0])].into(), ..declared })
}

fn infer_reduce(op: Op) -> InferredTypes {
    inferred(op.ty(), reduced_shape(op))
}

fn infer_index(op: Op) -> InferredTypes {
    inferred(op.ty(), shape_without_axis(op))
}

fn reduce(op: Op, eval: &Eval, reduction: Reduction) -> Result<Tensor, Fault> {
    let [input] = eval.operands();
    reduction.apply(input, axis_in(axis_of(op), input.rank())?, eval.context())
}

fn order(op: Op, nans: NanPropagation) -> Order {
    Order { signed: is_signed(op.operand(0).ty()), nans: nans.into() }
}

fn on_booleans(reduction: Reduction) -> impl Fn(Op, &mut Eval) -> Evaluated {
    move |op, eval| match op.ty().element() == Type::BOOL {
        true => one(reduce(op, eval, reduction)),
        false => Err(wrong_type(op)),
    }
}

fn pick(extremum: Extremum) -> impl Fn(ReduceExtremum, &mut Eval) -> Evaluated {
    move |op, eval| one(reduce(*op, eval, Reduction::Extreme(extremum, order(*op, op.nan_mode()))))
}

fn evaluate_index(op: ArgExtremum, eval: &mut Eval) -> Evaluated {
    let [input] = eval.operands();
    // The least element is the greatest once the order is turned around.
    let input = match input.element() {
        _ if op.is::<ArgMax>() => input.clone(),
        Element::Int(_) => IntUnary::Not.apply(input, eval.context())?,
        _ => FloatUnary::Neg.apply(input, eval.context())?,
    };
    let axis = axis_in(op.axis(), input.rank())?;
    let indices =
        Reduction::ArgMax(order(*op, op.nan_mode())).apply(&input, axis, eval.context())?;
    let mut shape = indices.shape().to_vec();
    shape.remove(axis);
    let element = eval.element(op.ty())?;
    let resize = match element {
        Element::Int(..64) => Cast::Truncate(NoWrap::reading(is_signed(op.ty()))),
        _ => Cast::Extend { signed: false },
    };
    let indices = resize.apply(&indices.reshape(&shape)?, element, eval.context())?;
    if indices.has_poison() && !input.has_poison() {
        return Err(Fault::undefined("an index does not fit the result's type"));
    }
    one(Ok(indices))
}

/// `reduce(x)` → `x`, along an axis of extent 1
fn reduce_one_element(op: Op, rewrite: &mut Rewrite) -> Matched {
    require(op.operand(0).ty() == op.ty() && has_unit_axis(op))?;
    // A sum starts from +0, and so turns -0 into +0.
    require(!(op.is::<ReduceSum>() && op.ty().element().is_float()))?;
    rewrite.replace(op.operand(0))
}

/// `argmax(x)` → `0`, along an axis of extent 1
fn index_of_one_element(op: ArgExtremum, rewrite: &mut Rewrite) -> Matched {
    require(has_unit_axis(*op) && op.input().ty().has_static_shape())?;
    rewrite.replace_with_constants([Tensor::zeros(op.ty().storage()?, &op.ty().extents()?)])
}

/// `all(x == -∞)` → `max(x) == -∞`, which is how attention finds the rows that are masked out.
/// The softmax has that maximum already
fn all_least_by_maximum(op: ReduceAll, rewrite: &mut Rewrite) -> Matched {
    let equal = op.input().defined_by::<Equal>().filter(|_| op.input().has_one_use())?;
    let (input, least) = (equal.lhs(), equal.rhs());
    let format = input.ty().element().float_format()?;
    require(least.ty().element_count() == Some(1) && least.splat_bits() == format.infinity(true))?;
    let length = extent(input.ty(), usize::try_from(op.axis()).ok()?);
    require(input.ty().shape() == equal.ty().shape() && length > (format.width() / 8).into())?;
    let ty = op.ty().with_element(input.ty().element());
    let maximum = rewrite.add(ReduceMax::new(input, op.axis(), NanPropagation::Propagate, ty));
    rewrite.replace_with(Equal::new(maximum, least, op.ty()))
}
