//! Reading and writing float literals.

use foldir_numeric::FloatFormat::{self, *};
use foldir_numeric::Int;
use proptest::prelude::*;
use proptest::sample::select;

fn read(format: FloatFormat, text: &str) -> Option<u128> {
    format.parse(text.as_bytes()).map(|(bits, _)| bits.low_u128())
}

fn spell(format: FloatFormat, bits: u128) -> String {
    let mut text = Vec::new();
    let is_hex = format.write(&Int::from_u128(format.width(), bits), &mut text);
    assert_eq!(is_hex, text.starts_with(b"0x"));
    String::from_utf8(text).unwrap()
}

#[test]
fn spellings_are_those_of_mlir_opt() {
    let spellings = [
        (F32, "1.", "1.000000e+00"),
        (F32, "-0.0", "-0.000000e+00"),
        (F32, "0.3333333333", "0.333333343"),
        (F32, "0.0012345678", "0.00123456784"),
        (F32, "0.00012345678", "1.23456775E-4"),
        (F32, "1.2345678e20", "1.23456781E+20"),
        (F32, "1234567.0", "0x4996B438"),
        (F32, "1.0e40", "0x7F800000"),
        (F64, "5.0e-324", "4.940660e-324"),
        (F8E8M0FNU, "0.0", "5.877470e-39"),
        (F80, "0.5", "5.000000e-01"),
    ];
    for (format, literal, spelling) in spellings {
        assert_eq!(spell(format, read(format, literal).unwrap()), spelling);
    }
}

#[test]
fn a_wide_float_is_hex_unless_it_survives_f64() {
    assert_eq!(spell(F128, read(F128, "0.1").unwrap()), "0x3FFB999999999999999999999999999A");
    let tenth = F128.from_f64(0.1).unwrap().low_u128();
    assert_eq!(spell(F128, tenth), "0.100000000000000005551115123125782702");
}

#[test]
fn a_literal_near_a_tie_is_rounded_once() {
    let tie = "1.00048828125";
    assert_eq!(read(F16, tie), Some(0x3C00));
    assert_eq!(read(F16, &format!("{tie}{}1", "0".repeat(20))), Some(0x3C01));
    assert_eq!(read(F16, &format!("{tie}{}1", "0".repeat(20_000))), Some(0x3C01));
}

#[test]
fn extreme_exponents_overflow_and_underflow() {
    assert_eq!(read(F128, "1.0e99999999999999999999999"), Some(0x7FFF << 112));
    assert_eq!(read(F128, "1.0e-99999999999999999999999"), Some(0));
    assert_eq!(read(F4E2M1FN, "-1.0e999"), Some(0xF));
}

#[test]
fn a_literal_ends_where_its_grammar_does() {
    let length = |text: &str| F32.parse(text.as_bytes()).map(|(_, length)| length);
    assert_eq!(["1.5e+3,", "1.e2", "1.5e", "-2.x"].map(length), [6, 4, 3, 3].map(Some));
    assert_eq!(["", "-", "1", "1e3", ".5", "+1.0", "inf"].map(length), [None; 7]);
}

proptest! {
    #[test]
    fn what_is_written_reads_back(format in select(FloatFormat::ALL), bits: u128) {
        let bits = Int::from_u128(format.width(), bits).low_u128();
        let text = spell(format, bits);
        let hex = text.strip_prefix("0x").and_then(|digits| u128::from_str_radix(digits, 16).ok());
        prop_assert_eq!(hex.or_else(|| read(format, &text)), Some(bits));
    }
}
