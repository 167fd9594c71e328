//! Tensors and indices to compute with, and listings.

use foldir_numeric::{Element, Int, Tensor};
use foldir_testing::{canonicalize, listing};

/// The ops that canonicalization leaves.
pub(crate) fn canonicalized(text: &str) -> String {
    listing(&canonicalize(text))
}

pub(crate) fn index(value: usize) -> Tensor {
    Tensor::scalar(Element::Int(64), Int::from_u64(64, value as u64))
}

pub(crate) fn ints(shape: &[usize], values: impl IntoIterator<Item = usize>) -> Tensor {
    let values = values.into_iter().map(|value| Int::from_u64(32, value as u64));
    Tensor::from_ints(Element::Int(32), shape, values).unwrap()
}

/// A tensor of `i32` that counts up from `first`.
pub(crate) fn iota(shape: &[usize], first: usize) -> Tensor {
    ints(shape, first..first + shape.iter().product::<usize>())
}

/// [`iota`] as an attribute, without its type.
pub(crate) fn literal(shape: &[usize], first: usize) -> String {
    let mut bytes = Vec::new();
    iota(shape, first).write_bytes(&mut bytes).unwrap();
    let hex: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
    if hex.is_empty() { "dense<>".into() } else { format!("dense<\"0x{hex}\">") }
}
