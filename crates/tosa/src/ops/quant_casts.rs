//! The `quant` dialect's casts.

use foldir_ir::{
    DYNAMIC, Eval, Evaluated, Latitude, Matched, Op, Rewrite, Type, TypeConstraint, Verified,
    ensure, one, op, shapes_agree,
};
use foldir_numeric::{
    Cast, Context, Element, Fault, FloatFormat, FloatOp, FloatUnary, Int, IntOp, Rounding, Tensor,
};

use crate::QUANT;
use crate::types::quant::{Uniform, expressed_by};

const NEAREST: Rounding = Rounding::NearestEven;

/// The element of a tensor, and any other type itself.
fn scalar(ty: Type) -> Type {
    if ty.is_tensor() { ty.element() } else { ty }
}

fn is_quantized(ty: Type) -> bool {
    expressed_by(scalar(ty)).is_some()
}

const FLOATS: TypeConstraint =
    TypeConstraint::new("a float, or a tensor of them", |ty| scalar(ty).is_float());
const QUANTIZED: TypeConstraint =
    TypeConstraint::new("a quantized type, or a tensor of one", is_quantized);
const STORED: TypeConstraint =
    TypeConstraint::new("a signless integer or a quantized type, or a tensor of one", |ty| {
        scalar(ty).is_signless_int() || is_quantized(ty)
    });

const FORMAT: &str = "$input attr-dict `:` type($input) `to` type($result)";

op! {
    /// `input / scale + zero point`, as an integer within the type's range. How that is rounded is
    /// for a compiler to choose, so it is never folded. Like MLIR's lowering, a run truncates.
    QuantizeCast = "quant.qcast" in QUANT {
        operands: (input: FLOATS),
        results: (result: QUANTIZED),
        traits: PURE,
        format: FORMAT,
        verify: |op: QuantizeCast| verify_expressed(op.ty(), op.input().ty()),
        evaluate: quantize,
    }
}

op! {
    /// `(input - zero point) * scale`
    DequantizeCast = "quant.dcast" in QUANT {
        operands: (input: QUANTIZED),
        results: (result: FLOATS),
        traits: PURE,
        format: FORMAT,
        interfaces: [Latitude = Latitude::Rounding],
        verify: |op: DequantizeCast| verify_expressed(op.input().ty(), op.ty()),
        evaluate: dequantize,
    }
}

op! {
    /// The integers that store a quantized value, or the reverse.
    StorageCast = "quant.scast" in QUANT {
        operands: (input: STORED),
        results: (result: STORED),
        traits: PURE | VIEW,
        format: FORMAT,
        verify: verify_storage_cast,
        evaluate: |op: Op<'_>, eval: &mut Eval<'_>| one(eval.take(0).bitcast(eval.element(op.ty())?)),
        rules: [storage_cast_back],
    }
}

fn verify_expressed(quantized: Type, floats: Type) -> Verified {
    ensure!(
        expressed_by(quantized.element()) == Some(Some(floats.element())),
        "needs a quantized type that expresses {}",
        floats.element()
    );
    verify_shapes(quantized, floats)
}

fn verify_storage_cast(op: StorageCast) -> Verified {
    let (from, to) = (op.input().ty(), op.ty());
    ensure!(is_quantized(from) != is_quantized(to), "casts between integers and a quantized type");
    let width = |ty: Type| ty.storage().map(Element::width);
    ensure!(width(from) == width(to), "needs integers of the width that stores the quantized type");
    if is_quantized(from) { verify_shapes(from, to) } else { verify_shapes(to, from) }
}

/// Checks that the types have one shape, and that the scales of the first fit it.
fn verify_shapes(quantized: Type, other: Type) -> Verified {
    let is_alike = quantized.is_tensor() == other.is_tensor() && quantized.shape() == other.shape();
    ensure!(is_alike, "needs an operand and a result of one shape");
    let Some((own, axes)) =
        Uniform::of(quantized.element()).and_then(|own| Some((own, own.axes()?)))
    else {
        return Ok(());
    };
    ensure!(quantized.is_tensor(), "needs a tensor for a type with several scales");
    let Some(shape) = quantized.shape() else {
        ensure!(own.shape().is_none(), "needs a ranked tensor for a type with blocks");
        return Ok(());
    };
    let mut needed = vec![1; shape.len()];
    for entry in axes.chunks(2) {
        let (axis, block) = (entry[0] as usize, entry.get(1).copied().unwrap_or(1));
        let &extent = shape.get(axis).ok_or_else(|| format!("{quantized} has no axis {axis}"))?;
        ensure!(extent == DYNAMIC || extent % block == 0, "needs whole blocks along axis {axis}");
        needed[axis] = if extent == DYNAMIC { DYNAMIC } else { extent / block };
    }
    ensure!(own.shape().is_none() || !shape.contains(&0), "cannot have blocks in an empty tensor");
    let fits = own.scales_shape(shape.len()).is_some_and(|own| shapes_agree(&own, &needed));
    ensure!(fits, "has scales that do not fit {other}");
    Ok(())
}

/// A tensor with each dimension split in two, and the scales and zero points that broadcast to that.
struct Blocks {
    values: Tensor,
    scales: Tensor,
    zero_points: Tensor,
}

impl Blocks {
    fn new(
        ty: Type,
        values: &Tensor,
        context: &Context,
    ) -> Result<(Uniform<'static>, Self), Fault> {
        let own = Uniform::of(ty.element()).filter(|own| own.stored().is_int());
        let own =
            own.ok_or_else(|| Fault::unsupported(format!("the numbers of {}", ty.element())))?;
        let counts =
            own.scales_shape(values.rank()).ok_or(Fault::undefined("an axis is missing"))?;
        let split = counts
            .iter()
            .zip(values.shape())
            .flat_map(|(&n, extent)| [n as usize, extent / n as usize]);
        let shape = Vec::from_iter(counts.iter().flat_map(|&count| [count as usize, 1]));
        let column = |first: usize, element, cast: Cast| {
            let numbers =
                own.scales()[first..].iter().step_by(2).map(|&bits| Int::from_i64(64, bits));
            let expressed = own.expressed().storage().unwrap_or(element);
            cast.apply(&Tensor::from_ints(element, &shape, numbers)?, expressed, context)
        };
        let blocks = Self {
            values: values.reshape(&Vec::from_iter(split))?,
            scales: column(0, Element::Float(FloatFormat::F64), Cast::Float(NEAREST))?,
            zero_points: column(1, Element::Int(64), Cast::IntToFloat { signed: true })?,
        };
        Ok((own, blocks))
    }
}

fn quantize(op: QuantizeCast, eval: &mut Eval) -> Evaluated {
    if eval.is_folding() {
        return Err(Fault::unsupported("a rounding that is for the compiler to choose"));
    }
    let ([input], context, stored) = (eval.operands(), eval.context(), eval.element(op.ty())?);
    let (own, Blocks { values, scales, zero_points }) = Blocks::new(op.ty(), input, context)?;
    let scaled = FloatOp::Div(NEAREST).apply(&values, &scales, context)?;
    let shifted = FloatOp::Add(NEAREST).apply(&scaled, &zero_points, context)?;
    let (wide, signed) = (Element::Int(64), true);
    let [least, greatest] =
        [0, 1].map(|at| Tensor::scalar(wide, Int::from_i64(64, own.range()[at])));
    let whole = FloatUnary::Trunc.apply(&shifted, context)?;
    let whole = Cast::SaturatingToInt { signed }.apply(&whole, wide, context)?;
    let raised = IntOp::Max { signed }.apply(&whole, &least, context)?;
    let clamped = IntOp::Min { signed }.apply(&raised, &greatest, context)?;
    one(Cast::Extend { signed }.apply(&clamped, stored, context)?.reshape(input.shape()))
}

fn dequantize(op: DequantizeCast, eval: &mut Eval) -> Evaluated {
    let ([input], context) = (eval.operands(), eval.context());
    let (own, Blocks { values, scales, zero_points }) =
        Blocks::new(op.input().ty(), input, context)?;
    let to_float = Cast::IntToFloat { signed: !own.stored().is_unsigned() };
    let floats = to_float.apply(&values, scales.element(), context)?;
    let centred = FloatOp::Sub(NEAREST).apply(&floats, &zero_points, context)?;
    one(FloatOp::Mul(NEAREST).apply(&centred, &scales, context)?.reshape(input.shape()))
}

/// `scast(scast(x))` → `x`, if that has the type of the result
fn storage_cast_back(op: StorageCast, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(op.input().defined_by::<StorageCast>()?.input())
}
