//! The complex dialect.

use foldir_ir::TypeKind;
use foldir_ir::numeric::Element;
use num_complex::Complex64;
use num_traits::ToPrimitive;

use super::real::{Real, Rounding};
use super::step::Step;
use super::{Latitude, Outcome, Scalar, Value, unsupported};

/// The sizes between which the textbook formulas are accurate.
const MODERATE: std::ops::RangeInclusive<f64> = 1e-3..=100.0;

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    // This alone may have any type.
    if name == "bitcast" && step.op.operand(0).ty() == step.op.ty() {
        return Ok(step.operands[0].clone());
    }
    on_scalars(step, name).map(Value::from)
}

fn on_scalars(step: &Step<'_>, name: &str) -> Outcome<Scalar> {
    let element = step.element()?;
    let operands = step.operands.iter().map(|value| value.only()).collect::<Outcome<Vec<_>>>()?;
    let join = |[real, imaginary]: [Scalar; 2]| Scalar::from_parts(element, [&real, &imaginary]);
    let format = match (name, step.op.operands().next().map(|first| first.ty().kind())) {
        ("constant", _) => {
            let value = step.attribute("value")?;
            let part = |at: usize| {
                step.constant(&value.as_array().unwrap_or_default()[at])?.only().cloned()
            };
            return Ok(join([part(0)?, part(1)?]));
        }
        ("create", _) => return Ok(Scalar::from_parts(element, [operands[0], operands[1]])),
        ("bitcast", _) if element.width() == operands[0].element().width() => {
            let result = operands[0].bitcast(element);
            let is_loose = matches!(result.latitude(), Latitude::PartsWithin(..));
            return Ok(if is_loose { result.allowing(Latitude::Any) } else { result });
        }
        (_, Some(TypeKind::Complex(part))) => part.float_format().ok_or_else(|| step.unknown())?,
        _ => return Err(step.unknown()),
    };
    let ([a, b], [c, d]) = (operands[0].parts(format), operands[operands.len() - 1].parts(format));
    let round = |real: Real| Scalar::nearest(Element::Float(format), &real);
    let sum = |x: &Scalar, y: &Scalar| round(x.real().add(&y.real(), Rounding::NearestEven));
    let product = |x: &Scalar, y: &Scalar| round(x.real().multiply(&y.real()));
    let equals =
        |x: &Scalar, y: &Scalar| x.real().compare(&y.real()).is_some_and(|order| order.is_eq());
    match name {
        "re" => return Ok(a),
        "im" => return Ok(b),
        "neg" => return Ok(join([a.negated(), b.negated()])),
        "conj" => return Ok(join([a, b.negated()])),
        _ => {}
    }
    Scalar::derive(element, &operands, || {
        let [z, w] =
            [[&a, &b], [&c, &d]].map(|[x, y]| Complex64::new(x.real().to_f64(), y.real().to_f64()));
        Ok(match name {
            "add" => join([sum(&a, &c), sum(&b, &d)]),
            "sub" => join([sum(&a, &c.negated()), sum(&b, &d.negated())]),
            "mul" => join([
                sum(&product(&a, &c), &product(&b, &d).negated()),
                sum(&product(&b, &c), &product(&a, &d)),
            ]),
            "eq" | "neq" => Scalar::bool((equals(&a, &c) && equals(&b, &d)) == (name == "eq")),
            "abs" | "angle" if !z.is_finite() => {
                return Err(unsupported("an infinite complex number"));
            }
            "abs" => Scalar::approximate(element, z.norm())?,
            "angle" => Scalar::approximate(element, z.arg())?,
            _ => {
                let value = function(name, z, w, operands[operands.len() - 1])?;
                let [real, imaginary] =
                    [value.re, value.im].map(|part| round(Real::from_f64(part)));
                // A compiler rounds each of the steps that it takes.
                let distance =
                    16.0 * real.last_place().max(imaginary.last_place()) + 1e-9 * value.norm();
                if format.width() > 64
                    || real.real().is_infinite()
                    || imaginary.real().is_infinite()
                {
                    return Err(unsupported("a complex function in this format"));
                }
                let result = join([real, imaginary]);
                let is_exact = result.latitude() == Latitude::Exact;
                if is_exact {
                    result.allowing(Latitude::PartsWithin(format, distance))
                } else {
                    result
                }
            }
        })
    })
}

/// A function of `z`, or of `z` and the last operand, which is `w` if it is complex.
fn function(name: &str, z: Complex64, w: Complex64, last: &Scalar) -> Outcome<Complex64> {
    let moderate = |number: Complex64| match MODERATE.contains(&number.norm()) {
        true => Ok(number),
        false => Err(unsupported("a complex function of a very large or small number")),
    };
    // The side of a branch cut is not defined where a formula has several steps.
    let off_cut = |number: Complex64| match number.re > 0.0 || number.im.abs() > 1e-6 {
        true => moderate(number),
        false => Err(unsupported("a complex function on its branch cut")),
    };
    let (z, i) = (moderate(z)?, Complex64::I);
    moderate(match name {
        "sign" => z / z.norm(),
        "sqrt" => z.sqrt(),
        "rsqrt" => z.sqrt().inv(),
        "exp" => z.exp(),
        "expm1" => z.exp() - 1.0,
        "log" => z.ln(),
        "log1p" => Complex64::new(1.0 + z.re, z.im).ln(),
        "sin" => z.sin(),
        "cos" => z.cos(),
        "tan" => z.tan(),
        "tanh" => z.tanh(),
        "div" => z / moderate(w)?,
        "pow" => (moderate(w)? * z.ln()).exp(),
        "powi" => z.powi(last.signed().to_i8().ok_or_else(|| unsupported("a large power"))?.into()),
        "atan2" => -i * off_cut((moderate(w)? + i * z) / off_cut(w * w + z * z)?.sqrt())?.ln(),
        _ => return Err(unsupported(name)),
    })
}
