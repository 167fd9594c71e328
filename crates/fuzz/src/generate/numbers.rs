//! Numbers that break folders, and how they are written.

use foldir_numeric::{Element, FloatFormat, Int, Rounding};
use itertools::Itertools;

use super::Generator;
use super::types::{BOOL, Container, Scalar, Type};

/// Which numbers a constant or an argument may hold.
#[derive(Clone, Debug)]
pub(super) enum Domain {
    Any,
    NonZero,
    /// The numbers that rules look for, and those that prove them wrong.
    Landmarks,
    /// Integers between two bounds, or their nearest floats.
    Between(i64, i64),
    /// These elements, on every input.
    Exactly(Vec<i64>),
}

impl Generator {
    /// The elements of a value of type `ty`. A single one stands for a splat.
    pub(super) fn elements(&mut self, ty: &Type, domain: &Domain) -> Vec<Int> {
        let element = ty.element.storage();
        if let Domain::Exactly(values) = domain {
            return values.iter().map(|&value| from_i64(element, value)).collect();
        }
        if ty.count() == 1 || self.dice.chance(self.leanings.splats) {
            return vec![self.number(element, domain)];
        }
        let palette = (0..ty.count().min(251)).map(|_| self.number(element, domain)).collect_vec();
        let rest = (palette.len()..ty.count()).map(|_| self.dice.pick(&palette)).collect_vec();
        [palette, rest].concat()
    }

    pub(super) fn number(&mut self, element: Element, domain: &Domain) -> Int {
        match *domain {
            Domain::Between(low, high) => {
                let inside = self.dice.int(low..=high);
                from_i64(element, self.dice.pick(&[low, high, inside, inside, inside]))
            }
            Domain::NonZero => Some(self.any_number(element))
                .filter(|number| !number.is_zero())
                .unwrap_or_else(|| from_i64(element, 1)),
            Domain::Landmarks => self.landmark(element),
            Domain::Any | Domain::Exactly(_) => self.any_number(element),
        }
    }

    fn any_number(&mut self, element: Element) -> Int {
        if self.dice.chance(self.leanings.small_numbers) {
            let small = self.dice.int(-9..=9);
            return from_i64(element, self.dice.pick(&[0, 1, small, small]));
        }
        let related = self.dice.chance(25).then(|| self.related_number(element)).flatten();
        let number = related.unwrap_or_else(|| match element {
            Element::Int(width) => self.hard_int(width),
            Element::Float(format) => self.hard_float(format),
            Element::Complex(part) => part.complex(&self.hard_float(part), &self.hard_float(part)),
        });
        self.numbers.push((element, number.clone()));
        number
    }

    /// A number that the function already has, its negation or a neighbour.
    fn related_number(&mut self, element: Element) -> Option<Int> {
        let (earlier_element, earlier) = self.dice.recent(&self.numbers)?;
        let (width, step) = (element.width(), self.dice.pick(&[0, 0, 1, -1]));
        let stepped = |bits: &Int| bits.wrapping_add(&Int::from_i64(width, step));
        match (earlier_element, element) {
            (Element::Int(_), Element::Int(_)) => {
                let same = Int::from_i64(width, earlier.to_i64()?);
                Some(stepped(&if self.dice.chance(30) { same.wrapping_neg() } else { same }))
            }
            (Element::Float(from), Element::Float(to)) => {
                let same = from.convert(&earlier, to, Rounding::NearestEven)?;
                match self.dice.chance(30) {
                    true => to.negate(&same),
                    // Not every pattern of its bits is a number.
                    false if to == FloatFormat::F80 => Some(same),
                    false => Some(stepped(&same)),
                }
            }
            _ => None,
        }
    }

    fn landmark(&mut self, element: Element) -> Int {
        match element {
            Element::Int(width) => self.dice.pick(&[
                Int::zero,
                Int::one,
                Int::all_ones,
                Int::signed_min,
                Int::signed_max,
            ])(width),
            Element::Complex(_) => Int::zero(element.width()),
            Element::Float(format) => {
                let is_negative = self.dice.chance(50);
                let landmarks = [
                    format.zero(is_negative),
                    format.infinity(is_negative),
                    format.nan(),
                    format.from_f64(1.0),
                ];
                self.dice.pick(&landmarks).unwrap_or_else(|| format.largest())
            }
        }
    }

    fn hard_int(&mut self, width: u32) -> Int {
        match self.dice.below(12) {
            0..5 => self.landmark(Element::Int(width)),
            5 => self.sparse_bits(width, 1),
            6 => self.sparse_bits(width, 1).wrapping_add(&Int::all_ones(width)),
            7 | 8 => self.sparse_bits(width, 3),
            9 => self.sparse_bits(width, 2).wrapping_neg(),
            _ => self.random_bits(width),
        }
    }

    fn hard_float(&mut self, format: FloatFormat) -> Int {
        let width = format.width();
        let magnitude = match self.dice.below(14) {
            0 | 1 => format.zero(false),
            2 => format.from_f64(1.0),
            3 => format.infinity(false),
            4 => format.nan(),
            5 => Some(format.largest()),
            6 => Some(Int::one(width)),
            7 => format.from_f64(self.dice.int(0..=520) as f64 / 2.0),
            8 => format.from_f64((1u128 << self.dice.pick(&[7, 8, 15, 16, 31, 32, 63, 64])) as f64),
            9 | 10 => {
                let scale = 1u64 << self.dice.below(40);
                format.from_f64(self.sparse_bits(40, 3).low_u64() as f64 / scale as f64)
            }
            _ if format == FloatFormat::F80 => {
                FloatFormat::F128.convert(&self.random_bits(128), format, Rounding::NearestEven)
            }
            // Next to infinity lie the signalling NaNs.
            11 => format.infinity(false).map(|bits| bits.wrapping_add(&Int::one(width))),
            _ => Some(self.random_bits(width)),
        };
        let magnitude = magnitude.unwrap_or_else(|| format.largest());
        self.dice.chance(40).then(|| format.negate(&magnitude)).flatten().unwrap_or(magnitude)
    }

    /// A few set bits make the ties on which rounding goes wrong.
    fn sparse_bits(&mut self, width: u32, count: usize) -> Int {
        let mut bytes = vec![0; width.div_ceil(8) as usize];
        for _ in 0..count.min(width as usize) {
            let bit = self.dice.below(width as usize);
            bytes[bit / 8] |= 1 << (bit % 8);
        }
        Int::from_le_bytes(width, &bytes)
    }

    fn random_bits(&mut self, width: u32) -> Int {
        let bytes = (0..width.div_ceil(8)).map(|_| self.dice.bits() as u8).collect_vec();
        Int::from_le_bytes(width, &bytes)
    }
}

pub(super) fn from_i64(element: Element, value: i64) -> Int {
    match element {
        Element::Int(width) => Int::from_i64(width, value),
        Element::Float(format) => format.from_f64(value as f64).unwrap_or_else(|| format.largest()),
        Element::Complex(part) => {
            from_i64(Element::Float(part), value).zero_extend(element.width())
        }
    }
}

/// One number, without its type.
pub(super) fn literal(element: Scalar, number: &Int) -> String {
    if element.is_float() {
        return format!("0x{:X}", number.low_u128());
    }
    if element == BOOL {
        return number.is_one().to_string();
    }
    let mut text = Vec::new();
    number.write_decimal(!matches!(element, Scalar::Unsigned(_)), &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

/// The bytes of `elements` in hex, without a prefix.
pub(super) fn hex(elements: &[Int]) -> String {
    let mut bytes = Vec::new();
    elements.iter().for_each(|element| element.write_le_bytes(&mut bytes));
    const_hex::encode_upper(bytes)
}

fn nested(element: Scalar, shape: &[usize], elements: &[Int]) -> String {
    let Some((&outer, inner)) = shape.split_first() else { return literal(element, &elements[0]) };
    let rows = elements.chunks(elements.len() / outer).map(|row| nested(element, inner, row));
    format!("[{}]", rows.format(", "))
}

/// The type of the attribute that holds a value of type `ty`.
pub(super) fn attribute_type(ty: &Type) -> Type {
    let element = if ty.element == Scalar::Quantized { Scalar::Int(8) } else { ty.element };
    match ty.container {
        Container::Shape => Type::tensor(element, &ty.shape()),
        _ => ty.to_static().of(element),
    }
}

/// The plainest attribute that holds `elements` for a value of type `ty`.
pub(super) fn attribute(ty: &Type, elements: &[Int]) -> String {
    let ty = attribute_type(ty);
    match elements {
        [only] if ty == Type::BOOL => literal(BOOL, only),
        [only] if ty.is_scalar() => format!("{} : {ty}", literal(ty.element, only)),
        _ if ty.count() == 0 => format!("dense<> : {ty}"),
        [only] => format!("dense<{}> : {ty}", literal(ty.element, only)),
        _ => format!("dense<{}> : {ty}", nested(ty.element, &ty.shape(), elements)),
    }
}
