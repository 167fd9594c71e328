//! Says in the ops and types of TOSA 1.0 what MLIR lets a model say in others.

use foldir_ir::{
    Attribute, Body, Matched, Op, OpDef, Rewrite, RewriteOptions, Rewriter, Traits, Type, Value,
    require,
};
use foldir_numeric::{Element, FloatFormat, Int, Tensor};
use foldir_tensor::{CollapseShape, ExpandShape};

use super::Losses;
use super::allowed::has_allowed_types;
use crate::common::checks::is_tosa;
use crate::{
    Abs, Add, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, Cast, Clamp, Comparison, Const, Equal,
    Extremum, Gather, LogicalAnd, LogicalNot, LogicalOr, LogicalXor, MatMul, Maximum, Minimum, Mul,
    Pow, Reciprocal, ReduceSum, Reshape, Scatter, Sub, materialize, shape_constant,
};

/// The greatest exponent that becomes products.
const MAX_EXPONENT: f64 = 16.0;

/// Replaces other dialects' constants and reshapes by TOSA's, in `body` and those nested in it.
pub fn adopt(body: &mut Body) {
    apply_everywhere(body, as_tosa, &mut |_| {});
}

/// Rewrites the TOSA ops in `body`, and in those nested in it, that TOSA 1.0 says in another way.
pub fn legalize(body: &mut Body, losses: &mut Losses) {
    apply_everywhere(body, legalize_op, &mut |def| {
        losses.powers += usize::from(def == Pow::DEF);
        losses.widened_sums += usize::from(def == MatMul::DEF);
    });
}

/// Tries `rule` once on each op, and tells `observe` of the kind of each that it replaces.
fn apply_everywhere(
    body: &mut Body,
    rule: for<'a> fn(Op<'a>, &mut Rewrite<'a>) -> Matched,
    observe: &mut dyn FnMut(&OpDef),
) {
    body.nested_mut().for_each(|nested| apply_everywhere(nested, rule, observe));
    let (mut ops, options) = (Vec::new(), RewriteOptions::default());
    body.walk(|op| ops.extend((op.results().len() == 1).then(|| (op.id(), op.def()))));
    let mut rewriter = Rewriter::new(&options);
    for (op, def) in ops {
        if rewriter.apply(body, op, &mut |_| true, rule) {
            observe(def);
        }
    }
}

fn legalize_op<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let is_boolean = op.ty().element() == Type::BOOL;
    let is_arithmetic =
        [Abs::DEF, Add::DEF, Sub::DEF, Mul::DEF, ReduceSum::DEF].contains(&op.def());
    match op.def() {
        def if def == Pow::DEF => power_as_products(op, rewrite),
        _ if !is_tosa(op) || has_allowed_types(op) => None,
        def if def == Cast::DEF => cast_in_steps(op, rewrite),
        def if def == Clamp::DEF => clamp_as_extrema(op.to()?, rewrite),
        def if def == MatMul::DEF => sum_in_f32(op, rewrite),
        def if def == Gather::DEF && is_boolean => in_wider_integers(op, &[0], Type::I8, rewrite),
        def if def == Scatter::DEF && is_boolean => {
            in_wider_integers(op, &[0, 2], Type::I8, rewrite)
        }
        _ if (is_arithmetic && op.operand(0).ty().element() != Type::BOOL)
            || op.is::<Extremum>()
            || op.is::<Comparison>() =>
        {
            in_wider_integers(op, &[0, 1][..op.operands().len().min(2)], Type::I32, rewrite)
        }
        _ => bitwise_as_logical(op, rewrite),
    }
}

/// Another dialect's constant or reshape → TOSA's
fn as_tosa<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    if op.has(Traits::CONSTANT) && !is_tosa(op) {
        return rewrite.replace_with(Const::new(op.constant_attribute()?.as_elements()?, op.ty()));
    }
    require(
        op.is::<CollapseShape>() || op.is::<ExpandShape>() || op.is::<foldir_tensor::Reshape>(),
    )?;
    let shape = shape_constant(rewrite, op.ty().shape().filter(|_| op.ty().has_static_shape())?)?;
    rewrite.replace_with(Reshape::new(op.operand(0), shape, op.ty()))
}

/// `pow(x, 3)` → `x * x * x`. TOSA leaves a power of a negative number undefined.
fn power_as_products<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (base, ty) = (op.operand(0), op.ty());
    let exponent = ty.element().float_format()?.to_f64(&op.operand(1).constant()?.splat_value()?);
    require(exponent.fract() == 0.0 && exponent.abs() <= MAX_EXPONENT && base.ty() == ty)?;
    if exponent == 0.0 {
        let one = Tensor::splat(
            ty.storage()?,
            &ty.extents()?,
            ty.element().float_format()?.from_f64(1.0)?,
        );
        return rewrite.replace_with_constants([one]);
    }
    let no_shift = Tensor::zeros(Element::Int(8), &[1]);
    let no_shift = materialize(rewrite, Type::tensor(&[1], Type::I8), no_shift)?;
    let (count, mut power) = (exponent.abs() as u32, base);
    for bit in (0..count.ilog2()).rev() {
        power = rewrite.add(Mul::new(power, power, no_shift, ty));
        if count >> bit & 1 == 1 {
            power = rewrite.add(Mul::new(power, base, no_shift, ty));
        }
    }
    if exponent < 0.0 {
        power = rewrite.add(Reciprocal::new(power, ty));
    }
    rewrite.replace(power)
}

fn cast<'a>(rewrite: &mut Rewrite<'a>, value: Value<'a>, element: Type) -> Value<'a> {
    match value.ty().element() == element {
        true => value,
        false => rewrite.add(Cast::new(value, false, value.ty().with_element(element))),
    }
}

/// A constant of one element that broadcasts to `ty`.
fn broadcastable<'a>(rewrite: &mut Rewrite<'a>, ty: Type, bits: Int) -> Option<Value<'a>> {
    let ones = vec![1; ty.rank()?];
    materialize(rewrite, ty.with_extents(&ones)?, Tensor::splat(ty.storage()?, &ones, bits))
}

/// A cast between booleans and floats, or between two narrow floats → two exact steps
fn cast_in_steps<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let (input, to) = (op.operand(0), op.ty().element());
    let from = input.ty().element();
    let is_narrow_float =
        |ty: Type| ty.float_format().is_some_and(|own| FloatFormat::F32.includes(own));
    let between = match () {
        () if from == Type::BOOL && to.is_float() => cast(rewrite, input, Type::I32),
        () if to == Type::BOOL && is_narrow_float(from) => {
            let input = cast(rewrite, input, Type::F32);
            let zero = broadcastable(rewrite, input.ty(), Int::zero(32))?;
            let is_zero = rewrite.add(Equal::new(input, zero, op.ty()));
            return rewrite.replace_with(LogicalNot::new(is_zero, op.ty()));
        }
        () if is_narrow_float(from) => cast(rewrite, input, Type::F32),
        _ => return None,
    };
    let result = cast(rewrite, between, to);
    rewrite.replace(result)
}

/// `clamp(x, a, b)` → `minimum(maximum(x, a), b)`, for i32
fn clamp_as_extrema<'a>(op: Clamp<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.ty().element() == Type::I32)?;
    let mut value = op.input();
    let bounds: [(_, &Attribute, i32); 2] =
        [(Maximum::DEF, op.min_val(), i32::MIN), (Minimum::DEF, op.max_val(), i32::MAX)];
    for (def, bound, _) in bounds.into_iter().filter(|own| own.1.as_i64() != Some(own.2.into())) {
        let bound = broadcastable(rewrite, op.ty(), bound.splat_bits()?)?;
        value = rewrite.add(Extremum::new(def, value, bound, op.nan_mode(), op.ty()));
    }
    rewrite.replace(value)
}

/// A matrix product in bf16 → one that sums in f32, and a cast
fn sum_in_f32<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    require(op.ty().element().float_format() == Some(FloatFormat::BF16))?;
    let mut wide = op.to_new();
    wide.result_types[0] = op.ty().with_element(Type::F32);
    let wide = rewrite.add(wide);
    let result = cast(rewrite, wide, op.ty().element());
    rewrite.replace(result)
}

/// An op on narrow integers at `positions` → the same on `wide` ones, between casts
fn in_wider_integers<'a>(
    op: Op<'a>,
    positions: &[usize],
    wide: Type,
    rewrite: &mut Rewrite<'a>,
) -> Matched {
    let (from, to) = (op.operand(0).ty().element(), op.ty().element());
    require([Type::BOOL, Type::I8, Type::I16].contains(&from))?;
    let mut new = op.to_new();
    for &position in positions {
        new.operands[position] = cast(rewrite, op.operand(position), wide).id();
    }
    if !op.is::<Comparison>() {
        new.result_types[0] = op.ty().with_element(wide);
    }
    let result = rewrite.add(new);
    let result = cast(rewrite, result, to);
    rewrite.replace(result)
}

/// A bitwise op on booleans → the logical one
fn bitwise_as_logical<'a>(op: Op<'a>, rewrite: &mut Rewrite<'a>) -> Matched {
    let pairs = [
        (BitwiseAnd::DEF, LogicalAnd::DEF),
        (BitwiseOr::DEF, LogicalOr::DEF),
        (BitwiseXor::DEF, LogicalXor::DEF),
        (BitwiseNot::DEF, LogicalNot::DEF),
    ];
    let (_, logical) = pairs.into_iter().find(|pair| pair.0 == op.def())?;
    require(op.ty().element() == Type::BOOL)?;
    let mut new = op.to_new();
    new.def = logical;
    rewrite.replace_with(new)
}
