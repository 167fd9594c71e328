//! The common cast folder, and the rules for chains of casts.

use foldir_ir::Module;
use foldir_numeric::Tensor;
use foldir_testing::canonicalize;
use insta::assert_snapshot;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{assert_kept, canonicalized, function};

#[test]
fn scalars_fold() {
    let body = "
        %i = arith.constant -3 : i8
        %f = arith.constant 2.75 : f32
        %0 = arith.extui %i : i8 to i128
        %1 = arith.trunci %i : i8 to i2
        %2 = arith.uitofp %i : i8 to bf16
        %3 = arith.fptosi %f : f32 to i4
        %4 = arith.truncf %f : f32 to f16
        %5 = arith.index_cast %i : i8 to index
        %6 = arith.bitcast %f : f32 to i32
        return %0, %1, %2, %3, %4, %5, %6 : i128, i2, bf16, i4, f16, index, i32";
    assert_snapshot!(canonicalized("", body), @r"
    %c253_i128 = arith.constant 253 : i128
    %c1_i2 = arith.constant 1 : i2
    %cst = arith.constant 2.530000e+02 : bf16
    %c2_i4 = arith.constant 2 : i4
    %cst_0 = arith.constant 2.750000e+00 : f16
    %c-3 = arith.constant -3 : index
    %c1076887552_i32 = arith.constant 1076887552 : i32
    return %c253_i128, %c1_i2, %cst, %c2_i4, %cst_0, %c-3, %c1076887552_i32 : i128, i2, bf16, i4, f16, index, i32
    ");
}

#[test]
fn dense_data_folds() {
    let body = "
        %a = arith.constant dense<[-1, 7]> : tensor<2xi8>
        %0 = arith.sitofp %a : tensor<2xi8> to tensor<2xf16>
        %1 = arith.extf %0 : tensor<2xf16> to tensor<2xf64>
        %2 = arith.extui %a : tensor<2xi8> to tensor<2xi48>
        return %1, %2 : tensor<2xf64>, tensor<2xi48>";
    assert_snapshot!(canonicalized("", body), @r"
    %cst = arith.constant dense<[-1.000000e+00, 7.000000e+00]> : tensor<2xf64>
    %cst_0 = arith.constant dense<[255, 7]> : tensor<2xi48>
    return %cst, %cst_0 : tensor<2xf64>, tensor<2xi48>
    ");
}

#[test]
fn a_splat_is_never_expanded() {
    let body = "
        %a = arith.constant dense<-1> : tensor<1099511627776xi8>
        %0 = arith.uitofp %a : tensor<1099511627776xi8> to tensor<1099511627776xf32>
        %1 = arith.extf %0 : tensor<1099511627776xf32> to tensor<1099511627776xf64>
        %2 = arith.truncf %1 : tensor<1099511627776xf64> to tensor<1099511627776xf16>
        return %2 : tensor<1099511627776xf16>";
    assert_snapshot!(canonicalized("", body), @r"
    %cst = arith.constant dense<2.550000e+02> : tensor<1099511627776xf16>
    return %cst : tensor<1099511627776xf16>
    ");
}

#[test]
fn integer_chains_shorten() {
    let body = "
        %0 = arith.extui %x : i8 to i16
        %1 = arith.extsi %0 : i16 to i32
        %2 = arith.trunci %1 : i32 to i12
        %3 = arith.index_castui %1 : i32 to index
        %4 = arith.index_castui %3 : index to i8
        %5 = arith.trunci %y : i64 to i32
        %6 = arith.trunci %5 overflow<nuw> : i32 to i8
        %c = arith.constant 56 : i64
        %7 = arith.shrsi %y, %c : i64
        %8 = arith.trunci %7 overflow<nsw> : i64 to i8
        return %2, %4, %6, %8 : i12, i8, i8, i8";
    assert_snapshot!(canonicalized("%x: i8, %y: i64", body), @r"
    %c56_i64 = arith.constant 56 : i64
    %0 = arith.extui %arg0 : i8 to i12
    %1 = arith.trunci %arg1 : i64 to i8
    %2 = arith.shrui %arg1, %c56_i64 : i64
    %3 = arith.trunci %2 : i64 to i8
    return %0, %arg0, %1, %3 : i12, i8, i8, i8
    ");
}

#[test]
fn float_chains_shorten() {
    let body = "
        %0 = arith.extf %x : f32 to f64
        %1 = arith.truncf %0 fastmath<contract> : f64 to f16
        %2 = arith.extf %1 fastmath<contract> : f16 to f32
        %3 = arith.sitofp %i : i16 to f32
        %4 = arith.truncf %3 : f32 to bf16
        %5 = arith.bitcast %4 : bf16 to i16
        %6 = arith.bitcast %5 : i16 to f16
        return %2, %6 : f32, f16";
    assert_snapshot!(canonicalized("%x: f32, %i: i16", body), @r"
    %0 = arith.sitofp %arg1 : i16 to bf16
    %1 = arith.bitcast %0 : bf16 to f16
    return %arg0, %1 : f32, f16
    ");
}

#[test]
fn casts_that_lose_something_stay() {
    assert_kept(
        "",
        "%a = arith.constant dense<[1.0, -1.0]> : vector<2xf32>
         %r = arith.fptoui %a : vector<2xf32> to vector<2xi8>
         return %r : vector<2xi8>",
    );
    assert_kept(
        "",
        "%a = arith.constant 0.1 : f32
         %r = arith.truncf %a : f32 to f16
         return %r : f16",
    );
    assert_kept(
        "%x: index",
        "%s = arith.index_cast %x : index to i16
         %r = arith.index_cast %s : i16 to index
         return %r : index",
    );
    assert_kept(
        "%x: i32",
        "%s = arith.sitofp %x : i32 to f32
         %r = arith.truncf %s : f32 to bf16
         return %r : bf16",
    );
}

/// The bits that `cast` folds a tensor of `literals` to, if it folds.
fn folded(cast: &str, literals: &[String], from: &str, to: &str) -> Option<Vec<u64>> {
    let [from, to] = [from, to].map(|element| format!("tensor<{}x{element}>", literals.len()));
    let body = format!(
        "%a = arith.constant dense<[{}]> : {from}
         %r = arith.{cast} %a : {from} to {to}  return %r : {to}",
        literals.join(", ")
    );
    let result = returned_constant(&canonicalize(&function("", &body)))?;
    Some(result.iter().map(|bits| bits.low_u64()).collect())
}

fn returned_constant(module: &Module) -> Option<Tensor> {
    let function = module.op().region(0).entry()?.ops().next()?;
    function.region(0).terminator()?.operand(0).constant()
}

/// Splats, and data on both sides of the length at which vector loops take over.
fn lanes<T: Clone + std::fmt::Debug>(
    lane: impl Strategy<Value = T> + Clone,
) -> impl Strategy<Value = Vec<T>> {
    prop_oneof![vec(lane.clone(), 1..40), (lane, 1..40usize).prop_map(|(all, len)| vec![all; len])]
}

proptest! {
    #[test]
    fn integer_casts_agree_with_rust(values in lanes(any::<i32>())) {
        let casts: [(&str, &str, fn(i32) -> u64); 6] = [
            ("extsi", "i64", |value| i64::from(value) as u64),
            ("extui", "i48", |value| (value as u32).into()),
            ("trunci", "i8", |value| (value as u8).into()),
            ("index_cast", "index", |value| i64::from(value) as u64),
            ("sitofp", "f32", |value| (value as f32).to_bits().into()),
            ("uitofp", "f64", |value| f64::from(value as u32).to_bits()),
        ];
        let literals: Vec<_> = values.iter().map(i32::to_string).collect();
        for (cast, to, expected) in casts {
            let expected = values.iter().copied().map(expected).collect();
            prop_assert_eq!(folded(cast, &literals, "i32", to), Some(expected));
        }
    }

    #[test]
    fn a_float_cast_folds_only_if_every_element_converts(values in lanes(-135f32..262.0)) {
        let literals: Vec<_> = values.iter().map(|value| format!("{:#x}", value.to_bits())).collect();
        for (cast, range) in [("fptosi", -128..128), ("fptoui", 0..256)] {
            let convert = |&value: &f32| range.contains(&(value as i32)).then_some((value as i32 as u8).into());
            let expected: Option<Vec<u64>> = values.iter().map(convert).collect();
            prop_assert_eq!(folded(cast, &literals, "f32", "i8"), expected);
        }
    }
}

#[test]
fn a_merged_extension_keeps_only_the_inner_nneg() {
    let body = "
        %0 = arith.extui %x : i8 to i16
        %1 = arith.extui %0 nneg : i16 to i32
        return %1 : i32";
    assert!(canonicalized("%x: i8", body).contains("arith.extui %arg0 : i8 to i32"));
}
