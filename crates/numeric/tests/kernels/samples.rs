//! Elements and tensors to test with.

use foldir_numeric::{Element, FloatFormat, Int, NanMode, Order, Tensor};
use proptest::prelude::*;
use proptest::sample::select;

pub(crate) fn int_element() -> impl Strategy<Value = Element> {
    select(&[0, 1, 4, 8, 16, 24, 31, 32, 33, 48, 63, 64, 65, 128][..]).prop_map(Element::Int)
}

pub(crate) fn float_element() -> impl Strategy<Value = Element> {
    let common = [FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32, FloatFormat::F64];
    select([FloatFormat::ALL, &common, &common].concat()).prop_map(Element::Float)
}

pub(crate) fn any_element() -> impl Strategy<Value = Element> {
    prop_oneof![int_element(), float_element()]
}

pub(crate) fn order() -> impl Strategy<Value = Order> {
    (any::<bool>(), select(&[NanMode::Propagate, NanMode::Ignore][..]))
        .prop_map(|(signed, nans)| Order { signed, nans })
}

/// A value that is often small, near a power of two, or an edge of its type.
pub(crate) fn value(element: Element, seed: u128) -> Int {
    let width = element.width();
    let (kind, choice, small) = (seed as u8 % 6, (seed >> 8) as u8, (seed >> 16) as i8);
    let nudge = Int::from_i64(width, i64::from(small % 2));
    let random = Int::from_u128(width, seed.rotate_right(24));
    let Element::Float(format) = element else {
        let power = Int::one(width).shl(u32::from(choice) % width.max(1));
        return match kind {
            0 => random.ashr(u32::from(choice) % width.max(1)),
            1 => Int::from_i64(width, i64::from(small % 34)),
            2 => power.wrapping_add(&nudge),
            3 => power.wrapping_neg().wrapping_add(&nudge),
            4 if choice % 2 == 0 => Int::signed_min(width).wrapping_add(&nudge),
            4 => nudge,
            _ => random,
        };
    };
    let nudged = |value: f64| format.from_f64(value).map(|bits| bits.wrapping_add(&nudge));
    let edges = [0.0, -0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN, 0.5, -1.0];
    // One bit past a short significand is a tie for some narrower format or integer.
    let tie = f64::from(small) + 0.5f64.powi(i32::from(choice % 20));
    let chosen = match kind {
        0 => nudged(edges[usize::from(choice) % edges.len()]),
        1 => format.from_f64(f64::from(small) / 4.0),
        2 => nudged(2f64.powi(i32::from(choice % 100) - 33).copysign(small.into())),
        3 => nudged(tie),
        4 => Some(random.lshr(u32::from(choice) % width)),
        _ => None,
    };
    chosen.unwrap_or(random)
}

pub(crate) fn dense(
    element: Element,
    shape: &[usize],
    values: impl IntoIterator<Item = Int>,
) -> Tensor {
    Tensor::from_ints(element, shape, values).unwrap()
}

pub(crate) fn ints(width: u32, values: &[i64]) -> Tensor {
    let elements = values.iter().map(|&value| Int::from_i64(width, value));
    dense(Element::Int(width), &[values.len()], elements)
}

pub(crate) fn floats(format: FloatFormat, values: &[f64]) -> Tensor {
    let elements = values.iter().map(|&value| format.from_f64(value).unwrap());
    dense(Element::Float(format), &[values.len()], elements)
}

/// The elements, with `None` for poison.
pub(crate) fn outcomes(tensor: &Tensor) -> Vec<Option<Int>> {
    let values = tensor.iter().enumerate();
    values.map(|(index, value)| (!tensor.is_poison_at(index)).then_some(value)).collect()
}
