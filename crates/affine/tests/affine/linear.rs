//! `affine.linearize_index` and `affine.delinearize_index`.

use foldir_testing::{assert_round_trips, canonicalized, function, refusal, results};

const ARGUMENTS: &str = "%a: index, %b: index, %n: index";

#[test]
fn syntax() {
    assert_round_trips(
        "%arg0: index, %arg1: vector<2xindex>",
        "%0 = affine.linearize_index disjoint [%arg0, %arg0] by (2, %arg0) : index
         %1:3 = affine.delinearize_index %arg1 into (%0, 4) : vector<2xindex>, vector<2xindex>, vector<2xindex>",
    );
    for (op, why) in [
        ("%r = affine.linearize_index [%a, %a, %a] by (2) : index", "a size for each"),
        ("%r:2 = affine.delinearize_index %a into (2, 0) : index, index", "positive sizes"),
    ] {
        assert!(refusal(&function(ARGUMENTS, &format!("{op}  return"))).contains(why), "{op}");
    }
}

#[test]
fn only_the_first_digit_may_be_negative() {
    let digits = |basis| {
        results(&format!(
            "%x = arith.constant -22 : index  %zero = arith.constant 0 : index
             %r:3 = affine.delinearize_index %x into ({basis}) : index, index, index
             return %r#0, %r#1, %r#2 : index, index, index"
        ))
    };
    assert_eq!(
        [digits("2, 3, 5"), digits("3, 5"), digits("3, %zero")],
        ["-2 1 3", "-2 1 3", "undefined"]
    );
}

#[test]
fn disjoint_is_a_promise() {
    let joined = |flag| {
        results(&format!(
            "%x = arith.constant 5 : index
             %r = affine.linearize_index {flag} [%x, %x] by (4) : index  return %r : index"
        ))
    };
    assert_eq!([joined(""), joined("disjoint")], ["25", "poison"]);
}

#[test]
fn splitting_undoes_only_a_disjoint_join() {
    let left = |flag| {
        let body = format!(
            "%x = affine.linearize_index {flag} [%a, %b] by (4, %n) : index
             %r:2 = affine.delinearize_index %x into (%n) : index, index  return %r#0, %r#1 : index, index"
        );
        canonicalized(ARGUMENTS, &body)
    };
    assert_eq!(left("disjoint"), "return %arg0, %arg1 : index, index");
    assert!(left("").contains("delinearize"));
}

#[test]
fn joining_undoes_a_split_with_the_same_sizes() {
    let left = |size| {
        let body = format!(
            "%d:2 = affine.delinearize_index %a into (2, 3) : index, index
             %r = affine.linearize_index [%b, %d#0, %d#1] by (2, {size}) : index  return %r : index"
        );
        canonicalized(ARGUMENTS, &body)
    };
    assert_eq!(
        left(3),
        "%0 = affine.linearize_index [%arg1, %arg0] by (6) : index\nreturn %0 : index"
    );
    assert!(left(4).contains("delinearize"));
}
