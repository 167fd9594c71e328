//! How far an output may stray, given the ops that compute it.

use foldhash::HashMap;
use foldir_ir::func::{Func, Return};
use foldir_ir::interfaces::Latitude;
use foldir_ir::{Op, Value};
use foldir_numeric::{Element, FloatFormat, Int, Tensor};

/// How many elements tell the usual size of those in a tensor.
const SAMPLE: usize = 1024;

/// How far one output may stray.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) latitude: Latitude,
    /// As a share of the output's size.
    tolerance: f64,
}

impl Allowance {
    const EXACT: Self = Self { latitude: Latitude::Exact, tolerance: 0.0 };

    /// That of each result of `function`, and then that of any variable, given all `ops` that it
    /// can reach.
    pub(super) fn of_outputs(
        function: Func<'_>,
        ops: &[Op<'_>],
        tolerance: Option<f64>,
    ) -> (Vec<Self>, Self) {
        let given = tolerance
            .map_or(Self::EXACT, |tolerance| Self { latitude: Latitude::Rounding, tolerance });
        let of_all = ops.iter().copied().map(Self::of_op).fold(given, Self::union);
        let count = function.signature().1.len();
        let Some(only_return) = function.code().terminator().filter(|op| op.is::<Return>()) else {
            return (vec![of_all; count], of_all);
        };
        let mut by_op = HashMap::default();
        let of_value = |by_op: &HashMap<_, Self>, value: Value<'_>| {
            value.defining_op().map_or(given, |op| by_op[&op.id()])
        };
        for op in function.code().blocks().flat_map(|block| block.ops()) {
            // Control flow and effects hide which ops lead to a value.
            let own = if op.has_regions() || !op.is_pure() { of_all } else { Self::of_op(op) };
            let operands = op.operands().map(|operand| of_value(&by_op, operand));
            by_op.insert(op.id(), operands.fold(own.union(given), Self::union));
        }
        (only_return.operands().map(|result| of_value(&by_op, result)).collect(), of_all)
    }

    fn of_op(op: Op<'_>) -> Self {
        let latitude = op.latitude();
        let format = op.results().find_map(|result| result.ty().element().float_format());
        // Errors add up along a chain of ops, so half of the digits are given up.
        let half_precision = |format: FloatFormat| 0.5f64.powi(format.precision() as i32 / 2);
        let rounded = format.filter(|_| latitude == Latitude::Rounding);
        Self { latitude, tolerance: rounded.map_or(0.0, half_precision) }
    }

    fn union(self, other: Self) -> Self {
        let tolerance = self.tolerance.max(other.tolerance);
        Self { latitude: self.latitude.max(other.latitude), tolerance }
    }

    /// The row-major indices at which `new` does not refine `old`, which has the same shape.
    pub(super) fn differences<'a>(
        self,
        old: &'a Tensor,
        new: &'a Tensor,
    ) -> impl Iterator<Item = usize> + 'a {
        // One element answers for a splat, however many it has.
        let is_uniform = |value: &Tensor| {
            value.splat_value().is_some() && (!value.has_poison() || value.is_all_poison())
        };
        let count = match () {
            () if old == new => 0,
            () if is_uniform(old) && is_uniform(new) => 1,
            () => usize::MAX,
        };
        let usual = if count > 0 && self.tolerance > 0.0 { usual_size(old) } else { 0.0 };
        let differs = move |(index, (a, b)): (usize, (Int, Int))| {
            let is_close = match old.element() {
                Element::Float(format) => a == b || self.allows(format, &a, &b, usual),
                _ => a == b,
            };
            (!old.is_poison_at(index) && (new.is_poison_at(index) || !is_close)).then_some(index)
        };
        old.iter().zip(new.iter()).take(count).enumerate().filter_map(differs)
    }

    fn allows(self, format: FloatFormat, old: &Int, new: &Int, usual: f64) -> bool {
        let both = |is: fn(FloatFormat, &Int) -> bool| is(format, old) && is(format, new);
        let size = finite(format, old).abs().max(usual);
        (self.latitude >= Latitude::NanBits && both(FloatFormat::is_nan))
            || (self.latitude >= Latitude::ZeroSigns && both(FloatFormat::is_zero))
            || (self.tolerance > 0.0 && distance(format, old, new) <= self.tolerance * size)
    }
}

/// Rounding can take the largest number to infinity, so they count as one.
fn finite(format: FloatFormat, bits: &Int) -> f64 {
    let largest = format.to_f64(&format.largest());
    format.to_f64(bits).clamp(-largest, largest)
}

/// How far apart two floats are. Nothing is near a NaN.
pub(super) fn distance(format: FloatFormat, a: &Int, b: &Int) -> f64 {
    (finite(format, a) - finite(format, b)).abs()
}

/// The lower median size of the elements that are neither zero nor special. An element that is far
/// smaller has mostly lost digits in a sum.
fn usual_size(value: &Tensor) -> f64 {
    let Element::Float(format) = value.element() else { return 0.0 };
    let sample = (0..value.len()).step_by(value.len() / SAMPLE + 1);
    let sizes = sample.filter(|&index| !value.is_poison_at(index));
    let sizes = sizes.map(|index| format.to_f64(&value.get(index)).abs());
    let mut sizes: Vec<f64> = sizes.filter(|size| size.is_normal()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
