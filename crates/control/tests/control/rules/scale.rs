//! Long runs of like changes are made in one step, with the results that single steps give.

use foldir_ir::{Module, RewriteOptions};
use foldir_numeric::{Element, Int, Tensor};
use foldir_testing::{canonicalize, count_hits, join, parse, rewrite, run};

const COUNT: usize = 40;

fn lines(line: impl Fn(usize) -> String) -> String {
    (0..COUNT).map(line).collect::<Vec<_>>().join("\n")
}

fn list(item: impl Fn(usize) -> String) -> String {
    join((0..COUNT).map(item))
}

fn count_ops(module: &Module, name: &str) -> usize {
    let mut count = 0;
    module.body().walk_all(&mut |op| count += usize::from(op.name() == name));
    count
}

/// Checks that `rule` applies once to a function of `%x` and `%c` that returns an `i32`, and that
/// the function's results stay.
#[track_caller]
fn rewritten_at_once(rule: &'static str, body: &str) -> Module {
    let text = format!("func.func @main(%x: i32, %c: i1) -> i32 {{\n{body}\n}}");
    let (before, (after, hits)) = (parse(&text), count_hits(&text, rule));
    assert_eq!(hits, 1, "{after}");
    let scalar = |width, value| Tensor::scalar(Element::Int(width), Int::from_i64(width, value));
    for (x, c) in [(0, 0), (3, 1), (17, 0), (39, 1), (-5, 1)] {
        let inputs = [scalar(32, x), scalar(1, c)];
        assert_eq!(run(&after, &inputs).unwrap(), run(&before, &inputs).unwrap(), "{after}");
    }
    after
}

#[test]
fn adjacent_ifs_pass_their_results_along() {
    let ifs = lines(|n| {
        let (condition, next) = (["%c", "%not"][n % 3 / 2], n + 1);
        format!(
            "%r{next} = scf.if {condition} -> i32 {{
               %sum = arith.addi %r{n}, %x : i32  scf.yield %sum : i32
             }} else {{ scf.yield %r{n} : i32 }}"
        )
    });
    let body = format!(
        "%true = arith.constant true  %not = arith.xori %c, %true : i1
         %r0 = arith.muli %x, %x : i32  {ifs}  return %r{COUNT} : i32"
    );
    assert_eq!(count_ops(&rewritten_at_once("merge_adjacent_ifs", &body), "scf.if"), 1);
}

#[test]
fn ifs_with_dead_ops_between_them() {
    let ifs = lines(|n| {
        let next = n + 1;
        format!(
            "%r{next} = scf.if %c -> i32 {{
               %sum = arith.addi %r{n}, %x : i32  scf.yield %sum : i32
             }} else {{ scf.yield %r{n} : i32 }}
             %dead{n} = arith.muli %r{next}, %x : i32"
        )
    });
    let body = format!("%r0 = arith.muli %x, %x : i32  {ifs}  return %r{COUNT} : i32");
    assert_eq!(count_ops(&rewritten_at_once("merge_adjacent_ifs", &body), "scf.if"), 1);
}

#[test]
fn cases_that_enter_a_cycle_of_empty_blocks() {
    let cases = list(|n| format!("{}: ^b{n}(%x : i32)", n + 100));
    let blocks = lines(|n| format!("^b{n}(%p{n}: i32): cf.br ^b{}(%p{n} : i32)", (n + 1) % COUNT));
    let body = format!(
        "cf.switch %x : i32, [default: ^other, {cases}]  ^other: return %x : i32  {blocks}"
    );
    let after = rewritten_at_once("skip_forwarding_cases", &body);
    assert_eq!(count_ops(&after, "cf.br"), 1);
    assert!(run(&after, &[Tensor::scalar(Element::Int(32), Int::from_i64(32, 100))]).is_err());
}

#[test]
fn cases_that_fall_through() {
    let cases = list(|n| format!("{n}: ^b{n}(%x, %square : i32, i32)"));
    let blocks = lines(|n| {
        format!("^b{n}(%p{n}: i32, %q{n}: i32): cf.br ^b{}(%q{n}, %p{n} : i32, i32)", n + 1)
    });
    let body = format!(
        "%square = arith.muli %x, %x : i32  cf.switch %x : i32, [default: ^other, {cases}]
         ^other: return %x : i32
         {blocks}
         ^b{COUNT}(%p: i32, %q: i32): %r = arith.subi %p, %q : i32  return %r : i32"
    );
    assert_eq!(count_ops(&rewritten_at_once("skip_forwarding_cases", &body), "cf.br"), 0);
}

#[test]
fn cases_that_switch_again() {
    let cases = list(|n| format!("{n}: ^b{n}"));
    let blocks = lines(|n| {
        format!(
            "^b{n}: %k{n} = arith.constant {n} : i32  %v{n} = arith.muli %x, %k{n} : i32
             cf.switch %x : i32, [default: ^end(%x : i32), {}: ^end(%v{n} : i32)]",
            n | 1
        )
    });
    let body = format!(
        "cf.switch %x : i32, [default: ^end(%x : i32), {cases}]  {blocks}
         ^end(%r: i32): return %r : i32"
    );
    assert_eq!(count_ops(&rewritten_at_once("repeat_switch", &body), "cf.switch"), 1);
}

#[test]
fn regions_of_several_blocks() {
    let regions = lines(|n| {
        format!(
            "%r{} = scf.execute_region -> i32 {{
               cf.cond_br %c, ^yes, ^no
               ^yes: %sum = arith.addi %r{n}, %x : i32  scf.yield %sum : i32
               ^no: %product = arith.muli %r{n}, %x : i32  scf.yield %product : i32
             }}",
            n + 1
        )
    });
    let body = format!("%r0 = arith.muli %x, %x : i32  {regions}  return %r{COUNT} : i32");
    assert_eq!(count_ops(&rewritten_at_once("inline_blocks", &body), "scf.execute_region"), 0);
}

/// A loop of three trips with [`COUNT`] results `%r`, which carries `%a0` and so on.
fn carrying(ty: &str, initial: &str, next: impl Fn(usize) -> String) -> String {
    let (carried, types) = (list(|n| format!("%a{n} = {initial}")), list(|_| ty.into()));
    let (ops, yielded) = (lines(|n| format!("%n{n} = {}", next(n))), list(|n| format!("%n{n}")));
    format!(
        "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
         %c3 = arith.constant 3 : index
         %r:{COUNT} = scf.for %i = %c0 to %c3 step %c1 iter_args({carried}) -> ({types}) {{
           {ops}  scf.yield {yielded} : {types}
         }}"
    )
}

#[test]
fn lanes_that_only_feed_unused_ones() {
    let lanes = carrying("i32", "%x", |n| format!("arith.muli %a{}, %x : i32", n.max(1) - 1));
    let after = rewritten_at_once("drop_unused_lanes", &format!("{lanes} return %r#1 : i32"));
    assert_eq!(count_ops(&after, "arith.muli"), 2);
}

#[test]
fn lanes_that_start_from_casts() {
    let insert = |n| format!("tensor.insert %x into %a{n}[%i] : tensor<?xi32>");
    let sums = lines(|n| {
        format!(
            "%e{n} = tensor.extract %r#{n}[%c1] : tensor<?xi32>
             %s{} = arith.addi %s{n}, %e{n} : i32",
            n + 1
        )
    });
    let body = format!(
        "%s0 = arith.muli %x, %x : i32  %t = tensor.splat %s0 : tensor<4xi32>
         %vague = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
         {}  {sums}  return %s{COUNT} : i32",
        carrying("tensor<?xi32>", "%vague", insert)
    );
    assert_eq!(count_ops(&rewritten_at_once("carry_uncast_tensor", &body), "tensor.cast"), 0);
}

#[test]
fn repeated_comparisons() {
    let steps = lines(|n| {
        format!(
            "%t{n} = arith.cmpi slt, %b, %x : i32  %u{n} = arith.extui %t{n} : i1 to i32
             %s{} = arith.addi %s{n}, %u{n} : i32",
            n + 1
        )
    });
    let body = format!(
        "%first = arith.constant -99 : i32
         %r = scf.while (%a = %first) : (i32) -> i32 {{
           %more = arith.cmpi slt, %a, %x : i32  scf.condition(%more) %a : i32
         }} do {{
           ^body(%b: i32): %s0 = arith.ori %b, %first : i32  {steps}
           %next = arith.addi %b, %u0 : i32  %greater = arith.maxsi %next, %s{COUNT} : i32
           scf.yield %greater : i32
         }}
         return %r : i32"
    );
    assert_eq!(count_ops(&rewritten_at_once("repeat_comparison", &body), "arith.cmpi"), 1);
}

#[test]
fn a_chain_of_blocks_that_is_written_backwards() {
    let blocks = lines(|n| format!("^b{}: \"t.a\"() : () -> ()  cf.br ^b{n}", n + 1));
    let after =
        canonicalize(&format!("func.func @f() {{ cf.br ^b{COUNT}  ^b0: return  {blocks} }}"));
    assert_eq!([count_ops(&after, "cf.br"), count_ops(&after, "t.a")], [0, COUNT]);
}

#[test]
fn a_chain_of_decisions_takes_one_sweep() {
    let diamonds = lines(|n| {
        format!(
            "^join{n}(%p{n}: i1): cf.cond_br %p{n}, ^yes{n}, ^no{n}
             ^yes{n}: \"t.a\"() : () -> ()  cf.br ^join{0}(%true : i1)
             ^no{n}: \"t.never\"() : () -> ()  cf.br ^join{0}(%c : i1)",
            n + 1
        )
    });
    let text = format!(
        "func.func @f(%c: i1) {{
           %true = arith.constant true  cf.br ^join0(%true : i1)
           {diamonds}  ^join{COUNT}(%p: i1): return
         }}"
    );
    let after =
        rewrite(&text, &RewriteOptions { max_sweeps: Some(1), ..RewriteOptions::default() });
    assert_eq!([count_ops(&after, "t.a"), count_ops(&after, "t.never")], [COUNT, 0]);
}
