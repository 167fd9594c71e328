//! MLIR bytecode.

#![no_main]

use foldir_fuzz_readers::{REGISTRY, exercise, file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise(foldir_bytecode::read(
    &file(bytes),
    &REGISTRY
)));
