//! Shape inference.

use foldir_testing::{listing, parse};
use insta::assert_snapshot;

use crate::support::Program;

fn inferred(text: &str) -> String {
    let mut module = parse(text);
    module.body_mut().nested_mut().for_each(foldir_tosa::infer_shapes);
    listing(&module)
}

#[test]
fn shapes_flow_forward_and_the_result_is_cast_back() {
    let program = Program::of("add", &["2x1xf32", "1x3xf32"], "*xf32")
        .then("transpose {perms = array<i32: 1, 0>}", &["_"], "?x?xf32")
        .then("concat {axis = 1 : i32}", &["_", "?x4xf32"], "*xf32")
        .then("reshape", &["_", "[-1, 9]"], "?x?xf32")
        .then("argmax {axis = 1 : i32}", &["_"], "*xi32");
    assert_snapshot!(inferred(&program.text()), @"
    %0 = tosa.add %arg0, %arg1 : (tensor<2x1xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
    %1 = tosa.transpose %0 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %2 = tosa.concat %1, %arg2 {axis = 1 : i32} : (tensor<3x2xf32>, tensor<?x4xf32>) -> tensor<3x6xf32>
    %3 = tosa.const_shape  {values = dense<[-1, 9]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %4 = tosa.reshape %2, %3 : (tensor<3x6xf32>, !tosa.shape<2>) -> tensor<2x9xf32>
    %5 = tosa.argmax %4 {axis = 1 : i32} : (tensor<2x9xf32>) -> tensor<2xi32>
    %cast = tensor.cast %5 : tensor<2xi32> to tensor<*xi32>
    return %cast : tensor<*xi32>
    ");
}

#[test]
fn a_loop_keeps_only_what_holds_on_every_turn() {
    let text = "
        func.func @main(%x: tensor<2x3xi8>, %go: tensor<i1>) -> tensor<*xi8> {
          %r = tosa.while_loop (%a = %x) : (tensor<2x3xi8>) -> tensor<*xi8> {
            tosa.yield %go : tensor<i1>
          } do {
          ^bb0(%b: tensor<*xi8>):
            %twice = tosa.concat %b, %b {axis = 0 : i32} : (tensor<*xi8>, tensor<*xi8>) -> tensor<*xi8>
            tosa.yield %twice : tensor<*xi8>
          }
          return %r : tensor<*xi8>
        }";
    assert_snapshot!(inferred(text), @"
    %0 = tosa.while_loop (%arg2 = %arg0) : (tensor<2x3xi8>) -> tensor<?x3xi8> {
      tosa.yield %arg1 : tensor<i1>
    } do {
    ^bb0(%arg2: tensor<?x3xi8>):
      %1 = tosa.concat %arg2, %arg2 {axis = 0 : i32} : (tensor<?x3xi8>, tensor<?x3xi8>) -> tensor<?x3xi8>
      tosa.yield %1 : tensor<?x3xi8>
    }
    %cast = tensor.cast %0 : tensor<?x3xi8> to tensor<*xi8>
    return %cast : tensor<*xi8>
    ");
}
