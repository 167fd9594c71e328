//! The codec and its arithmetic against `rustc_apfloat`, in the formats that it has.

use foldir_numeric::FloatFormat::{self, *};
use foldir_numeric::{FloatOp, Int, Rounding};
use proptest::prelude::*;
use proptest::sample::select;
use rustc_apfloat::ieee::{
    BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended,
};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

const MODES: &[(Rounding, Round)] = &[
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::Downward, Round::TowardNegative),
    (Rounding::Upward, Round::TowardPositive),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::NearestAway, Round::NearestTiesToAway),
];

/// A significand of any length, and an exponent.
type Seed = (i128, u32, i32);

fn seed() -> impl Strategy<Value = Seed> {
    (any::<i128>(), 0..128u32, prop_oneof![-30..20, -160..140, -1100..1100, -16500..16500])
}

fn quad((bits, dropped, exponent): Seed) -> Quad {
    let whole = Quad::from_i128(bits >> dropped).value;
    whole.scalbn(exponent - 127 + dropped as i32)
}

fn agrees<F: Float>(format: FloatFormat, seeds: [Seed; 2], (rounding, round): (Rounding, Round))
where
    Quad: FloatConvert<F>,
{
    let bits = |value: F| Int::from_u128(format.width(), value.to_bits());
    let same = |what: &str, ours: Option<Int>, theirs: F| {
        let ours = ours.unwrap();
        let are_nans = format.is_nan(&ours) && theirs.is_nan();
        assert!(are_nans || ours == bits(theirs), "{what} in {format:?}: {ours:?}, {theirs}");
    };
    let [x, y] = seeds.map(|seed| {
        let narrowed = quad(seed).convert_r(round, &mut false).value;
        let wide = Int::from_u128(128, quad(seed).to_bits());
        same("convert", F128.convert(&wide, format, rounding), narrowed);
        narrowed
    });
    let (a, b) = (bits(x), bits(y));
    let results = [
        (FloatOp::Add(rounding), x.add_r(y, round)),
        (FloatOp::Sub(rounding), x.sub_r(y, round)),
        (FloatOp::Mul(rounding), x.mul_r(y, round)),
        (FloatOp::Div(rounding), x.div_r(y, round)),
    ];
    for (op, expected) in results {
        same(&format!("{op:?}"), op.scalar(format, &a, &b).ok(), expected.value);
    }
    assert_eq!(format.compare(&a, &b), x.partial_cmp(&y));

    let whole = seeds[0].0 >> seeds[0].1;
    let ours = format.from_int(&Int::from_u128(128, whole as u128), true, rounding);
    same("from_int", ours, F::from_i128_r(whole, round).value);
    let theirs = x.to_i128_r(16, round, &mut false);
    let fits = !theirs.status.contains(Status::INVALID_OP);
    let expected = fits.then(|| Int::from_u128(16, theirs.value as u128));
    assert_eq!(format.to_int(&a, 16, true, rounding), expected, "{x}");

    let literal =
        format!("{}.{}e{}", whole % 1000, seeds[1].0.unsigned_abs() >> seeds[1].1, seeds[0].2 / 30);
    let parsed = format.parse(literal.as_bytes()).map(|(bits, _)| bits);
    same(&literal, parsed, F::from_str_r(&literal, Round::NearestTiesToEven).unwrap().value);
}

proptest! {
    #[test]
    fn formats_round_as_llvm_does(seeds in [seed(), seed()], mode in select(MODES)) {
        // The oracle rounds a negative overflow the wrong way in this format's directed modes.
        agrees::<Float8E4M3FN>(F8E4M3FN, seeds, MODES[0]);
        agrees::<Float8E5M2>(F8E5M2, seeds, mode);
        agrees::<BFloat>(BF16, seeds, mode);
        agrees::<Half>(F16, seeds, mode);
        agrees::<Single>(F32, seeds, mode);
        agrees::<Double>(F64, seeds, mode);
        agrees::<X87DoubleExtended>(F80, seeds, mode);
        agrees::<Quad>(F128, seeds, mode);
    }
}

#[test]
fn each_format_has_its_documented_range() {
    let ranges = [
        (F4E2M1FN, 6.0, -1),
        (F6E2M3FN, 7.5, -3),
        (F6E3M2FN, 28.0, -4),
        (F8E3M4, 15.5, -6),
        (F8E4M3, 240.0, -9),
        (F8E4M3FNUZ, 240.0, -10),
        (F8E4M3B11FNUZ, 30.0, -13),
        (F8E5M2FNUZ, 57344.0, -17),
        (TF32, 2047.0 * 2f64.powi(117), -136),
    ];
    for (format, largest, least_exponent) in ranges {
        assert_eq!(format.to_f64(&format.largest()), largest);
        assert_eq!(format.to_f64(&Int::one(format.width())), 2f64.powi(least_exponent));
    }
}

#[test]
fn odd_formats_keep_their_edges() {
    let bits = |format: FloatFormat, value| format.from_f64(value).and_then(|bits| bits.to_u64());
    assert_eq!(bits(F4E2M1FN, 1000.0), Some(0x7));
    assert_eq!(bits(F4E2M1FN, f64::INFINITY), None);
    assert_eq!(bits(F8E4M3FNUZ, -0.0), Some(0));
    assert_eq!(bits(F8E4M3FNUZ, 1000.0), Some(0x80));
    for (value, expected) in [(0.0, 0), (-0.0, 0), (1.0, 0x78), (114688.0, 0xFE), (1e9, 0xFF)] {
        assert_eq!(bits(FloatFormat::F8E5M3FNU, value), Some(expected));
    }
    assert_eq!(bits(FloatFormat::F8E5M3FNU, 0.5f64.powi(17)), Some(1));
    assert_eq!(bits(FloatFormat::F8E5M3FNU, -1.0), None);
    assert_eq!(bits(F8E8M0FNU, 0.0), Some(0));
    assert_eq!(bits(F8E8M0FNU, 3.0), Some(129));
    assert_eq!(bits(F8E8M0FNU, -1.0), None);
}

#[test]
fn inclusion_means_that_every_value_converts() {
    for &narrow in FloatFormat::ALL.iter().filter(|format| format.width() <= 8) {
        for &wide in FloatFormat::ALL {
            let is_kept = |bits| {
                let value = Int::from_u64(narrow.width(), bits);
                let is_kept_nan = narrow.is_nan(&value) && wide.nan().is_some();
                is_kept_nan || narrow.convert_exactly(&value, wide).is_some()
            };
            assert_eq!(
                wide.includes(narrow),
                (0..1 << narrow.width()).all(is_kept),
                "{wide:?} {narrow:?}"
            );
        }
    }
    assert!(F32.includes(TF32) && TF32.includes(F16) && !F16.includes(BF16) && !BF16.includes(F16));
}
