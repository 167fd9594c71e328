//! Tests of the passes, on the real dialects.

mod cleanup;
mod fold;
mod interpret;

use foldir_ir::{Module, Registry};

fn parse(text: &str) -> Module {
    let dialects = [&foldir_control::CF, &foldir_control::SCF, &foldir_tosa::TOSA];
    let registry = Registry::new(&dialects).allowing_unregistered(true);
    Module::parse(text, &registry).unwrap_or_else(|error| panic!("{error}"))
}

/// `tensor<LENxELEMENT>` holding 0, 1, 2 and so on, modulo 100.
fn ramp(len: usize, element: &str) -> String {
    let values: Vec<usize> = (0..len).map(|index| index % 100).collect();
    format!("arith.constant dense<{values:?}> : tensor<{len}x{element}>")
}
