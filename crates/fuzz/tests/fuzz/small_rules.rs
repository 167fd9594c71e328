//! The integer rules at `i4`, with every constant, flag and input.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use foldir_ir::{Module, Registry, RewriteOptions, Rewriter};
use foldir_numeric::{Element, Int, Tensor};
use foldir_reference::{Call, DEFAULT_STEPS, Stop, Value};
use rayon::prelude::*;

const ARGUMENTS: [(&str, u32); 7] =
    [("%x", 4), ("%y", 4), ("%z", 4), ("%n", 2), ("%m", 2), ("%p", 1), ("%q", 1)];

/// Ops that end in `%r`, and its type. `[a|b]` is a choice, and [`choices`] names some. The
/// constants `%a` and `%b` take every value.
const TEMPLATES: &[(&str, &str)] = &[
    ("%r = arith.[PLAIN] [%x|%a], [%x|%b] : i4", "i4"),
    ("%r = arith.[addi|subi|muli|shli] [%x|%a], [%x|%b] [WRAP] : i4", "i4"),
    ("%r = arith.[divsi|divui|shrsi|shrui] [%x|%a], [%x|%b] [|exact] : i4", "i4"),
    ("%r = arith.cmpi [PREDICATE], [%x|%a], [%x|%b] : i4", "i1"),
    (
        "%t = arith.[addi|subi] [%x, %a|%a, %x] [WRAP] : i4; %r = arith.[addi|subi] [%t, %b|%b, %t] [WRAP] : i4",
        "i4",
    ),
    (
        "%t = arith.[addi|subi] %x, %y [WRAP] : i4; %r = arith.[addi|subi] [%t, %x|%t, %y|%x, %t|%y, %t] [WRAP] : i4",
        "i4",
    ),
    ("%t = arith.muli %x, %a [WRAP] : i4; %r = arith.addi [%t, %y|%y, %t] [WRAP] : i4", "i4"),
    ("%t = arith.muli %x, %a [WRAP] : i4; %r = arith.muli %t, %b [WRAP] : i4", "i4"),
    (
        "%t = arith.muli %x, %y [WRAP] : i4; %r = arith.[divsi|divui] %t, [%x|%y] [|exact] : i4",
        "i4",
    ),
    (
        "%t = arith.[BITWISE] %x, [%y|%a] : i4; %r = arith.[BITWISE] [%t, %x|%t, %y|%x, %t|%y, %t] : i4",
        "i4",
    ),
    (
        "%t = arith.cmpi [PREDICATE], %x, %y : i4; %k = arith.constant [true|false]; %r = arith.xori %t, %k : i1",
        "i1",
    ),
    (
        "%s = arith.[EXTEND] %n : i2 to i4; %t = arith.[EXTEND] %m : i2 to i4; %r = arith.[BITWISE] %s, %t : i4",
        "i4",
    ),
    (
        "%s = arith.[EXTEND] %n : i2 to i4; %t = arith.[EXTEND] %m : i2 to i4; %r = arith.cmpi [PREDICATE], %s, %t : i4",
        "i1",
    ),
    ("%t = arith.[EXTEND] %p : i1 to i4; %r = arith.cmpi [PREDICATE], %t, %a : i4", "i1"),
    ("%t = arith.[EXTEND] %n : i2 to i3; %r = arith.[EXTEND] %t : i3 to i4", "i4"),
    ("%t = arith.[EXTEND] %x : i4 to i8; %r = arith.trunci %t [WRAP] : i8 to i2", "i2"),
    ("%t = arith.[EXTEND] %x : i4 to i8; %r = arith.trunci %t [WRAP] : i8 to i4", "i4"),
    ("%t = arith.[EXTEND] %n : i2 to i8; %r = arith.trunci %t [WRAP] : i8 to i4", "i4"),
    ("%t = arith.trunci %x [WRAP] : i4 to i3; %r = arith.trunci %t [WRAP] : i3 to i2", "i2"),
    ("%t = arith.[shrsi|shrui] %x, %a [|exact] : i4; %r = arith.trunci %t [WRAP] : i4 to i2", "i2"),
    ("%k = arith.constant [true|false]; %r = arith.select [%p|%k], [%x|%a], [%x|%b] : i4", "i4"),
    (
        "%k = arith.constant [true|false]; %l = arith.constant [true|false]; %r = arith.select %p, %k, %l : i1",
        "i1",
    ),
    ("%t = arith.cmpi [PREDICATE], %x, %y : i4; %r = arith.select %t, [%x, %y|%y, %x] : i4", "i4"),
    (
        "%t = arith.select %p, %x, %y : i4; %r = arith.select [%p|%q], [%t, %z|%z, %t|%t, %y|%x, %t] : i4",
        "i4",
    ),
    (
        "%k = arith.constant [true|false]; %t = arith.xori %p, %k : i1; %r = arith.select %t, %x, %y : i4",
        "i4",
    ),
    ("%t = ub.poison : i4; %r = arith.[select %p,|addi|ori|divui] [%t, %x|%x, %t] : i4", "i4"),
    ("[%r, %s|%s, %r] = arith.[mulsi|mului]_extended %x, [%y|%a] : i4", "i4"),
    ("%r, %s = arith.[addui|subui]_extended %x, [%x|%y|%a] : i4, i1", "i4"),
    ("%s, %r = arith.[addui|subui]_extended %x, [%x|%y|%a] : i4, i1", "i1"),
];

fn choices(group: &str) -> &str {
    match group {
        "PLAIN" => {
            "andi|ori|xori|remsi|remui|ceildivsi|ceildivui|floordivsi|maxsi|maxui|minsi|minui"
        }
        "WRAP" => "|overflow<nsw>|overflow<nuw>|overflow<nsw, nuw>",
        "PREDICATE" => "eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge",
        "BITWISE" => "andi|ori|xori",
        "EXTEND" => "extsi|extui",
        "I4" => "-8|-7|-6|-5|-4|-3|-2|-1|0|1|2|3|4|5|6|7",
        _ => group,
    }
}

fn expansions(template: &str) -> Vec<String> {
    let Some((before, rest)) = template.split_once('[') else { return vec![template.into()] };
    let (group, after) = rest.split_once(']').unwrap();
    let tails = expansions(after);
    let with = |choice| tails.iter().map(move |tail| format!("{before}{choice}{tail}"));
    choices(group).split('|').flat_map(with).collect()
}

fn programs((template, result): &(&str, &str)) -> impl Iterator<Item = String> {
    expansions(template).into_iter().flat_map(move |ops| {
        let used = ARGUMENTS.iter().filter(|(name, _)| ops.contains(name));
        let arguments =
            used.map(|(name, width)| format!("{name}: i{width}")).collect::<Vec<_>>().join(", ");
        let constants = ["%a", "%b"].iter().filter(|name| ops.contains(**name));
        let constants: String =
            constants.map(|name| format!("{name} = arith.constant [I4] : i4\n")).collect();
        let ops = ops.replace("; ", "\n");
        expansions(&format!(
            "func.func @f({arguments}) -> {result} {{\n{constants}{ops}\nreturn %r : {result}\n}}"
        ))
    })
}

fn check(text: &str, registry: &Registry, options: &RewriteOptions) {
    let before = Module::parse(text, registry).unwrap();
    let mut after = before.clone();
    Rewriter::new(options).run_all(after.body_mut()).unwrap();
    let widths = ARGUMENTS.iter().filter(|(name, _)| text.contains(name)).map(|&(_, width)| width);
    for mut bits in 0..1 << widths.clone().sum::<u32>() {
        let next = |width| {
            let value = Int::from_u64(width, bits);
            bits >>= width;
            Value::from(&Tensor::scalar(Element::Int(width), value))
        };
        let call = Call::run(DEFAULT_STEPS, &before, "f", widths.clone().map(next).collect());
        let is_compared = call.check_refined(&after).unwrap_or_else(|why| panic!("{text}\n{why}"));
        // The dialect does not say whether poison divided by -1 is undefined.
        let is_open =
            |stop: Stop| matches!(stop, Stop::Undefined(_)) || stop.to_string().contains("by -1");
        assert!(is_compared || call.outcome.is_err_and(is_open), "{text}");
    }
}

/// Checks every `step`th program, and gives the names of the rules that applied.
fn sweep(step: usize) -> BTreeSet<&'static str> {
    let applied = Arc::new(Mutex::new(BTreeSet::new()));
    let noted = applied.clone();
    let observer = move |_, name| _ = noted.lock().unwrap().insert(name);
    let options = RewriteOptions { observer: Some(Box::new(observer)), ..Default::default() };
    let registry = Registry::new(&[&foldir_arith::ARITH]);
    let programs: Vec<String> = TEMPLATES.iter().flat_map(programs).step_by(step).collect();
    programs.par_iter().for_each(|text| check(text, &registry, &options));
    println!("{} programs", programs.len());
    applied.lock().unwrap().clone()
}

#[test]
fn a_sample_of_the_programs_is_refined() {
    assert!(sweep(67).contains("merge_offsets"));
}

#[test]
#[ignore = "too slow without optimization"]
fn all_programs_are_refined_and_reach_all_integer_rules() {
    let applied = sweep(1);
    let is_on_integers =
        |name: &str| name.ends_with('i') || name.ends_with("extended") || name == "arith.select";
    let ops = foldir_arith::ARITH
        .ops
        .iter()
        .filter(|def| is_on_integers(def.name) && !def.name.contains("index"));
    let unreached: BTreeSet<_> = ops
        .flat_map(|def| def.all_rules())
        .map(|rule| rule.name)
        .filter(|name| !applied.contains(name))
        .collect();
    assert_eq!(unreached, BTreeSet::new());
}
