//! What the ops compute, and what folding makes of them.

use foldir_numeric::{Element, FloatFormat, Tensor};
use foldir_passes::{Budget, FoldOptions, fold_constants};
use foldir_testing::{fold, listing, parse, run};

use crate::support::{function, generic, scattered};

/// The data of the one constant that `ops` fold to.
fn folded(ops: &str, result: &str) -> String {
    let text = listing(&fold(&function("", ops, result)));
    assert_eq!(text.lines().count(), 2, "{text}");
    text.split_once("dense<").and_then(|(_, rest)| rest.split_once("> :")).unwrap().0.into()
}

const MATRIX: &str = "%m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>";

/// What `body` makes of [`MATRIX`], as `%a`, and of an output that is all 100, as `%out`.
fn on_matrix(loops: &str, maps: [&str; 2], body: &str, result: &str) -> String {
    let head = generic(loops, &maps);
    let ops = format!(
        "{MATRIX}\n%o = arith.constant dense<100> : {result}
         %r = {head} ins(%m : tensor<2x3xi32>) outs(%o : {result}) {{
         ^bb0(%a: i32, %out: i32): {body} linalg.yield %y : i32 }} -> {result}"
    );
    folded(&ops, result)
}

#[test]
fn maps_of_every_kind_pick_and_place_elements() {
    let add = "%y = arith.addi %a, %out : i32";
    for (loops, maps, result, expected) in [
        ("i, j", ["i, j", "j, i"], "3x2", "[[101, 104], [102, 105], [103, 106]]"),
        ("i, J", ["i, J", "i, 0"], "2x1", "[[106], [115]]"),
        ("i", ["1, 2 - i", "i"], "3", "[106, 105, 104]"),
        ("i", ["i floordiv 3, i mod 3", "i"], "6", "[101, 102, 103, 104, 105, 106]"),
        ("i, j", ["i, j", "i + j"], "5", "[101, 106, 108, 106, 100]"),
        ("i", ["0, i + 1", "i, i"], "2x2", "[[102, 100], [100, 103]]"),
    ] {
        assert_eq!(on_matrix(loops, maps, add, &format!("tensor<{result}xi32>")), expected);
    }
}

#[test]
fn a_reduction_runs_in_order_and_reads_its_counters() {
    let body = "%ten = arith.constant 10 : i32
        %j = linalg.index 0 : index
        %n = arith.index_cast %j : index to i32
        %shifted = arith.muli %out, %ten : i32
        %digit = arith.addi %a, %n : i32
        %y = arith.addi %shifted, %digit : i32";
    assert_eq!(on_matrix("J, i", ["i, J", "i"], body, "tensor<2xi32>"), "[100135, 100468]");
}

#[test]
fn a_look_up_folds_only_if_its_assertions_hold() {
    let look_up = |ids: &str| {
        let head = generic("i", &["i", "i"]);
        format!(
            "%table = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
             %ids = arith.constant dense<{ids}> : tensor<5xindex>
             %end = arith.constant 3 : index
             %e = tensor.empty() : tensor<5xi32>
             %r = {head} ins(%ids : tensor<5xindex>) outs(%e : tensor<5xi32>) {{
             ^bb0(%id: index, %out: i32):
               %ok = arith.cmpi slt, %id, %end : index
               cf.assert %ok, \"no such row\"
               %y = tensor.extract %table[%id] : tensor<3xi32>
               linalg.yield %y : i32
             }} -> tensor<5xi32>"
        )
    };
    assert_eq!(folded(&look_up("[2, 0, 1, 1, 2]"), "tensor<5xi32>"), "[30, 10, 20, 20, 30]");
    let failing = fold(&function("", &look_up("[2, 0, 3, 1, 2]"), "tensor<5xi32>"));
    assert!(listing(&failing).contains("cf.assert"));
}

#[test]
fn the_kernel_gives_the_bits_of_the_loops() {
    let (x, w, y) = ("tensor<1x3x9x9xf32>", "tensor<18x3x2x3xf32>", "tensor<1x18x4x3xf32>");
    let operands = format!("ins(%x, %w : {x}, {w}) outs(%y : {y})");
    let named = format!(
        "%r = linalg.conv_2d_nchw_fchw {{strides = dense<2> : tensor<2xi64>,
         dilations = dense<[1, 2]> : tensor<2xi64>}} {operands} -> {y}"
    );
    // Subtracting the negated product keeps this one from the kernel.
    let maps = ["n, C, h * 2 + J, w * 2 + K * 2", "f, C, J, K", "n, f, h, w"];
    let plain = format!(
        "%r = {} {operands} {{ ^bb0(%a: f32, %b: f32, %out: f32):
           %p = arith.mulf %a, %b : f32
           %q = arith.negf %p : f32
           %s = arith.subf %out, %q : f32
           linalg.yield %s : f32 }} -> {y}",
        generic("n, f, h, w, C, J, K", &maps)
    );
    let arguments =
        [scattered(&[1, 3, 9, 9], 1), scattered(&[18, 3, 2, 3], 2), scattered(&[1, 18, 4, 3], 3)];
    let [fast, slow] = [named, plain].map(|op| {
        run(&parse(&function(&format!("%x: {x}, %w: {w}, %y: {y}"), &op, y)), &arguments).unwrap()
    });
    assert_eq!(fast, slow);
}

#[test]
fn operands_that_disagree_at_run_time_are_undefined() {
    let op = "%r = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>";
    let module = parse(&function("%a: tensor<?xf32>, %b: tensor<?xf32>", op, "tensor<?xf32>"));
    let one = Tensor::zeros(Element::Float(FloatFormat::F32), &[1]);
    let fault = run(&module, &[scattered(&[3], 0), one]).unwrap_err();
    assert!(fault.to_string().contains("differ along loop 0"), "{fault}");
}

#[test]
fn a_pack_pads_and_an_unpack_cuts() {
    let tiling = "outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]";
    let pack = format!(
        "{MATRIX}\n%zero = arith.constant 0 : i32\n%e = tensor.empty() : tensor<2x2x2xi32>
         %r = linalg.pack %m padding_value(%zero : i32) {tiling} into %e : tensor<2x3xi32> -> tensor<2x2x2xi32>"
    );
    assert_eq!(folded(&pack, "tensor<2x2x2xi32>"), "[[[1, 2], [4, 5]], [[3, 0], [6, 0]]]");
    let unpack =
        format!("\n%r = linalg.unpack %p {tiling} into %m : tensor<2x2x2xi32> -> tensor<2x3xi32>");
    assert_eq!(
        folded(&(pack.replace("%r", "%p") + &unpack), "tensor<2x3xi32>"),
        "[[1, 2, 3], [4, 5, 6]]"
    );
}

#[test]
fn a_fill_is_stored_only_on_request_and_never_before_a_sum() {
    let stays = |user: &str, mut budget: Budget| {
        let ops = format!(
            "%one = arith.constant 1 : i32\n%e = tensor.empty() : !t
             %f = linalg.fill ins(%one : i32) outs(%e : !t) -> !t\n%r = linalg.{user} -> !t"
        );
        let mut module =
            parse(&format!("!t = tensor<9x9xi32>\n{}", function("%x: !t", &ops, "!t")));
        fold_constants(module.body_mut(), &FoldOptions::default(), &mut budget);
        listing(&module).contains("linalg.fill")
    };
    let read = "add ins(%x, %f : !t, !t) outs(%e : !t)";
    assert!(stays(read, Budget::for_constant_bytes(0)));
    assert!(!stays(read, Budget::Bytes(0)));
    assert!(stays("matmul ins(%x, %x : !t, !t) outs(%f : !t)", Budget::Unlimited));
    assert!(!stays("matmul ins(%f, %f : !t, !t) outs(%f : !t)", Budget::for_constant_bytes(0)));
}
