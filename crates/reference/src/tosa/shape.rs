//! The ops on `!tosa.shape`, whose values are lists of 64-bit integers.

use foldir_ir::numeric::Element;

use crate::step::Step;
use crate::tensor::axis_of;
use crate::{Outcome, Scalar, Value, require, undefined, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let lists = || step.operands.iter().map(Value::to_i64s).collect::<Outcome<Vec<_>>>();
    let sizes = match (name, &step.operands[..]) {
        ("dim", [input]) => {
            let size = input.sizes()[axis_of(input, step.integer("axis")?)?];
            require(size > 0, "the dimension is empty")?;
            vec![size]
        }
        ("concat_shape", _) => lists()?.concat(),
        ("slice_shape", [input, start, size]) => {
            let (start, size) = (start.only()?.to_i64()?, size.only()?.to_i64()?);
            require(size > 0, "the slice is empty")?;
            (start..start + size).map(|at| input.at(&[at])?.to_i64()).collect::<Outcome<_>>()?
        }
        (_, [input]) => {
            input.to_i64s()?.into_iter().map(|x| unary(name, x)).collect::<Outcome<_>>()?
        }
        (_, [a, b]) => {
            require(a.shape() == b.shape(), "the ranks differ")?;
            let pairs = a.to_i64s()?.into_iter().zip(b.to_i64s()?);
            pairs.map(|(a, b)| binary(name, a, b)).collect::<Outcome<_>>()?
        }
        _ => return Err(step.unknown()),
    };
    Value::new(Element::Int(64), &[sizes.len()], sizes.into_iter().map(Scalar::index).collect())
}

fn unary(name: &str, x: i64) -> Outcome<i64> {
    let result = match name {
        "exp2_shape" => (0..63).contains(&x).then(|| 1 << x),
        "log2_floor_shape" => (0..63).rfind(|power| 1 << power <= x),
        "log2_ceil_shape" => (0..64).find(|power| x >= 1 && 1i128 << power >= x.into()),
        _ => return Err(unsupported(name)),
    };
    result.ok_or_else(|| undefined("an operand is out of range"))
}

fn binary(name: &str, a: i64, b: i64) -> Outcome<i64> {
    let divides = a >= 0 && b >= 1;
    let result = match name {
        "add_shape" => a.checked_add(b),
        "sub_shape" => a.checked_sub(b),
        "mul_shape" => a.checked_mul(b),
        "max_shape" => Some(a.max(b)),
        "min_shape" => Some(a.min(b)),
        "div_floor_shape" => divides.then(|| a / b),
        "div_ceil_shape" => divides.then(|| a / b + i64::from(a % b != 0)),
        "mod_shape" => divides.then(|| a % b),
        _ => return Err(unsupported(name)),
    };
    result.ok_or_else(|| undefined("an operand is out of range"))
}

pub(super) fn assert_equal(step: &Step<'_>) -> Outcome<()> {
    let [a, b] = step.operands()?;
    let (a, b) = (a.to_i64s()?, b.to_i64s()?);
    let broadcasts = step.is_set("allow_broadcast");
    let agree = |(&a, &b): (&i64, &i64)| a == b || (broadcasts && (a == 1 || b == 1));
    require(a.len() == b.len() && a.iter().zip(&b).all(agree), "the shapes differ")
}
