//! The functions of complex numbers that are only approximated.
//!
//! They are computed in `f64` with `libm`, so each gives the same bits on every CPU.

use libm::{atan2, cos, cosh, exp, expm1, hypot, log, log1p, sin, sinh, sqrt, tan};

use crate::elementwise::held;
use crate::{Element, Fault, FloatFormat, Int, Operation, Outcome};

type Complex = [f64; 2];

/// A function of complex numbers, on its principal branch.
///
/// Libraries disagree about infinities and NaNs, so none is supported in a complex operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComplexFunction {
    /// The distance from zero, as a float.
    Abs,
    /// The angle to the positive real axis, as a float.
    Angle,
    /// `z / abs(z)`, and zero for zero.
    Sign,
    /// The square root.
    Sqrt,
    /// `1 / sqrt(z)`.
    Rsqrt,
    /// The natural exponential.
    Exp,
    /// `exp(z) - 1`.
    ExpM1,
    /// The natural logarithm.
    Log,
    /// `log(1 + z)`.
    Log1p,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// The tangent.
    Tan,
    /// The hyperbolic tangent.
    Tanh,
    /// The quotient of two.
    Div,
    /// One to the power of another.
    Pow,
    /// One to the power of a signed integer.
    WholePower,
    /// `-i log((x + iy) / sqrt(x² + y²))`, of `y` and `x`.
    Atan2,
}

impl ComplexFunction {
    /// The function of numbers whose parts have `format`.
    pub fn on(self, format: FloatFormat) -> Operation {
        let parts = Parts(format);
        let whole = Element::Complex(format);
        let real = |function: fn(Complex) -> f64| {
            Operation::custom(Element::Float(format), move |[z]| {
                held(format.from_f64(function(parts.read(z)?))).map(Some)
            })
        };
        let unary = |function: fn(Complex) -> Complex| {
            Operation::custom(whole, move |[z]| parts.write(function(parts.read(z)?)))
        };
        let binary = |function: fn(Complex, Complex) -> Complex| {
            Operation::custom(whole, move |[z, w]| {
                parts.write(function(parts.read(z)?, parts.read(w)?))
            })
        };
        match self {
            Self::Abs => real(|[a, b]| hypot(a, b)),
            Self::Angle => real(|[a, b]| atan2(b, a)),
            Self::Sign => unary(sign),
            Self::Sqrt => unary(root),
            Self::Rsqrt => unary(|z| quotient([1.0, 0.0], root(z))),
            Self::Exp => unary(exponential),
            Self::ExpM1 => {
                unary(|[a, b]| [expm1(a) * cos(b) - 2.0 * square(sin(b / 2.0)), exp(a) * sin(b)])
            }
            Self::Log => unary(logarithm),
            Self::Log1p => unary(logarithm_of_one_plus),
            Self::Sin => unary(|[a, b]| [sin(a) * cosh(b), cos(a) * sinh(b)]),
            Self::Cos => unary(|[a, b]| [cos(a) * cosh(b), -sin(a) * sinh(b)]),
            Self::Tan => unary(|z| over_i(hyperbolic_tangent(times_i(z)))),
            Self::Tanh => unary(hyperbolic_tangent),
            Self::Div => binary(quotient),
            Self::Pow => binary(power),
            Self::Atan2 => binary(angle_of_point),
            Self::WholePower => Operation::custom(whole, move |[z, exponent]| {
                let exponent = exponent.to_i64().ok_or(Fault::limit("the size of an exponent"))?;
                parts.write(whole_power(parts.read(z)?, exponent))
            }),
        }
    }
}

/// The format of a number's parts.
#[derive(Clone, Copy)]
struct Parts(FloatFormat);

impl Parts {
    fn read(self, number: &Int) -> Result<Complex, Fault> {
        match self.0.width() {
            ..=64 => finite(self.0.parts(number).map(|part| self.0.to_f64(&part))),
            _ => Err(Fault::unsupported("an elementary function of floats wider than f64")),
        }
    }

    fn write(self, number: Complex) -> Outcome {
        let [real, imaginary] = number.map(|part| held(self.0.from_f64(part)));
        let rounded = self.0.complex(&real?, &imaginary?);
        finite(number).and(self.read(&rounded)).map(|_| Some(rounded))
    }
}

fn finite(number: Complex) -> Result<Complex, Fault> {
    if number.iter().all(|part| part.is_finite()) {
        return Ok(number);
    }
    Err(Fault::unsupported("a complex function that takes or gives an infinity or a NaN"))
}

fn square(x: f64) -> f64 {
    x * x
}

fn times_i([a, b]: Complex) -> Complex {
    [-b, a]
}

fn over_i([a, b]: Complex) -> Complex {
    [b, -a]
}

fn sum([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a + c, b + d]
}

fn product([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, b * c + a * d]
}

/// `number` over the size of its larger part, with that size. Its squares neither overflow nor vanish.
fn normalized(number: Complex) -> (Complex, f64) {
    let size = number[0].abs().max(number[1].abs());
    if size == 0.0 { (number, size) } else { (number.map(|part| part / size), size) }
}

/// Smith's method, which squares nothing.
fn quotient([a, b]: Complex, [c, d]: Complex) -> Complex {
    if c.abs() < d.abs() {
        return quotient([b, -a], [d, -c]);
    }
    let ratio = d / c;
    let divisor = c + d * ratio;
    // An infinite divisor would make a wrong zero.
    let divisor = if divisor.is_finite() { divisor } else { f64::NAN };
    [(a + b * ratio) / divisor, (b - a * ratio) / divisor]
}

fn sign(number: Complex) -> Complex {
    let ([a, b], size) = normalized(number);
    if size == 0.0 { number } else { [a, b].map(|part| part / hypot(a, b)) }
}

fn root(number @ [_, imaginary]: Complex) -> Complex {
    let ([a, b], size) = normalized(number);
    let larger = sqrt(size) * sqrt((a.abs() + hypot(a, b)) / 2.0);
    match a < 0.0 {
        _ if size == 0.0 => [0.0, imaginary],
        true => [imaginary.abs() / (2.0 * larger), larger.copysign(imaginary)],
        false => [larger, imaginary / (2.0 * larger)],
    }
}

fn exponential([a, b]: Complex) -> Complex {
    [exp(a) * cos(b), exp(a) * sin(b)]
}

fn logarithm(number: Complex) -> Complex {
    let ([a, b], size) = normalized(number);
    [log(size) + log1p(square(a.abs().min(b.abs()))) / 2.0, atan2(number[1], number[0])]
}

fn logarithm_of_one_plus([a, b]: Complex) -> Complex {
    if hypot(a, b) > 0.5 {
        return logarithm([1.0 + a, b]);
    }
    [log1p(a * (2.0 + a) + square(b)) / 2.0, atan2(b, 1.0 + a)]
}

/// Kahan's form, which subtracts nothing.
fn hyperbolic_tangent([a, b]: Complex) -> Complex {
    /// From here on the real part rounds to 1.
    const SATURATED: f64 = 22.0;
    if a.abs() > SATURATED {
        return [1f64.copysign(a), 4.0 * sin(b) * cos(b) * exp(-2.0 * a.abs())];
    }
    let secant_squared = 1.0 + square(tan(b));
    let divisor = 1.0 + secant_squared * square(sinh(a));
    [secant_squared * cosh(a) * sinh(a) / divisor, tan(b) / divisor]
}

fn power(base: Complex, exponent: Complex) -> Complex {
    match (base, exponent) {
        (_, [0.0, 0.0]) => [1.0, 0.0],
        ([0.0, 0.0], [real, 0.0]) if real > 0.0 => [0.0, 0.0],
        _ => exponential(product(exponent, logarithm(base))),
    }
}

fn whole_power(base: Complex, exponent: i64) -> Complex {
    let base = if exponent < 0 { quotient([1.0, 0.0], base) } else { base };
    let count = exponent.unsigned_abs();
    (0..u64::BITS - count.leading_zeros()).rev().fold([1.0, 0.0], |power, place| {
        let squared = product(power, power);
        if count >> place & 1 == 1 { product(squared, base) } else { squared }
    })
}

fn angle_of_point(y: Complex, x: Complex) -> Complex {
    let size = normalized(x).1.max(normalized(y).1);
    let [x, y] = [x, y].map(|number| number.map(|part| part / size));
    over_i(logarithm(quotient(sum(x, times_i(y)), root(sum(product(x, x), product(y, y))))))
}
