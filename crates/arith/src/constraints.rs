//! The types and attributes that the ops take.

use std::mem::discriminant;

use foldir_ir::{Type, TypeConstraint, Verified, ensure, enumeration, flags};
use foldir_numeric::{NoWrap, Rounding};

/// The element type of a vector or tensor, and any other type itself.
#[inline]
fn lane(ty: Type) -> Type {
    if ty.is_memref() { ty } else { ty.element() }
}

/// Like [`lane`], but also the element type of a ranked memref.
fn buffer_lane(ty: Type) -> Type {
    if ty.rank().is_some() { ty.element() } else { lane(ty) }
}

#[inline]
fn is_int_or_index(ty: Type) -> bool {
    ty.is_signless_int() || ty == Type::INDEX
}

pub(crate) const INTS: TypeConstraint =
    TypeConstraint::new("a signless integer, or a vector or tensor of them", |ty| {
        lane(ty).is_signless_int()
    });

pub(crate) const INTS_OR_INDICES: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a vector or tensor of them", |ty| {
        is_int_or_index(lane(ty))
    });

pub(crate) const FLOATS: TypeConstraint =
    TypeConstraint::new("a float, or a vector or tensor of them", |ty| lane(ty).is_float());

pub(crate) const BOOLS: TypeConstraint =
    TypeConstraint::new("i1, or a vector or tensor of i1", |ty| lane(ty) == Type::BOOL);

pub(crate) const INDEX_CASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or index, or a shaped type of them", |ty| {
        is_int_or_index(buffer_lane(ty))
    });

pub(crate) const BITCASTABLE: TypeConstraint =
    TypeConstraint::new("a signless integer or float, or a shaped type of them", |ty| {
        buffer_lane(ty).is_signless_int() || buffer_lane(ty).is_float()
    });

/// Checks that an op can map each element of `from` to one of `to`.
pub(crate) fn check_same_layout(from: Type, to: Type) -> Verified {
    if from.is_shaped() || to.is_shaped() {
        let is_same_kind = discriminant(from.kind()) == discriminant(to.kind());
        ensure!(
            is_same_kind && from.is_scalable() == to.is_scalable() && from.shape_agrees_with(to),
            "works element by element, so {from} and {to} must be of one kind and shape"
        );
    }
    Ok(())
}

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
