//! Checks of the reference semantics, and of foldir's evaluators against them.

mod floats;
mod integers;
mod llvm24;
mod programs;
mod samples;
mod soft_float;
mod sweep;
mod tensors;

use foldir_ir::{Module, Registry};

fn parse(text: &str) -> Module {
    let registry = Registry::new(&[
        &foldir_arith::ARITH,
        &foldir_arith::UB,
        &foldir_arith::VECTOR,
        &foldir_control::CF,
        &foldir_control::SCF,
        &foldir_tensor::TENSOR,
        &foldir_tosa::TOSA,
    ])
    .with_foreign(&["dlti"]);
    Module::parse(text, &registry).unwrap_or_else(|error| panic!("{error}\n{text}"))
}
