//! Tells a difference that is allowed, but has grown, from a wrong result.
//!
//! A last digit or the sign of a zero can decide a whole result: through cancellation, overflow, a
//! comparison or a division. So a function is run again with each op taking its latitude at random.
//! An element that then moves about as far as the two functions are apart tells nothing.

use fastrand::Rng;
use foldir_ir::interfaces::Latitude;
use foldir_numeric::{Element, FloatFormat, Int, Tensor};
use foldir_passes::Disturbance;

use super::allowance::distance;

/// A difference may be this many times what jitter has shown.
const MARGIN: f64 = 4.0;

/// Larger values are left alone. They are weights, and the other operand of their op does as well.
const MAX_ELEMENTS: usize = 1 << 21;

/// Has each op take its latitude, and any op that has some take `least`.
pub(super) fn jitter(seed: u64, least: Latitude) -> Disturbance {
    let mut rng = Rng::with_seed(seed);
    Box::new(move |op, value| {
        let (latitude, element) = (op.latitude(), value.element());
        let Element::Float(format) = element else { return };
        if latitude == Latitude::Exact || value.len() > MAX_ELEMENTS {
            return;
        }
        let (latitude, seed) = (latitude.max(least), rng.u64(..));
        let stray = |[bits]: [&Int; 1]| {
            let mut rng = Rng::with_seed(seed ^ bits.low_u64());
            Ok(Some(stray(format, bits, latitude, &mut rng).unwrap_or_else(|| bits.clone())))
        };
        if let Ok(strayed) = Tensor::map([value], element, stray) {
            *value = strayed;
        }
    })
}

/// Another number that an op with this latitude could give for `bits`.
fn stray(format: FloatFormat, bits: &Int, latitude: Latitude, rng: &mut Rng) -> Option<Int> {
    let (is_nan, is_zero) = (format.is_nan(bits), format.is_zero(bits));
    let has_free_sign = is_nan || (is_zero && latitude >= Latitude::ZeroSigns);
    let bits = if has_free_sign && rng.bool() { format.negate(bits)? } else { bits.clone() };
    if is_nan || latitude < Latitude::Rounding {
        return Some(bits);
    }
    let next = bits.wrapping_add(&Int::from_i64(bits.width(), rng.i64(-1..=1)));
    let is_neighbour =
        !format.is_nan(&next) && format.is_negative(&next) == format.is_negative(&bits);
    Some(if is_neighbour { next } else { bits })
}

/// Whether the element at `index` has moved from `own` to `jittered` about as far as `other` is
/// from it.
pub(super) fn explains(own: &Tensor, jittered: &Tensor, other: &Tensor, index: usize) -> bool {
    if own.shape() != jittered.shape() {
        return false;
    }
    if own.is_poison_at(index) != jittered.is_poison_at(index) {
        return true;
    }
    let is_number = !own.is_poison_at(index) && !other.is_poison_at(index);
    let (element, [own, jittered, other]) =
        (own.element(), [own, jittered, other].map(|value| value.get(index)));
    is_number
        && match element {
            _ if jittered == other => true,
            Element::Float(format) => {
                let (moved, apart) =
                    (distance(format, &own, &jittered), distance(format, &own, &other));
                format.is_nan(&own) != format.is_nan(&jittered)
                    || (moved > 0.0 && apart <= MARGIN * moved)
            }
            _ => own != jittered && are_as_far(&own, &jittered, &other),
        }
}

/// The same for integers, whichever way their sign is read.
fn are_as_far(own: &Int, jittered: &Int, other: &Int) -> bool {
    let from_own = |value: &Int| value.wrapping_sub(own).to_i64().map(|gap| (gap as f64).abs());
    from_own(jittered).zip(from_own(other)).is_some_and(|(moved, apart)| apart <= MARGIN * moved)
}
