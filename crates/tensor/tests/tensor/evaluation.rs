//! The values that ops give, and when they are undefined.

use foldir_numeric::Fault;
use foldir_passes::Interpreter;
use foldir_testing::{fold, listing, parse, run};

use crate::support::canonicalized;

/// A function that returns `op`, which ends in its result type.
fn returning(op: &str) -> String {
    let ty = op.rsplit(' ').next().unwrap();
    format!(
        "func.func @main() -> {ty} {{
           %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>
           %v = arith.constant dense<[7, -8]> : tensor<2xi8>
           %d = tensor.cast %v : tensor<2xi8> to tensor<?xi8>
           %k = arith.constant dense<[[2], [0]]> : tensor<2x1xi32>
           %twice = arith.constant dense<1> : tensor<2x1xi32>
           %q = arith.constant dense<[[10, 11], [12, 13]]> : tensor<2x2xi8>
           %s = arith.constant dense<[3, 2]> : tensor<2xi16>
           %x = arith.constant 9 : i8
           %c1 = arith.constant 1 : index
           %c2 = arith.constant 2 : index
           %minus = arith.constant -1 : index
           %r = {op}
           return %r : {ty}
         }}"
    )
}

#[test]
fn constant_operands_fold() {
    let ops = [
        "tensor.bitcast %v : tensor<2xi8> to tensor<2xui8>",
        "tensor.concat dim(1) %m, %q : (tensor<2x3xi8>, tensor<2x2xi8>) -> tensor<2x5xi8>",
        "tensor.splat %x[%c2] : tensor<?xi8>",
        "tensor.insert %x into %m[%c1, %c2] : tensor<2x3xi8>",
        "tensor.insert_slice %v into %m[1, 2] [1, 2] [1, -2] : tensor<2xi8> into tensor<2x3xi8>",
        "tensor.reshape %m(%s) : (tensor<2x3xi8>, tensor<2xi16>) -> tensor<3x2xi8>",
        "tensor.collapse_shape %m [[0, 1]] : tensor<2x3xi8> into tensor<6xi8>",
        "tensor.expand_shape %d [[0, 1]] output_shape [%c2, 1] : tensor<?xi8> into tensor<?x1xi8>",
        "tensor.gather %m[%k] gather_dims([1]) : (tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x2xi8>",
        "tensor.gather %m[%k] gather_dims([1]) : (tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x2x1xi8>",
        "tensor.scatter %q into %m[%k] scatter_dims([1]) unique
           : (tensor<2x2xi8>, tensor<2x3xi8>, tensor<2x1xi32>) -> tensor<2x3xi8>",
        "tensor.generate { ^b(%i: index, %j: index):
           %e = tensor.extract %m[%j, %i] : tensor<2x3xi8>
           tensor.yield %e : i8 } : tensor<3x2xi8>",
        "tensor.generate { ^b(%i: index): tensor.yield %x : i8 } : tensor<4000000000000xi8>",
        "tensor.pad %v low[1] high[2] { ^b(%i: index): tensor.yield %x : i8 }
           : tensor<2xi8> to tensor<5xi8>",
        // The region would divide by zero where the source lies.
        "tensor.pad %v low[0] high[2] { ^b(%i: index):
           %n = arith.index_cast %i : index to i8
           %e = arith.divui %x, %n : i8
           tensor.yield %e : i8 } : tensor<2xi8> to tensor<4xi8>",
    ];
    let folded = |op| {
        let mut module = fold(&returning(op));
        foldir_passes::cse(module.body_mut());
        listing(&module).split("\nreturn").next().unwrap().to_owned()
    };
    insta::assert_snapshot!(ops.map(folded).join("\n"), @"
    %cst = arith.constant dense<[7, 248]> : tensor<2xui8>
    %cst = arith.constant dense<[[1, 2, 3, 10, 11], [4, 5, 6, 12, 13]]> : tensor<2x5xi8>
    %cst = arith.constant dense<9> : tensor<2xi8>
    %cast = tensor.cast %cst : tensor<2xi8> to tensor<?xi8>
    %cst = arith.constant dense<[[1, 2, 3], [4, 5, 9]]> : tensor<2x3xi8>
    %cst = arith.constant dense<[[1, 2, 3], [-8, 5, 7]]> : tensor<2x3xi8>
    %cst = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi8>
    %cst = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi8>
    %cst = arith.constant dense<[[7], [-8]]> : tensor<2x1xi8>
    %cast = tensor.cast %cst : tensor<2x1xi8> to tensor<?x1xi8>
    %cst = arith.constant dense<[[3, 6], [1, 4]]> : tensor<2x2xi8>
    %cst = arith.constant dense<[[[3], [6]], [[1], [4]]]> : tensor<2x2x1xi8>
    %cst = arith.constant dense<[[12, 2, 10], [13, 5, 11]]> : tensor<2x3xi8>
    %cst = arith.constant dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi8>
    %cst = arith.constant dense<9> : tensor<4000000000000xi8>
    %cst = arith.constant dense<[9, 7, -8, 9, 9]> : tensor<5xi8>
    %cst = arith.constant dense<[7, -8, 4, 3]> : tensor<4xi8>
    ");
}

#[test]
fn undefined_ops_fault_and_stay() {
    for op in [
        "tensor.cast %d : tensor<?xi8> to tensor<3xi8>",
        "tensor.empty(%minus) : tensor<?xi8>",
        "tensor.insert %x into %v[%c2] : tensor<2xi8>",
        "tensor.extract_slice %v[%c1] [2] [1] : tensor<2xi8> to tensor<2xi8>",
        "tensor.extract_slice %v[0] [2] [-1] : tensor<2xi8> to tensor<2xi8>",
        "tensor.insert_slice %d into %v[0] [%c1] [1] : tensor<?xi8> into tensor<2xi8>",
        "tensor.reshape %v(%s) : (tensor<2xi8>, tensor<2xi16>) -> tensor<?x?xi8>",
        "tensor.expand_shape %d [[0, 1]] output_shape [%c2, 2] : tensor<?xi8> into tensor<?x2xi8>",
        "tensor.gather %v[%k] gather_dims([0]) : (tensor<2xi8>, tensor<2x1xi32>) -> tensor<2xi8>",
        "tensor.scatter %v into %v[%twice] scatter_dims([0]) unique
           : (tensor<2xi8>, tensor<2xi8>, tensor<2x1xi32>) -> tensor<2xi8>",
        "tensor.pad %v low[-1] high[1] { ^b(%i: index): tensor.yield %x : i8 }
           : tensor<2xi8> to tensor<2xi8>",
    ] {
        let text = returning(op);
        let trap = Interpreter::new(&parse(&text)).call("main", Vec::new()).expect_err(op);
        assert!(matches!(trap.fault, Fault::Undefined(_)), "{op}: {}", trap.fault);
        let name = op.split([' ', '(']).next().unwrap();
        assert!(listing(&fold(&text)).contains(name), "{op}");
    }
}

#[test]
fn a_nofold_pad_runs_but_does_not_fold() {
    let text = returning(
        "tensor.pad %v nofold low[0] high[0] { ^b(%i: index): tensor.yield %x : i8 }
           : tensor<2xi8> to tensor<2xi8>",
    );
    assert_eq!(run(&parse(&text), &[]).unwrap()[0].get(1).to_i64(), Some(-8));
    assert!(listing(&fold(&text)).contains("tensor.pad"));
    assert!(canonicalized(&text).contains("tensor.pad"));
}

#[test]
fn an_empty_tensor_is_poison() {
    let results = run(&parse(&returning("tensor.empty(%c2) : tensor<?x3xi8>")), &[]).unwrap();
    assert!(results[0].shape() == [2, 3] && results[0].is_all_poison());
}
