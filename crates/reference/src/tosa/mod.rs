//! TOSA, after the pseudocode of its specification.
//!
//! Floats are computed in the pseudocode's order, and every step is rounded to the op's type or to
//! its accumulator's. Results are exact, which is stricter than the specification, except here:
//!
//! | Ops | Latitude |
//! |---|---|
//! | `exp`, `log`, `sin`, `cos`, `tanh`, `erf`, `sigmoid`, `pow`, `rsqrt` | one last place of libm's `f64` result rounded once; four in `f64` itself; a denormal may be zero |
//! | `fft2d`, `rfft2d` | `H × W` last places of the sum of the inputs' sizes, and any value if that sum is not finite |
//! | maxima, minima and `clamp` | either zero, where both zeros compete |
//! | convolutions | any value where padding meets a weight that is not finite |
//! | `rescale` with `INEXACT_ROUND` | one |
//!
//! Where MLIR admits more types than the specification, the same pseudocode applies to them.
//! Outside its domain `pow` is C's, since exported models rely on that.

mod convolution;
mod elementwise;
mod fourier;
mod kind;
mod movement;
mod reduce;
mod rescale;
mod resize;
mod shape;

use foldir_ir::Attribute;

use super::control::holds;
use super::step::Step;
use super::{Outcome, Value, require, undefined};

pub(super) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    let result = match name {
        "cond_if" => return conditional(step),
        "while_loop" => return while_loop(step),
        "variable" | "variable_read" | "variable_write" => return variable(step, name),
        "fft2d" | "rfft2d" => return fourier::transform(step),
        "assert_equal_shape" => return shape::assert_equal(step).map(|()| Vec::new()),
        "const" | "const_shape" => step.constant(&step.attribute("values")?),
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => {
            convolution::convolve(step, name)
        }
        "matmul" | "matmul_t" => convolution::multiply_matrices(step, name == "matmul_t"),
        "avg_pool2d" | "avg_pool2d_adaptive" | "max_pool2d" | "max_pool2d_adaptive" => {
            reduce::pool(step, name)
        }
        "rescale" => rescale::rescale(step),
        "resize" => resize::resize(step),
        "identity" | "concat" | "pad" | "reshape" | "reverse" | "slice" | "tile" | "transpose"
        | "gather" | "row_gather" | "scatter" => movement::evaluate(step, name),
        _ if name == "custom" || name.ends_with("block_scaled") => Err(step.unknown()),
        _ if name == "dim" || name.ends_with("_shape") => shape::evaluate(step, name),
        _ if name.starts_with("arg") || name.starts_with("reduce_") => {
            reduce::along_axis(step, name)
        }
        _ => elementwise::evaluate(step, name),
    };
    Ok(vec![result?])
}

fn conditional(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let region = usize::from(!holds(&step.operands[0])?);
    let takes_inputs = step.op.region(region).blocks().any(|block| block.arguments().len() > 0);
    step.run(region, if takes_inputs { step.operands[1..].to_vec() } else { Vec::new() })
}

fn while_loop(step: &Step<'_>) -> Outcome<Vec<Value>> {
    let mut carried = step.operands.clone();
    while holds(step.run(0, carried.clone())?.first().ok_or_else(|| step.unknown())?)? {
        carried = step.run(1, carried)?;
    }
    Ok(carried)
}

fn variable(step: &Step<'_>, name: &str) -> Outcome<Vec<Value>> {
    let execution = step.frame.execution;
    let mut variables = execution.variables.borrow_mut();
    let key = step.attribute(if name == "variable" { "sym_name" } else { "name" })?;
    let Attribute::String(key, _) = key else { return Err(step.unreadable("name")) };
    let declaration = if name == "variable" { Some(step.op) } else { execution.symbols.get(&key) };
    if !variables.contains_key(&key)
        && let Some(initial) = declaration.and_then(|op| op.attribute("initial_value"))
    {
        variables.insert(key.clone(), step.constant(initial)?);
    }
    if let [value] = &step.operands[..] {
        variables.insert(key, value.clone());
    } else if name == "variable_read" {
        return Ok(vec![
            variables.get(&key).ok_or_else(|| undefined("it is not written"))?.clone(),
        ]);
    }
    Ok(Vec::new())
}

/// The sizes of a value that must have rank `N`.
fn sizes<const N: usize>(value: &Value) -> Outcome<[i64; N]> {
    value.sizes().try_into().map_err(|_| undefined("an operand has the wrong rank"))
}

/// The shape to which all of `shapes` broadcast, when they are aligned at their ends.
fn broadcast_shape(shapes: &[&[usize]]) -> Outcome<Vec<usize>> {
    let mut common = vec![1; shapes.iter().map(|shape| shape.len()).max().unwrap_or(0)];
    for shape in shapes {
        for (common, &extent) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *common == 1 {
                *common = extent;
            }
            require(extent == 1 || extent == *common, "the shapes do not broadcast")?;
        }
    }
    Ok(common)
}

/// How many windows fit, when the last one starts `span` after the first.
fn window_count(span: i128, stride: i64) -> Outcome<i128> {
    require(stride >= 1, "a stride is not positive")?;
    require(span % i128::from(stride) == 0, "a stride does not divide the input")?;
    Ok(span / i128::from(stride) + 1)
}
