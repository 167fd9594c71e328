//! What convolutions, pools and resizing share: how an image's extent follows from another.

use foldir_ir::{DYNAMIC, Value, Verified, ensure, require};

use super::extent::{constant_shape, known};
use crate::Pad;
use crate::types::is_signed;

/// The most padding that TOSA's 8K level allows.
const MAX_PAD: i64 = 8192;

/// The way that a window goes along one dimension, in steps. Nothing overflows in 128 bits.
#[derive(Clone, Copy)]
pub(crate) struct Travel {
    pub(crate) distance: i128,
    pub(crate) step: i64,
}

impl Travel {
    /// That of a kernel over a padded input, if both of their extents are static.
    pub(crate) fn of_kernel(
        [input, kernel]: [i64; 2],
        [before, after]: [i64; 2],
        stride: i64,
        dilation: i64,
    ) -> Option<Self> {
        let [input, kernel, before, after, dilation] =
            [known(input)?, known(kernel)?, before, after, dilation].map(i128::from);
        Some(Self { distance: input - 1 + before + after - (kernel - 1) * dilation, step: stride })
    }

    /// The number of places on the way; dynamic if that is no extent.
    pub(crate) fn extent(self) -> i64 {
        let steps = self.distance.checked_div(self.step.into());
        let places = steps.and_then(|steps| i64::try_from(steps + 1).ok());
        places.filter(|&places| places > 0).unwrap_or(DYNAMIC)
    }

    /// Checks that the steps, which are positive, fit the way and give `result` places on `axis`.
    pub(crate) fn verify(self, axis: usize, result: i64) -> Verified {
        let (distance, step) = (self.distance, i128::from(self.step));
        ensure!(
            distance % step == 0,
            "must cover a distance of {distance} along axis {axis}, but takes steps of {step}"
        );
        let places = distance / step + 1;
        ensure!(
            known(result).is_none_or(|result| places == result.into()),
            "gives an extent of {places} along axis {axis}, not {result}"
        );
        Ok(())
    }
}

/// A `tosa.pad` of the spatial axes alone, which the op that uses it could do itself.
pub(crate) struct AbsorbablePad<'a, const SIDES: usize> {
    pub(crate) input: Value<'a>,
    pub(crate) fill: Value<'a>,
    /// Its padding and its user's, added up.
    pub(crate) padding: [i64; SIDES],
}

impl<'a, const SIDES: usize> AbsorbablePad<'a, SIDES> {
    /// The one that gives `padded` to an op whose padding is `own`.
    pub(crate) fn find(padded: Value<'a>, own: [i64; SIDES]) -> Option<Self> {
        let pad = padded.defined_by::<Pad>()?;
        let [0, 0, ref sides @ .., 0, 0] = constant_shape(pad.padding())?[..] else {
            return None;
        };
        let mut padding: [i64; SIDES] = sides.try_into().ok()?;
        for (sum, own) in padding.iter_mut().zip(own) {
            require(*sum >= 0)?;
            *sum = sum.checked_add(own).filter(|&sum| sum <= MAX_PAD)?;
        }
        let (input, fill) = (pad.input(), pad.pad_const());
        require(is_signed(input.ty()) == is_signed(padded.ty()))?;
        Some(Self { input, fill, padding })
    }
}
