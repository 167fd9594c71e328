//! The arithmetic of each accumulator type, done on lanes that the CPU has.

use std::marker::PhantomData;
use std::ops::{Add, Mul};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Pod;

use super::{F32, F64, Quantized, map, require};
use crate::elementwise::Real;
use crate::{Cast, Context, Element, Fault, FloatFormat, Rounding, Tensor};

/// A machine number that holds the values of an accumulator.
pub(super) trait Lane:
    Pod + Send + Sync + PartialOrd + Add<Output = Self> + Mul<Output = Self>
{
    const ELEMENT: Element;
    fn from_i32(value: i32) -> Self;
    fn minus(self, other: Self) -> Self;
    /// `self / count`.
    fn over(self, count: Self) -> Self;
    fn is_nan(self) -> bool;
    fn is_finite(self) -> bool;
    /// The value itself, or for any NaN the positive quiet one.
    fn canonical(self) -> Self;
}

macro_rules! lanes {
    ($($lane:ty: $element:expr, nan = $nan:expr;)*) => {$(
        impl Lane for $lane {
            const ELEMENT: Element = $element;
            #[inline(always)]
            fn from_i32(value: i32) -> Self { value as Self }
            #[inline(always)]
            fn minus(self, other: Self) -> Self { self - other }
            #[inline(always)]
            fn over(self, count: Self) -> Self { self / count }
            #[inline(always)]
            fn is_nan(self) -> bool { self.partial_cmp(&self).is_none() }
            #[inline(always)]
            fn is_finite(self) -> bool { (Self::MIN..=Self::MAX).contains(&self) }
            #[inline(always)]
            fn canonical(self) -> Self { if Lane::is_nan(self) { $nan } else { self } }
        }
    )*};
}

lanes! {
    f32: F32, nan = f32::QUIET_NAN;
    f64: F64, nan = f64::QUIET_NAN;
    i32: Element::Int(32), nan = 0;
    i64: Element::Int(64), nan = 0;
}

/// Addition and multiplication in an accumulator type.
pub(super) trait Accumulator: Copy + Sync {
    type Lane: Lane;

    /// Rounds the result of a lane operation to the accumulator type.
    #[inline(always)]
    fn round(self, value: Self::Lane) -> Self::Lane {
        value
    }

    #[inline(always)]
    fn add(self, a: Self::Lane, b: Self::Lane) -> Self::Lane {
        self.round(a + b)
    }

    #[inline(always)]
    fn mul(self, a: Self::Lane, b: Self::Lane) -> Self::Lane {
        self.round(a * b)
    }

    /// Fails if any operation so far has overflowed.
    fn check(self) -> Result<(), Fault> {
        Ok(())
    }
}

/// The lane's own arithmetic: `f32`, `f64`, or integers known not to overflow.
#[derive(Clone, Copy, Default)]
pub(super) struct Native<T>(PhantomData<T>);

impl<T: Lane> Accumulator for Native<T> {
    type Lane = T;
}

/// `f16` in `f32` lanes, which are wide enough that rounding twice equals rounding once.
#[derive(Clone, Copy)]
pub(super) struct Half;

impl Accumulator for Half {
    type Lane = f32;

    #[inline(always)]
    fn round(self, value: f32) -> f32 {
        let power = |exponent: i32| ((127 + exponent) as u32) << 23;
        // Adding a number whose last place is that of the `f16` rounds away the bits below it.
        let binade = (value.to_bits() & 0x7F80_0000).max(power(-14)).min(power(16));
        let shifter = f32::from_bits(binade + (13 << 23));
        let rounded = (value.abs() + shifter) - shifter;
        if rounded > 65504.0 { f32::INFINITY } else { rounded }.copysign(value)
    }
}

/// `bf16` in `f32` lanes.
#[derive(Clone, Copy)]
pub(super) struct Brain;

impl Accumulator for Brain {
    type Lane = f32;

    #[inline(always)]
    fn round(self, value: f32) -> f32 {
        // A NaN made from `bf16` values has a zero low half, so it survives this.
        let bits = value.to_bits();
        f32::from_bits(bits.wrapping_add(0x7FFF + (bits >> 16 & 1)) & 0xFFFF_0000)
    }
}

/// Integers that may overflow. As in TOSA, a product wraps and a sum must fit.
#[derive(Clone, Copy)]
pub(super) struct Checked<'a> {
    pub(super) width: u32,
    pub(super) overflowed: &'a AtomicBool,
}

impl Accumulator for Checked<'_> {
    type Lane = i64;

    fn round(self, value: i64) -> i64 {
        value << (64 - self.width) >> (64 - self.width)
    }

    fn add(self, a: i64, b: i64) -> i64 {
        a.checked_add(b).filter(|&sum| self.round(sum) == sum).unwrap_or_else(|| {
            self.overflowed.store(true, Relaxed);
            0
        })
    }

    fn mul(self, a: i64, b: i64) -> i64 {
        self.round(a.wrapping_mul(b))
    }

    fn check(self) -> Result<(), Fault> {
        require(!self.overflowed.load(Relaxed), "the accumulator overflows")
    }
}

/// Which [`Accumulator`] a kernel runs with.
#[derive(Clone, Copy)]
pub(super) enum Precision {
    Half,
    Brain,
    Single,
    Double,
    Int32,
    Int64,
    Checked(u32),
}

/// Evaluates `$body` with `$name` bound to the accumulator of a [`Precision`].
macro_rules! with_accumulator {
    ($precision:expr, |$name:ident| $body:expr) => {{
        use $crate::nn::accumulator::{Brain, Checked, Half, Native, Precision};
        let overflowed = &std::sync::atomic::AtomicBool::new(false);
        match $precision {
            Precision::Half => {
                let $name = Half;
                $body
            }
            Precision::Brain => {
                let $name = Brain;
                $body
            }
            Precision::Single => {
                let $name = Native::<f32>::default();
                $body
            }
            Precision::Double => {
                let $name = Native::<f64>::default();
                $body
            }
            Precision::Int32 => {
                let $name = Native::<i32>::default();
                $body
            }
            Precision::Int64 => {
                let $name = Native::<i64>::default();
                $body
            }
            Precision::Checked(width) => {
                let $name = Checked { width, overflowed };
                $body
            }
        }
    }};
}
pub(super) use with_accumulator;

impl Precision {
    /// The cheapest exact way to sum, in `accumulator`, `terms` products of one element from each
    /// of `factors`.
    pub(super) fn of(
        accumulator: Element,
        factors: &[Quantized],
        terms: usize,
        context: &Context,
    ) -> Result<Self, Fault> {
        for factor in factors {
            factor.check_zero_point()?;
            let needs_sign_bit = factor.unsigned || factor.zero_point != 0;
            let fits = match (factor.tensor.element(), accumulator) {
                (Element::Int(from), Element::Int(to)) => from + u32::from(needs_sign_bit) <= to,
                (Element::Float(from), Element::Float(to)) => to.includes(from),
                _ => false,
            };
            if !fits {
                return Err(Fault::unsupported("an accumulator that cannot hold the operands"));
            }
        }
        let width = match accumulator {
            Element::Float(FloatFormat::F16) => return Ok(Self::Half),
            Element::Float(FloatFormat::BF16) => return Ok(Self::Brain),
            F32 => return Ok(Self::Single),
            F64 => return Ok(Self::Double),
            Element::Int(width @ 1..=64) => width,
            _ => return Err(Fault::unsupported("an accumulator of this type")),
        };
        let mut bound = terms as u64;
        for factor in factors {
            bound = bound.saturating_mul(factor.magnitude(context)?);
        }
        Ok(match u64::BITS - bound.leading_zeros() + 1 {
            needed if needed > width => Self::Checked(width),
            ..=32 if factors.iter().all(|factor| factor.tensor.element().width() <= 32) => {
                Self::Int32
            }
            _ => Self::Int64,
        })
    }
}

impl Quantized<'_> {
    /// A bound on the magnitude of the integers, never zero. For narrow ones their type's will do.
    fn magnitude(self, context: &Context) -> Result<u64, Fault> {
        let width = self.tensor.element().width();
        if width <= 16 {
            return Ok(1 << width);
        }
        let values = self.widen::<i64>(context)?;
        Ok(values.lanes::<i64>(0..values.len()).iter().fold(1, |max, v| v.unsigned_abs().max(max)))
    }

    /// The values, less the zero point, as lanes side by side in memory.
    pub(super) fn widen<T: Lane>(self, context: &Context) -> Result<Tensor, Fault> {
        Ok(self.widen_lazily::<T>(context)?.materialized(context)?.into_owned())
    }

    /// The values, less the zero point, as lanes that may still be a view.
    pub(super) fn widen_lazily<T: Lane>(self, context: &Context) -> Result<Tensor, Fault> {
        let wide =
            convert(&self.tensor.clone().without_poison(), T::ELEMENT, self.unsigned, context)?;
        if self.zero_point == 0 {
            return Ok(wide);
        }
        let zero_point = T::from_i32(self.zero_point as i32);
        map(&wide, T::ELEMENT, |value: T| value.minus(zero_point), context)
    }
}

/// Extends or truncates integers, or rounds floats to nearest.
pub(super) fn convert(
    tensor: &Tensor,
    to: Element,
    unsigned: bool,
    context: &Context,
) -> Result<Tensor, Fault> {
    if tensor.element() == to {
        return Ok(tensor.clone());
    }
    let cast = match to {
        Element::Int(_) => Cast::Extend { signed: !unsigned },
        _ => Cast::Float(Rounding::NearestEven),
    };
    cast.apply(tensor, to, context)
}
