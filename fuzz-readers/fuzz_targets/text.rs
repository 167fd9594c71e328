//! MLIR text.

#![no_main]

use foldir_fuzz_readers::{exercise, parse};

libfuzzer_sys::fuzz_target!(|text: &[u8]| exercise(parse(text)));
