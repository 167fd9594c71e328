//! The casts of the `quant` dialect.

use foldir_testing::{canonicalized, fold, function, listing, refusal, results};

fn round_trip(quantized: &str) -> String {
    let (floats, quantized) =
        ("tensor<2x2xf32>", format!("tensor<2x2x!quant.uniform<{quantized}>>"));
    format!(
        "%x = arith.constant dense<[[1.0, 1000.0], [2.9, -1000.0]]> : {floats}
         %q = quant.qcast %x : {floats} to {quantized}
         %r = quant.dcast %q : {quantized} to {floats}  return %r : {floats}"
    )
}

#[test]
fn each_element_has_the_scale_of_its_block() {
    for (quantized, expected) in [
        ("i8<-10:10>:f32, 0.5:2", "1.0 4.0 2.5 -6.0"),
        ("u8:f32:1, {1.0, 8.0:128}", "1.0 1000.0 2.0 -1000.0"),
        ("i8:f32:{0:1}, {{1.0}, {2.0}}", "1.0 127.0 2.0 -256.0"),
    ] {
        assert_eq!(results(&round_trip(quantized)), expected, "{quantized}");
    }
}

#[test]
fn quantizing_loses_digits_so_it_stays() {
    let body = round_trip("i8:f32, 0.5");
    assert!(canonicalized("", &body).contains("quant.dcast"));
    assert!(listing(&fold(&function("", &body))).contains("quant.qcast"));
}

#[test]
fn the_types_must_fit() {
    for (quantized, why) in [
        ("i8:f16, 0.5", "expresses f32"),
        ("i8:f32:2, {1.0, 2.0}", "no axis 2"),
        ("i8:f32:0, {1.0, 2.0, 3.0}", "do not fit"),
        ("i8:f32:{0:3}, {{1.0}}", "whole blocks"),
    ] {
        assert!(refusal(&function("", &round_trip(quantized))).contains(why), "{quantized}");
    }
}
