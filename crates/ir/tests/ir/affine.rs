//! Affine expressions and maps.

use foldir_ir::AffineExpr::{Binary, Constant, Dim, Symbol};
use foldir_ir::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use foldir_ir::{AffineExpr, AffineMap, Attribute, IntegerSet};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::toy::parse;

fn map(text: &str) -> AffineMap {
    let module = parse(&format!(r#""a.b"() {{map = affine_map<{text}>}} : () -> ()"#));
    let mut maps = Vec::new();
    module.body().walk(|op| {
        if let Some(Attribute::AffineMap(map)) = op.attribute("map") {
            maps.push(AffineMap::clone(map));
        }
    });
    maps.remove(0)
}

fn expression(text: &str) -> AffineExpr {
    map(&format!("(d0, d1)[s0, s1] -> ({text})")).results[0].clone()
}

/// Expressions of two dimensions and two symbols, not in normal form.
fn expressions() -> impl Strategy<Value = AffineExpr> {
    let symbolic =
        || prop_oneof![3 => (-4..9i64).prop_map(Constant), 1 => (0..2usize).prop_map(Symbol)];
    let leaf = prop_oneof![(0..2usize).prop_map(Dim), symbolic()];
    leaf.prop_recursive(5, 24, 2, move |inner| {
        let scaling = select(vec![Mul, Mul, Mod, FloorDiv, CeilDiv]);
        prop_oneof![(Just(Add), inner.clone(), inner.clone()), (scaling, inner, symbolic())]
            .prop_map(|(op, lhs, rhs)| Binary(op, (lhs, rhs).into()))
    })
}

fn maps() -> impl Strategy<Value = AffineMap> {
    [expressions(), expressions()].prop_map(|results| AffineMap::new(2, 2, results))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn simplifying_keeps_the_value(map in maps(), point in [-40..40i64, -40..40, -3..9, -3..9]) {
        if let Some(values) = map.evaluate(&point) {
            prop_assert_eq!(map.simplified().evaluate(&point), Some(values));
        }
    }

    #[test]
    fn composing_applies_one_map_after_the_other(
        outer in maps(),
        inner in maps(),
        point in [-40..40i64, -40..40, 1..9, 1..9, 1..9, 1..9],
    ) {
        let [a, b, s0, s1, s2, s3] = point;
        let between = inner.evaluate(&[a, b, s2, s3]);
        if let Some(values) = between.and_then(|dims| outer.evaluate(&[dims[0], dims[1], s0, s1])) {
            prop_assert_eq!(outer.compose(&inner).evaluate(&point), Some(values));
        }
    }

    #[test]
    fn only_a_whole_projection_has_an_inverse(
        chosen in subsequence(vec![0, 1, 2, 3], 3..=4).prop_shuffle(),
    ) {
        let map = AffineMap::projection(4, chosen.clone());
        prop_assert_eq!(map.as_projection().map(|own| own.to_vec()), Some(chosen.clone()));
        prop_assert_eq!(map.as_permutation().is_some(), chosen.len() == 4);
        let round_trip = map.inverse().map(|inverse| inverse.compose(&map));
        prop_assert_eq!(round_trip, (chosen.len() == 4).then(|| AffineMap::identity(4)));
    }
}

#[test]
fn division_rounds_as_it_says() {
    let results = |lhs, rhs| [FloorDiv, CeilDiv, Mod].map(|op| op.evaluate(lhs, rhs));
    assert_eq!(results(7, 2), [Some(3), Some(4), Some(1)]);
    assert_eq!(results(-7, 2), [Some(-4), Some(-3), Some(1)]);
    assert_eq!(results(7, -2), [Some(-4), Some(-3), None]);
    assert_eq!(results(7, 0), [None; 3]);
    assert_eq!(results(i64::MIN, -1), [None; 3]);
}

#[test]
fn like_terms_are_collected() {
    for (before, after) in [
        ("d1 + d0 * 2 + 3 - d1 + s0", "d0 * 2 + s0 + 3"),
        ("(d0 floordiv 4) * 4 + d0 mod 4", "d0"),
        ("d1 mod 4 + d0 * 4", "d0 * 4 + d1 mod 4"),
        ("(d0 * 6 + d1 * 2) ceildiv 4", "(d0 * 3 + d1) ceildiv 2"),
        ("(d0 * s0 + s0 * s1) floordiv s0", "d0 + s1"),
        ("s0 + d1 * s1 + d0 + s0", "d0 + s0 * 2 + d1 * s1"),
    ] {
        assert_eq!(expression(before).simplified(), expression(after), "{before}");
    }
}

#[test]
fn what_would_overflow_or_explode_stays() {
    let nested =
        (0..60).fold("d0".into(), |inner, at| format!("({inner} * 3 + d1) mod {}", 7 + at % 2 * 4));
    for text in ["(d0 * 4611686018427387904 + d1) * 4", &nested] {
        assert_eq!(expression(text).simplified(), expression(text));
    }
}

#[test]
fn maps_say_what_they_use() {
    assert_eq!(expression("d0 * 2 + d1 * 3 - 1").as_linear(3), Some((vec![2, 3, 0], -1)));
    assert_eq!(expression("d0 mod 2").as_linear(2), None);
    assert_eq!(map("(i, j)[m, n] -> (j + m)").used_inputs()[..], [false, true, true, false]);
    assert_eq!(map("(i, j) -> (i, i)").as_projection(), None);
    assert_eq!(map("(i, j) -> (i + j, j, i, j)").inverse(), Some(AffineMap::projection(4, [2, 1])));
    let constraints = [(expression("d0 - s0"), false), (expression("d0 mod 2"), true)].into();
    let set = IntegerSet { dims: 1, symbols: 1, constraints };
    assert_eq!([2, 4, 5].map(|at| set.contains(&[at, 3])), [Some(false), Some(true), Some(false)]);
}
