//! The machine numbers on which vector loops work, and their conversion from and to stored lanes.
//!
//! Keeping to four of them keeps the loops few: `i32` and `i64` stand in for all narrower integers,
//! and `f32` for all narrower floats.

use bytemuck::Pod;
use num_traits::{
    AsPrimitive, Float, PrimInt, WrappingAdd, WrappingMul, WrappingShl, WrappingShr, WrappingSub,
};

use super::Stage;
use crate::float::{Layout, Specials};
use crate::int::low_mask;
use crate::{Element, FloatFormat};

/// A type that vector loops read and write.
pub(crate) trait Machine: Pod + PartialOrd + Send + Sync {
    /// The loop from an element's lanes to this type, unless they are alike. It never doubts.
    fn decoder(_: Element) -> Option<Stage<'static>> {
        None
    }

    /// The loop from this type to an element's lanes, unless they are alike.
    fn encoder(_: Element) -> Option<Stage<'static>> {
        None
    }
}

/// A machine integer. It is read sign-extended, which keeps both the signed and the unsigned order,
/// and its excess bits are dropped when it is written.
pub(crate) trait Word:
    Machine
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

/// A machine float. It is read exactly but for a NaN's bits, and rounded to nearest even when it
/// is written, so a loop must doubt every NaN that it would write.
pub(crate) trait Real: Machine + Float + AsPrimitive<f32> + AsPrimitive<f64> {
    /// The nearest value.
    fn nearest(value: f64) -> Self;

    /// C's `pow`, the same on every CPU.
    fn power(self, exponent: Self) -> Self;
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
    /// That holds when it has over twice the precision, in this format's denormal range as well,
    /// which rules out `tf32`.
    pub(crate) fn machine_format(self) -> Option<Self> {
        match self {
            Self::F8E8M0FNU | Self::TF32 | Self::F80 | Self::F128 => None,
            Self::F64 => Some(Self::F64),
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

        impl Machine for $word {
            fn decoder(element: Element) -> Option<Stage<'static>> {
                let width = element.width();
                (width != Self::BITS).then(|| match element.lane_bytes() {
                    1 => widen::<u8, Self>(width),
                    2 => widen::<u16, Self>(width),
                    4 => widen::<u32, Self>(width),
                    _ => widen::<u64, Self>(width),
                })
            }

            fn encoder(element: Element) -> Option<Stage<'static>> {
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
impl Machine for u8 {}

impl Real for f64 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }

    fn power(self, exponent: Self) -> Self {
        libm::pow(self, exponent)
    }
}

impl Machine for f64 {}

impl Real for f32 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as Self
    }

    fn power(self, exponent: Self) -> Self {
        pxfm::f_powf(self, exponent)
    }
}

impl Machine for f32 {
    fn decoder(element: Element) -> Option<Stage<'static>> {
        let narrow = Narrow::of(element)?;
        Some(match element {
            Element::Float(FloatFormat::BF16) => {
                Stage::new(|[lane]: [u16; 1]| (u32::from(lane) << 16, false))
            }
            _ if element.lane_bytes() == 1 => narrow.decoder::<u8>(),
            _ => narrow.decoder::<u16>(),
        })
    }

    fn encoder(element: Element) -> Option<Stage<'static>> {
        let narrow = Narrow::of(element)?;
        Some(if element.lane_bytes() == 1 {
            narrow.encoder::<u8>()
        } else {
            narrow.encoder::<u16>()
        })
    }
}

/// The bits in an `f32`'s fraction, and the bias of its exponent.
const F32_FRACTION: u32 = 23;
const F32_BIAS: i32 = 127;

/// A signed format of up to 16 bits, as seen from `f32`.
#[derive(Clone, Copy)]
struct Narrow {
    specials: Specials,
    /// The position of the sign bit.
    sign_at: u32,
    /// How many more fraction bits an `f32` has.
    shift: u32,
    /// What to add to a normal magnitude's bits, once shifted, to make them an `f32`'s.
    rebias: u32,
    /// The bits of the greatest finite magnitude.
    largest: u32,
    least_normal: f32,
    least_denormal: f32,
}

impl Narrow {
    fn of(element: Element) -> Option<Self> {
        let layout = element.float_format().ok()?.layout();
        let Layout { width, precision, bias, specials, .. } = layout;
        (width <= 16).then(|| Self {
            specials,
            sign_at: width - 1,
            shift: F32_FRACTION + 1 - precision,
            rebias: ((F32_BIAS - bias) as u32) << F32_FRACTION,
            largest: layout.largest() as u32,
            least_normal: libm::ldexpf(1.0, 1 - bias),
            least_denormal: libm::ldexpf(1.0, 2 - bias - precision as i32),
        })
    }

    fn decoder<L: Pod + Into<u32>>(self) -> Stage<'static> {
        let sign = 1 << self.sign_at;
        let unless_absent = |is_present: bool, bits: u32| if is_present { bits } else { u32::MAX };
        let infinity = unless_absent(self.specials == Specials::Ieee, self.largest + 1);
        let lone_nan = unless_absent(self.specials == Specials::NanForNegativeZero, sign);
        Stage::new(
            #[inline(always)]
            move |[lane]: [L; 1]| {
                let bits: u32 = lane.into();
                let code = bits & (sign - 1);
                let normal = f32::from_bits((code << self.shift) + self.rebias);
                let denormal = code as i32 as f32 * self.least_denormal;
                let finite = if normal < self.least_normal { denormal } else { normal };
                let special = if code == infinity { f32::INFINITY } else { f32::NAN };
                let is_special = (code > self.largest) | (bits == lone_nan);
                let magnitude = if is_special { special } else { finite };
                (magnitude.to_bits() | bits >> self.sign_at << 31, false)
            },
        )
    }

    fn encoder<L: Pod>(self) -> Stage<'static>
    where
        u32: AsPrimitive<L>,
    {
        let saturates = self.specials == Specials::None;
        let has_negative_zero = self.specials != Specials::NanForNegativeZero;
        let overflow = self.largest + u32::from(!saturates);
        // In a sum with this, the last place is worth one denormal, so the hardware rounds.
        let anchor = self.least_denormal * (1 << F32_FRACTION) as f32;
        let under_half = (1 << (self.shift - 1)) - 1;
        Stage::new(
            #[inline(always)]
            move |[value]: [f32; 1]| {
                let magnitude = value.abs();
                let bits = magnitude.to_bits();
                let rounded = bits + under_half + (bits >> self.shift & 1);
                let normal = rounded.wrapping_sub(self.rebias) >> self.shift;
                let denormal = (magnitude + anchor).to_bits().wrapping_sub(anchor.to_bits());
                let code = if magnitude < self.least_normal { denormal } else { normal };
                let is_negative = value.is_sign_negative() & (has_negative_zero | (code != 0));
                let lane = code.min(overflow) | u32::from(is_negative) << self.sign_at;
                (lane.as_(), saturates & (magnitude == f32::INFINITY))
            },
        )
    }
}
