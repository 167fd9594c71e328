//! Integer arithmetic.

use num_traits::AsPrimitive;

use super::{Definition, Outcome, Shortcut, Word, broadcast_shape, by_word, evaluate};
use crate::tensor::element_count;
use crate::{Context, Fault, Int, Tensor};

/// The readings under which a result must not wrap: `nsw` and `nuw`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoWrap {
    /// Signed overflow gives poison.
    pub signed: bool,
    /// Unsigned overflow gives poison.
    pub unsigned: bool,
}

impl NoWrap {
    /// The result may wrap.
    pub const NONE: Self = Self { signed: false, unsigned: false };

    /// Rules out overflow of either the signed reading or the unsigned one.
    pub const fn reading(signed: bool) -> Self {
        Self { signed, unsigned: !signed }
    }

    /// `value`, unless it `overflows` under a reading that rules this out.
    #[inline]
    pub(crate) fn check(self, value: Int, overflows: impl Fn(&Int, bool) -> bool) -> Option<Int> {
        let wraps =
            (self.signed && overflows(&value, true)) || (self.unsigned && overflows(&value, false));
        (!wraps).then_some(value)
    }
}

/// An operation on two integers of one width.
///
/// A shift by the width or more is poison. Division by zero or by poison is undefined, and so is a
/// signed quotient that overflows. An `exact` operation that loses set bits is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are alike in every variant")]
pub enum IntOp {
    /// The sum.
    Add(NoWrap),
    /// The difference.
    Sub(NoWrap),
    /// The low half of the product.
    Mul(NoWrap),
    /// The high half of the product.
    MulHigh { signed: bool },
    /// The quotient, rounded toward zero.
    Div { signed: bool, exact: bool },
    /// The quotient, rounded up.
    CeilDiv { signed: bool },
    /// The signed quotient, rounded down.
    FloorDiv,
    /// The remainder, with the sign of the dividend.
    Rem { signed: bool },
    /// The left shift.
    Shl(NoWrap),
    /// The right shift.
    Shr { signed: bool, exact: bool },
    /// The right shift, plus the last bit shifted out.
    RoundingShr { signed: bool },
    /// The bitwise and.
    And,
    /// The bitwise or.
    Or,
    /// The bitwise exclusive or.
    Xor,
    /// The lesser operand.
    Min { signed: bool },
    /// The greater operand.
    Max { signed: bool },
}

impl IntOp {
    /// Applies the operation to each pair of elements, with broadcasting.
    pub fn apply(self, a: &Tensor, b: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        self.evaluate(a, b, &|[a, b]| self.scalar(a, b), context)
    }

    /// Like [`apply`](Self::apply), but where that makes poison this is undefined, as in TOSA.
    pub fn apply_strictly(
        self,
        a: &Tensor,
        b: &Tensor,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        self.evaluate(a, b, &|[a, b]| self.strict_scalar(a, b), context)
    }

    pub(super) fn strict_scalar(self, a: &Int, b: &Int) -> Outcome {
        let cause = match self {
            Self::Shl(_) | Self::Shr { .. } | Self::RoundingShr { .. } => "a shift is out of range",
            _ => "an integer result does not fit its type",
        };
        self.scalar(a, b)?.map(Some).ok_or(Fault::undefined(cause))
    }

    /// Applies the operation to two values of one width.
    pub fn scalar(self, a: &Int, b: &Int) -> Outcome {
        let amount = || b.to_u64().filter(|&amount| amount < a.width().into()).map(|n| n as u32);
        let shr = |value: &Int, n, signed| if signed { value.ashr(n) } else { value.lshr(n) };
        Ok(match self {
            Self::Add(flags) => flags.check(a.wrapping_add(b), |_, s| a.add_overflows(b, s)),
            Self::Sub(flags) => flags.check(a.wrapping_sub(b), |_, s| a.sub_overflows(b, s)),
            Self::Mul(flags) => flags.check(a.wrapping_mul(b), |_, s| a.mul_overflows(b, s)),
            Self::MulHigh { signed } => Some(a.mul_high(b, signed)),
            Self::Div { signed, exact } => {
                let (quotient, remainder) = divide(a, b, signed)?;
                (!exact || remainder.is_zero()).then_some(quotient)
            }
            Self::CeilDiv { signed } => Some(divide_toward(1, a, b, signed)?),
            Self::FloorDiv => Some(divide_toward(-1, a, b, true)?),
            Self::Rem { signed } => Some(a.div_rem(b, signed).ok_or_else(division_by_zero)?.1),
            Self::Shl(flags) => {
                amount().and_then(|n| flags.check(a.shl(n), |shifted, s| shr(shifted, n, s) != *a))
            }
            Self::Shr { signed, exact } => {
                amount().filter(|&n| !exact || a.trailing_zeros() >= n).map(|n| shr(a, n, signed))
            }
            Self::RoundingShr { signed } => amount().map(|n| {
                let carry = Int::from_u64(a.width(), (n > 0 && a.bit(n - 1)).into());
                shr(a, n, signed).wrapping_add(&carry)
            }),
            Self::And => Some(a.and(b)),
            Self::Or => Some(a.or(b)),
            Self::Xor => Some(a.xor(b)),
            Self::Min { signed } => Some(if a.compare(b, signed).is_lt() { a } else { b }.clone()),
            Self::Max { signed } => Some(if a.compare(b, signed).is_gt() { a } else { b }.clone()),
        })
    }

    #[inline]
    fn evaluate(
        self,
        a: &Tensor,
        b: &Tensor,
        definition: Definition<2>,
        context: &Context,
    ) -> Result<Tensor, Fault> {
        let element = a.common_element(b)?;
        let width = element.int_width()?;
        if width > 64 && (self.is_division() || matches!(self, Self::Mul(_) | Self::MulHigh { .. }))
        {
            let are_splats = a.stored_splat().is_some() && b.stored_splat().is_some();
            let count = if are_splats { 1 } else { element_count(&broadcast_shape(&[a, b])?) };
            context.charge_each(count, product_cost(width))?;
        }
        if a.has_poison() || b.has_poison() {
            self.check_poison_in_division(a, b, context)?;
        }
        evaluate([a, b], element, definition, &|| self.shortcut(width), context)
    }

    /// Poison may stand for any value, so it must not hide a division that could be undefined.
    #[cold]
    fn check_poison_in_division(
        self,
        a: &Tensor,
        b: &Tensor,
        context: &Context,
    ) -> Result<(), Fault> {
        if !self.is_division() {
            return Ok(());
        }
        if b.has_poison() {
            return Err(Fault::undefined("a divisor is poison"));
        }
        let worst = Tensor::scalar(a.element(), Int::signed_min(a.element().width()));
        let dividend = a.poison_flags().select(&worst, &a.clone().without_poison(), context)?;
        self.apply(&dividend, b, context).map(drop)
    }

    /// Whether it is undefined for some dividend, if it divides by `divisor` or else by anything.
    pub(super) fn may_be_undefined(self, divisor: Option<&Int>) -> bool {
        let is_signed = !matches!(
            self,
            Self::Div { signed: false, .. }
                | Self::CeilDiv { signed: false }
                | Self::Rem { signed: false }
        );
        self.is_division()
            && divisor.is_none_or(|by| by.is_zero() || (is_signed && by.is_all_ones()))
    }

    /// The operation without the flags that make poison.
    pub(super) fn without_flags(self) -> Self {
        match self {
            Self::Add(_) => Self::Add(NoWrap::NONE),
            Self::Sub(_) => Self::Sub(NoWrap::NONE),
            Self::Mul(_) => Self::Mul(NoWrap::NONE),
            Self::Shl(_) => Self::Shl(NoWrap::NONE),
            Self::Div { signed, .. } => Self::Div { signed, exact: false },
            Self::Shr { signed, .. } => Self::Shr { signed, exact: false },
            plain => plain,
        }
    }

    fn is_division(self) -> bool {
        matches!(self, Self::Div { .. } | Self::CeilDiv { .. } | Self::FloorDiv | Self::Rem { .. })
    }

    /// The bits that the shortcut wants in a machine word.
    fn bits(self, width: u32) -> u32 {
        match self {
            Self::MulHigh { .. } if width <= 32 => 2 * width,
            _ if self.is_division() && width == 32 => 64,
            _ => width,
        }
    }

    pub(super) fn shortcut(self, width: u32) -> Option<Shortcut<'static>> {
        by_word!(self.bits(width), self.word_shortcut(width))
    }

    fn word_shortcut<W: Word>(self, width: u32) -> Shortcut<'static> {
        let (zero, one) = (W::zero(), W::one());
        let top_if = |flag: bool| W::wrap(u64::from(flag) << (width - 1));
        let tops = |flags: NoWrap| (top_if(flags.signed), top_if(flags.unsigned));
        let is_oversized = move |amount: W| AsPrimitive::<u64>::as_(amount) >= width.into();
        let shr = move |a: W, n: u32, signed: bool| {
            let n = n % W::BITS;
            if signed { a.signed_shr(n) } else { (a & W::reading(width, false)).unsigned_shr(n) }
        };
        match self {
            Self::Add(flags) => {
                let (signed, unsigned) = tops(flags);
                Shortcut::new(move |[a, b]: [W; 2]| {
                    let sum = a.wrapping_add(&b);
                    (sum, overflows(a, b, sum, signed, unsigned))
                })
                .deferring_only_failures()
            }
            Self::Sub(flags) => {
                let (signed, unsigned) = tops(flags);
                Shortcut::new(move |[a, b]: [W; 2]| {
                    let difference = a.wrapping_sub(&b);
                    (difference, overflows(difference, b, a, signed, unsigned))
                })
                .deferring_only_failures()
            }
            Self::Mul(NoWrap::NONE) => Shortcut::new(|[a, b]: [W; 2]| (a.wrapping_mul(&b), false)),
            Self::Mul(flags) => {
                // The product in floats is close enough to clear all but those near the limit.
                let limit = libm::ldexpf(0.999, width as i32 - 1);
                Shortcut::new(move |[a, b]: [W; 2]| {
                    let estimate = AsPrimitive::<f32>::as_(a) * AsPrimitive::<f32>::as_(b);
                    let is_large = flags.unsigned & ((a | b) < zero);
                    (a.wrapping_mul(&b), (estimate.abs() >= limit) | is_large)
                })
            }
            Self::MulHigh { signed } if width > 32 => {
                let reading = if signed { -1 } else { (1 << width) - 1 };
                Shortcut::new(move |words: [W; 2]| {
                    let [a, b] = words.map(|word| AsPrimitive::<u64>::as_(word) as i64 as i128);
                    (W::wrap(((a & reading).wrapping_mul(b & reading) >> width) as u64), false)
                })
            }
            Self::MulHigh { signed } => {
                let reading = W::reading(width, signed);
                Shortcut::new(move |[a, b]: [W; 2]| {
                    ((a & reading).wrapping_mul(&(b & reading)).wrapping_shr(width), false)
                })
            }
            Self::Div { signed, exact } => {
                division(width, signed, move |q: W, r, _| (q, exact & (r != zero)))
            }
            Self::CeilDiv { signed } => division(width, signed, move |q: W, r: W, b| {
                (
                    q.wrapping_add(&W::wrap(((r != zero) & (!signed | (r ^ b >= zero))).into())),
                    false,
                )
            }),
            Self::FloorDiv => division(width, true, move |q: W, r: W, b| {
                (q.wrapping_sub(&W::wrap(((r != zero) & (r ^ b < zero)).into())), false)
            }),
            Self::Rem { signed } => division(width, signed, |_, r: W, _| (r, false)),
            Self::Shl(flags) => Shortcut::new(move |[a, b]: [W; 2]| {
                let shifted = a.wrapping_shl(b.as_()).sign_extended(width);
                let wraps = |signed| shr(shifted, b.as_(), signed) != shr(a, 0, signed);
                let wraps = (flags.signed & wraps(true)) | (flags.unsigned & wraps(false));
                (shifted, is_oversized(b) | wraps)
            })
            .deferring_only_failures(),
            Self::Shr { signed, exact } => Shortcut::new(move |[a, b]: [W; 2]| {
                let lost = a & !(!zero).wrapping_shl(b.as_());
                (shr(a, b.as_(), signed), is_oversized(b) | (exact & (lost != zero)))
            })
            .deferring_only_failures(),
            Self::RoundingShr { signed } => Shortcut::new(move |[a, b]: [W; 2]| {
                let carry = a.wrapping_shl(1).wrapping_shr(b.as_()) & one;
                (shr(a, b.as_(), signed).wrapping_add(&carry), is_oversized(b))
            })
            .deferring_only_failures(),
            Self::And => Shortcut::new(|[a, b]: [W; 2]| (a & b, false)),
            Self::Or => Shortcut::new(|[a, b]: [W; 2]| (a | b, false)),
            Self::Xor => Shortcut::new(|[a, b]: [W; 2]| (a ^ b, false)),
            Self::Min { signed } | Self::Max { signed } => {
                // Complementing both sides reverses their order.
                let reversal = if matches!(self, Self::Max { .. }) { !zero } else { zero };
                let key = W::order_key(signed) ^ reversal;
                Shortcut::new(move |[a, b]: [W; 2]| ((a ^ key).min(b ^ key) ^ key, false))
            }
        }
    }
}

/// The work in a product or quotient of `width` bits, beyond that of any other operation.
pub(crate) fn product_cost(width: u32) -> usize {
    const PER_PAIR_OF_WORDS: usize = 16;
    (width.div_ceil(u64::BITS) as usize).saturating_pow(2).saturating_mul(PER_PAIR_OF_WORDS)
}

/// Whether `a + b = sum` overflows as signed at the bit `signed`, or carries out of `unsigned`.
#[inline(always)]
pub(crate) fn overflows<W: Word>(a: W, b: W, sum: W, signed: W, unsigned: W) -> bool {
    let carries = (a & b) | ((a | b) & !sum);
    ((a ^ sum) & (b ^ sum) & signed) | (carries & unsigned) != W::zero()
}

/// A loop that passes each truncated quotient, remainder and divisor to `finish`.
fn division<W: Word>(
    width: u32,
    signed: bool,
    finish: impl Fn(W, W, W) -> (W, bool) + Copy + Sync + 'static,
) -> Shortcut<'static> {
    let (reading, least) = (W::reading(width, signed), W::wrap(u64::MAX << (width - 1)));
    let is_undefined =
        move |a: W, b: W| (b == W::zero()) | (signed & (a == least) & (b == !W::zero()));
    let finish = move |a: W, b: W, q: W| finish(q, a.wrapping_sub(&q.wrapping_mul(&b)), b);
    if width <= 32 {
        // A quotient of such small numbers never rounds up to a whole one.
        return Shortcut::new(move |[a, b]: [W; 2]| {
            let (a, b) = (a & reading, b & reading);
            let quotient = AsPrimitive::<f64>::as_(a) / AsPrimitive::<f64>::as_(b);
            let (result, is_deferred) = finish(a, b, W::nearest(quotient.trunc()));
            (result, is_deferred | is_undefined(a, b))
        });
    }
    let step = move |[a, b]: [W; 2]| {
        let (a, b) = (a & reading, b & reading);
        let unsigned = AsPrimitive::<u64>::as_;
        match is_undefined(a, b) {
            true => (a, true),
            false => finish(a, b, if signed { a / b } else { W::wrap(unsigned(a) / unsigned(b)) }),
        }
    };
    Shortcut::new(step).slow()
}

fn division_by_zero() -> Fault {
    Fault::undefined("division by zero")
}

fn divide(a: &Int, b: &Int, signed: bool) -> Result<(Int, Int), Fault> {
    let result = a.div_rem(b, signed).ok_or_else(division_by_zero)?;
    if signed && b.is_all_ones() && a.is_signed_min() {
        return Err(Fault::undefined("a signed division overflows"));
    }
    Ok(result)
}

/// The quotient, rounded up if `direction` is 1 and down if it is -1.
fn divide_toward(direction: i64, a: &Int, b: &Int, signed: bool) -> Result<Int, Fault> {
    let (quotient, remainder) = divide(a, b, signed)?;
    let is_negative = signed && a.is_negative() != b.is_negative();
    let falls_short = !remainder.is_zero() && is_negative == (direction < 0);
    Ok(quotient.wrapping_add(&Int::from_i64(a.width(), if falls_short { direction } else { 0 })))
}

/// An operation on one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntUnary {
    /// The magnitude of the signed reading. That of the least value is undefined.
    Abs,
    /// The same, but that of the least value is itself.
    WrappingAbs,
    /// The bitwise complement.
    Not,
    /// The number of clear bits above the highest set one.
    LeadingZeros,
    /// The number of clear bits below the lowest set one.
    TrailingZeros,
    /// The number of set bits.
    SetBits,
    /// The value itself, or poison if its top bit is set: the `nneg` flag.
    NonNegative,
}

impl IntUnary {
    /// Applies the operation to each element.
    pub fn apply(self, operand: &Tensor, context: &Context) -> Result<Tensor, Fault> {
        let width = operand.element().int_width()?;
        let shortcut = || self.shortcut(width);
        evaluate([operand], operand.element(), &|[value]| self.scalar(value), &shortcut, context)
    }

    /// Applies the operation to one value.
    pub fn scalar(self, value: &Int) -> Outcome {
        let width = value.width();
        Ok(match self {
            Self::Abs if value.wrapping_abs().is_negative() => {
                return Err(Fault::undefined("an absolute value does not fit its type"));
            }
            Self::Abs | Self::WrappingAbs => Some(value.wrapping_abs()),
            Self::Not => Some(value.not()),
            Self::LeadingZeros => Some(Int::from_u64(width, (width - value.active_bits()).into())),
            Self::TrailingZeros => Some(Int::from_u64(width, value.trailing_zeros().into())),
            Self::SetBits => Some(Int::from_u64(width, value.count_ones().into())),
            Self::NonNegative => (!value.is_negative()).then(|| value.clone()),
        })
    }

    pub(super) fn shortcut(self, width: u32) -> Option<Shortcut<'static>> {
        by_word!(width, self.word_shortcut(width))
    }

    fn word_shortcut<W: Word>(self, width: u32) -> Shortcut<'static> {
        let (zero, unsigned) = (W::zero(), W::reading(width, false));
        match self {
            Self::Abs | Self::WrappingAbs => Shortcut::new(move |[a]: [W; 1]| {
                let magnitude = if a < zero { zero.wrapping_sub(&a) } else { a };
                (magnitude, (self == Self::Abs) & (magnitude.sign_extended(width) < zero))
            }),
            Self::Not => Shortcut::new(|[a]: [W; 1]| (!a, false)),
            Self::LeadingZeros => Shortcut::new(move |[a]: [W; 1]| {
                (W::wrap(((a & unsigned).leading_zeros() - (W::BITS - width)).into()), false)
            }),
            Self::TrailingZeros => Shortcut::new(move |[a]: [W; 1]| {
                (W::wrap(a.trailing_zeros().min(width).into()), false)
            }),
            Self::SetBits => Shortcut::new(move |[a]: [W; 1]| {
                (W::wrap((a & unsigned).count_ones().into()), false)
            }),
            Self::NonNegative => {
                Shortcut::new(move |[a]: [W; 1]| (a, a < zero)).deferring_only_failures()
            }
        }
    }
}
