use foldir_ir::RewriteOptions;
use foldir_passes::{Budget, canonicalize, cse};

use crate::parse_ops;

fn cleaned(ops: &str) -> String {
    let mut module = parse_ops(ops).unwrap_or_else(|error| panic!("{error}\nin {ops}"));
    canonicalize(module.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited).unwrap();
    cse(module.body_mut());
    module.verify().unwrap();
    module.to_string()
}

/// Whether two of `op`, which gives a `ty`, become one with `between` between them.
fn merges(op: &str, ty: &str, between: &str) -> bool {
    let ops = format!("%x = {op}\n{between}\n%y = {op}\n\"t.use\"(%x, %y) : ({ty}, {ty}) -> ()");
    let text = cleaned(&ops);
    let used = text.split_once("\"t.use\"(").unwrap().1.split_once(')').unwrap().0;
    used.split_once(", ").is_some_and(|(x, y)| x == y)
}

#[test]
fn reads_merge_unless_a_write_comes_between() {
    let writes = [
        "memref.store %f, %n[%i, %i] : memref<4x?xf32>",
        "memref.copy %m, %n : memref<4x?xf32> to memref<4x?xf32>",
        "memref.dealloc %n : memref<4x?xf32>",
        "memref.realloc %b : memref<64xi8> to memref<8xi8>",
        "memref.atomic_rmw addf %f, %n[%i, %i] : (f32, memref<4x?xf32>) -> f32",
        "memref.generic_atomic_rmw %b[%i] : memref<64xi8> { ^a(%v: i8): memref.atomic_yield %v : i8 }",
        "memref.dma_wait %b[%i], %i : memref<64xi8>",
        "memref.alloca_scope { memref.store %i, %s[%i] : memref<1xindex> }",
        "bufferization.materialize_in_destination %t in writable %n : (tensor<4x?xf32>, memref<4x?xf32>) -> ()",
        "ml_program.global_store @state = %k : i32",
    ];
    for (read, ty) in [
        ("memref.load %m[%i, %i] : memref<4x?xf32>", "f32"),
        (
            "memref.reshape %b(%s) : (memref<64xi8>, memref<1xindex>) -> memref<?xi8>",
            "memref<?xi8>",
        ),
        ("bufferization.to_tensor %b : memref<64xi8> to tensor<64xi8>", "tensor<64xi8>"),
        ("ml_program.global_load @state : i32", "i32"),
    ] {
        assert!(merges(read, ty, ""), "{read}");
        for write in writes {
            assert!(!merges(read, ty, write), "{read} past {write}");
        }
    }
    assert!(merges("memref.dim %m, %i : memref<4x?xf32>", "index", writes[0]));
}

#[test]
fn allocations_never_merge_and_go_when_unused() {
    for (op, ty) in [
        ("memref.alloc() : memref<f32>", "memref<f32>"),
        ("memref.alloca() : memref<f32>", "memref<f32>"),
        ("bufferization.alloc_tensor() : tensor<f32>", "tensor<f32>"),
        ("bufferization.clone %b : memref<64xi8> to memref<64xi8>", "memref<64xi8>"),
    ] {
        assert!(!merges(op, ty, ""), "{op}");
        assert_eq!(cleaned(op), cleaned(""));
    }
}

#[test]
fn a_buffer_that_is_never_read_goes_with_its_stores() {
    let with = |more: &str| {
        cleaned(&format!(
            "%a = memref.alloc() : memref<f32>
             memref.store %f, %a[] : memref<f32>
             %v = memref.load %a[] : memref<f32>
             {more}
             memref.dealloc %a : memref<f32>"
        ))
    };
    assert_eq!(with(""), cleaned(""));
    assert!(with(r#""t.use"(%v) : (f32) -> ()"#).contains("memref.store %arg6"));
    let escape = r#"%p = "t.get"() : () -> memref<memref<f32>>
        memref.store %a, %p[] : memref<memref<f32>>"#;
    assert!(with(escape).contains("memref.store %arg6"));
}

#[test]
fn static_extents_and_ranks_fold() {
    let text = cleaned(
        r#"%c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %rows = memref.dim %m, %c0 : memref<4x?xf32>
           %columns = memref.dim %m, %c1 : memref<4x?xf32>
           %rank = memref.rank %m : memref<4x?xf32>
           "t.use"(%rows, %columns, %rank) : (index, index, index) -> ()"#,
    );
    assert!(text.contains("(%c4, %dim, %c2)"), "{text}");
}
