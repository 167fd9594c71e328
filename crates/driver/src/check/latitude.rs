//! How far a result may stray, given the ops that compute it.

use foldhash::HashSet;
use foldir_ir::func::{Func, Return};
use foldir_ir::{Attribute, Op, Value};
use foldir_numeric::{Element, FloatFormat, Int, Tensor};

/// The arith and TOSA ops on floats that keep every bit.
const DATA_MOVEMENT: &str = "bitcast concat const constant cond_if gather identity negf pad \
    reshape reverse row_gather scatter select slice tile transpose variable_read while_loop";

/// The TOSA ops whose float results the specification only bounds.
const BOUNDED: &str = "avg_pool2d avg_pool2d_adaptive conv2d conv3d cos depthwise_conv2d erf exp \
    fft2d log matmul matmul_t pow reciprocal reduce_product reduce_sum resize rfft2d rsqrt sigmoid \
    sin tanh transpose_conv2d";

/// The fastmath flags that allow rewriting by the rules of real numbers.
const ALGEBRAIC: [&str; 5] = ["reassoc", "arcp", "contract", "afn", "fast"];

/// What a rewrite may change about floats. Each allows all that the earlier ones do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Freedom {
    Nothing,
    /// Which NaN arithmetic gives.
    NanBits,
    /// The sign of a zero.
    ZeroSigns,
    /// The last bits.
    Rounding,
    /// Overflow and cancellation too, so that only moderate inputs tell anything.
    Algebra,
}

/// How far one result may stray.
#[derive(Clone, Copy)]
pub(super) struct Latitude {
    freedom: Freedom,
    tolerance: f64,
}

impl Latitude {
    const EXACT: Self = Self { freedom: Freedom::Nothing, tolerance: 0.0 };

    /// The latitude of each result of `function`, given all `ops` that it can reach.
    pub(super) fn of_results(
        function: Func<'_>,
        ops: &[Op<'_>],
        tolerance: Option<f64>,
    ) -> Vec<Self> {
        let given = tolerance
            .map_or(Self::EXACT, |tolerance| Self { freedom: Freedom::Rounding, tolerance });
        let of_all = ops.iter().copied().map(Self::of_op).fold(Self::EXACT, Self::union);
        let only_return = function.code().terminator().filter(|op| op.is::<Return>());
        let of_result = |index| only_return.and_then(|own| Self::of_value(own.operand(index)));
        let results = 0..function.signature().1.len();
        results.map(|index| of_result(index).unwrap_or(of_all).union(given)).collect()
    }

    /// The latitude of the ops that lead to `value`, unless control flow or effects hide them.
    fn of_value(value: Value<'_>) -> Option<Self> {
        let (mut latitude, mut pending, mut seen) = (Self::EXACT, vec![value], HashSet::default());
        while let Some(value) = pending.pop() {
            if let Some(op) = value.defining_op().filter(|op| seen.insert(op.id())) {
                if op.has_regions() || !op.is_pure() {
                    return None;
                }
                latitude = latitude.union(Self::of_op(op));
                pending.extend(op.operands());
            }
        }
        Some(latitude)
    }

    fn of_op(op: Op<'_>) -> Self {
        let format = op.results().find_map(|result| result.ty().element().float_format());
        let (Some(format), Some((dialect, name))) = (format, op.name().split_once('.')) else {
            return Self::EXACT;
        };
        let is_among = |names: &str| names.split(' ').any(|own| own == name);
        let flags = op.attribute("fastmath").map(Attribute::to_string).unwrap_or_default();
        let has_flag = |flag: &str| flags.split(['<', ',', ' ', '>']).any(|own| own == flag);
        let freedom = match dialect {
            _ if ALGEBRAIC.into_iter().any(has_flag) => Freedom::Algebra,
            _ if has_flag("nsz") => Freedom::ZeroSigns,
            _ if is_among(DATA_MOVEMENT) => Freedom::Nothing,
            "tosa" if is_among(BOUNDED) => Freedom::Rounding,
            "tosa" => Freedom::ZeroSigns,
            // Of two zeros, these may give either.
            "arith" if is_among("maxnumf minnumf") => Freedom::ZeroSigns,
            "arith" => Freedom::NanBits,
            _ => Freedom::Nothing,
        };
        // Errors add up along a chain of ops, so half of the digits are given up.
        let half_precision = 0.5f64.powi(format.precision() as i32 / 2);
        Self { freedom, tolerance: if freedom >= Freedom::Rounding { half_precision } else { 0.0 } }
    }

    fn union(self, other: Self) -> Self {
        let tolerance = self.tolerance.max(other.tolerance);
        Self { freedom: self.freedom.max(other.freedom), tolerance }
    }

    /// Whether even the bits of a NaN must stay.
    pub(super) fn is_exact(&self) -> bool {
        self.freedom == Freedom::Nothing
    }

    /// Whether only moderate inputs tell anything.
    pub(super) fn is_algebraic(&self) -> bool {
        self.freedom == Freedom::Algebra
    }

    /// `None` if `new` refines `old`. Otherwise the first element that does not, if the shapes agree.
    pub(super) fn difference(
        &self,
        old: &Tensor,
        new: &Tensor,
        is_input_moderate: bool,
    ) -> Option<Option<usize>> {
        if old.shape() != new.shape() {
            return Some(None);
        }
        if old == new || (self.is_algebraic() && !is_input_moderate) {
            return None;
        }
        // One element answers for a splat, however many it has.
        let is_uniform = |value: &Tensor| {
            value.splat_value().is_some() && (!value.has_poison() || value.is_all_poison())
        };
        let count = if is_uniform(old) && is_uniform(new) { 1 } else { usize::MAX };
        let differs = |(index, (a, b)): (usize, (Int, Int))| {
            let is_close = match old.element() {
                Element::Float(format) => a == b || self.allows(format, &a, &b),
                Element::Int(_) => a == b,
            };
            !old.is_poison_at(index) && (new.is_poison_at(index) || !is_close)
        };
        old.iter().zip(new.iter()).take(count).enumerate().position(differs).map(Some)
    }

    fn allows(&self, format: FloatFormat, old: &Int, new: &Int) -> bool {
        let both = |is: fn(FloatFormat, &Int) -> bool| is(format, old) && is(format, new);
        let is_near = || {
            // Rounding can take the largest number to infinity.
            let largest = format.to_f64(&format.largest());
            let [old, new] = [old, new].map(|bits| format.to_f64(bits).clamp(-largest, largest));
            (old - new).abs() <= self.tolerance * old.abs().max(1.0)
        };
        (self.freedom >= Freedom::NanBits && both(FloatFormat::is_nan))
            || (self.freedom >= Freedom::ZeroSigns && both(FloatFormat::is_zero))
            || (self.tolerance > 0.0 && is_near())
    }
}
