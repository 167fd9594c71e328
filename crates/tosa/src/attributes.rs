//! TOSA's enumerations.

use foldir_ir::enumeration;
use foldir_numeric::NanMode;

enumeration! {
    /// What a NaN does to a minimum or a maximum.
    #[derive(Default)]
    NanPropagation: Dialect("tosa.nan_mode") {
        /// It is the result.
        #[default]
        Propagate = ("PROPAGATE", 1),
        /// It is passed over, unless there is nothing else.
        Ignore = ("IGNORE", 2),
    }
}

impl From<NanPropagation> for NanMode {
    fn from(mode: NanPropagation) -> Self {
        match mode {
            NanPropagation::Propagate => Self::Propagate,
            NanPropagation::Ignore => Self::Ignore,
        }
    }
}

enumeration! {
    /// How a scaled integer is rounded.
    RoundingMode: Dialect("tosa.rounding_mode") {
        /// Once, with halves going up.
        Single = ("SINGLE_ROUND", 1),
        /// In any way that stays within the specification's bound.
        Inexact = ("INEXACT_ROUND", 2),
        /// First at bit 31, and then at the shift.
        Double = ("DOUBLE_ROUND", 3),
    }
}

enumeration! {
    /// How an image is sampled between its pixels.
    ResizeMode: Dialect("tosa.resize_mode") {
        /// The nearest pixel.
        NearestNeighbor = ("NEAREST_NEIGHBOR", 1),
        /// The four pixels around, weighted by distance.
        Bilinear = ("BILINEAR", 2),
    }
}

enumeration! {
    /// How many elements share a scale.
    BlockSize: Dialect("tosa.block_size") {
        /// One: there are no scales.
        One = ("BLOCK_SIZE_1", 1),
        /// Thirty-two.
        ThirtyTwo = ("BLOCK_SIZE_32", 32),
    }
}
