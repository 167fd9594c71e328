use foldir_ir::PrintOptions;
use foldir_memref::{BUFFERIZATION, MEMREF, ML_PROGRAM};

use crate::parse;

const EVERY_OP: &str = include_str!("syntax.mlir");

#[test]
fn every_op_is_written_as_it_is_read_in_both_forms() {
    let module = parse(EVERY_OP).unwrap();
    assert_eq!(module.to_string().trim_end(), EVERY_OP.trim_end());
    let mut generic = Vec::new();
    module.write(&PrintOptions { generic: true, ..PrintOptions::default() }, &mut generic).unwrap();
    let generic = String::from_utf8(generic).unwrap();
    assert_eq!(parse(&generic).unwrap().to_string(), module.to_string());
    for def in [&BUFFERIZATION, &MEMREF, &ML_PROGRAM].into_iter().flat_map(|dialect| dialect.ops) {
        assert!(generic.contains(&format!("\"{}\"", def.name)), "{} is not tested", def.name);
    }
}

#[test]
fn hints_keep_the_spelling_of_llvm_24() {
    let text = "module {
  memref.global constant @g : memref<2xi8> = dense<1> alignment = 64
  func.func @f() {
    %alloc = memref.alloc() alignment = 8 {a} : memref<f32>
    %0 = memref.load %alloc[] alignment(4) nontemporal(true) invariant(true) : memref<f32>
    memref.store %0, %alloc[] nontemporal(true) : memref<f32>
    %1 = bufferization.alloc_tensor() <{memory_space = 1 : i64}> : tensor<f32>
    return
  }
}";
    assert_eq!(parse(text).unwrap().to_string().trim_end(), text);
}
