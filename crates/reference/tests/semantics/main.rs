//! Checks of the reference semantics, and of foldir's evaluators against them.

mod floats;
mod integers;
mod llvm24;
mod programs;
mod samples;
mod soft_float;
mod sweep;
mod tensors;

use foldir_ir::Module;

fn parse(text: &str) -> Module {
    Module::parse(text, &foldir::registry()).unwrap_or_else(|error| panic!("{error}\n{text}"))
}
