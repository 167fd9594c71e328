//! Complex numbers, which are made of floats and end in floats within one step.

use super::numbers::Domain;
use super::types::{BF16, F16, F32, F64, I8, Scalar, Type};
use super::{Generator, Step};

pub(super) const STEPS: &[Step] = &[compute];

const UNARY: &[&str] = &[
    "neg", "conj", "sign", "sqrt", "rsqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan",
    "tanh",
];
const EXACT: &[&str] = &["neg", "conj", "add", "sub", "mul", "create", "bitcast"];
const BINARY: &[&str] = &["add", "sub", "mul", "div", "pow", "atan2"];

/// Writes an op whose result no other step sees, and names that.
fn define(g: &mut Generator, op: String) -> String {
    let name = g.fresh_name("%z");
    g.write(format!("{name} = {op}"));
    name
}

fn number(g: &mut Generator, part: &Type) -> String {
    if g.dice.chance(25) {
        let [real, imaginary] = [(); 2].map(|()| g.dice.habit(&["0.0", "-0.0", "1.0", "-2.5"]));
        return define(
            g,
            format!("complex.constant [{real} : {part}, {imaginary} : {part}] : complex<{part}>"),
        );
    }
    let is_any = g.dice.chance(10);
    let [real, imaginary] = [(); 2]
        .map(|()| if is_any { g.operand(part) } else { g.leaf(part, Domain::Between(-3, 3)) });
    define(g, format!("complex.create {real}, {imaginary} : complex<{part}>"))
}

fn compute(g: &mut Generator) {
    let part = Type::scalar(g.dice.pick(&[F32, F32, F64, F16, BF16]));
    let (ty, bits) =
        (format!("complex<{part}>"), Type::scalar(Scalar::Int(2 * part.element.width())));
    let mut z = number(g, &part);
    for _ in 0..g.dice.count(0..=2) {
        let op = match g.dice.below(10) {
            0..4 => format!("complex.{} {z} : {ty}", g.dice.habit(UNARY)),
            4..7 => format!("complex.{} {z}, {} : {ty}", g.dice.habit(BINARY), number(g, &part)),
            7 => format!(
                "complex.powi {z}, {} : {ty}, i8",
                g.leaf(&Type::scalar(I8), Domain::Between(-3, 4))
            ),
            8 => {
                let [real, imaginary] =
                    ["re", "im"].map(|name| g.emit(&part, format!("complex.{name} {z} : {ty}")));
                format!("complex.create {real}, {imaginary} : {ty}")
            }
            _ => {
                let word = g.emit(&bits, format!("complex.bitcast {z} : {ty} to {bits}"));
                format!("complex.bitcast {word} : {bits} to {ty}")
            }
        };
        let is_exact = EXACT.iter().any(|name| op.starts_with(&format!("complex.{name} ")));
        z = define(g, op);
        // The reference knows nothing of what is computed from an approximation.
        if !is_exact {
            for name in ["re", "im"] {
                g.emit(&part, format!("complex.{name} {z} : {ty}"));
            }
            return;
        }
    }
    if g.dice.chance(15) {
        let (name, other) = (g.dice.pick(&["eq", "neq"]), number(g, &part));
        g.emit(&Type::BOOL, format!("complex.{name} {z}, {other} : {ty}"));
    }
    for name in g.dice.pick(&[["re", "im"], ["re", "im"], ["abs", "angle"]]) {
        g.emit(&part, format!("complex.{name} {z} : {ty}"));
    }
}
