use crate::{parse, parse_ops};

/// Each line is an op, and part of why it is refused.
const REFUSED: &str = r#"
    memref.alloc() : memref<?xf32> => a size for each ?
    memref.alloc() : memref<2xf32, strided<[?], offset: ?>> => needs 2 symbols
    memref.alloc() {alignment = 3} : memref<f32> => power of two
    memref.realloc %b : memref<64xi8> to memref<?xi8> => a size for each ?
    memref.load %m[%i] : memref<4x?xf32> => needs 2 indices
    memref.store %k, %m[%i, %i] : memref<4x?xf32> => i32
    memref.copy %m, %b : memref<4x?xf32> to memref<64xi8> => one shape
    memref.atomic_rmw addi %f, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32 => does not combine
    memref.prefetch %b[%i], read, locality<4>, data : memref<64xi8> => from 0 to 3
    memref.dma_start %b[], %b[%i], %i, %b[%i] : memref<64xi8>, memref<64xi8>, memref<64xi8> => its source
    memref.cast %b : memref<64xi8> to memref<64xi8, strided<[2]>> => cannot change the layout
    memref.cast %b : memref<64xi8> to memref<64xi8, 1> => one memory space
    memref.assume_alignment %b, 6 : memref<64xi8> => power of two
    memref.subview %b[1] [2] [3] : memref<64xi8> to memref<2xi8> => strided<[3], offset: 1>
    memref.subview %b[63] [2] [1] : memref<64xi8> to memref<2xi8> => past the end
    memref.reinterpret_cast %b to offset: [1], sizes: [2], strides: [1] : memref<64xi8> to memref<2xi8> => offsets
    memref.transpose %m (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32> => strided<[1, ?]>
    memref.view %b[%i][] : memref<64xi8> to memref<?xf32> => a size for each ?
    memref.expand_shape %b [[0, 1]] output_shape [4, 16] : memref<64xi8> into memref<8x8xi8> => output shape
    memref.collapse_shape %b [] : memref<64xi8> into memref<i8> => rank 0
    memref.reshape %m(%s) : (memref<4x?xf32>, memref<1xindex>) -> memref<?x?xf32> => needs 2 extents
    memref.extract_strided_metadata %b : memref<64xi8> -> memref<i8>, index => each dimension
    memref.get_global @table : memref<3xi32> => but it is memref<2xi32>
    memref.get_global @state : memref<3xi32> => no memref.global
    bufferization.alloc_tensor(%i) copy(%t) : tensor<4x?xf32> => no sizes
    bufferization.to_tensor %m : memref<4x?xf32> to tensor<?x?xf32> => one shape
    bufferization.materialize_in_destination %t in %m : (tensor<4x?xf32>, memref<4x?xf32>) -> () => writable
    bufferization.dealloc (%b : memref<64xi8>) if () => a condition for each
    ml_program.global_load @weight : i64 => but it is i32
    ml_program.global_load_const @state : i32 => mutable
    ml_program.global_store @weight = %k : i32 => not mutable"#;

#[test]
fn an_invalid_op_is_refused_with_the_reason() {
    for (op, why) in REFUSED.trim().lines().map(|line| line.split_once(" => ").unwrap()) {
        let error = parse_ops(op).expect_err(op);
        assert!(error.message().contains(why), "{op}: {error}");
    }
}

#[test]
fn a_collapse_follows_the_strides_of_any_layout() {
    let is_valid = |from: &str, to: &str| {
        let (from, to) = (format!("memref<2x3xi8, {from}>"), format!("memref<6xi8, {to}>"));
        let op = format!("memref.collapse_shape %m [[0, 1]] : {from} into {to}");
        parse(&format!("func.func @f(%m: {from}) {{ {op}  return }}")).is_ok()
    };
    assert!(is_valid("strided<[6, 2]>", "strided<[2]>"));
    assert!(is_valid("affine_map<(i, j)[s] -> ((i * 3 + j) * 2 + s)>", "strided<[2], offset: ?>"));
    assert!(!is_valid("strided<[8, 2]>", "strided<[2]>"));
    assert!(!is_valid("strided<[6, 2]>", "strided<[1]>"));
    assert!(!is_valid("affine_map<(i, j) -> (i * 3 + j mod 2)>", "strided<[1]>"));
}

#[test]
fn a_unit_stride_is_the_identity_layout() {
    let ops = "%u = memref.cast %b : memref<64xi8> to memref<64xi8, strided<[1]>>
        memref.view %u[%i][] : memref<64xi8, strided<[1]>> to memref<2xf32>";
    parse_ops(ops).unwrap();
}

#[test]
fn a_global_inside_an_unknown_op_may_be_its_own() {
    let ops = r#""t.module"() ({
        memref.global @own : memref<i8>
        func.func @g() { memref.get_global @own : memref<i8>  return }
    }) : () -> ()"#;
    parse(ops).unwrap();
}

#[test]
fn a_global_of_ml_program_may_be_in_an_enclosing_module() {
    let text = "ml_program.global private mutable @state : i8
        module { func.func @f() { %0 = ml_program.global_load @state : TYPE  return } }";
    assert!(parse(&text.replace("TYPE", "i8")).is_ok());
    assert!(parse(&text.replace("TYPE", "i16")).unwrap_err().message().contains("but it is i8"));
}
