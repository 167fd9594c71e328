//! Arithmetic on complex numbers.

mod function;

pub use self::function::ComplexFunction;
use crate::elementwise::held;
use crate::{Element, Fault, FloatFormat, FloatOp, Int, Operation, Rounding};

/// An operation on complex numbers that is defined to the last bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComplexOp {
    /// The number whose parts are two floats.
    Create,
    /// The real part.
    Real,
    /// The imaginary part.
    Imaginary,
    /// The number with both signs flipped.
    Neg,
    /// The number with the sign of its imaginary part flipped.
    Conjugate,
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// `(ac - bd) + (bc + ad)i`, with each product and sum rounded.
    Mul,
    /// Whether both parts are equal.
    Equal,
    /// Whether either part differs, or is a NaN.
    NotEqual,
}

impl ComplexOp {
    /// The operation on numbers whose parts have `format`.
    pub fn on(self, format: FloatFormat) -> Operation {
        let (whole, part) = (Element::Complex(format), Element::Float(format));
        match self {
            Self::Create => Operation::custom(whole, move |[a, b]| Ok(Some(format.complex(a, b)))),
            Self::Real | Self::Imaginary => Operation::custom(part, move |[z]| {
                let [real, imaginary] = format.parts(z);
                Ok(Some(if self == Self::Real { real } else { imaginary }))
            }),
            Self::Neg | Self::Conjugate => Operation::custom(whole, move |[z]| {
                let [real, imaginary] = format.parts(z);
                let real = if self == Self::Neg { held(format.negate(&real))? } else { real };
                Ok(Some(format.complex(&real, &held(format.negate(&imaginary))?)))
            }),
            Self::Add | Self::Sub | Self::Mul => Operation::custom(whole, move |[z, w]| {
                let [real, imaginary] = self.combine(format, &format.parts(z), &format.parts(w))?;
                Ok(Some(format.complex(&real, &imaginary)))
            }),
            Self::Equal | Self::NotEqual => Operation::custom(Element::BOOL, move |[z, w]| {
                let mut pairs = format.parts(z).into_iter().zip(format.parts(w));
                let are_equal =
                    pairs.all(|(x, y)| format.compare(&x, &y).is_some_and(|o| o.is_eq()));
                Ok(Some(Int::from_bool(are_equal == (self == Self::Equal))))
            }),
        }
    }

    fn combine(
        self,
        format: FloatFormat,
        [a, b]: &[Int; 2],
        [c, d]: &[Int; 2],
    ) -> Result<[Int; 2], Fault> {
        let [add, sub, mul] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul]
            .map(|op| move |x: &Int, y: &Int| op(Rounding::NearestEven).scalar(format, x, y));
        Ok(match self {
            Self::Add => [add(a, c)?, add(b, d)?],
            Self::Sub => [sub(a, c)?, sub(b, d)?],
            _ => [sub(&mul(a, c)?, &mul(b, d)?)?, add(&mul(b, c)?, &mul(a, d)?)?],
        })
    }
}
