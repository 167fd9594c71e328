//! Numbers that tend to expose a wrong rewrite.

use fastrand::Rng;
use foldhash::HashSet;
use foldir_ir::{Attribute, Op};
use foldir_numeric::{Element, FloatFormat, Int, Rounding};

/// How many elements are taken from one constant, and how many numbers from all the code.
const MAX_PER_CONSTANT: usize = 4;
const MAX_FROM_CODE: usize = 256;

/// The precisions of the usual float formats.
const PRECISIONS: [u32; 6] = [3, 4, 8, 11, 24, 53];

/// A kind of number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Small enough to be an index, a shift or an activation.
    Moderate,
    /// At an end of the type's range, or otherwise special.
    Edge,
    /// Near a constant in the code.
    Derived,
    /// Next to the halfway point between two floats.
    Tie,
    Random,
}

impl Kind {
    pub(super) const ALL: [Self; 5] =
        [Self::Moderate, Self::Edge, Self::Derived, Self::Tie, Self::Random];
}

pub(super) struct Numbers {
    pub(super) rng: Rng,
    from_code: Vec<(Element, Int)>,
    /// Whether to try other NaNs than the usual one. Arithmetic need not keep their bits.
    varies_nans: bool,
}

impl Numbers {
    pub(super) fn new(ops: &[Op<'_>], varies_nans: bool, seed: u64) -> Self {
        let constants =
            ops.iter().flat_map(|op| op.attribute_values()).filter_map(Attribute::to_tensor);
        let numbers = constants.flat_map(|constant| {
            let count = constant.len().min(MAX_PER_CONSTANT);
            (0..count).map(move |index| (constant.element(), constant.get(index)))
        });
        let mut seen = HashSet::default();
        let from_code =
            numbers.filter(|own| seen.insert(own.clone())).take(MAX_FROM_CODE).collect();
        Self { rng: Rng::with_seed(seed), from_code, varies_nans }
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// A number of this kind. Moderate integers are below `bound`, and not negative.
    pub(super) fn next(&mut self, element: Element, kind: Kind, bound: u64) -> Int {
        match element {
            Element::Int(0) => Int::zero(0),
            Element::Int(width) if kind == Kind::Moderate => {
                Int::from_u64(width, self.rng.u64(..bound))
            }
            Element::Int(width) => self.int(width, kind),
            Element::Complex(part) => {
                let [real, imaginary] =
                    [(); 2].map(|()| self.next(Element::Float(part), kind, bound));
                part.complex(&real, &imaginary)
            }
            Element::Float(format) => {
                let bits = self.float(format, kind).unwrap_or_else(|| self.random(format.width()));
                let is_replaced = !self.varies_nans && format.is_nan(&bits);
                format.nan().filter(|_| is_replaced).unwrap_or(bits)
            }
        }
    }

    fn random(&mut self, width: u32) -> Int {
        let mut bytes = vec![0; width.div_ceil(8) as usize];
        self.rng.fill(&mut bytes);
        Int::from_le_bytes(width, &bytes)
    }

    /// `value`, or one of its neighbours.
    fn near(&mut self, value: &Int) -> Int {
        let step = self.pick(&[0, 0, 1, -1]);
        value.wrapping_add(&Int::from_i64(value.width(), step))
    }

    fn int(&mut self, width: u32, kind: Kind) -> Int {
        let power = |exponent: u32| Int::one(width).shl(exponent);
        let (zero, min) = (Int::zero(width), Int::signed_min(width));
        let value = match kind {
            Kind::Derived if let Some(constant) = self.int_from_code(width) => {
                // The input that takes a sum or a product with the constant to an edge.
                let other = self.int_from_code(width).unwrap_or(zero.clone());
                let base = self.pick(&[&zero, &zero, &min, &other]).clone();
                let quotient = base.div_rem(&constant, self.rng.bool()).map(|(own, _)| own);
                let (sum, difference) =
                    (base.wrapping_add(&constant), base.wrapping_sub(&constant));
                self.pick(&[sum, difference, quotient.unwrap_or(constant)])
            }
            Kind::Tie => {
                let (top, precision) = (self.rng.u32(..width), self.pick(&PRECISIONS));
                power(top).or(&top.checked_sub(precision).map_or(zero, power))
            }
            Kind::Random => {
                let (bits, shift) = (self.random(width), self.rng.u32(..width));
                return if self.rng.bool() { bits } else { bits.ashr(shift) };
            }
            _ => {
                let (bit, count) =
                    (power(self.rng.u32(..width)), Int::from_u64(width, width.into()));
                self.pick(&[&zero, &zero, &min, &min, &bit, &bit.wrapping_neg(), &count]).clone()
            }
        };
        self.near(&value)
    }

    fn int_from_code(&mut self, width: u32) -> Option<Int> {
        match self.rng.choice(&self.from_code)? {
            (Element::Complex(_), _) => None,
            (Element::Int(_), bits) => Some(bits.sign_extend(width)),
            (Element::Float(own), bits) => own.to_int(bits, width, true, Rounding::TowardZero),
        }
    }

    /// There is none if the format lacks the number that was chosen.
    fn float(&mut self, format: FloatFormat, kind: Kind) -> Option<Int> {
        let (width, nearest) = (format.width(), Rounding::NearestEven);
        let magnitude = match kind {
            Kind::Moderate => format.from_f64(self.rng.f64() * 2.0)?,
            Kind::Random if self.rng.bool() => self.random(width),
            Kind::Random => format.from_f64(self.rng.f64() * 2f64.powi(self.rng.i32(0..35)))?,
            Kind::Derived if let Some((element, bits)) = self.rng.choice(&self.from_code) => {
                let constant = match *element {
                    Element::Int(_) => format.from_int(bits, true, nearest),
                    Element::Float(own) => own.convert(bits, format, nearest),
                    Element::Complex(own) => own.convert(&own.parts(bits)[0], format, nearest),
                };
                self.near(&constant?)
            }
            Kind::Tie => {
                let (half, scale) = (-(self.pick(&PRECISIONS) as i32), self.rng.i32(-2..26));
                self.near(&format.from_f64((1.0 + 2f64.powi(half)) * 2f64.powi(scale))?)
            }
            Kind::Edge | Kind::Derived => match self.rng.u8(..8) {
                0 | 1 => format.zero(false)?,
                2 => format.infinity(false)?,
                3 => self.near(&format.nan()?),
                4 => self.pick(&[format.largest(), Int::one(width)]),
                5 => {
                    let end_of_integers = 2f64.powi(self.pick(&[7, 8, 15, 16, 31, 32, 63, 64]));
                    self.near(&format.from_f64(end_of_integers)?)
                }
                _ => format.from_f64(f64::from(self.rng.u8(1..8)) / 2.0)?,
            },
        };
        Some(format.negate(&magnitude).filter(|_| self.rng.bool()).unwrap_or(magnitude))
    }
}
