//! The flags and enumerations that more than one family of ops takes.

use foldir_ir::{AttributeKind, Latitude, Op, enumeration, flags};
use foldir_numeric::{NoWrap, Rounding};

flags! {
    /// The readings under which an overflow gives poison.
    Overflow: Dialect("arith.overflow") joined by ", " {
        /// The result may wrap.
        NONE = ("none", 0),
        /// No signed wrap.
        NSW = ("nsw", 1),
        /// No unsigned wrap.
        NUW = ("nuw", 2),
    }
}

impl Overflow {
    /// The flags for the readings, signed or not, under which something does not overflow.
    #[inline]
    pub(crate) fn unbroken(overflows: impl Fn(bool) -> bool) -> Self {
        let unless = |signed, flag| if overflows(signed) { Self::NONE } else { flag };
        unless(true, Self::NSW) | unless(false, Self::NUW)
    }
}

impl From<Overflow> for NoWrap {
    fn from(flags: Overflow) -> Self {
        Self { signed: flags.contains(Overflow::NSW), unsigned: flags.contains(Overflow::NUW) }
    }
}

flags! {
    /// The liberties that may be taken with a float op.
    FastMath: Dialect("arith.fastmath") joined by "," {
        /// None.
        NONE = ("none", 0),
        /// It may be reassociated.
        REASSOC = ("reassoc", 1),
        /// A NaN operand or result gives poison.
        NNAN = ("nnan", 2),
        /// An infinite operand or result gives poison.
        NINF = ("ninf", 4),
        /// The sign of a zero does not matter.
        NSZ = ("nsz", 8),
        /// A division may use the reciprocal.
        ARCP = ("arcp", 16),
        /// It may be fused with others.
        CONTRACT = ("contract", 32),
        /// It may be approximated.
        AFN = ("afn", 64),
        /// All of them.
        FAST = ("fast", 127),
    }
}

impl FastMath {
    /// The flags in the op's `fastmath` attribute.
    pub fn of(op: Op<'_>) -> Self {
        op.attribute("fastmath").and_then(Self::from_attribute).unwrap_or(Self::NONE)
    }

    /// The latitude of an op that only sets a sign. It keeps the rest of a NaN, unless its flags
    /// allow more.
    pub fn latitude_of_sign(op: Op<'_>) -> Option<Latitude> {
        Some(Self::latitude_of(op)).filter(|&latitude| latitude > Latitude::NanBits)
    }

    /// The latitude of float arithmetic, which the op's `fastmath` attribute may widen.
    pub fn latitude_of(op: Op<'_>) -> Latitude {
        let flags = Self::of(op);
        let algebraic = [Self::REASSOC, Self::ARCP, Self::CONTRACT, Self::AFN];
        if algebraic.into_iter().any(|flag| flags.contains(flag)) {
            Latitude::Rounding
        } else if flags.contains(Self::NSZ) {
            Latitude::ZeroSigns
        } else {
            Latitude::NanBits
        }
    }
}

impl From<FastMath> for foldir_numeric::FastMath {
    fn from(flags: FastMath) -> Self {
        Self {
            no_nans: flags.contains(FastMath::NNAN),
            no_infinities: flags.contains(FastMath::NINF),
        }
    }
}

enumeration! {
    /// Which neighbour stands in for a value that the result type lacks.
    #[derive(Default)]
    RoundingMode: Integer(32) {
        /// The nearer one, and the even one on a tie.
        #[default]
        NearestEven = ("to_nearest_even", 0),
        /// The lesser one.
        Downward = ("downward", 1),
        /// The greater one.
        Upward = ("upward", 2),
        /// The one nearer to zero.
        TowardZero = ("toward_zero", 3),
        /// The nearer one, and the one farther from zero on a tie.
        NearestAway = ("to_nearest_away", 4),
    }
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::NearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Downward,
            RoundingMode::Upward => Self::Upward,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::NearestAway => Self::NearestAway,
        }
    }
}

enumeration! {
    /// How a new value is combined with the one so far.
    AtomicKind: Integer(64) {
        /// The sum of floats.
        AddF = ("addf", 0),
        /// The sum of integers.
        AddI = ("addi", 1),
        /// The bits in both.
        AndI = ("andi", 2),
        /// The new value.
        Assign = ("assign", 3),
        /// The greater float, or a NaN among them.
        MaximumF = ("maximumf", 4),
        /// The greater float that is a number.
        MaxNumF = ("maxnumf", 5),
        /// The greater signed integer.
        MaxS = ("maxs", 6),
        /// The greater unsigned integer.
        MaxU = ("maxu", 7),
        /// The lesser float, or a NaN among them.
        MinimumF = ("minimumf", 8),
        /// The lesser float that is a number.
        MinNumF = ("minnumf", 9),
        /// The lesser signed integer.
        MinS = ("mins", 10),
        /// The lesser unsigned integer.
        MinU = ("minu", 11),
        /// The product of floats.
        MulF = ("mulf", 12),
        /// The product of integers.
        MulI = ("muli", 13),
        /// The bits in either.
        OrI = ("ori", 14),
        /// The bits in just one.
        XorI = ("xori", 15),
    }
}

impl AtomicKind {
    /// Whether it combines floats, and not integers. `assign` takes either.
    pub fn is_float(self) -> Option<bool> {
        use AtomicKind::*;
        let is_float = matches!(self, AddF | MaximumF | MaxNumF | MinimumF | MinNumF | MulF);
        (self != Assign).then_some(is_float)
    }
}
