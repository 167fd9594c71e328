//! How much memory one result may take.

use std::borrow::Cow;
use std::cell::Cell;

use super::{Tensor, element_count};
use crate::{Element, Fault};

/// The most memory that a kernel takes for one result, unless its operands are as large.
pub const MAX_TENSOR_BYTES: usize = if cfg!(fuzzing) { 1 << 20 } else { 2 << 30 };

/// What takes the place of [`MAX_TENSOR_BYTES`] in [`if_modest`].
pub const MODEST_TENSOR_BYTES: usize = MAX_TENSOR_BYTES / 32;

const NOT_MODEST: Fault = Fault::Limit(Cow::Borrowed("the result is not modest"));

thread_local! {
    static ROOM: Cell<usize> = const { Cell::new(MAX_TENSOR_BYTES) };
}

/// What `compute` gives, or `None` as soon as one of its kernels would take more than
/// [`MODEST_TENSOR_BYTES`]. It is for a large result that is only of use if it is a splat.
pub fn if_modest<T>(compute: impl FnOnce() -> Result<T, Fault>) -> Option<Result<T, Fault>> {
    Some(with_room(MODEST_TENSOR_BYTES, compute))
        .filter(|result| result.as_ref().err() != Some(&NOT_MODEST))
}

pub(super) fn with_full_room<T>(compute: impl FnOnce() -> T) -> T {
    with_room(MAX_TENSOR_BYTES, compute)
}

fn with_room<T>(bytes: usize, compute: impl FnOnce() -> T) -> T {
    struct Outer(usize);
    impl Drop for Outer {
        fn drop(&mut self) {
            ROOM.set(self.0);
        }
    }
    let _outer = Outer(ROOM.replace(bytes));
    compute()
}

/// The number of elements in a result that is not a splat, if there is room for it or it is no more
/// than a widening of what `operands` already hold.
pub(crate) fn checked_len(
    element: Element,
    shape: &[usize],
    operands: &[&Tensor],
) -> Result<usize, Fault> {
    let len = element_count(shape);
    let is_held = || {
        let held = operands.iter().filter_map(|operand| operand.view());
        let held_len = held.map(|view| view.layout.len()).fold(0, usize::saturating_add);
        len <= held_len && element.lane_bytes() <= 16
    };
    match len.saturating_mul(element.lane_bytes()) {
        bytes if bytes <= ROOM.get() || is_held() => Ok(len),
        ..=MAX_TENSOR_BYTES => Err(NOT_MODEST),
        _ => Err(Fault::limit("the result would take more than 2 GiB")),
    }
}
