//! The ops that compute each element from the elements at its position.

use std::cmp::Ordering;

use foldir_ir::numeric::Element;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::kind::{Kind, Side};
use super::{broadcast_shape, rescale};
use crate::real::{Real, Rounding};
use crate::step::Step;
use crate::{Latitude, Outcome, Scalar, Value, require, undefined, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let (from, to) = (Kind::of_operand(step, 0)?, Kind::of(step.op.ty())?);
    let operands = &step.operands[..];
    match (name, operands) {
        ("cast", [x]) => {
            let from = from.unsigned_if(step.is_set("input_unsigned") && !from.is_float());
            map(step, [x], |[x]| to.cast(x, from))
        }
        ("clamp", [x]) => {
            let (low, high) = (step.attribute("min_val")?, step.attribute("max_val")?);
            let (low, high) = (step.constant(&low)?, step.constant(&high)?);
            let (low, high) = (low.only()?, high.only()?);
            require(to.compare(low, high).is_some_and(Ordering::is_le), "the range is empty")?;
            let (max, min) = (Side::of(step, "max"), Side::of(step, "min"));
            map(step, [x], |[x]| to.extreme(min, &to.extreme(max, x, low)?, high))
        }
        ("negate", [x, input_zp, output_zp]) => {
            let (input_zp, output_zp) = (from.zero_point(input_zp)?, to.zero_point(output_zp)?);
            let wide = Kind::signed(Element::Int(to.element.width().max(32)));
            derive(step, [x], |[x]| {
                if to.is_float() {
                    return Ok(to.round(&x.real().negated()));
                }
                let negated = wide.fitting(from.int(input_zp) - from.int(x))?;
                Ok(to.clipped(negated.signed() + to.int(output_zp)))
            })
        }
        ("mul", [a, b, shift]) => {
            let shift = shift.only()?.to_i64()?;
            require(shift == 0 || (from.is_int(32) && (1..64).contains(&shift)), "a bad shift")?;
            derive(step, [a, b], |[a, b]| match shift {
                0 => to.multiply(&to.cast(a, from)?, &to.cast(b, from)?),
                _ => to.fitting((from.int(a) * from.int(b) + (1i64 << (shift - 1))) >> shift),
            })
        }
        ("table", [x, table]) => map(step, [x], |[x]| look_up(to, table, x)),
        ("apply_scale", [x, multiplier, shift]) => {
            let mode = step.case("rounding_mode")?;
            derive(step, [x, multiplier, shift], |[x, multiplier, shift]| {
                let is_32 = x.element().width() <= 32;
                let scaled = rescale::scale(x.signed(), multiplier, shift, is_32, mode)?;
                Ok(to.fitting(scaled.signed())?.allowing(scaled.latitude()))
            })
        }
        ("select", [condition, a, b]) => map(step, [condition, a, b], |[c, a, b]| c.select(a, b)),
        ("add", [a, b]) => map(step, [a, b], |[a, b]| to.add(a, b)),
        ("sub", [a, b]) => map(step, [a, b], |[a, b]| to.subtract(a, b)),
        ("maximum" | "minimum", [a, b]) => {
            let side = Side::of(step, name);
            map(step, [a, b], |[a, b]| to.extreme(side, a, b))
        }
        ("equal" | "greater" | "greater_equal", [a, b]) => derive(step, [a, b], |[a, b]| {
            Ok(Scalar::bool(match from.compare(a, b) {
                Some(Ordering::Equal) => name != "greater",
                Some(Ordering::Greater) => name != "equal",
                _ => false,
            }))
        }),
        ("intdiv", [a, b]) => map(step, [a, b], |[a, b]| {
            let divisor = to.int(b.decisive()?);
            require(!divisor.is_zero(), "division by zero")?;
            Scalar::derive(to.element, &[a], || to.fitting(to.int(a) / divisor))
        }),
        ("pow", [a, b]) if to.is_float() => derive(step, [a, b], |[a, b]| {
            approximate(to, libm::pow(a.real().to_f64(), b.real().to_f64()))
        }),
        (_, [x]) if to.is_float() => derive(step, [x], |[x]| float_unary(to, name, &x.real())),
        (_, [x]) => derive(step, [x], |[x]| int_unary(to, name, x)),
        (_, [a, b]) if !to.is_float() => {
            derive(step, [a, b], |[a, b]| bitwise(to, name, step.is_set("round"), a, b))
        }
        _ => Err(step.unknown()),
    }
}

/// Applies `function` at each position of `operands`, once they are broadcast.
fn map<const N: usize>(
    step: &Step<'_>,
    operands: [&Value; N],
    function: impl Fn([&Scalar; N]) -> Outcome<Scalar>,
) -> Outcome<Value> {
    let shapes = operands.map(Value::shape);
    require(shapes.iter().all(|shape| shape.len() == shapes[0].len()), "the ranks differ")?;
    step.tabulate(&broadcast_shape(&shapes)?, |at| {
        let scalars = operands.iter().map(|x| x.broadcast_at(at)).collect::<Outcome<Vec<_>>>()?;
        function(std::array::from_fn(|operand| scalars[operand]))
    })
}

/// Like [`map`], for a `function` that knows nothing of poison and latitude.
fn derive<const N: usize>(
    step: &Step<'_>,
    operands: [&Value; N],
    function: impl Fn([&Scalar; N]) -> Outcome<Scalar>,
) -> Outcome<Value> {
    let element = step.element()?;
    map(step, operands, |scalars| Scalar::derive(element, &scalars, || function(scalars)))
}

fn float_unary(kind: Kind, name: &str, x: &Real) -> Outcome<Scalar> {
    let whole = |rounding| {
        let whole = x.in_units(0, rounding).map_or_else(|| x.clone(), Real::from_int);
        Ok(kind.round(&whole.with_sign(x.is_negative())))
    };
    let function: fn(f64) -> f64 = match name {
        "abs" => return Ok(kind.round(&x.clone().with_sign(false))),
        "ceil" => return whole(Rounding::Upward),
        "floor" => return whole(Rounding::Downward),
        "reciprocal" => return Ok(kind.round(&Real::from_int(1).divide(x))),
        "rsqrt" => |x| 1.0 / libm::sqrt(x),
        "exp" => libm::exp,
        "log" => libm::log,
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tanh" => libm::tanh,
        "erf" => libm::erf,
        "sigmoid" => |x| libm::exp(x.min(0.0)) / (1.0 + libm::exp(-x.abs())),
        _ => return Err(unsupported(name)),
    };
    approximate(kind, function(x.to_f64()))
}

/// The specification also lets a denormal result be flushed to zero.
fn approximate(kind: Kind, value: f64) -> Outcome<Scalar> {
    let result = Scalar::approximate(kind.element, value)?;
    Ok(match result.latitude() {
        Latitude::Within(distance) if result.is_denormal() => {
            let flushed = result.real().to_f64().abs();
            result.allowing(Latitude::Within(distance.max(flushed)))
        }
        _ => result,
    })
}

fn int_unary(kind: Kind, name: &str, x: &Scalar) -> Outcome<Scalar> {
    match name {
        "abs" => kind.fitting(kind.int(x).abs()),
        "bitwise_not" | "logical_not" => Ok(kind.number(!x.signed())),
        "clz" => Ok(kind.number(u64::from(kind.element.width()) - x.unsigned().bits())),
        _ => Err(unsupported(name)),
    }
}

fn bitwise(kind: Kind, name: &str, rounds: bool, a: &Scalar, b: &Scalar) -> Outcome<Scalar> {
    let distance = || {
        let distance = kind.int(b).to_u32().filter(|&distance| distance < kind.element.width());
        distance.ok_or_else(|| undefined("a shift is out of range"))
    };
    Ok(kind.number(match name {
        "bitwise_and" | "logical_and" => a.unsigned() & b.unsigned(),
        "bitwise_or" | "logical_or" => a.unsigned() | b.unsigned(),
        "bitwise_xor" | "logical_xor" => a.unsigned() ^ b.unsigned(),
        "logical_left_shift" => a.unsigned() << distance()?,
        "logical_right_shift" => a.unsigned() >> distance()?,
        "arithmetic_right_shift" => {
            let by = distance()?;
            (kind.int(a) >> by) + u8::from(rounds && by > 0 && a.unsigned().bit((by - 1).into()))
        }
        _ => return Err(unsupported(name)),
    }))
}

/// An entry of a table of 256, or a point between two entries of a table of 513.
fn look_up(to: Kind, table: &Value, x: &Scalar) -> Outcome<Scalar> {
    let position = x.signed().to_i64().unwrap_or(0);
    Scalar::derive(to.element, &[x], || match (x.element(), table.shape()) {
        (Element::Int(8), [256]) => {
            to.cast(table.at(&[position + 128])?, Kind::signed(table.element()))
        }
        (Element::Int(16), [513]) => {
            let entry = (position + 32768) >> 7;
            let (base, next) = (table.at(&[entry])?, table.at(&[entry + 1])?);
            Scalar::derive(to.element, &[base, next], || {
                let slope = Kind::signed(Element::Int(16)).subtract(next, base)?.signed();
                Ok(to.number((base.signed() << 7u8) + slope * BigInt::from(position & 0x7f)))
            })
        }
        (Element::Int(8 | 16), _) => Err(undefined("the table has the wrong length")),
        _ => Err(unsupported("a table for this type")),
    })
}
