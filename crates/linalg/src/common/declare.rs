//! What all structured ops declare alike.

/// [`op!`](foldir_ir::op) or [`ops!`](foldir_ir::ops), for a structured op or a family of them.
/// `loops` gives its [`Loops`](crate::Loops), from which its effects, its evaluator and the rules
/// after its own follow. Its verifier ends with [`verify_loops`](super::verify::verify_loops).
macro_rules! structured {
    ($declare:ident! {
        $(#[doc = $doc:literal])*
        $view:ident $(= $name:literal)? {
            operands: $operands:tt,
            $(attributes: $attributes:tt,)?
            $(format: $format:expr,)?
            $(parse: $parse:expr, print: $print:expr,)?
            $(result_name: $result_name:literal,)?
            loops: $loops:expr,
            interfaces: [$($interfaces:tt)*],
            verify: $verify:expr,
            $(rules: [$($rule:path),* $(,)?],)?
            $(peepholes: [$($peephole:path),* $(,)?],)?
        }
        $($members:tt)*
    }) => {
        foldir_ir::$declare! {
            $(#[doc = $doc])*
            $view $(= $name)? in $crate::LINALG {
                operands: $operands,
                $(attributes: $attributes,)?
                results: (result_tensors: [RANKED_TENSOR]),
                regions: (payload: OneBlock),
                traits: PURE_IF_REGIONS_ARE,
                $(format: $format,)?
                $(parse: $parse, print: $print,)?
                $(result_name: $result_name,)?
                destinations: outputs_of,
                interfaces: [
                    Loops: $loops,
                    Effects: memory_effects,
                    Latitude: latitude,
                    Linear: linear,
                    Repetition: repetition,
                    $($interfaces)*
                ],
                verify: $verify,
                evaluate: evaluate_loops,
                rules: [
                    $($($rule,)*)?
                    loops_over_nothing, operand_of_cast, cast_of_result, share_extents,
                ],
                peepholes: [$($($peephole,)*)? forget_unread_output],
            }
            $($members)*
        }
    };
}

pub(crate) use foldir_ir::{Effects, Latitude, Linear, RANKED_TENSOR, Repetition};
pub(crate) use structured;

pub(crate) use super::evaluation::evaluate_loops;
pub(crate) use super::linear::linear;
pub(crate) use super::loops::{Loops, latitude, memory_effects, outputs_of, repetition};
pub(crate) use super::rules::{
    cast_of_result, forget_unread_output, loops_over_nothing, operand_of_cast, share_extents,
};
pub(crate) use super::verify::verify_loops;
pub(crate) use crate::constraints::SHAPED;
