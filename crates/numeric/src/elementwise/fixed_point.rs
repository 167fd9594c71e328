//! TOSA's arithmetic on quantized integers.

use super::{IntOp, NoWrap, Operation, Outcome, ScalarRule, Shortcut, Word, evaluate};
use crate::{Context, Element, Fault, Int, Tensor};

/// A result, and the cause of the first `REQUIRE` that failed on the way to it.
#[derive(Clone, Copy)]
struct Checked(i64, Option<&'static str>);

impl Checked {
    #[inline(always)]
    fn new(value: i64) -> Self {
        Self(value, None)
    }

    #[inline(always)]
    fn require(self, holds: bool, cause: &'static str) -> Self {
        Self(self.0, self.1.or(if holds { None } else { Some(cause) }))
    }

    #[inline(always)]
    fn map(self, change: impl FnOnce(i64) -> i64) -> Self {
        Self(change(self.0), self.1)
    }

    #[inline(always)]
    fn require_i32(self) -> Self {
        self.require(self.0 == i64::from(self.0 as i32), "a scaled value does not fit 32 bits")
    }
}

/// A rule on the operands' signed readings, which is both definition and shortcut.
fn on_words<const N: usize>(
    operands: [Element; N],
    result: Element,
    rule: impl Fn([i64; N]) -> Checked + Copy + Send + Sync + 'static,
) -> Result<Operation, Fault> {
    check_words(&operands, result)?;
    let definition = move |values: [&Int; N]| define(rule, values, result);
    Ok(Operation::Custom(ScalarRule::new(result, definition, move || Some(shortcut(rule)))))
}

/// Applies such a rule, which may borrow, to tensors.
fn apply_on_words<const N: usize>(
    operands: [&Tensor; N],
    result: Element,
    rule: impl Fn([i64; N]) -> Checked + Copy + Sync,
    context: &Context,
) -> Result<Tensor, Fault> {
    check_words(&operands.map(Tensor::element), result)?;
    evaluate(
        operands,
        result,
        &|values| define(rule, values, result),
        &|| Some(shortcut(rule)),
        context,
    )
}

fn check_words(operands: &[Element], result: Element) -> Result<(), Fault> {
    operands.iter().chain([&result]).try_for_each(|&element| word_width(element, 64).map(drop))
}

fn define<const N: usize>(
    rule: impl Fn([i64; N]) -> Checked,
    values: [&Int; N],
    result: Element,
) -> Outcome {
    match rule(values.map(|value| value.sign_extend(64).low_u64() as i64)) {
        Checked(value, None) => Ok(Some(Int::from_i64(result.width(), value))),
        Checked(_, Some(cause)) => Err(Fault::undefined(cause)),
    }
}

fn shortcut<'a, const N: usize>(
    rule: impl Fn([i64; N]) -> Checked + Copy + Sync + 'a,
) -> Shortcut<'a> {
    Shortcut::new(
        #[inline(always)]
        move |words| {
            let Checked(value, failure) = rule(words);
            (value, failure.is_some())
        },
    )
}

/// The width of an integer of 1 to `max` bits.
fn word_width(element: Element, max: u32) -> Result<u32, Fault> {
    let width = element.int_width()?;
    let fault = || Fault::unsupported(format!("quantized arithmetic on i{width}"));
    (1..=max).contains(&width).then_some(width).ok_or_else(fault)
}

/// The least and greatest values of a type of fewer than 64 bits.
fn range(width: u32, signed: bool) -> (i64, i64) {
    let least = if signed { -1 << (width - 1) } else { 0 };
    (least, least + i64::reading(width, false))
}

/// The signed or unsigned reading of a zero point.
fn offset(zero_point: &Int, width: u32, signed: bool) -> Result<i64, Fault> {
    let value = (zero_point.width() == width).then(|| zero_point.extend(64, signed).low_u64());
    value.map(|bits| bits as i64).ok_or(Fault::undefined("a zero point has the wrong type"))
}

/// `value * multiplier / 2^shift`, rounded as TOSA's `apply_scale_32` or `apply_scale_16` does.
#[inline(always)]
fn scale(value: i64, multiplier: i64, shift: i64, scale32: bool, double_round: bool) -> Checked {
    let half = 1i64.wrapping_shl((shift as u32).wrapping_sub(1));
    let first_rounding = if value < 0 { -1 << 30 } else { 1 << 30 };
    let round = half.wrapping_add(if double_round & (shift > 31) { first_rounding } else { 0 });
    // The product is shifted first, since adding to it whole could overflow.
    let halved = (value.wrapping_mul(multiplier) >> 1).wrapping_add(round >> 1);
    let bound = half.min(1 << 31);
    let is_in_range = (value >= bound.wrapping_neg()) & (value < bound);
    Checked::new(halved.wrapping_shr((shift as u32).wrapping_sub(1)))
        .require(multiplier >= 0, "a multiplier is negative")
        .require((2..=62).contains(&shift), "a scaling shift is outside 2 to 62")
        .require(!scale32 | is_in_range, "a value is too large for its scaling shift")
        .require_i32()
}

/// [`scale`], for operands whose product may take over 64 bits.
fn scale_wide(value: i64, multiplier: i64, shift: i64, scale32: bool, double: bool) -> Checked {
    let places = shift.clamp(2, 62);
    let first_rounding = if value < 0 { -1 << 30 } else { 1 << 30 };
    let round = (1 << (places - 1)) + if double && shift > 31 { first_rounding } else { 0 };
    let scaled = (i128::from(value) * i128::from(multiplier) + round) >> places;
    // What is required of the operands does not depend on the size of the multiplier.
    let required = scale(value, multiplier.min(0), shift, scale32, double);
    required.map(|_| scaled.try_into().unwrap_or(i64::MAX)).require_i32()
}

/// The attributes and zero points of `tosa.rescale`.
#[derive(Clone, Debug)]
pub struct Rescale {
    /// What is subtracted from the input. It has the input's width.
    pub input_zero_point: Int,
    /// What is added to the scaled value. It has the output's width.
    pub output_zero_point: Int,
    /// Whether the input and its zero point are read as unsigned.
    pub input_unsigned: bool,
    /// Whether the output and its zero point are unsigned.
    pub output_unsigned: bool,
    /// Whether the multiplier has 32 bits rather than 16.
    pub scale32: bool,
    /// Whether the mode is `DOUBLE_ROUND`. Single rounding serves `INEXACT_ROUND` too.
    pub double_round: bool,
}

impl Rescale {
    /// Rescales `input` to the width of the output zero point. `multiplier` and `shift` have one
    /// element, or one for each index of the input's last dimension.
    pub fn apply(
        &self,
        input: &Tensor,
        multiplier: &Tensor,
        shift: &Tensor,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let &Self { scale32, double_round, .. } = self;
        let element = Element::Int(self.output_zero_point.width());
        let (from, to) = (word_width(input.element(), 48)?, word_width(element, 32)?);
        word_width(multiplier.element(), if scale32 { 32 } else { 16 })?;
        let reading = i64::reading(from, !self.input_unsigned);
        let input_offset = offset(&self.input_zero_point, from, !self.input_unsigned)?;
        let output_offset = offset(&self.output_zero_point, to, !self.output_unsigned)?;
        let (least, greatest) = range(to, !self.output_unsigned);
        let per_element = |channels: &Tensor| match channels.len() {
            1 => channels.reshape(&[]),
            _ => channels.broadcast(input.shape()),
        };
        apply_on_words(
            [input, &per_element(multiplier)?, &per_element(shift)?],
            element,
            #[inline(always)]
            move |[value, multiplier, shift]| {
                scale((value & reading) - input_offset, multiplier, shift, scale32, double_round)
                    .map(|scaled| scaled.wrapping_add(output_offset))
                    .require_i32()
                    .map(|shifted| shifted.max(least).min(greatest))
            },
            context,
        )
    }
}

impl Tensor {
    /// `tosa.apply_scale`: each element times `multiplier`, over two to the `shift`, rounded.
    pub fn apply_scale(
        &self,
        multiplier: &Self,
        shift: &Self,
        double_round: bool,
        result: Element,
        context: &Context,
    ) -> Result<Self, Fault> {
        let width = word_width(self.element(), 63)?;
        if width + word_width(multiplier.element(), 64)? > 64 {
            return apply_on_words(
                [self, multiplier, shift],
                result,
                move |[value, multiplier, shift]| {
                    scale_wide(value, multiplier, shift, width <= 32, double_round)
                },
                context,
            );
        }
        apply_on_words(
            [self, multiplier, shift],
            result,
            #[inline(always)]
            move |[value, multiplier, shift]| {
                scale(value, multiplier, shift, width <= 32, double_round)
            },
            context,
        )
    }

    /// `tosa.table`: looks each `i8` up in 256 entries of `i8`, or interpolates each `i16` between
    /// 513 entries of `i16` to give an `i32`.
    pub fn look_up(&self, table: &Self, context: &Context) -> Result<Self, Fault> {
        let element = self.common_element(table)?;
        if table.has_poison() {
            return Err(Fault::unsupported("a table with poison"));
        }
        let entries = || table.iter().filter_map(|entry| entry.to_i64()).collect::<Vec<_>>();
        match (element, table.len()) {
            (Element::Int(8), 256) => {
                let entries = &entries()[..];
                apply_on_words(
                    [self],
                    element,
                    move |[value]| Checked::new(entries[(value + 128) as usize]),
                    context,
                )
            }
            (Element::Int(16), 513) => {
                let entries = &entries()[..];
                apply_on_words(
                    [self],
                    Element::Int(32),
                    move |[value]| {
                        let index = (value + 32768) as usize >> 7;
                        let (base, slope) = (entries[index], entries[index + 1] - entries[index]);
                        Checked::new((base << 7) + slope * (value & 0x7F))
                            .require(i16::try_from(slope).is_ok(), "a table is too steep")
                    },
                    context,
                )
            }
            _ => Err(Fault::undefined("a table must have 256 entries of i8 or 513 of i16")),
        }
    }
}

impl Operation {
    /// `tosa.mul` of two integers of kind `element`: the product as `result`, which may be wider than the operands, or
    /// for 32-bit operands the product over two to the `shift`, rounded.
    pub fn scaled_mul(
        element: Element,
        shift: i64,
        signed: bool,
        result: Element,
    ) -> Result<Self, Fault> {
        if shift == 0 && element == result {
            return Ok(IntOp::Mul(NoWrap::NONE).into());
        }
        let reading = i64::reading(element.int_width()?, signed);
        let product = move |a: i64, b: i64| (a & reading).wrapping_mul(b & reading);
        if shift == 0 {
            return on_words([element; 2], result, move |[a, b]| Checked::new(product(a, b)));
        }
        if element != Element::Int(32) || !(1..=63).contains(&shift) {
            return Err(Fault::undefined("only a 32-bit product may be shifted, by 0 to 63"));
        }
        if !signed {
            return Err(Fault::unsupported("a shifted product of unsigned integers"));
        }
        on_words([element; 2], result, move |[a, b]| {
            Checked::new(((product(a, b) >> (shift - 1)) + 1) >> 1).require_i32()
        })
    }

    /// `tosa.negate` of integers: the reflection from one zero point to another. Below 32 bits it
    /// saturates. From there on the zero points must be zero, and overflow is undefined.
    pub fn negate_about(
        input_zero_point: &Int,
        output_zero_point: &Int,
        signed: bool,
    ) -> Result<Self, Fault> {
        let (element, width) = (Element::Int(input_zero_point.width()), input_zero_point.width());
        if width >= 32 {
            if !input_zero_point.is_zero() || !output_zero_point.is_zero() {
                return Err(Fault::undefined("only narrow integers may have a zero point"));
            }
            if width > 64 {
                let subtract = IntOp::Sub(NoWrap::reading(signed));
                return Ok(Self::custom(element, move |[value]| {
                    subtract.strict_scalar(&Int::zero(width), value)
                }));
            }
            let least = -1 << (width - 1);
            return on_words([element], element, move |[value]| {
                let fits = if signed { value != least } else { value == 0 };
                Checked::new(value.wrapping_neg())
                    .require(fits, "an integer result does not fit its type")
            });
        }
        let (least, greatest) = range(word_width(element, 31)?, signed);
        let pivot =
            offset(input_zero_point, width, signed)? + offset(output_zero_point, width, signed)?;
        let reading = i64::reading(width, signed);
        on_words([element], element, move |[value]| {
            Checked::new((pivot - (value & reading)).max(least).min(greatest))
        })
    }
}
