//! The `index` dialect.

use foldir_testing::{
    assert_round_trips, canonicalized, fold, function, listing, refusal, results,
};

#[test]
fn syntax() {
    assert_round_trips(
        "%arg0: index",
        "%idx-3 = index.constant -3
         %true = index.bool.constant true
         %0 = index.ceildivs %arg0, %idx-3
         %1 = index.cmp ule(%arg0, %0)
         %2 = index.castu %0 : index to ui8",
    );
    let idle = function("%x: index", "%r = index.casts %x : index to index  return");
    assert!(refusal(&idle).contains("between index and an integer"));
}

#[test]
fn a_rule_folds_only_what_a_narrow_target_gets_too() {
    for (op, a, b, folds) in [
        ("divu", 0x2_0000_0002_i64, 2, true),
        ("divu", 0x1_0000_0002, 2, false),
        ("add", 0x1_0000_0002, 2, true),
        ("shl", 1, 32, false),
        ("maxs", 0x8000_0000, 1, false),
    ] {
        let body = format!(
            "%a = index.constant {a}  %b = index.constant {b}  %r = index.{op} %a, %b  return %r : index"
        );
        assert_eq!(!canonicalized("", &body).contains(op), folds, "{op} {a} {b}");
    }
}

#[test]
fn a_difference_may_wrap_so_only_equality_looks_through_it() {
    for (relation, stays) in [("eq", false), ("slt", true)] {
        let body = format!(
            "%zero = index.constant 0  %d = index.sub %x, %y  %r = index.cmp {relation}(%d, %zero)  return %r : i1"
        );
        assert_eq!(canonicalized("%x: index, %y: index", &body).contains("index.sub"), stays);
    }
}

#[test]
fn the_width_is_known_to_a_run_but_not_folded() {
    let body = "%r = index.sizeof  return %r : index";
    assert_eq!(results(body), "64");
    assert!(listing(&fold(&function("", body))).contains("index.sizeof"));
}
