//! MLIR bytecode.

#![no_main]

use foldir_input_fuzz::{REGISTRY, exercise, file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise(foldir_bytecode::read(
    &file(bytes),
    &REGISTRY
)));
