//! The machine numbers on which vector loops work, and their conversion from and to stored lanes.
//!
//! Keeping to four of them keeps the loops few: `i32` and `i64` stand in for all narrower integers,
//! and `f32` and `f64` for all narrower floats.

use std::hint::cold_path;

use bytemuck::Pod;
use num_traits::{
    AsPrimitive, Float, PrimInt, WrappingAdd, WrappingMul, WrappingShl, WrappingShr, WrappingSub,
};

use super::{Narrow, Stage};
use crate::int::low_mask;
use crate::{Element, FloatFormat, Rounding};

/// A type that vector loops read and write.
pub(crate) trait Native: Pod + PartialOrd + Send + Sync {
    /// The loop from an element's lanes to this type, unless they are alike. It never defers.
    fn decoder(_: Element) -> Option<Stage<'static>> {
        None
    }

    /// The loop from this type to an element's lanes, unless they are alike.
    fn encoder(_: Element, _: Rounding) -> Option<Stage<'static>> {
        None
    }
}

/// A machine integer. It is read sign-extended, which keeps both the signed and the unsigned order,
/// and its excess bits are dropped when it is written.
pub(crate) trait Word:
    Native
    + PrimInt
    + WrappingAdd
    + WrappingSub
    + WrappingMul
    + WrappingShl
    + WrappingShr
    + AsPrimitive<u8>
    + AsPrimitive<u16>
    + AsPrimitive<u32>
    + AsPrimitive<u64>
    + AsPrimitive<f32>
    + AsPrimitive<f64>
{
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    /// The low bits of `bits`.
    fn wrap(bits: u64) -> Self;

    /// The low bits of the integer nearest to `value`, whose magnitude must be below 2 to the 51.
    ///
    /// Rust's own conversion saturates one element at a time, so this adds a number whose last
    /// place is worth one, which leaves the integer in the low bits of the sum.
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        const ANCHOR: f64 = (3u64 << 51) as f64;
        Self::wrap((value + ANCHOR).to_bits().wrapping_sub(ANCHOR.to_bits()))
    }

    /// The mask that turns a number read from `width` bits into their signed or unsigned reading.
    fn reading(width: u32, signed: bool) -> Self {
        Self::wrap(if signed { u64::MAX } else { low_mask(width) })
    }

    /// What to exclusive-or two numbers with, for `<` to order them as signed or as unsigned.
    fn order_key(signed: bool) -> Self {
        if signed { Self::zero() } else { Self::min_value() }
    }

    /// The signed reading of the low `width` bits.
    #[inline(always)]
    fn sign_extended(self, width: u32) -> Self {
        self.wrapping_shl(Self::BITS - width).wrapping_shr(Self::BITS - width)
    }
}

/// A machine float. It is read exactly, and rounded when it is written. What the hardware makes of
/// a NaN differs between CPUs, so a loop must write none that is not [settled](Self::settled).
pub(crate) trait Real: Native + Float + AsPrimitive<f32> + AsPrimitive<f64> {
    /// The integer of the same size.
    type Bits: Word;

    /// The number of bits in the fraction.
    const FRACTION: u32;
    /// The bias of the exponent.
    const BIAS: i32;
    /// The positive quiet NaN.
    const QUIET_NAN: Self;

    /// The nearest value.
    fn nearest(value: f64) -> Self;

    /// C's `pow`, the same on every CPU.
    fn power(self, exponent: Self) -> Self;

    /// A NaN with its quiet bit set.
    #[inline(always)]
    fn quieted(self) -> Self {
        let [bits, quiet]: [Self::Bits; 2] = [self, Self::QUIET_NAN].map(bytemuck::cast);
        bytemuck::cast(bits | quiet)
    }

    /// The value, or for a NaN what [`FloatFormat::nan_result`] makes of `operands`.
    #[inline(always)]
    fn settled<const N: usize>(self, operands: [Self; N]) -> Self {
        if !self.is_nan() {
            return self;
        }
        cold_path();
        let mut first = Self::QUIET_NAN;
        for at in (0..N).rev() {
            first = if operands[at].is_nan() { operands[at] } else { first };
        }
        first.quieted()
    }
}

/// Calls a function that is generic over [`Word`] with the narrowest one that has `bits`, if any.
macro_rules! by_word {
    ($bits:expr, $($function:ident).+($($argument:expr),*)) => {
        match $bits {
            1..=32 => Option::from($($function).+::<i32>($($argument),*)),
            33..=64 => Option::from($($function).+::<i64>($($argument),*)),
            _ => None,
        }
    };
}

/// Calls a function that is generic over [`Real`] with the one that serves `format`, if any.
macro_rules! by_real {
    ($format:expr, $($function:ident).+($($argument:expr),*)) => {
        match $format.machine_format() {
            Some($crate::FloatFormat::F32) => Option::from($($function).+::<f32>($($argument),*)),
            Some(_) => Option::from($($function).+::<f64>($($argument),*)),
            None => None,
        }
    };
}

pub(crate) use {by_real, by_word};

impl FloatFormat {
    /// `f32` or `f64`, if arithmetic in that and a second rounding give this format's own results.
    ///
    /// That holds when it has over twice the precision, in this format's denormal range as well.
    pub(crate) fn machine_format(self) -> Option<Self> {
        match self {
            Self::F80 | Self::F128 => None,
            Self::F8E8M0FNU | Self::TF32 | Self::F64 => Some(Self::F64),
            _ => Some(Self::F32),
        }
    }
}

macro_rules! machine_words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            #[inline(always)]
            fn wrap(bits: u64) -> Self {
                bits as Self
            }
        }

        impl Native for $word {
            fn decoder(element: Element) -> Option<Stage<'static>> {
                let width = element.width();
                (width != Self::BITS).then(|| match element.lane_bytes() {
                    1 => widen::<u8, Self>(width),
                    2 => widen::<u16, Self>(width),
                    4 => widen::<u32, Self>(width),
                    _ => widen::<u64, Self>(width),
                })
            }

            fn encoder(element: Element, _: Rounding) -> Option<Stage<'static>> {
                let width = element.width();
                (width != Self::BITS).then(|| match element.lane_bytes() {
                    1 => truncate::<Self, u8>(width),
                    2 => truncate::<Self, u16>(width),
                    4 => truncate::<Self, u32>(width),
                    _ => truncate::<Self, u64>(width),
                })
            }
        }
    )*};
}

machine_words!(i32, i64);

fn widen<L: Pod + Into<u64>, W: Word>(width: u32) -> Stage<'static> {
    Stage::new(move |[lane]: [L; 1]| (W::wrap(lane.into()).sign_extended(width), false))
}

fn truncate<W: Word + AsPrimitive<L>, L: Pod>(width: u32) -> Stage<'static> {
    let mask = W::reading(width, false);
    Stage::new(move |[word]: [W; 1]| (AsPrimitive::<L>::as_(word & mask), false))
}

/// A boolean, as 0 or 1.
impl Native for u8 {}

macro_rules! machine_reals {
    ($($real:ty: $bits:ty, quiet_nan = $nan:literal, power = $power:path;)*) => {$(
        impl Real for $real {
            type Bits = $bits;

            const FRACTION: u32 = Self::MANTISSA_DIGITS - 1;
            const BIAS: i32 = Self::MAX_EXP - 1;
            const QUIET_NAN: Self = Self::from_bits($nan);

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            fn power(self, exponent: Self) -> Self {
                $power(self, exponent)
            }
        }
    )*};
}

machine_reals! {
    f32: i32, quiet_nan = 0x7FC0_0000, power = pxfm::f_powf;
    f64: i64, quiet_nan = 0x7FF8_0000_0000_0000, power = libm::pow;
}

impl Native for f32 {
    fn decoder(element: Element) -> Option<Stage<'static>> {
        let narrow = narrow::<Self>(element, Rounding::NearestEven)?;
        Some(match element {
            Element::Float(FloatFormat::BF16) => {
                Stage::new(|[lane]: [u16; 1]| (u32::from(lane) << 16, false))
            }
            _ if element.lane_bytes() == 1 => narrow.decoder::<u8>(),
            _ => narrow.decoder::<u16>(),
        })
    }

    fn encoder(element: Element, rounding: Rounding) -> Option<Stage<'static>> {
        narrow::<Self>(element, rounding).map(|narrow| match element.lane_bytes() {
            1 => narrow.encoder::<u8>(),
            _ => narrow.encoder::<u16>(),
        })
    }
}

impl Native for f64 {
    fn decoder(element: Element) -> Option<Stage<'static>> {
        narrow::<Self>(element, Rounding::NearestEven).map(|narrow| match element.lane_bytes() {
            1 => narrow.decoder::<u8>(),
            2 => narrow.decoder::<u16>(),
            _ if element.width() == 32 => {
                Stage::new(|[value]: [f32; 1]| (resized::<_, Self>(value), false))
            }
            _ => narrow.decoder::<u32>(),
        })
    }

    fn encoder(element: Element, rounding: Rounding) -> Option<Stage<'static>> {
        narrow::<Self>(element, rounding).map(|narrow| match element.lane_bytes() {
            1 => narrow.encoder::<u8>(),
            2 => narrow.encoder::<u16>(),
            _ if element.width() == 32 && rounding == Rounding::NearestEven => {
                Stage::new(|[value]: [Self; 1]| (resized::<_, f32>(value), false))
            }
            _ => narrow.encoder::<u32>(),
        })
    }
}

/// How `R` holds `element`, unless they are alike.
fn narrow<R: Real>(element: Element, rounding: Rounding) -> Option<Narrow<R>> {
    let format = element.float_format().ok()?;
    (format.width() < R::Bits::BITS).then(|| Narrow::new(format, rounding))
}

/// The hardware's conversion, but a NaN keeps its sign and the top of its payload, quieted.
#[inline(always)]
fn resized<From: Real, To: Real>(value: From) -> To {
    let bits: u64 = bytemuck::cast::<_, From::Bits>(value).as_();
    let payload = bits << (u64::BITS - From::FRACTION) >> (u64::BITS - To::FRACTION);
    let nan = bytemuck::cast::<_, To>(To::Bits::wrap(payload)).quieted();
    let nan = if value.is_sign_negative() { -nan } else { nan };
    if value.is_nan() { nan } else { To::nearest(value.as_()) }
}
