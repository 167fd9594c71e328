//! Holds rewrites that round differently to a bound on their error.
//!
//! Both programs run in the reference with f64 for every float, which beside their own formats is
//! exact arithmetic. What differs then is the rounding of new constants. Each such rounding moves a
//! result by at most one part in the format's precision of that result's *magnitude*: what the
//! program gives if nothing in it is negative.

use foldir_ir::{Attribute, Body, Module, Op, OpId, Place, Type};
use foldir_numeric::{Cast, Context, Element, FloatFormat, FloatUnary, Rounding, Tensor};
use foldir_passes::Narrowing;
use foldir_reference::{Call, Value, run_within};
use foldir_tosa::{Add, Clamp, Negate, Sub, Tanh};

use super::Finding;
use super::meaning::REFERENCE_STEPS;

const FORMATS: [FloatFormat; 3] = [FloatFormat::BF16, FloatFormat::F16, FloatFormat::F32];

/// The ops through which an error grows no faster than the magnitude.
const BOUNDED: &str = "func.func func.return tensor.cast arith.constant tosa.const tosa.const_shape \
    tosa.add tosa.sub tosa.mul tosa.abs tosa.negate tosa.tanh tosa.cast tosa.conv2d tosa.conv3d \
    tosa.depthwise_conv2d tosa.transpose_conv2d tosa.matmul tosa.avg_pool2d tosa.reduce_sum \
    tosa.reshape tosa.transpose tosa.slice tosa.tile tosa.pad tosa.concat tosa.gather";

/// A program and its rewritten form, ready to be compared.
pub(super) struct Comparison {
    before: Module,
    after: Module,
    magnitudes: Module,
    /// The greatest error, as a part of the magnitude.
    tolerance: f64,
}

impl Comparison {
    /// There is none if the error has no simple bound.
    pub(super) fn of(before: &Module, after: &Module) -> Option<Self> {
        let (mut is_bounded, mut precision) = (true, FloatFormat::F32.precision());
        before.body().walk_all(&mut |op| {
            let formats = op.results().map(|result| result.ty().element().float_format());
            let is_plain = |own: FloatFormat| FORMATS.contains(&own) || own == FloatFormat::F64;
            is_bounded &= (BOUNDED.split(' ').any(|name| name == op.name())
                || clamps_toward_zero(op))
                && (op.operands().is_empty()
                    || formats.clone().all(|own| own.is_some_and(is_plain)));
            precision = formats.flatten().map(FloatFormat::precision).fold(precision, u32::min);
        });
        after.body().walk_all(&mut |op| is_bounded &= !holds_subnormal(op));
        let tolerance = before.body().op_count() as f64 / f64::from(precision).exp2();
        let [before, after] = [before, after].map(|module| is_bounded.then(|| widened(module)));
        let mut magnitudes = before.clone()?;
        magnitudes.body_mut().nested_mut().for_each(drop_signs);
        Some(Self { before: before?, after: after?, magnitudes, tolerance })
    }

    /// Says whether the reference could run both.
    pub(super) fn check(&self, run: &Call, pipeline: &str) -> Result<bool, Finding> {
        let results = |module, change: fn(&Tensor) -> Option<Tensor>| {
            let arguments = run.arguments.iter().map(|own| {
                let changed = own.to_tensor().ok().and_then(|input| change(&input));
                changed.as_ref().map_or_else(|| own.clone(), Value::from)
            });
            let arguments: Vec<Value> = arguments.collect();
            let results =
                run_within(8 * REFERENCE_STEPS, module, &run.function, &arguments).ok()?;
            results.iter().map(|value| value.to_tensor().ok()).collect::<Option<Vec<_>>>()
        };
        let sizes = results(&self.magnitudes, |input| absolute(&wide(input)?));
        let Some((expected, sizes)) = results(&self.before, wide).zip(sizes) else {
            return Ok(false);
        };
        let actual = results(&self.after, wide);
        let is_near = |((a, b), size): ((&Tensor, &Tensor), &Tensor)| match a.element() {
            Element::Float(format) if a.shape() == b.shape() => {
                let mut numbers = a.iter().zip(b.iter()).zip(size.iter());
                numbers
                    .all(|((a, b), size)| self.allows([a, b, size].map(|own| format.to_f64(&own))))
            }
            _ => a == b,
        };
        if actual
            .as_ref()
            .is_some_and(|actual| expected.iter().zip(actual).zip(&sizes).all(is_near))
        {
            return Ok(true);
        }
        let (function, inputs, after) = (&run.function, &run.arguments, &self.after);
        Err(Finding::new(
            format_args!("{pipeline} strays too far"),
            format_args!(
                "@{function} on {inputs:?}\nexpected {expected:?}\ngot {actual:?}\n{after}"
            ),
        ))
    }

    /// An infinity or a NaN must stay what it is.
    fn allows(&self, [expected, actual, size]: [f64; 3]) -> bool {
        match expected.is_finite() && actual.is_finite() {
            true => !size.is_finite() || (expected - actual).abs() <= self.tolerance * size,
            false => expected == actual || (expected.is_nan() && actual.is_nan()),
        }
    }
}

fn clamps_toward_zero(op: Op<'_>) -> bool {
    let number = |bound: &Attribute| Some(bound.ty()?.float_format()?.to_f64(&bound.splat_bits()?));
    let bounds = op.to::<Clamp>().and_then(|op| number(op.min_val()).zip(number(op.max_val())));
    bounds.is_some_and(|(low, high)| low <= 0.0 && high >= 0.0)
}

/// Such a number's rounding error is not relative.
fn holds_subnormal(op: Op<'_>) -> bool {
    let Some(values) = op.constant_attribute().and_then(Attribute::to_tensor) else { return false };
    matches!(values.element(), Element::Float(format) if values.iter().any(|own| format.is_denormal(&own)))
}

fn wide(values: &Tensor) -> Option<Tensor> {
    Cast::Float(Rounding::NearestEven)
        .apply(values, Element::Float(FloatFormat::F64), &Context::default())
        .ok()
}

fn absolute(values: &Tensor) -> Option<Tensor> {
    FloatUnary::Abs.apply(values, &Context::default()).ok()
}

fn op_ids(body: &Body) -> Vec<OpId> {
    let mut ops = Vec::new();
    body.walk(|op| ops.push(op.id()));
    ops
}

fn change_attributes(body: &mut Body, op: OpId, change: impl Fn(&Attribute) -> Option<Attribute>) {
    for slot in 0..body.op(op).slots().len() {
        if let Some(new) = body.op(op).slot(slot).and_then(&change) {
            body.set_slot(op, slot, Some(new));
        }
    }
}

/// `module` in f64. It need not be valid, for only the reference sees it.
fn widened(module: &Module) -> Module {
    fn widen(body: &mut Body, widening: Narrowing) {
        body.nested_mut().for_each(|nested| widen(nested, widening));
        for op in op_ids(body) {
            change_attributes(body, op, |old| widening.attribute(old, |_| None).ok()?);
        }
        widening.retype_all(body);
    }
    let mut module = module.clone();
    for format in FORMATS {
        widen(module.body_mut(), Narrowing { from: Type::float(format), to: Type::F64 });
    }
    module
}

fn drop_signs(body: &mut Body) {
    for id in op_ids(body) {
        change_attributes(body, id, |old| {
            Attribute::from_tensor(old.ty()?, absolute(&old.to_tensor()?)?)
        });
        let op = body.op(id);
        if op.is::<Negate>() || op.is::<Tanh>() || op.is::<Clamp>() {
            body.replace(id, [op.operand(0).id()]);
        } else if op.is::<Sub>() {
            let sum =
                body.insert(Place::Before(id), Add::new(op.operand(0), op.operand(1), op.ty()));
            body.replace(id, [body.op(sum).result_at(0).id()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(factor: &str) -> Module {
        let text = format!(
            "func.func @f(%x: tensor<f32>) -> tensor<f32> {{
               %k = arith.constant dense<{factor}> : tensor<f32>
               %shift = arith.constant dense<0> : tensor<1xi8>
               %y = tosa.mul %x, %k, %shift : (tensor<f32>, tensor<f32>, tensor<1xi8>) -> tensor<f32>
               return %y : tensor<f32>
             }}"
        );
        Module::parse(&text, &foldir::registry()).unwrap()
    }

    #[test]
    fn one_rounding_passes_and_a_hundred_or_a_lost_nan_do_not() {
        let passes = |before: &str, after: &str, input: f64| {
            let (before, format) = (times(before), FloatFormat::F32);
            let input = Tensor::scalar(Element::Float(format), format.from_f64(input).unwrap());
            let run = Call::run(REFERENCE_STEPS, &before, "f", vec![Value::from(&input)]);
            Comparison::of(&before, &times(after)).unwrap().check(&run, "planted") == Ok(true)
        };
        assert!(passes("1.5", "1.5000001", -3.0));
        assert!(!passes("1.5", "1.50001", -3.0));
        assert!(!passes("0.0", "1.0", f64::INFINITY));
    }
}
