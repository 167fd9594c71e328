//! What the verifiers accept and reject.

use foldir_testing::{listing, parse, try_parse};

fn function(ops: &str) -> String {
    format!(
        "func.func @f(%v: tensor<4xi8>, %m: tensor<2x3xi8>, %d: tensor<?xi8>, %k: tensor<5x1xi32>,
                      %s: tensor<2xindex>, %x: i8, %n: index) {{ {ops}\n return }}"
    )
}

#[test]
fn every_op_reads_back_as_it_is_written() {
    let ops = "\
%0 = tensor.bitcast %arg0 : tensor<4xi8> to tensor<*xui8>
%cast = tensor.cast %arg0 : tensor<4xi8> to tensor<?xi8, \"tiled\">
%collapsed = tensor.collapse_shape %arg1 [[0, 1]] : tensor<2x3xi8> into tensor<6xi8>
%concat = tensor.concat dim(0) %arg0, %arg2 : (tensor<4xi8>, tensor<?xi8>) -> tensor<9xi8>
%dim = tensor.dim {note} %arg2, %arg6 : tensor<?xi8>
%1 = tensor.empty(%arg6) : tensor<2x?xi8>
%expanded = tensor.expand_shape %arg2 [[0, 1]] output_shape [%arg6, 2] : tensor<?xi8> into tensor<?x2xi8>
%extracted = tensor.extract %arg0[%arg6] : tensor<4xi8>
%extracted_slice = tensor.extract_slice %arg1[1, %arg6] [1, 2] [1, -1] : tensor<2x3xi8> to tensor<2xi8>
%from_elements = tensor.from_elements %arg5, %arg5 : tensor<1x2xi8>
%gather = tensor.gather %arg1[%arg3] gather_dims([1]) unique : (tensor<2x3xi8>, tensor<5x1xi32>) -> tensor<5x2xi8>
%generated = tensor.generate %arg6 {
^bb0(%arg7: index):
  tensor.yield %arg5 : i8
} : tensor<?xi8>
%inserted = tensor.insert %arg5 into %arg0[%arg6] : tensor<4xi8>
%inserted_slice = tensor.insert_slice %arg2 into %arg0[0] [%arg6] [1] : tensor<?xi8> into tensor<4xi8>
%padded = tensor.pad %arg0 nofold low[1] high[%arg6] {
^bb0(%arg7: index):
  tensor.yield %arg5 : i8
} : tensor<4xi8> to tensor<?xi8>
%rank = tensor.rank %arg0 : tensor<4xi8>
%reshape = tensor.reshape %arg0(%arg4) : (tensor<4xi8>, tensor<2xindex>) -> tensor<?x?xi8>
%scatter = tensor.scatter %gather into %arg1[%arg3] scatter_dims([1]) unique : (tensor<5x2xi8>, tensor<2x3xi8>, tensor<5x1xi32>) -> tensor<2x3xi8>
%splat = tensor.splat %arg5[%arg6] : tensor<?xi8>
return";
    let text = format!(
        "func.func @f(%arg0: tensor<4xi8>, %arg1: tensor<2x3xi8>, %arg2: tensor<?xi8>,
           %arg3: tensor<5x1xi32>, %arg4: tensor<2xindex>, %arg5: i8, %arg6: index) {{ {ops} }}"
    );
    assert_eq!(listing(&parse(&text)), ops);
}

#[test]
fn invalid_ops_are_explained() {
    let ops = [
        "tensor.cast %v : tensor<4xi8> to tensor<5xi8>",
        "tensor.cast %v : tensor<4xi8> to tensor<4xui8>",
        "tensor.bitcast %v : tensor<4xi8> to tensor<4xf16>",
        "tensor.concat dim(0) : () -> tensor<4xi8>",
        "tensor.concat dim(-1) %v : (tensor<4xi8>) -> tensor<4xi8>",
        "tensor.concat dim(0) %v, %m : (tensor<4xi8>, tensor<2x3xi8>) -> tensor<?xi8>",
        "tensor.concat dim(0) %v, %v : (tensor<4xi8>, tensor<4xi8>) -> tensor<9xi8>",
        "tensor.empty(%n) : tensor<4xi8>",
        "tensor.splat %x : tensor<?xi8>",
        "tensor.from_elements %x : tensor<2xi8>",
        "tensor.generate { tensor.yield %x : i8 } : tensor<2xi8>",
        "tensor.generate { tensor.yield %n : index } : tensor<i8>",
        "tensor.yield %x : i8",
        "tensor.extract %m[%n] : tensor<2x3xi8>",
        "tensor.extract_slice %m[0] [1] [1] : tensor<2x3xi8> to tensor<1xi8>",
        "tensor.extract_slice %v[-1] [1] [1] : tensor<4xi8> to tensor<1xi8>",
        "tensor.extract_slice %v[1] [2] [3] : tensor<4xi8> to tensor<2xi8>",
        "tensor.extract_slice %v[0] [%n] [1] : tensor<4xi8> to tensor<2xi8>",
        "tensor.insert_slice %v into %m[0, 0] [2, 2] [1, 1] : tensor<4xi8> into tensor<2x3xi8>",
        "tensor.parallel_insert_slice %v into %v[0] [4] [1] : tensor<4xi8> into tensor<4xi8>",
        "tensor.pad %v low[1] high[1] { ^b(%i: index): tensor.yield %x : i8 } : tensor<4xi8> to tensor<?xi8>",
        "tensor.reshape %v(%s) : (tensor<4xi8>, tensor<2xindex>) -> tensor<2x3xi8>",
        "tensor.reshape %v(%s) : (tensor<4xi8>, tensor<2xindex>) -> tensor<4xi8>",
        "tensor.collapse_shape %m [[1, 0]] : tensor<2x3xi8> into tensor<6xi8>",
        "tensor.collapse_shape %m [[0, 1]] : tensor<2x3xi8> into tensor<?xi8>",
        "tensor.expand_shape %v [[0, 1]] output_shape [4] : tensor<4xi8> into tensor<2x2xi8>",
        "tensor.gather %m[%k] gather_dims([2]) : (tensor<2x3xi8>, tensor<5x1xi32>) -> tensor<5x2xi8>",
        "tensor.gather %m[%k] gather_dims([0, 1]) : (tensor<2x3xi8>, tensor<5x1xi32>) -> tensor<5xi8>",
        "tensor.gather %m[%k] gather_dims([0]) : (tensor<2x3xi8>, tensor<5x1xi32>) -> tensor<5x2xi8>",
        "tensor.scatter %v into %v[%k] scatter_dims([0]) : (tensor<4xi8>, tensor<4xi8>, tensor<5x1xi32>) -> tensor<4xi8>",
    ];
    let explain = |op| try_parse(&function(op)).expect_err(op).message().to_owned();
    insta::assert_snapshot!(ops.map(explain).join("\n"), @"
    'tensor.cast' cannot change the shape of tensor<4xi8> to that of tensor<5xi8>
    'tensor.cast' cannot turn the elements of tensor<4xi8> into those of tensor<4xui8>
    'tensor.bitcast' cannot turn the elements of tensor<4xi8> into those of tensor<4xf16>
    'tensor.concat' needs at least one input
    'tensor.concat' joins dimension -1, which tensor<4xi8> does not have
    'tensor.concat' needs inputs with the rank and element type of tensor<?xi8>, not tensor<2x3xi8>
    'tensor.concat' joins its inputs into tensor<8xi8>, not tensor<9xi8>
    'tensor.empty' needs one operand for each dynamic one of its sizes: 0, not 1
    'tensor.splat' needs one operand for each dynamic one of its sizes: 1, not 0
    'tensor.from_elements' cannot fill tensor<2xi8> with 1 elements
    'tensor.generate' needs its region to take one index for each dimension of tensor<2xi8>
    'tensor.generate' needs to yield i8
    'tensor.yield' must be the last op of its block
    'tensor.extract' needs 2 indices into tensor<2x3xi8>, not 1
    'tensor.extract_slice' needs 2 offsets, not 1
    'tensor.extract_slice' cannot have a negative offset or size
    'tensor.extract_slice' reaches past the end of dimension 0 of tensor<4xi8>
    'tensor.extract_slice' has a slice of type tensor<?xi8>, less any dimensions of size 1, not tensor<2xi8>
    'tensor.insert_slice' has a slice of type tensor<2x2xi8>, less any dimensions of size 1, not tensor<4xi8>
    'tensor.parallel_insert_slice' must be in scf.forall.in_parallel, not in func.func
    'tensor.pad' pads its source to tensor<6xi8>, not tensor<?xi8>
    'tensor.reshape' cannot fit tensor<4xi8> exactly into tensor<2x3xi8>
    'tensor.reshape' needs 1 extents for tensor<4xi8>, not tensor<2xindex>
    'tensor.collapse_shape' needs groups that are not empty, and list each dimension of tensor<2x3xi8> in order
    'tensor.collapse_shape' has groups that relate tensor<2x3xi8> to tensor<6xi8>, not tensor<?xi8>
    'tensor.expand_shape' needs 2 output extents, not 1
    'tensor.gather' needs dimensions of tensor<2x3xi8> in rising order, not [2]
    'tensor.gather' addresses 2 dimensions, which must be the last extent of tensor<5x1xi32>
    'tensor.gather' addresses slices that make up tensor<5x1x3xi8> or tensor<5x3xi8>, not tensor<5x2xi8>
    'tensor.scatter' needs 'unique': to write a slice twice has no meaning
    ");
}
