//! Small programs with answers worked out by hand: latitude, stops, tensors and control flow.

use foldir_ir::numeric::Fault;
use foldir_passes::Interpreter;
use foldir_reference::{Stop, Value, refines, run};

/// A module whose `@f` runs `body` and returns its `%r`, of type `ty`.
fn module(body: &str, ty: &str) -> foldir_ir::Module {
    crate::parse(&format!(
        "func.func @f() -> {ty} {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c4 = arith.constant 4 : index
           %nan = arith.constant 0xFF800001 : f32
           %zero = arith.constant 0.0 : f32
           %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xindex>
           {body}
           return %r : {ty}
         }}"
    ))
}

fn outcome(body: &str, ty: &str) -> Result<Vec<Value>, Stop> {
    run(&module(body, ty), "f", &[])
}

fn constant(literal: &str, ty: &str) -> Vec<Value> {
    outcome(&format!("%r = arith.constant {literal} : {ty}"), ty).unwrap()
}

/// Both the reference and foldir give `literal`.
#[track_caller]
fn gives(body: &str, literal: &str, ty: &str) {
    let (module, expected) = (module(body, ty), constant(literal, ty));
    assert_eq!(run(&module, "f", &[]).as_ref(), Ok(&expected));
    let results = Interpreter::new(&module).call("f", Vec::new()).unwrap();
    assert_eq!(Ok(&results[0]), expected[0].to_tensor().as_ref());
}

#[track_caller]
fn is_undefined(body: &str, ty: &str) {
    let module = module(body, ty);
    assert!(matches!(run(&module, "f", &[]), Err(Stop::Undefined(_))));
    let trap = Interpreter::new(&module).call("f", Vec::new()).unwrap_err();
    assert!(matches!(trap.fault, Fault::Undefined(_)), "{trap}");
}

#[test]
fn only_an_arithmetic_nan_may_change() {
    let (moved, other) = (constant("0xFF800001", "f32"), constant("0x7FC00000", "f32"));
    let made = outcome("%r = arith.addf %nan, %zero : f32", "f32").unwrap();
    assert!(refines(&moved, &made) && refines(&other, &made));
    assert!(!refines(&other, &moved) && !refines(&made, &other));
    assert!(!refines(&constant("1.0", "f32"), &made));
    gives("%r = arith.negf %nan : f32", "0x7F800001", "f32");
}

#[test]
fn the_bits_of_an_arithmetic_nan_are_unspecified() {
    let bits = "%n = arith.addf %nan, %zero : f32 \n %b = arith.bitcast %n : f32 to i32\n";
    let cast = outcome(&format!("{bits} %r = arith.addi %b, %b : i32"), "i32").unwrap();
    assert!(refines(&constant("2", "i32"), &cast));
    let divided = outcome(&format!("{bits} %r = arith.divui %b, %b : i32"), "i32");
    assert!(matches!(divided, Err(Stop::Unsupported(_))));
}

#[test]
fn anything_refines_poison() {
    let (poison, one) = (outcome("%r = ub.poison : i8", "i8").unwrap(), constant("1", "i8"));
    assert!(refines(&one, &poison) && !refines(&poison, &one));
    assert!(!refines(&constant("1", "i16"), &poison) && !refines(&[], &poison));
    is_undefined("%p = ub.poison : index \n %r = arith.divui %c1, %p : index", "index");
    is_undefined(
        "%p = ub.poison : index \n %r = tensor.extract %m[%p, %c0] : tensor<2x3xindex>",
        "index",
    );
}

#[test]
fn a_function_of_floats_may_be_one_place_off() {
    let ty = "tensor<f32>";
    let body = "%x = arith.constant dense<1.0> : tensor<f32>
                %r = tosa.exp %x : (tensor<f32>) -> tensor<f32>";
    let e = outcome(body, ty).unwrap();
    assert!(refines(&constant("dense<0x402DF855>", ty), &e));
    assert!(!refines(&constant("dense<0x402DF856>", ty), &e));
}

#[test]
fn limits_are_not_undefined_behaviour() {
    for endless in [
        "%r = func.call @f() : () -> index",
        "cf.br ^loop \n ^loop: cf.br ^loop \n ^end(%r: index):",
        "%e = tensor.empty() : tensor<1000000000000xi8> \n %r = arith.constant 0 : index",
    ] {
        let stop = foldir_reference::run_within(10_000, &module(endless, "index"), "f", &[]);
        assert!(matches!(stop, Err(Stop::Limit(_))), "{endless}");
    }
}

#[test]
fn tensors() {
    let slice =
        "%r = tensor.extract_slice %m[1, 0] [1, 2] [1, 2] : tensor<2x3xindex> to tensor<2xindex>";
    gives(slice, "dense<[4, 6]>", "tensor<2xindex>");
    is_undefined(&slice.replace("[1, 0]", "[1, %c1]"), "tensor<2xindex>");
    gives(
        "%r = tensor.pad %m low[0, 1] high[1, 0] {
         ^bb0(%i: index, %j: index):
           tensor.yield %j : index
         } : tensor<2x3xindex> to tensor<3x4xindex>",
        "dense<[[0, 1, 2, 3], [0, 4, 5, 6], [0, 1, 2, 3]]>",
        "tensor<3x4xindex>",
    );
    gives(
        "%at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
         %columns = tensor.gather %m[%at] gather_dims([1])
           : (tensor<2x3xindex>, tensor<2x1xindex>) -> tensor<2x2xindex>
         %to = arith.constant dense<[[0], [1]]> : tensor<2x1xindex>
         %r = tensor.scatter %columns into %m[%to] scatter_dims([1]) unique
           : (tensor<2x2xindex>, tensor<2x3xindex>, tensor<2x1xindex>) -> tensor<2x3xindex>",
        "dense<[[3, 1, 3], [6, 4, 6]]>",
        "tensor<2x3xindex>",
    );
}

#[test]
fn loops() {
    let factorial = "%r = scf.parallel (%i) = (%c1) to (%c4) step (%c1) init (%c4) -> index {
           scf.reduce(%i : index) {
           ^bb0(%a: index, %b: index):
             %product = arith.muli %a, %b : index
             scf.reduce.return %product : index
           }
         }";
    assert_eq!(outcome(factorial, "index"), Ok(constant("24", "index")));
    gives(
        "%r = scf.forall (%i) in (2) shared_outs(%out = %m) -> tensor<2x3xindex> {
           %row = tensor.splat %i : tensor<2xindex>
           scf.forall.in_parallel {
             tensor.parallel_insert_slice %row into %out[%i, %i] [1, 2] [1, 1]
               : tensor<2xindex> into tensor<2x3xindex>
           }
         }",
        "dense<[[0, 0, 3], [4, 1, 1]]>",
        "tensor<2x3xindex>",
    );
    // The induction variable stops at the bound, though the next step would wrap.
    gives(
        "%low = arith.constant 100 : i8
         %high = arith.constant 127 : i8
         %step = arith.constant 20 : i8
         %r = scf.for %i = %low to %high step %step iter_args(%last = %low) -> i8 : i8 {
           scf.yield %i : i8
         }",
        "120",
        "i8",
    );
}

#[test]
fn a_narrow_index_wraps() {
    let module = crate::parse(
        "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} {
           func.func @f() -> i64 {
             %all = arith.constant -1 : index
             %one = arith.constant 1 : index
             %half = arith.shrui %all, %one : index
             %least = arith.addi %half, %one : index
             %r = arith.index_castui %least : index to i64
             return %r : i64
           }
         }",
    );
    assert_eq!(run(&module, "f", &[]), Ok(constant("0x80000000", "i64")));
}
