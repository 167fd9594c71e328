//! Rewritten code refines the original, checked on every input of a narrow type.

use foldir_numeric::{Element, Int, Tensor};
use foldir_testing::{count_refined, with_index_width};
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::function;

const FLAGS: &[&str] = &["", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"];

fn all_ints(width: u32) -> impl Iterator<Item = Tensor> + Clone {
    (0..1 << width).map(move |bits| Tensor::scalar(Element::Int(width), Int::from_u64(width, bits)))
}

#[track_caller]
fn assert_refines(text: &str, inputs: impl Iterator<Item = Vec<Tensor>>) {
    assert!(count_refined(text, inputs) > 0, "{text} has no result");
}

/// An op and its flags.
fn integer_op() -> impl Strategy<Value = (&'static str, &'static str)> {
    let wrapping = (select(&["addi", "subi", "addi", "subi", "muli", "shli"][..]), select(FLAGS));
    let truncating =
        (select(&["divsi", "divui", "shrsi", "shrui"][..]), select(&["", "exact"][..]));
    const PLAIN: &[&str] = &[
        "andi",
        "ori",
        "xori",
        "maxsi",
        "maxui",
        "minsi",
        "minui",
        "remsi",
        "remui",
        "ceildivsi",
        "ceildivui",
        "floordivsi",
    ];
    prop_oneof![3 => wrapping, 1 => truncating, 2 => (select(PLAIN), Just(""))]
}

proptest! {
    #[test]
    fn two_integer_ops(
        (first, first_flags) in integer_op(),
        (second, second_flags) in integer_op(),
        inner in select(&["%x, %a", "%a, %x", "%x, %y", "%x, %x"][..]),
        outer in select(&["%s, %b", "%b, %s", "%s, %x", "%y, %s", "%s, %y"][..]),
        [a, b] in [-4..4, -4..4],
    ) {
        let body = format!(
            "%a = arith.constant {a} : i3  %b = arith.constant {b} : i3
             %s = arith.{first} {inner} {first_flags} : i3
             %r = arith.{second} {outer} {second_flags} : i3
             return %r : i3"
        );
        let pairs = all_ints(3).flat_map(|x| all_ints(3).map(move |y| vec![x.clone(), y]));
        prop_assume!(count_refined(&function("%x: i3, %y: i3", &body), pairs) > 0);
    }

    #[test]
    fn comparison_of_a_converted_integer(
        predicate in select(&["oeq", "one", "olt", "ole", "ogt", "oge", "ult", "uge", "ord", "uno"][..]),
        cast in select(&["sitofp", "uitofp"][..]),
        format in select(&["f8E5M2", "f8E3M4", "f8E4M3FN", "f8E4M3B11FNUZ"][..]),
        bound in any::<u8>(),
    ) {
        let body = format!(
            "%c = arith.constant {bound:#x} : {format}
             %f = arith.{cast} %x : i6 to {format}
             %r = arith.cmpf {predicate}, %f, %c : {format}
             return %r : i1"
        );
        assert_refines(&function("%x: i6", &body), all_ints(6).map(|x| vec![x]));
    }
}

#[test]
fn merged_constants_keep_only_true_flags() {
    let forms = ["addi X, C", "subi X, C", "subi C, X", "muli X, C"];
    let pairs = forms.iter().flat_map(|first| forms.map(|second| (first, second)));
    for (first, second) in pairs {
        for (constants, flags) in (0..64).flat_map(|both| [(both, FLAGS[1]), (both, FLAGS[2])]) {
            let first = first.replace('X', "%x").replace('C', "%a");
            let second = second.replace('X', "%s").replace('C', "%b");
            let (a, b) = (constants / 8, constants % 8);
            let body = format!(
                "%a = arith.constant {a} : i3  %b = arith.constant {b} : i3
                 %s = arith.{first} {flags} : i3  %r = arith.{second} {flags} : i3
                 return %r : i3"
            );
            assert_refines(&function("%x: i3", &body), all_ints(3).map(|x| vec![x]));
        }
    }
}

#[test]
fn truncations_keep_only_true_flags() {
    let mut firsts: Vec<_> =
        FLAGS.iter().map(|flags| format!("trunci %x {flags} : i6 to i4")).collect();
    firsts.extend(["extsi", "extui"].map(|cast| format!("{cast} %x : i6 to i8")));
    firsts.extend(["", "exact"].map(|flag| format!("shrsi %x, %c {flag} : i6")));
    for (first, flags) in firsts.iter().flat_map(|first| FLAGS.iter().map(move |own| (first, own)))
    {
        let between = first.rsplit(' ').next().unwrap();
        let body = format!(
            "%c = arith.constant 4 : i6  %s = arith.{first}
             %r = arith.trunci %s {flags} : {between} to i2  return %r : i2"
        );
        assert_refines(&function("%x: i6", &body), all_ints(6).map(|x| vec![x]));
    }
}

#[test]
fn an_integer_is_rounded_as_often_as_it_matters() {
    for between in ["bf16", "f16", "f8E5M2", "f8E3M4"] {
        for to in ["f8E4M3", "f8E3M4", "f8E4M3FN", "f6E3M2FN", "f4E2M1FN"] {
            if between.starts_with("f8") && to.starts_with("f8") {
                continue;
            }
            let body = format!(
                "%s = arith.uitofp %x : i9 to {between}
                 %r = arith.truncf %s : {between} to {to}  return %r : {to}"
            );
            assert_refines(&function("%x: i9", &body), all_ints(9).map(|x| vec![x]));
        }
    }
}

#[test]
fn rules_heed_a_narrow_index() {
    for op in ["addi", "muli", "maxsi", "minsi", "maxui", "shrui", "divui", "andi"] {
        // In four bits 16 is 0, so a division by it has no result to compare.
        for constant in [7, 8, 15, 16, 17, -1].into_iter().filter(|&own| (op, own) != ("divui", 16))
        {
            let body = format!(
                "%c = arith.constant {constant} : index
                 %i = arith.index_castui %x : i6 to index
                 %s = arith.{op} %i, %c : index  %t = arith.{op} %s, %c : index
                 %r = arith.index_castui %t : index to i6  %u = arith.index_castui %i : index to i6
                 return %r, %u : i6, i6"
            );
            let text = with_index_width(4, &function("%x: i6", &body));
            assert_refines(&text, all_ints(6).map(|x| vec![x]));
        }
    }
}
