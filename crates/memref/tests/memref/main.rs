//! Tests of `memref`, `bufferization` and `ml_program`.

mod effects;
mod syntax;
mod verifiers;

use foldir_ir::{Diagnostic, Module, Registry};
use foldir_memref::{BUFFERIZATION, ML_PROGRAM};

const GLOBALS: &str = r#"
    memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
    ml_program.global private mutable @state(0 : i32) : i32
    ml_program.global private @weight(7 : i32) : i32"#;

const ARGUMENTS: &str = "%m: memref<4x?xf32>, %n: memref<4x?xf32>, %b: memref<64xi8>,
    %s: memref<1xindex>, %t: tensor<4x?xf32>, %i: index, %f: f32, %k: i32";

fn parse(text: &str) -> Result<Module, Diagnostic> {
    Module::parse(text, &Registry::new(&[&BUFFERIZATION, &ML_PROGRAM]).with_foreign(&["t"]))
}

/// `ops` in a function of [`ARGUMENTS`], next to [`GLOBALS`].
fn parse_ops(ops: &str) -> Result<Module, Diagnostic> {
    parse(&format!("{GLOBALS}\nfunc.func @f({ARGUMENTS}) {{\n{ops}\nreturn }}"))
}
