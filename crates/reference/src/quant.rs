//! The quant dialect's casts.

use foldir_ir::{Attribute, Type, TypeKind};
use num_bigint::BigInt;

use super::real::{Real, Rounding};
use super::step::{Step, element_of};
use super::{Outcome, Scalar, Value, require, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let ([input], element) = (step.operands()?, step.element()?);
    let (from, to) = (step.op.operand(0).ty(), step.op.ty());
    let (quantized, expressed) = match name {
        "scast" => return step.tabulate(input.shape(), |at| Ok(input.at(at)?.bitcast(element))),
        "qcast" => (to, element_of(from)?),
        _ => (from, element),
    };
    let uniform = Uniform::of(quantized).ok_or_else(|| unsupported(quantized))?;
    let round = |real: Real| Scalar::nearest(expressed, &real).real();
    step.tabulate(input.shape(), |at| {
        let (x, [scale, zero]) = (input.at(at)?, uniform.entry(input.shape(), at)?);
        let (scale, zero) =
            (round(Real::from_f64(f64::from_bits(scale as u64))), round(Real::from_int(zero)));
        Scalar::derive(element, &[x], || {
            if name == "dcast" {
                let stored = if uniform.is_unsigned { x.unsigned() } else { x.signed() };
                let centred =
                    round(Real::from_int(stored)).add(&zero.negated(), Rounding::NearestEven);
                return Ok(Scalar::nearest(element, &round(centred).multiply(&scale)));
            }
            let shifted = round(round(x.real().divide(&scale)).add(&zero, Rounding::NearestEven));
            require(!shifted.is_nan(), "a NaN is quantized")?;
            let [least, greatest] = [0, 1].map(|at| BigInt::from(uniform.range[at]));
            let infinite = if shifted.is_negative() { &least } else { &greatest }.clone();
            let whole = shifted.in_units(0, Rounding::TowardZero).unwrap_or(infinite);
            Ok(Scalar::wrapped(element, whole.clamp(least, greatest)))
        })
    })
}

/// The parameters of a `!quant.uniform` that is stored as integers.
struct Uniform {
    is_unsigned: bool,
    range: &'static [i64],
    /// The bits of each scale, and its zero point.
    entries: &'static [i64],
    axes: &'static [i64],
    /// For a type with blocks, how many there are along each axis.
    blocks: Option<&'static [i64]>,
}

impl Uniform {
    fn of(ty: Type) -> Option<Self> {
        let TypeKind::Dialect(own) = ty.element().kind() else { return None };
        let list = |at: usize| own.parameters.get(at)?.as_dense_array(Type::I64);
        let Some(Attribute::Type(stored)) = own.parameters.first() else { return None };
        (own.def.name == "quant.uniform" && stored.is_int()).then_some(Self {
            is_unsigned: stored.is_unsigned(),
            range: list(1)?,
            entries: list(3)?,
            axes: list(4).unwrap_or_default(),
            blocks: list(5),
        })
    }

    /// The scale and zero point of the element `at` some position in `shape`.
    fn entry(&self, shape: &[usize], at: &[i64]) -> Outcome<[i64; 2]> {
        let index = match (self.blocks, self.axes) {
            (Some(blocks), _) => (0..shape.len()).try_fold(0, |index, axis| {
                let (extent, count) = (shape[axis] as i64, blocks[axis]);
                require(extent % count == 0, "the blocks do not fill the tensor")?;
                Ok(index * count + at[axis] / (extent / count))
            })?,
            (None, &[axis]) => {
                let fits = shape.get(axis as usize) == Some(&(self.entries.len() / 2));
                require(fits, "the scales do not fit the tensor").map(|()| at[axis as usize])?
            }
            _ => 0,
        };
        Ok([0, 1].map(|part| self.entries[2 * index as usize + part]))
    }
}
