//! Tests of the `tm_tensor` dialect.

use foldir_testing::{
    assert_round_trips, canonicalized, fold, function, listing, refusal, results,
};

const SUBTRACT: &str =
    "{ ^bb0(%a: i32, %b: i32): %c = arith.subi %a, %b : i32  tm_tensor.yield %c : i32 }";

fn scan(dimension: i64, inclusive: bool) -> String {
    format!(
        "%x = arith.constant dense<[[1, 2, 3], [10, 20, 30]]> : tensor<2x3xi32>
         %out = tensor.empty() : tensor<2x3xi32>
         %start = arith.constant dense<[100, 200]> : tensor<2xi32>
         %r:2 = tm_tensor.scan dimension({dimension}) inclusive({inclusive}) ins(%x : tensor<2x3xi32>)
             outs(%out, %start : tensor<2x3xi32>, tensor<2xi32>) {SUBTRACT} -> tensor<2x3xi32>, tensor<2xi32>
         return %r#0, %r#1 : tensor<2x3xi32>, tensor<2xi32>"
    )
}

#[test]
fn a_scan_takes_its_total_first() {
    assert_eq!(results(&scan(1, true)), "1 -1 -4 10 -10 -40 -4 -40");
    assert_eq!(results(&scan(1, false)), "100 99 97 200 190 170 97 170");
    assert!(!listing(&fold(&function("", &scan(1, true)))).contains("tm_tensor"));
    assert!(refusal(&function("", &scan(0, true))).contains("accumulator"));
    assert!(refusal(&function("", &scan(2, true))).contains("no dimension 2"));
}

#[test]
fn a_scatter_merges_rows_in_order() {
    let rows = |last| {
        results(&format!(
            "%new = arith.constant dense<[[1, 2], [10, 20]]> : tensor<2x2xi32>
             %at = arith.constant dense<[[1], [{last}]]> : tensor<2x1xi32>
             %old = arith.constant dense<5> : tensor<2x2xi32>
             %r = tm_tensor.scatter {{dimension_map = array<i64: 0>}} unique_indices(false)
                 ins(%new, %at : tensor<2x2xi32>, tensor<2x1xi32>) outs(%old : tensor<2x2xi32>)
                 {SUBTRACT} -> tensor<2x2xi32>
             return %r : tensor<2x2xi32>"
        ))
    };
    assert_eq!([rows(0), rows(1), rows(2)], ["5 15 -4 -3", "5 5 14 23", "undefined"]);
}

#[test]
fn llvm_24_spells_properties_apart() {
    assert_round_trips(
        "%arg0: tensor<1x1xi32>, %arg1: tensor<1x1xf32>",
        "%0 = tm_tensor.scatter <dimension_map = [0]> unique_indices(true) ins(%arg1, %arg0 : tensor<1x1xf32>, tensor<1x1xi32>) outs(%arg1 : tensor<1x1xf32>) {
         ^bb0(%arg2: f32, %arg3: f32):
           tm_tensor.yield %arg2 : f32
         } -> tensor<1x1xf32>
         %1 = tm_tensor.attention <scale = 5.000000e-01> ins(%0, %0, %0 : tensor<1x1xf32>, tensor<1x1xf32>, tensor<1x1xf32>) outs(%0 : tensor<1x1xf32>) -> tensor<1x1xf32>",
    );
}

#[test]
fn a_sort_keeps_ties_in_order() {
    for relation in ["sle", "slt"] {
        let body = format!(
            "%keys = arith.constant dense<[[3, 0], [1, 0], [3, -1]]> : tensor<3x2xi32>
             %tags = arith.constant dense<[[0, 0], [1, 1], [2, 2]]> : tensor<3x2xi8>
             %r:2 = tm_tensor.sort dimension(0) outs(%keys, %tags : tensor<3x2xi32>, tensor<3x2xi8>) {{
             ^bb0(%a: i32, %b: i32, %i: i8, %j: i8):
               %c = arith.cmpi {relation}, %a, %b : i32  tm_tensor.yield %c : i1
             }} -> tensor<3x2xi32>, tensor<3x2xi8>
             return %r#0, %r#1 : tensor<3x2xi32>, tensor<3x2xi8>"
        );
        assert_eq!(results(&body), "1 -1 3 0 3 0 1 2 0 0 2 1");
    }
}

#[test]
fn the_first_of_equal_values_is_among_the_top() {
    let body = "%x = arith.constant dense<[4.0, 7.0, 4.0, 9.0, 7.0]> : tensor<5xf32>
                %least = arith.constant dense<0xFF800000> : tensor<4xf32>
                %zeros = arith.constant dense<0> : tensor<4xi32>
                %r:2 = tm_tensor.topk dimension(0) ins(%x : tensor<5xf32>) outs(%least, %zeros : tensor<4xf32>, tensor<4xi32>) {
                ^bb0(%a: f32, %b: f32):
                  %c = arith.cmpf ogt, %a, %b : f32  tm_tensor.yield %c : i1
                } -> tensor<4xf32>, tensor<4xi32>
                return %r#0, %r#1 : tensor<4xf32>, tensor<4xi32>";
    assert_eq!(results(body), "9.0 7.0 7.0 4.0 3 1 4 0");
}

#[test]
fn an_unused_op_stays_only_if_it_writes_a_buffer() {
    for (ty, results, stays) in
        [("tensor<2x2xf32>", " -> tensor<2x2xf32>", false), ("memref<2x2xf32>", "", true)]
    {
        let name = if stays { "" } else { "%0 = " };
        let op = format!(
            "{name}tm_tensor.attention ins(%arg0, %arg0, %arg0 : {ty}, {ty}, {ty}) outs(%arg0 : {ty}){results}"
        );
        assert_round_trips(&format!("%arg0: {ty}"), &op);
        assert_eq!(
            canonicalized(&format!("%arg0: {ty}"), &format!("{op}  return")).contains("attention"),
            stays
        );
    }
}
