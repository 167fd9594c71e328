//! Shape ops fold to `tosa.const_shape`.

use foldir_testing::{canonicalize, listing, parse};
use insta::assert_snapshot;
use proptest::prelude::*;

use crate::support::Program;

fn shape(rank: usize) -> String {
    format!("!tosa.shape<{rank}>")
}

#[test]
fn shape_ops_fold_through_one_another() {
    let program = Program::of("dim {axis = 1 : i32}", &["?x6xf32"], &shape(1))
        .then("concat_shape", &["[2, 12, 7]", "_"], &shape(4))
        .then("slice_shape", &["_", "1 : 1xi32", "3 : 1xi32"], &shape(3))
        .then("mul_shape", &["_", "[1, 2, 3]"], &shape(3));
    assert_snapshot!(program.canonical(), @"
    %0 = tosa.const_shape  {values = dense<[12, 14, 18]> : tensor<3xindex>} : () -> !tosa.shape<3>
    return %0 : !tosa.shape<3>
    ");
}

#[test]
fn each_size_is_computed_alone() {
    for (op, operands, expected) in [
        ("add_shape", &["[7, 8]", "[2, 4]"][..], "[9, 12]"),
        ("sub_shape", &["[7, 8]", "[2, 9]"], "[5, -1]"),
        ("div_ceil_shape", &["[7, 8]", "[2, 4]"], "[4, 2]"),
        ("div_floor_shape", &["[7, 8]", "[2, 4]"], "[3, 2]"),
        ("mod_shape", &["[7, 8]", "[2, 4]"], "[1, 0]"),
        ("max_shape", &["[7, 3]", "[2, 4]"], "[7, 4]"),
        ("min_shape", &["[7, 3]", "[2, 4]"], "[2, 3]"),
        ("exp2_shape", &["[0, 62]"], "[1, 4611686018427387904]"),
        ("log2_ceil_shape", &["[8, 9]"], "[3, 4]"),
        ("log2_floor_shape", &["[1, 15]"], "[0, 3]"),
    ] {
        let folded = Program::of(op, operands, &shape(2)).canonical();
        assert!(folded.contains(&format!("dense<{expected}>")) && !folded.contains(op), "{folded}");
    }
}

#[test]
fn what_is_undefined_or_unknown_stays() {
    for (op, operands) in [
        ("add_shape", &["[9223372036854775807]", "[1]"][..]),
        ("mul_shape", &["[4294967296]", "[4294967296]"]),
        ("div_floor_shape", &["[1]", "[0]"]),
        ("mod_shape", &["[-1]", "[2]"]),
        ("exp2_shape", &["[63]"]),
        ("log2_ceil_shape", &["[0]"]),
        ("dim {axis = 0 : i32}", &["?x6xf32"]),
        ("slice_shape", &["[2, 12]", "1xi32", "1 : 1xi32"]),
    ] {
        assert!(Program::of(op, operands, &shape(1)).stays(), "{op}");
    }
}

fn bound() -> impl Strategy<Value = i32> {
    prop_oneof![8 => -1..6, 1 => Just(i32::MAX), 1 => Just(i32::MIN), 1 => any::<i32>()]
}

proptest! {
    /// The bounds are sums, which the verifier cannot see through and the rewriter folds.
    #[test]
    fn a_slice_folds_just_when_it_lies_inside(
        sizes in prop::collection::vec(any::<i64>(), 1..6), start in bound(), size in bound(),
    ) {
        let (length, rank) = (sizes.len(), size.clamp(1, 6));
        let text = format!(
            "func.func @main() -> !tosa.shape<{rank}> {{
              %all = tosa.const_shape {{values = dense<{sizes:?}> : tensor<{length}xindex>}} : () -> !tosa.shape<{length}>
              %zero = arith.constant dense<0> : tensor<1xi32>
              %a = arith.constant dense<{start}> : tensor<1xi32>
              %b = arith.constant dense<{size}> : tensor<1xi32>
              %start = tosa.add %a, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
              %size = tosa.add %b, %zero : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
              %slice = tosa.slice_shape %all, %start, %size : (!tosa.shape<{length}>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<{rank}>
              return %slice : !tosa.shape<{rank}>
            }}"
        );
        let folded = listing(&canonicalize(&text));
        let range = usize::try_from(start).ok().zip(usize::try_from(size).ok());
        let inside = range.and_then(|(start, size)| sizes.get(start..start + size));
        match inside.filter(|inside| !inside.is_empty()) {
            Some(inside) => {
                let ty = shape(inside.len());
                let values = format!("dense<{inside:?}> : tensor<{rank}xindex>");
                let expected = format!("func.func @main() -> {ty} {{
                  %0 = tosa.const_shape {{values = {values}}} : () -> {ty}
                  return %0 : {ty}
                }}");
                prop_assert_eq!(folded, listing(&parse(&expected)));
            }
            None => prop_assert!(folded.contains("tosa.slice_shape"), "{folded}"),
        }
    }
}
