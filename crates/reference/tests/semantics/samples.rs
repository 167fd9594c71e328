//! The values that an operand takes in a sweep.

use foldir_ir::numeric::{Element, Int};

pub(crate) fn all(element: Element) -> Vec<Int> {
    (0..1 << element.width()).map(|bits| Int::from_u64(element.width(), bits)).collect()
}

/// The values at which ops change their behaviour, and `count` others.
pub(crate) fn some(element: Element, count: u32) -> Vec<Int> {
    let width = element.width();
    let sign = 1u128 << (width - 1);
    // Multiples of the golden ratio spread evenly.
    let scatter =
        |nth: u32| u128::from(nth).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835);
    let mut patterns = vec![0, 1, 2, sign - 1, sign, sign + 1, u128::MAX, u128::MAX - 1];
    match element {
        Element::Int(_) => {
            patterns.extend([3, u128::from(width) - 1, width.into(), 1 << (width / 2)]);
            let of_any_size =
                |nth| (scatter(nth).cast_signed() >> (128 - width + nth % width)) as u128;
            patterns.extend((1..=count).map(of_any_size));
        }
        Element::Complex(_) => unreachable!("no sweep has complex operands"),
        Element::Float(format) => {
            let landmarks = [0.5, 1.0, 1.5, 2.5, 3.0, 127.5, 65520.0, 2f64.powi(31), f64::INFINITY];
            let landmarks = landmarks.into_iter().filter_map(|x| format.from_f64(x));
            let landmarks = landmarks.chain([format.largest()]).map(|bits| bits.low_u128());
            patterns.extend(landmarks.flat_map(|bits| [bits, bits | sign]));
            // Most patterns are huge or tiny, so half of the samples are of everyday size.
            let everyday =
                |nth| (scatter(nth).cast_signed() >> 64) as f64 / 2f64.powi(56 + nth as i32 % 9);
            let everyday = (1..=count / 2).filter_map(|nth| format.from_f64(everyday(nth)));
            patterns.extend(everyday.map(|bits| bits.low_u128()));
            patterns.extend((1..=count / 2).map(|nth| scatter(nth) >> (128 - width)));
        }
    }
    patterns.into_iter().map(|bits| Int::from_u128(width, bits)).collect()
}
