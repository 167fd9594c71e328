//! The index dialect, whose ops are arith's under other names.

use super::elementwise;
use crate::step::Step;
use crate::{Outcome, Scalar, Value};

pub(crate) fn evaluate(step: &Step<'_>, name: &str) -> Outcome<Value> {
    let twin = match name {
        "constant" | "bool.constant" => return step.constant(&step.attribute("value")?),
        "sizeof" => return Ok(Scalar::index(step.op.index_width()).into()),
        "casts" => "index_cast".into(),
        "castu" => "index_castui".into(),
        _ => format!("{name}i"),
    };
    elementwise(step, &twin, 0)
}
