//! The affine dialect's index arithmetic.

use foldir_ir::{AffineExpr, AffineOp, Attribute, DYNAMIC};
use num_bigint::BigInt;
use num_traits::{Euclid, Signed};

use super::step::Step;
use super::{Latitude, Outcome, Scalar, Value, require, unsupported};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    if step.op.results().len() == 0 || step.op.ty().is_shaped() {
        return Err(step.unknown());
    }
    let operands = step.operands.iter().map(Value::only).collect::<Outcome<Vec<_>>>()?;
    if name == "delinearize_index" {
        for size in &operands[1..] {
            require(size.decisive()?.signed().is_positive(), "a size is not positive")?;
        }
    }
    let element = step.element()?;
    if operands.iter().any(|operand| operand.is_poison()) {
        return Ok(vec![Scalar::poison(element).into(); step.op.results().len()]);
    }
    if operands.iter().any(|operand| operand.latitude() != Latitude::Exact) {
        return Err(unsupported("index arithmetic on a value that is not specified"));
    }
    let numbers: Vec<BigInt> = operands.iter().map(|operand| operand.signed()).collect();
    let fitting = |number: BigInt| {
        let index = Scalar::index(number.clone()).resized(step.op.index_width());
        (index.signed() == number).then_some(number)
    };
    let results = match (name, step.op.attribute("map")) {
        ("apply" | "min" | "max", Some(Attribute::AffineMap(map))) => {
            let all = map.results.iter().map(|own| value_of(own, numbers.split_at(map.dims)));
            let all = all.map(|own| own.filter(|own| own.bits() < 64 || *own == i64::MIN.into()));
            let choose = if name == "max" { BigInt::max } else { BigInt::min };
            vec![all.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().reduce(choose))]
        }
        ("linearize_index", _) => {
            let (digits, dynamic) = numbers.split_at(step.group(0).len());
            let sizes = inner_sizes(step, digits.len(), dynamic)?;
            let term =
                |(at, digit): (usize, &BigInt)| digit * sizes[at..].iter().product::<BigInt>();
            let overlaps = |(digit, size): (&BigInt, &BigInt)| digit.is_negative() || digit >= size;
            let is_false =
                step.is_set("disjoint") && digits.iter().skip(1).zip(&sizes).any(overlaps);
            vec![(!is_false).then(|| digits.iter().enumerate().map(term).sum())]
        }
        ("delinearize_index", _) => {
            let sizes = inner_sizes(step, step.op.results().len(), &numbers[1..])?;
            let digit = |at: usize| {
                let above = numbers[0].div_euclid(&sizes[at..].iter().product::<BigInt>());
                Some(if at == 0 { above } else { above.rem_euclid(&sizes[at - 1]) })
            };
            (0..=sizes.len()).map(digit).collect()
        }
        _ => return Err(step.unknown()),
    };
    let scalar =
        |result: Option<_>| result.and_then(fitting).map_or(Scalar::poison(element), Scalar::index);
    Ok(results.into_iter().map(|result| scalar(result).into()).collect())
}

/// The sizes of all of `digits` but the first.
fn inner_sizes(step: &Step<'_>, digits: usize, dynamic: &[BigInt]) -> Outcome<Vec<BigInt>> {
    let mut dynamic = dynamic.iter().cloned();
    let size = |size: i64| if size == DYNAMIC { dynamic.next() } else { Some(size.into()) };
    let sizes: Vec<_> = step.integers("static_basis")?.into_iter().filter_map(size).collect();
    Ok(sizes[sizes.len() + 1 - digits.max(1)..].to_vec())
}

/// The value, unless a divisor or a modulus is not positive.
fn value_of(
    expression: &AffineExpr,
    inputs @ (dims, symbols): (&[BigInt], &[BigInt]),
) -> Option<BigInt> {
    let (op, a, b) = match expression {
        AffineExpr::Dim(index) => return dims.get(*index).cloned(),
        AffineExpr::Symbol(index) => return symbols.get(*index).cloned(),
        AffineExpr::Constant(number) => return Some((*number).into()),
        AffineExpr::Binary(op, sides) => {
            (op, value_of(&sides.0, inputs)?, value_of(&sides.1, inputs)?)
        }
    };
    let floor = |a: BigInt| b.is_positive().then(|| a.div_euclid(&b));
    match op {
        AffineOp::Add => Some(a + b),
        AffineOp::Mul => Some(a * b),
        AffineOp::Mod => b.is_positive().then(|| a.rem_euclid(&b)),
        AffineOp::FloorDiv => floor(a),
        AffineOp::CeilDiv => floor(-a).map(|quotient| -quotient),
    }
}
