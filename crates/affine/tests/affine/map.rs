//! `affine.apply`, `affine.min` and `affine.max`.

use foldir_testing::{
    canonicalize, describe, function, parse, refusal, results, run, with_index_width,
};

/// The maps and ops of a function of `%x` and `%y`, once canonical.
fn canonical(body: &str) -> Vec<String> {
    let text = canonicalize(&function("%x: index, %y: index", body)).to_string();
    text.lines().filter(|line| line.contains("affine")).map(|line| line.trim().into()).collect()
}

fn value_of(expression: &str, x: i64) -> String {
    format!(
        "%x = arith.constant {x} : index
         %r = affine.apply affine_map<()[s0] -> ({expression})>()[%x]  return %r : index"
    )
}

#[test]
fn operands_must_match_the_map() {
    for (op, why) in [
        ("apply affine_map<(d0)[s0] -> (d0)>(%x, %x)", "has 1 dimensions"),
        ("apply affine_map<(d0) -> (d0, d0)>(%x)", "one result"),
        ("min affine_map<(d0)[s0] -> (d0)>(%x)", "2, not 1"),
        ("max affine_map<() -> ()>()", "has a result"),
    ] {
        assert!(
            refusal(&function("%x: index", &format!("%r = affine.{op}  return"))).contains(why),
            "{op}"
        );
    }
}

#[test]
fn arithmetic_is_that_of_the_integers() {
    for (expression, x, expected) in [
        ("s0 floordiv 4", -5, "-2"),
        ("s0 ceildiv 4", -5, "-1"),
        ("s0 mod 4", -5, "3"),
        ("7 floordiv s0", 0, "poison"),
        ("s0 * 2", i64::MAX, "poison"),
        ("(s0 * 2) floordiv 3", i64::MAX, "6148914691236517204"),
    ] {
        assert_eq!(results(&value_of(expression, x)), expected, "{expression}");
    }
    let narrow = with_index_width(32, &function("", &value_of("s0 * 2", 1 << 30)));
    assert_eq!(describe(run(&parse(&narrow), &[])), "poison");
}

#[test]
fn compiled_code_agrees_and_gives_way_on_overflow() {
    let body = "%t = tensor.generate {
                ^bb0(%i: index):
                  %a = affine.min affine_map<(d0) -> ((d0 - 3) mod 4, (d0 * 4611686018427387904) floordiv 4611686018427387903)>(%i)
                  %b:2 = affine.delinearize_index %i into (3) : index, index
                  %c = affine.linearize_index [%a, %b#0, %b#1] by (10, 10) : index
                  tensor.yield %c : index
                } : tensor<6xindex>
                return %t : tensor<6xindex>";
    assert_eq!(results(body), "0 101 202 10 111 212");
}

#[test]
fn maps_compose() {
    let body = "%two = arith.constant 2 : index
                %a = affine.apply affine_map<(d0)[s0] -> (d0 * s0 - 1)>(%x)[%two]
                %b = affine.apply affine_map<(d0, d1, d2) -> (d0 + d1 + 7)>(%a, %x, %y)
                return %b : index";
    assert_eq!(
        canonical(body),
        ["#map = affine_map<()[s0] -> (s0 * 3 + 6)>", "%0 = affine.apply #map()[%arg0]"]
    );
}

#[test]
fn a_number_less_its_remainder_is_a_multiple() {
    let left = |modulus| {
        canonical(&format!(
            "%r = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod {modulus}) mod s1)>()[%x, %y]
             return %r : index"
        ))
    };
    assert!(left("s1").is_empty() && !left("4").is_empty());
}

#[test]
fn the_least_index_stays_an_operand() {
    let body = "%least = arith.constant -9223372036854775808 : index
                %r = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %least]  return %r : index";
    assert_eq!(canonical(body)[0], "#map = affine_map<()[s0, s1] -> (s0 + s1)>");
}

#[test]
fn only_extrema_of_one_kind_merge() {
    let nested = |outer| {
        canonical(&format!(
            "%a = affine.min affine_map<()[s0] -> (s0, 8)>()[%x]
             %b = affine.{outer} affine_map<()[s0, s1] -> (s0, s1, 8)>()[%a, %y]  return %b : index"
        ))
    };
    assert_eq!(nested("min")[0], "#map = affine_map<()[s0, s1] -> (8, s1, s0)>");
    assert_eq!(nested("max").len(), 4);
}

#[test]
fn a_chain_that_doubles_its_map_stays_small() {
    let step = |at: usize| {
        format!(
            "%v{} = affine.apply affine_map<(d0) -> (d0 floordiv 3 + d0 mod 7)>(%v{at})\n",
            at + 1
        )
    };
    let body = (0..200).map(step).collect::<String>() + "return %v200 : index";
    assert!(canonicalize(&function("%v0: index", &body)).to_string().len() < 100_000);
}
