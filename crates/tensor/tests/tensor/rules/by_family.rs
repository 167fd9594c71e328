//! Canonicalization, as input and expected text.

use insta::assert_snapshot;

use crate::support::canonicalized;

#[test]
fn a_cast_chain_keeps_only_what_it_asserts() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?x?xf32>) -> (tensor<?x8xf32>, tensor<4x8xf32>) {
          %a = tensor.cast %t : tensor<?x?xf32> to tensor<4x?xf32>
          %kept = tensor.cast %a : tensor<4x?xf32> to tensor<?x8xf32>
          %merged = tensor.cast %a : tensor<4x?xf32> to tensor<4x8xf32>
          return %kept, %merged : tensor<?x8xf32>, tensor<4x8xf32>
        }"), @"
    %cast = tensor.cast %arg0 : tensor<?x?xf32> to tensor<4x?xf32>
    %cast_0 = tensor.cast %cast : tensor<4x?xf32> to tensor<?x8xf32>
    %cast_1 = tensor.cast %arg0 : tensor<?x?xf32> to tensor<4x8xf32>
    return %cast_0, %cast_1 : tensor<?x8xf32>, tensor<4x8xf32>
    ");
}

#[test]
fn bitcasts_cancel() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<2xf32>) -> (tensor<2xf32>) {
          %a = tensor.bitcast %t : tensor<2xf32> to tensor<2xi32>
          %r = tensor.bitcast %a : tensor<2xi32> to tensor<2xf32>
          return %r : tensor<2xf32>
        }"), @"return %arg0 : tensor<2xf32>");
}

#[test]
fn concat_shares_static_extents() {
    assert_snapshot!(canonicalized("
        func.func @f(%a: tensor<2x?xf32>, %b: tensor<3x4xf32>) -> (tensor<5x4xf32>) {
          %r = tensor.concat dim(0) %a, %b : (tensor<2x?xf32>, tensor<3x4xf32>) -> tensor<?x?xf32>
          %s = tensor.concat dim(0) %r : (tensor<?x?xf32>) -> tensor<5x4xf32>
          return %s : tensor<5x4xf32>
        }"), @"
    %cast = tensor.cast %arg0 : tensor<2x?xf32> to tensor<2x4xf32>
    %concat = tensor.concat dim(0) %cast, %arg1 : (tensor<2x4xf32>, tensor<3x4xf32>) -> tensor<5x4xf32>
    return %concat : tensor<5x4xf32>
    ");
}

#[test]
fn empty_takes_constant_sizes_and_keeps_its_encoding() {
    assert_snapshot!(canonicalized(r#"
        func.func @f(%n: index) -> (tensor<3x5x?xi8, "e">) {
          %c3 = arith.constant 3 : index
          %cm1 = arith.constant -1 : index
          %e = tensor.empty(%c3, %n, %cm1) : tensor<?x?x?xi8, "e">
          %r = tensor.cast %e : tensor<?x?x?xi8, "e"> to tensor<3x5x?xi8, "e">
          return %r : tensor<3x5x?xi8, "e">
        }"#), @r#"
    %c-1 = arith.constant -1 : index
    %0 = tensor.empty(%c-1) : tensor<3x5x?xi8, "e">
    return %0 : tensor<3x5x?xi8, "e">
    "#);
}

#[test]
fn extract_finds_an_element() {
    assert_snapshot!(canonicalized("
        func.func @f(%x: f32, %y: f32) -> (f32, f32, f32) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %l = tensor.from_elements %x, %y, %x, %x : tensor<2x2xf32>
          %a = tensor.extract %l[%c0, %c1] : tensor<2x2xf32>
          %outside = tensor.extract %l[%c0, %c2] : tensor<2x2xf32>
          %w = tensor.insert %y into %l[%c1, %c1] : tensor<2x2xf32>
          %b = tensor.extract %w[%c1, %c1] : tensor<2x2xf32>
          return %a, %outside, %b : f32, f32, f32
        }"), @"
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %from_elements = tensor.from_elements %arg0, %arg1, %arg0, %arg0 : tensor<2x2xf32>
    %extracted = tensor.extract %from_elements[%c0, %c2] : tensor<2x2xf32>
    return %arg1, %extracted, %arg1 : f32, f32, f32
    ");
}

#[test]
fn extract_does_not_expand_a_sparse_constant() {
    assert_snapshot!(canonicalized("
        func.func @f() -> (f32, f32) {
          %c1 = arith.constant 1 : index
          %c3 = arith.constant 3 : index
          %t = arith.constant sparse<[[2], [1]], [5.0, 6.0]> : tensor<40000000000xf32>
          %a = tensor.extract %t[%c1] : tensor<40000000000xf32>
          %b = tensor.extract %t[%c3] : tensor<40000000000xf32>
          return %a, %b : f32, f32
        }"), @"
    %cst = arith.constant 6.000000e+00 : f32
    %cst_0 = arith.constant 0.000000e+00 : f32
    return %cst, %cst_0 : f32, f32
    ");
}

#[test]
fn extract_copies_the_body_of_a_generate() {
    assert_snapshot!(canonicalized("
        func.func @f(%n: index, %at: index) -> (i8) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %g = tensor.generate { ^bb0(%i: index):
            %power = scf.for %k = %c0 to %n step %c1 iter_args(%v = %i) -> index {
              %next = arith.muli %v, %i : index
              scf.yield %next : index
            }
            tensor.yield %power : index
          } : tensor<4xindex>
          %narrow = arith.index_cast %g : tensor<4xindex> to tensor<4xi8>
          %r = tensor.extract %narrow[%at] : tensor<4xi8>
          return %r : i8
        }"), @"
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %0 = scf.for %arg2 = %c0 to %arg0 step %c1 iter_args(%arg3 = %arg1) -> (index) {
      %2 = arith.muli %arg3, %arg1 : index
      scf.yield %2 : index
    }
    %1 = arith.index_cast %0 : index to i8
    return %1 : i8
    ");
}

#[test]
fn splats_stay_splats() {
    assert_snapshot!(canonicalized("
        func.func @f(%k: tensor<3x1xi8>, %at: index) -> (tensor<2xf32>) {
          %x = arith.constant 2.0 : f32
          %t = tensor.splat %x : tensor<4x5xf32>
          %same = tensor.insert %x into %t[%at, %at] : tensor<4x5xf32>
          %a = tensor.gather %same[%k] gather_dims([1]) : (tensor<4x5xf32>, tensor<3x1xi8>) -> tensor<3x4xf32>
          %b = tensor.extract_slice %a[%at, 0] [1, 2] [1, 1] : tensor<3x4xf32> to tensor<2xf32>
          return %b : tensor<2xf32>
        }"), @"
    %cst = arith.constant dense<2.000000e+00> : tensor<2xf32>
    return %cst : tensor<2xf32>
    ");
}

#[test]
fn dim_looks_through_producers() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<*xf32>, %s: tensor<2xi32>, %n: index, %x: f32)
            -> (index, index, index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %a = tensor.reshape %t(%s) : (tensor<*xf32>, tensor<2xi32>) -> tensor<?x?xf32>
          %b = tensor.insert %x into %a[%n, %n] : tensor<?x?xf32>
          %rows = tensor.dim %b, %c0 : tensor<?x?xf32>
          %c = tensor.extract_slice %b[0, 0] [2, %n] [1, 1] : tensor<?x?xf32> to tensor<2x?xf32>
          %columns = tensor.dim %c, %c1 : tensor<2x?xf32>
          %rank = tensor.rank %c : tensor<2x?xf32>
          return %rows, %columns, %rank : index, index, index
        }"), @"
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %extracted = tensor.extract %arg1[%c0] : tensor<2xi32>
    %0 = arith.index_cast %extracted : i32 to index
    return %0, %arg2, %c2 : index, index, index
    ");
}

#[test]
fn a_slice_drops_the_same_dimension_once_it_is_static() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?x?x?xf32>, %n: index) -> (tensor<?x?xf32>) {
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          %r = tensor.extract_slice %t[0, %c2, 0] [%c1, %n, 1] [1, 1, %c1] : tensor<?x?x?xf32> to tensor<?x?xf32>
          return %r : tensor<?x?xf32>
        }"), @"
    %extracted_slice = tensor.extract_slice %arg0[0, 2, 0] [1, %arg1, 1] [1, 1, 1] : tensor<?x?x?xf32> to tensor<1x?xf32>
    %cast = tensor.cast %extracted_slice : tensor<1x?xf32> to tensor<?x?xf32>
    return %cast : tensor<?x?xf32>
    ");
}

#[test]
fn a_window_out_of_bounds_stays_dynamic() {
    assert_snapshot!(canonicalized("
        func.func @f(%a: tensor<?xf32>, %t: tensor<8xf32>) -> (tensor<8xf32>) {
          %c2 = arith.constant 2 : index
          %c7 = arith.constant 7 : index
          %r = tensor.insert_slice %a into %t[%c7] [%c2] [1] : tensor<?xf32> into tensor<8xf32>
          return %r : tensor<8xf32>
        }"), @"
    %c2 = arith.constant 2 : index
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[7] [%c2] [1] : tensor<?xf32> into tensor<8xf32>
    return %inserted_slice : tensor<8xf32>
    ");
}

#[test]
fn slices_of_one_window_cancel() {
    assert_snapshot!(canonicalized("
        func.func @f(%a: tensor<2xf32>, %b: tensor<2xf32>, %t: tensor<8xf32>, %n: index)
            -> (tensor<8xf32>, tensor<2xf32>, tensor<8xf32>) {
          %0 = tensor.insert_slice %a into %t[%n] [2] [1] : tensor<2xf32> into tensor<8xf32>
          %1 = tensor.insert_slice %b into %0[%n] [2] [1] : tensor<2xf32> into tensor<8xf32>
          %2 = tensor.extract_slice %1[%n] [2] [1] : tensor<8xf32> to tensor<2xf32>
          %3 = tensor.extract_slice %t[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
          %4 = tensor.insert_slice %3 into %t[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
          return %1, %2, %4 : tensor<8xf32>, tensor<2xf32>, tensor<8xf32>
        }"), @"
    %inserted_slice = tensor.insert_slice %arg1 into %arg2[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
    return %inserted_slice, %arg1, %arg2 : tensor<8xf32>, tensor<2xf32>, tensor<8xf32>
    ");
}

#[test]
fn a_parallel_insertion_casts_outside_its_parent() {
    assert_snapshot!(canonicalized("
        func.func @f(%a: tensor<?xf32>, %t: tensor<?xf32>) -> (tensor<?xf32>, index) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<?xf32> {
            scf.forall.in_parallel {
              tensor.parallel_insert_slice %a into %out[%i] [%c1] [1] : tensor<?xf32> into tensor<?xf32>
            }
          }
          %size = tensor.dim %r, %c0 : tensor<?xf32>
          return %r, %size : tensor<?xf32>, index
        }"), @"
    %c0 = arith.constant 0 : index
    %0 = scf.forall (%arg2) in (4) shared_outs(%arg3 = %arg1) -> (tensor<?xf32>) {
      %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<1xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %cast into %arg3[%arg2] [1] [1] : tensor<1xf32> into tensor<?xf32>
      }
    }
    %dim = tensor.dim %arg1, %c0 : tensor<?xf32>
    return %0, %dim : tensor<?xf32>, index
    ");
}

#[test]
fn pads_add_up() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?xf32>, %p: f32, %m: index, %n: index) -> (tensor<?xf32>) {
          %c2 = arith.constant 2 : index
          %a = tensor.pad %t low[1] high[%m] { ^bb0(%i: index): tensor.yield %p : f32 }
            : tensor<?xf32> to tensor<?xf32>
          %b = tensor.pad %a low[%c2] high[%n] { ^bb0(%i: index): tensor.yield %p : f32 }
            : tensor<?xf32> to tensor<?xf32>
          return %b : tensor<?xf32>
        }"), @"
    %0 = affine.apply #map()[%arg3, %arg2]
    %padded = tensor.pad %arg0 low[3] high[%0] {
    ^bb0(%arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32> to tensor<?xf32>
    return %padded : tensor<?xf32>
    ");
}

#[test]
fn tiles_that_pad_different_dimensions_merge() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<32x32xf32>, %m: index, %n: index, %a: index, %b: index)
            -> (tensor<6x3xf32>) {
          %p = arith.constant 1.0 : f32
          %rows = tensor.extract_slice %t[5, 0] [%m, 32] [1, 1] : tensor<32x32xf32> to tensor<?x32xf32>
          %tall = tensor.pad %rows low[0, 0] high[%a, 0]
            { ^bb0(%i: index, %j: index): tensor.yield %p : f32 } : tensor<?x32xf32> to tensor<6x32xf32>
          %tile = tensor.extract_slice %tall[0, 9] [6, %n] [1, 1] : tensor<6x32xf32> to tensor<6x?xf32>
          %r = tensor.pad %tile low[0, 0] high[0, %b]
            { ^bb0(%i: index, %j: index): tensor.yield %p : f32 } : tensor<6x?xf32> to tensor<6x3xf32>
          return %r : tensor<6x3xf32>
        }"), @"
    %cst = arith.constant 1.000000e+00 : f32
    %extracted_slice = tensor.extract_slice %arg0[5, 9] [%arg1, %arg2] [1, 1] : tensor<32x32xf32> to tensor<?x?xf32>
    %padded = tensor.pad %extracted_slice low[0, 0] high[%arg3, %arg4] {
    ^bb0(%arg5: index, %arg6: index):
      tensor.yield %cst : f32
    } : tensor<?x?xf32> to tensor<6x3xf32>
    return %padded : tensor<6x3xf32>
    ");
}

#[test]
fn a_pad_does_not_take_the_shape_of_a_conditional_cast() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?xf32>, %p: f32, %fits: i1, %other: tensor<4xf32>)
            -> (tensor<4xf32>) {
          %a = tensor.pad %t low[1] high[1] { ^bb0(%i: index): tensor.yield %p : f32 }
            : tensor<?xf32> to tensor<?xf32>
          %r = scf.if %fits -> tensor<4xf32> {
            %cast = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
            scf.yield %cast : tensor<4xf32>
          } else {
            scf.yield %other : tensor<4xf32>
          }
          return %r : tensor<4xf32>
        }"), @"
    %padded = tensor.pad %arg0 low[1] high[1] {
    ^bb0(%arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<?xf32> to tensor<?xf32>
    %0 = scf.if %arg2 -> (tensor<4xf32>) {
      %cast = tensor.cast %padded : tensor<?xf32> to tensor<4xf32>
      scf.yield %cast : tensor<4xf32>
    } else {
      scf.yield %arg3 : tensor<4xf32>
    }
    return %0 : tensor<4xf32>
    ");
}

#[test]
fn a_collapse_and_an_expansion_compose() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?x2x3x4xf32>, %n: index) -> (tensor<?x12xf32>) {
          %a = tensor.collapse_shape %t [[0, 1, 2, 3]] : tensor<?x2x3x4xf32> into tensor<?xf32>
          %b = tensor.expand_shape %a [[0, 1]] output_shape [%n, 12] : tensor<?xf32> into tensor<?x12xf32>
          return %b : tensor<?x12xf32>
        }"), @"
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2, 3]] : tensor<?x2x3x4xf32> into tensor<?x12xf32>
    return %collapsed : tensor<?x12xf32>
    ");
}

#[test]
fn an_expansion_and_a_collapse_compose() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?xf32>, %m: index, %n: index) -> (tensor<?x?xf32>) {
          %a = tensor.expand_shape %t [[0, 1, 2]] output_shape [%m, 4, %n] : tensor<?xf32> into tensor<?x4x?xf32>
          %b = tensor.collapse_shape %a [[0, 1], [2]] : tensor<?x4x?xf32> into tensor<?x?xf32>
          return %b : tensor<?x?xf32>
        }"), @"
    %c4 = arith.constant 4 : index
    %0 = arith.muli %arg1, %c4 : index
    %expanded = tensor.expand_shape %arg0 [[0, 1]] output_shape [%0, %arg2] : tensor<?xf32> into tensor<?x?xf32>
    return %expanded : tensor<?x?xf32>
    ");
}

#[test]
fn an_empty_tensor_can_come_back_with_other_extents() {
    assert_snapshot!(canonicalized("
        func.func @f(%t: tensor<?x0xf32>, %n: index) -> (tensor<?x0xf32>) {
          %a = tensor.collapse_shape %t [[0, 1]] : tensor<?x0xf32> into tensor<?xf32>
          %b = tensor.expand_shape %a [[0, 1]] output_shape [%n, 0] : tensor<?xf32> into tensor<?x0xf32>
          return %b : tensor<?x0xf32>
        }"), @"
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x0xf32> into tensor<?xf32>
    %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 0] : tensor<?xf32> into tensor<?x0xf32>
    return %expanded : tensor<?x0xf32>
    ");
}

#[test]
fn an_expansion_of_a_cast_constant_folds() {
    assert_snapshot!(canonicalized("
        func.func @f() -> (tensor<?x1xf32>) {
          %c2 = arith.constant 2 : index
          %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
          %a = tensor.cast %c : tensor<2xf32> to tensor<?xf32>
          %b = tensor.expand_shape %a [[0, 1]] output_shape [%c2, 1] : tensor<?xf32> into tensor<?x1xf32>
          return %b : tensor<?x1xf32>
        }"), @"
    %cst = arith.constant dense<[[1.000000e+00], [2.000000e+00]]> : tensor<2x1xf32>
    %cast = tensor.cast %cst : tensor<2x1xf32> to tensor<?x1xf32>
    return %cast : tensor<?x1xf32>
    ");
}

#[test]
fn a_poison_element_leaves_the_others_alone() {
    assert_snapshot!(canonicalized("
        func.func @f() -> tensor<2xi8> {
          %a = arith.constant 41 : i8
          %b = ub.poison : i8
          %r = tensor.from_elements %a, %b : tensor<2xi8>
          return %r : tensor<2xi8>
        }"), @"
    %cst = arith.constant dense<[41, 0]> : tensor<2xi8>
    return %cst : tensor<2xi8>
    ");
}

#[test]
fn a_generated_element_is_not_made_a_constant_that_its_user_refuses() {
    let ops = canonicalized(
        r#"func.func @f(%n: index) {
          %c0 = arith.constant 0 : index
          %t = tensor.generate { ^element(%i: index): tensor.yield %i : index } : tensor<4xindex>
          %step = tensor.extract %t[%c0] : tensor<4xindex>
          scf.parallel (%j) = (%c0) to (%n) step (%step) { "t.use"(%j) : (index) -> () }
          return
        }"#,
    );
    assert!(ops.contains("step (%extracted)"), "{ops}");
}
