//! `Int` against unbounded integers.

use foldir_numeric::Int;
use num_bigint::BigInt;
use proptest::prelude::*;
use proptest::sample::select;

fn read(value: &Int, signed: bool) -> BigInt {
    let mut text = Vec::new();
    value.write_decimal(signed, &mut text);
    BigInt::parse_bytes(&text, 10).unwrap()
}

/// `value` modulo two to the `width`, in the signed or the unsigned range.
fn wrap(value: &BigInt, width: u32, signed: bool) -> BigInt {
    let modulus = BigInt::from(1) << width;
    let low: BigInt = value & (&modulus - 1);
    if signed && &low * 2 >= modulus { low - modulus } else { low }
}

/// Two integers of one width, each with its value.
fn pair() -> impl Strategy<Value = (bool, [(Int, BigInt); 2])> {
    let width = select(&[0, 1, 2, 8, 33, 63, 64, 65, 128, 200][..]);
    let number = || {
        (any::<i128>(), 0..128u32, 0..100u32)
            .prop_map(|(bits, down, up)| BigInt::from(bits >> down) << up.saturating_sub(50))
    };
    (width, any::<bool>(), [number(), number()]).prop_map(|(width, signed, numbers)| {
        let both = |number: BigInt| {
            let bytes = wrap(&number, width, false).to_bytes_le().1;
            (Int::from_le_bytes(width, &bytes), wrap(&number, width, signed))
        };
        (signed, numbers.map(both))
    })
}

proptest! {
    #[test]
    fn arithmetic_wraps_and_says_when((signed, [(a, x), (b, y)]) in pair()) {
        let results = [
            (a.wrapping_add(&b), a.add_overflows(&b, signed), &x + &y),
            (a.wrapping_sub(&b), a.sub_overflows(&b, signed), &x - &y),
            (a.wrapping_mul(&b), a.mul_overflows(&b, signed), &x * &y),
        ];
        for (result, overflows, exact) in results {
            prop_assert_eq!(read(&result, signed), wrap(&exact, a.width(), signed));
            prop_assert_eq!(overflows, read(&result, signed) != exact);
        }
        prop_assert_eq!(read(&a.mul_high(&b, signed), signed), (&x * &y) >> a.width());
        prop_assert_eq!(a.compare(&b, signed), x.cmp(&y));
    }

    #[test]
    fn division_truncates((signed, [(a, x), (b, y)]) in pair()) {
        let expected = x.checked_div(&y).map(|q| (wrap(&q, a.width(), signed), &x % &y));
        let result = a.div_rem(&b, signed).map(|(q, r)| (read(&q, signed), read(&r, signed)));
        prop_assert_eq!(result, expected);
    }

    #[test]
    fn bits_move((signed, [(a, x), _]) in pair(), amount in 0..210u32) {
        let right = if signed { a.ashr(amount) } else { a.lshr(amount) };
        prop_assert_eq!(read(&right, signed), &x >> amount);
        prop_assert_eq!(read(&a.shl(amount), signed), wrap(&(&x << amount), a.width(), signed));
        prop_assert_eq!(read(&a.extend(amount, signed), signed), wrap(&x, amount, signed));
    }

    #[test]
    fn text_and_bytes_read_back((_, [(a, _), _]) in pair(), radix in select(&[10, 16][..])) {
        let digits = read(&a, false).to_str_radix(radix);
        prop_assert_eq!(Int::parse(digits.as_bytes(), radix, a.width()), Some(a.clone()));
        if let Some(too_few) = a.active_bits().checked_sub(1) {
            prop_assert_eq!(Int::parse(digits.as_bytes(), radix, too_few), None);
        }
        let mut bytes = Vec::new();
        a.write_le_bytes(&mut bytes);
        prop_assert_eq!(bytes.len(), a.width().div_ceil(8) as usize);
        prop_assert_eq!(Int::from_le_bytes(a.width(), &bytes), a);
    }
}

#[test]
fn limits_know_themselves() {
    for width in [1, 2, 64, 65] {
        let (least, greatest) = (Int::signed_min(width), Int::signed_max(width));
        assert!(least.is_signed_min() && !least.is_signed_max());
        assert!(greatest.is_signed_max() && !greatest.is_signed_min());
        assert!(least.wrapping_add(&greatest).is_all_ones());
        assert_eq!(least.significant_bits(), width);
    }
}

#[test]
fn long_numbers_are_read_whole() {
    let digits = "1234567".repeat(1500);
    let value = Int::parse(digits.as_bytes(), 10, 40_000).unwrap();
    assert_eq!(read(&value, false).to_string(), digits);
}
