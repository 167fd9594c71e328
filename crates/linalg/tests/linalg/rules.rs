//! The rules, each on a program that it shortens and on one that it must leave.

use foldir_ir::RewriteOptions;
use foldir_testing::{count_refined, listing, parse, rewrite};

use crate::support::{function, generic, scattered};

const TYPES: &str =
    "!v = tensor<3xf32>\n!m = tensor<2x3xf32>\n!t = tensor<3x2xf32>\n!d = tensor<?x?xf32>\n";

/// The names of the ops that are left of `ops`, which must still mean the same.
fn left(ops: &str, result: &str) -> String {
    let text = format!("{TYPES}{}", function("%s: f32, %v: !v, %m: !m, %t: !t", ops, result));
    let shapes: [&[usize]; 4] = [&[], &[3], &[2, 3], &[3, 2]];
    let arguments = shapes.iter().zip(0..).map(|(shape, seed)| scattered(shape, seed));
    assert_eq!(count_refined(&text, [arguments.collect()]), 1);
    let module = rewrite(&text, &RewriteOptions { peepholes: true, ..RewriteOptions::default() });
    let text = listing(&module);
    let names = text
        .lines()
        .filter(|line| line.starts_with('%'))
        .filter_map(|line| line.split([' ', '(']).nth(2));
    Vec::from_iter(names).join(" ")
}

const FILL: &str = "%f = linalg.fill ins(%s : f32) outs(%m : !m) -> !m";

#[test]
fn transposes_cancel_and_go_before_broadcasts() {
    let back = "%r = linalg.transpose ins(%a : !t) outs(%m : !m) permutation = [1, 0]";
    let there = "%a = linalg.transpose ins(%m : !m) outs(%t : !t) permutation = [1, 0]";
    assert_eq!(left(&format!("{there}\n{back}"), "!m"), "");
    let wide = "%a = linalg.broadcast ins(%v : !v) outs(%t : !t) dimensions = [1]";
    assert_eq!(left(&format!("{wide}\n{back}"), "!m"), "linalg.broadcast");
}

#[test]
fn a_fill_passes_through_what_only_moves_elements() {
    for (user, result, expected) in [
        ("linalg.transpose ins(%f : !m) outs(%t : !t) permutation = [1, 0]", "!t", "linalg.fill"),
        ("linalg.copy ins(%m : !m) outs(%f : !m) -> !m", "!m", ""),
        ("tensor.extract %f[%c, %c] : !m", "f32", ""),
        (
            "tensor.collapse_shape %f [[0, 1]] : !m into tensor<6xf32>",
            "tensor<6xf32>",
            "tensor.collapse_shape linalg.fill",
        ),
        (
            "tensor.pad %f low[1, 0] high[0, 0] { ^bb0(%i: index, %j: index): tensor.yield %s : f32 } : !m to tensor<3x3xf32>",
            "tensor<3x3xf32>",
            "tensor.empty linalg.fill",
        ),
    ] {
        assert_eq!(
            left(&format!("{FILL}\n%c = arith.constant 1 : index\n%r = {user}"), result),
            expected,
            "{user}"
        );
    }
}

#[test]
fn a_generic_is_an_identity_only_if_it_writes_every_element() {
    let copy = |loops, map| {
        let head = generic(loops, &[map, map]);
        let other = "%o = linalg.negf ins(%m : !m) outs(%m : !m) -> !m";
        let body = "{ ^bb0(%a: f32, %b: f32): linalg.yield %a : f32 }";
        left(&format!("{other}\n%r = {head} ins(%m : !m) outs(%o : !m) {body} -> !m"), "!m")
    };
    assert_eq!(copy("i, j", "j, i"), "");
    assert_eq!(copy("j", "0, j"), "linalg.negf linalg.generic");
}

#[test]
fn static_extents_spread_through_an_op() {
    let ops = "%d = tensor.cast %m : !m to !d
        %a = linalg.add ins(%d, %d : !d, !d) outs(%d : !d) -> !d
        %r = tensor.cast %a : !d to !m";
    assert_eq!(left(ops, "!m"), "linalg.add");
}

#[test]
fn a_generic_reads_through_a_broadcast() {
    let ops = format!(
        "%b = linalg.broadcast ins(%v : !v) outs(%t : !t) dimensions = [1]
         %r = {} ins(%b : !t) outs(%m : !m) {{
         ^bb0(%a: f32, %out: f32): %y = arith.subf %a, %out : f32  linalg.yield %y : f32 }} -> !m",
        generic("i, j", &["j, i", "i, j"])
    );
    assert_eq!(left(&ops, "!m"), "linalg.generic");
}

#[test]
fn a_pack_after_an_unpack_stays_if_it_pads() {
    let (tiling, packed) = ("inner_dims_pos = [1] inner_tiles = [2]", "tensor<2x2x2xf32>");
    let pack = |name: &str, source: &str| {
        format!(
            "{name} = linalg.pack {source} padding_value(%s : f32) {tiling} into %e : !m -> {packed}\n"
        )
    };
    let start = format!("%e = tensor.empty() : {packed}\n{}", pack("%p", "%m"));
    let unpack = |name: &str, source: &str| {
        format!("{name} = linalg.unpack {source} {tiling} into %m : {packed} -> !m\n")
    };
    assert_eq!(left(&format!("{start}{}", unpack("%r", "%p")), "!m"), "");
    let negated = format!("%n = linalg.negf ins(%p : {packed}) outs(%e : {packed}) -> {packed}\n");
    let ops = format!("{start}{negated}{}{}", unpack("%u", "%n"), pack("%r", "%u"));
    assert!(left(&ops, packed).ends_with("linalg.unpack linalg.pack"));
}

#[test]
fn the_counters_of_nested_ops_are_not_merged() {
    let head = generic("i", &["i"]);
    let ops = format!(
        "%r = {head} outs(%x : !x) {{ ^bb0(%a: index):
           %i = linalg.index 0 : index
           %inner = {head} outs(%x : !x) {{ ^bb0(%b: index):
             %j = linalg.index 0 : index
             linalg.yield %j : index }} -> !x
           %y = tensor.extract %inner[%a] : !x
           %z = arith.addi %y, %i : index
           linalg.yield %z : index }} -> !x"
    );
    let mut module = parse(&format!("!x = tensor<3xindex>\n{}", function("%x: !x", &ops, "!x")));
    foldir_passes::cse(module.body_mut());
    assert_eq!(listing(&module).matches("linalg.index").count(), 2);
}

#[test]
fn an_op_on_memrefs_stays_for_its_effect() {
    let text = "func.func @main(%s: f32, %m: memref<2xf32>, %none: memref<0xf32>) {
        linalg.fill ins(%s : f32) outs(%m : memref<2xf32>)
        linalg.fill ins(%s : f32) outs(%none : memref<0xf32>)
        linalg.copy ins(%m : memref<2xf32>) outs(%m : memref<2xf32>)
        return }";
    let module = rewrite(text, &RewriteOptions::default());
    assert_eq!(
        listing(&module),
        "linalg.fill ins(%arg0 : f32) outs(%arg1 : memref<2xf32>)\nreturn"
    );
}

#[test]
fn an_unused_output_goes_unless_another_reads_it() {
    let left_of = |step: &str| {
        let ops = format!(
            "%f = linalg.negf ins(%v : !v) outs(%v : !v) -> !v
             %r, %unused = {} ins(%m : !m) outs(%v, %f : !v, !v) {{
             ^bb0(%a: f32, %first: f32, %second: f32):
               %y = arith.addf %first, {step} : f32
               %z = arith.mulf %second, %a : f32
               linalg.yield %y, %z : f32, f32 }} -> (!v, !v)",
            generic("I, j", &["I, j", "j", "j"])
        );
        left(&ops, "!v")
    };
    assert_eq!(left_of("%a"), "linalg.generic");
    assert_eq!(left_of("%second"), "linalg.negf linalg.generic");
}

#[test]
fn padding_is_left_to_a_fill_that_nothing_has_overwritten() {
    let after = |row: usize| {
        let ops = format!(
            "{FILL}\n%one = tensor.extract_slice %v[0] [1] [1] : !v to tensor<1xf32>
             %small = tensor.extract_slice %m[0, 0] [1, 2] [1, 1] : !m to tensor<1x2xf32>
             %p = tensor.pad %small low[0, 1] high[0, 0] {{
             ^bb0(%i: index, %j: index): tensor.yield %s : f32 }} : tensor<1x2xf32> to tensor<1x3xf32>
             %a = tensor.insert_slice %one into %f[{row}, 0] [1, 1] [1, 1] : tensor<1xf32> into !m
             %r = tensor.insert_slice %p into %a[1, 0] [1, 3] [1, 1] : tensor<1x3xf32> into !m"
        );
        left(&ops, "!m").contains("tensor.pad")
    };
    assert_eq!([after(0), after(1)], [false, true]);
}
