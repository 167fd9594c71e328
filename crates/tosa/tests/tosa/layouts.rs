//! The choice of layouts, with what TOSA's ops declare.

use foldir_ir::{Module, Type};
use foldir_numeric::{Element, FloatFormat, Int, Tensor};
use foldir_passes::{Budget, ChooseLayouts, Work, constant_bytes};
use foldir_testing::{fold, join, listing, parse, run};

use crate::support::{NO_SHIFT, Program, work};

const SWAP: &str = "transpose {perms = array<i32: 1, 0>}";
const FIRST: &str = "transpose {perms = array<i32: 0, 3, 1, 2>}";
const LAST: &str = "transpose {perms = array<i32: 0, 2, 3, 1>}";

/// A different number at each position of each argument, whose dynamic extents are 2.
fn arguments(module: &Module) -> Vec<Tensor> {
    let entry = module.body().nested().find_map(|body| body.regions().next()?.entry()).unwrap();
    let argument = |ty: Type| {
        let extent = |&extent| usize::try_from(extent).unwrap_or(2);
        let shape: Vec<usize> = ty.shape().unwrap().iter().map(extent).collect();
        let number = |n: usize| match ty.storage().unwrap() {
            Element::Complex(_) => unreachable!("the cases are real"),
            Element::Int(width) => Int::from_u64(width, n as u64),
            Element::Float(_) => FloatFormat::F32.from_f64((n as f64).sin() * 1e3).unwrap(),
        };
        let numbers = (0..shape.iter().product()).map(number);
        Tensor::from_ints(ty.storage().unwrap(), &shape, numbers).unwrap()
    };
    entry.arguments().map(|value| argument(value.ty())).collect()
}

/// `text` with its layouts chosen, which must give the same bits, cost no more, and be final.
#[track_caller]
fn laid_out_within(text: &str, mut budget: Budget) -> Module {
    let (before, mut after) = (parse(text), parse(text));
    ChooseLayouts::default().improve(after.body_mut(), &mut budget);
    after.verify().unwrap();
    assert!(!ChooseLayouts::default().improve(after.body_mut(), &mut budget));
    let arguments = arguments(&before);
    assert_eq!(run(&before, &arguments).unwrap(), run(&after, &arguments).unwrap(), "{after}");
    assert!(Work::of(after.body()).written_bytes <= Work::of(before.body()).written_bytes);
    after
}

#[track_caller]
fn left(program: &Program) -> String {
    work(&laid_out_within(&program.text(), Budget::Unlimited))
}

/// `op` between a transpose of a 2x3 matrix and the opposite one.
fn between_swaps(op: &str, operands: &[&str], [rows, columns]: [usize; 2]) -> Program {
    Program::of(SWAP, &["2x3xf32"], "3x2xf32")
        .then(op, operands, &format!("{rows}x{columns}xf32"))
        .then(SWAP, &["_"], &format!("{columns}x{rows}xf32"))
}

#[test]
fn transposes_cancel_across_each_kind_of_op() {
    for (op, operands, shape) in [
        ("sub", &["_", "[[1.0], [2.0], [3.0]] : 3x1xf32"][..], [3, 2]),
        ("mul", &["_", "_", NO_SHIFT], [3, 2]),
        ("reduce_sum {axis = 0 : i32}", &["_"], [1, 2]),
        ("reverse {axis = 1 : i32}", &["_"], [3, 2]),
        ("concat {axis = 0 : i32}", &["_", "[[7.0, 8.0]] : 1x2xf32"], [4, 2]),
        ("slice", &["_", "[1, 0]", "[2, -1]"], [2, 2]),
        ("pad", &["_", "[1, 0, 0, 2]", "9.0 : 1xf32"], [4, 4]),
        ("tile", &["_", "[1, 2]"], [3, 4]),
    ] {
        assert_eq!(left(&between_swaps(op, operands, shape)), op.split(' ').next().unwrap());
    }
}

#[test]
fn an_index_loses_the_same_axis() {
    let program =
        Program::of("transpose {perms = array<i32: 2, 1, 0>}", &["2x3x4xf32"], "4x3x2xf32")
            .then("argmax {axis = 0 : i32}", &["_"], "3x2xi32")
            .then(SWAP, &["_"], "2x3xi32");
    assert_eq!(left(&program), "argmax");
}

#[test]
fn a_gated_residual_block_needs_no_transpose() {
    let program = Program::of(FIRST, &["?x2x3x4xf32"], "?x4x2x3xf32")
        .then("reduce_sum {axis = 3 : i32}", &["_"], "?x4x2x1xf32")
        .then("reduce_sum {axis = 2 : i32}", &["_"], "?x4x1x1xf32")
        .then("mul", &["#0", "_", NO_SHIFT], "?x4x2x3xf32")
        .then("add", &["_", "#0"], "?x4x2x3xf32")
        .then(LAST, &["_"], "?x2x3x4xf32");
    assert_eq!(left(&program), "reduce_sum reduce_sum mul add");
}

#[test]
fn a_channel_shuffle_keeps_one_transpose() {
    let program = Program::of(FIRST, &["1x2x2x6xf32"], "1x6x2x2xf32")
        .then("reshape", &["_", "[1, 2, 3, 2, 2]"], "1x2x3x2x2xf32")
        .then("transpose {perms = array<i32: 0, 2, 1, 3, 4>}", &["_"], "1x3x2x2x2xf32")
        .then("reshape", &["_", "[1, 6, 2, 2]"], "1x6x2x2xf32")
        .then("abs", &["_"], "1x6x2x2xf32")
        .then(LAST, &["_"], "1x2x2x6xf32");
    assert_eq!(left(&program).matches("transpose").count(), 1);
}

#[test]
fn reshapes_meet_across_ops() {
    let bias = Program::of("reshape", &["1x2x3xf32", "[2, 3]"], "2x3xf32")
        .then("add", &["_", "[[1.0, 2.0, 3.0]] : 1x3xf32"], "2x3xf32")
        .then("reshape", &["_", "[1, 2, 3]"], "1x2x3xf32");
    assert_eq!(left(&bias), "add");
    let uneven = Program::of("reshape", &["6x4xf32", "[4, 6]"], "4x6xf32")
        .then("abs", &["_"], "4x6xf32")
        .then("reshape", &["_", "[6, 4]"], "6x4xf32");
    assert_eq!(left(&uneven), "abs");
    let patches = Program::of(FIRST, &["1x2x2x3xf32"], "1x3x2x2xf32")
        .then("reshape", &["_", "[1, 3, 4]"], "1x3x4xf32")
        .then("transpose {perms = array<i32: 0, 2, 1>}", &["_"], "1x4x3xf32");
    assert_eq!(left(&patches), "reshape");
}

#[test]
fn an_axis_that_is_summed_stays_whole() {
    let program = Program::of("reshape", &["2x3xf32", "[6]"], "6xf32").then(
        "reduce_sum {axis = 0 : i32}",
        &["_"],
        "1xf32",
    );
    assert_eq!(left(&program), "reshape reduce_sum");
}

#[test]
fn a_transpose_that_stays_goes_where_the_tensor_is_smallest() {
    let cut = Program::of(SWAP, &["4x6xf32"], "6x4xf32")
        .then("abs", &["_"], "6x4xf32")
        .then("slice", &["_", "[1, 0]", "[2, 4]"], "2x4xf32")
        .then("tile", &["_", "[4, 1]"], "8x4xf32");
    assert_eq!(left(&cut), "abs slice transpose tile");
    let bytes = Program::of("cast", &["2x3xi8"], "2x3xi32").then(SWAP, &["_"], "3x2xi32");
    assert_eq!(left(&bytes), "transpose cast");
}

#[test]
fn dynamic_extents_are_neither_merged_nor_taken_to_be_small() {
    let both = Program::of(SWAP, &["?x?xf32"], "?x?xf32").then("abs", &["_"], "?x?xf32").then(
        SWAP,
        &["_"],
        "?x?xf32",
    );
    assert_eq!(left(&both), "abs");
    let merged = Program::of("reshape", &["?x3xf32", "[-1]"], "?xf32")
        .then("abs", &["_"], "?xf32")
        .then("reshape", &["_", "[-1, 3]"], "?x3xf32");
    assert_eq!(left(&merged), "reshape abs reshape");
    let cut = Program::of("slice", &["?x?xf32", "[0, 0]", "[2, 2]"], "2x2xf32").then(
        SWAP,
        &["_"],
        "2x2xf32",
    );
    assert_eq!(left(&cut), "slice transpose");
}

#[test]
fn what_belongs_to_a_channel_stays_with_it() {
    let rescaled = |per_channel: bool, multipliers: &str, shifts: &str| {
        let op = format!(
            "rescale {{scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = {per_channel}, \
             input_unsigned = false, output_unsigned = false}}"
        );
        Program::of(SWAP, &["2x3xi8"], "3x2xi8")
            .then(&op, &["_", multipliers, shifts, NO_SHIFT, NO_SHIFT], "3x2xi8")
            .then(SWAP, &["_"], "2x3xi8")
    };
    assert_eq!(left(&rescaled(false, "768 : 1xi32", "8 : 1xi8")), "rescale");
    let per_channel = rescaled(true, "[768, 1280] : 2xi32", "8 : 2xi8");
    assert_eq!(left(&per_channel), "transpose rescale transpose");

    let reversed = |element: &str| {
        let ty = format!("2x2x!quant.uniform<i8:f32{element}>");
        Program::of(SWAP, &[&ty], &ty).then("reverse {axis = 0 : i32}", &["_"], &ty).then(
            SWAP,
            &["_"],
            &ty,
        )
    };
    assert_eq!(left(&reversed(", 0.5")), "reverse");
    assert_eq!(left(&reversed(":1, {0.5, 2.0}")), "transpose reverse transpose");
}

#[test]
fn a_shared_constant_is_stored_twice_only_within_the_budget() {
    let numbers = join((0..6).map(|row| format!("[{row}, 1, 2, 3, 4, 5]")));
    let constant = format!("\"tosa.const\"() <{{values = dense<[{numbers}]> : !t}}> : () -> !t");
    let text = |also_returned: &str| {
        format!(
            "!t = tensor<6x6xi32>
            func.func @main(%x: !t) -> (!t, !t) {{
              %c = {constant}
              %a = tosa.transpose %x {{perms = array<i32: 1, 0>}} : (!t) -> !t
              %b = tosa.add %a, %c : (!t, !t) -> !t
              %r = tosa.transpose %b {{perms = array<i32: 1, 0>}} : (!t) -> !t
              return %r, {also_returned} : !t, !t
            }}"
        )
    };
    for (returned, budget, ops, bytes) in [
        ("%x", 0, "add", 144),
        ("%c", 143, "transpose add transpose", 144),
        ("%c", 144, "add", 288),
    ] {
        let module = laid_out_within(&text(returned), Budget::Bytes(budget));
        assert_eq!((&*work(&module), constant_bytes(module.body())), (ops, bytes));
    }
}

#[test]
fn the_users_of_a_constant_change_layout_together() {
    let mask = format!("[[{}]] : 1x32xi32", join(0..32));
    let masked = |program: Program, input| {
        program
            .then("reshape", &[input, "[1, 32]"], "1x32xi32")
            .then("add", &["_", "#0"], "1x32xi32")
            .then("reshape", &["_", "[32]"], "32xi32")
    };
    let first = masked(Program::of("identity", &[&mask], "1x32xi32"), "32xi32");
    let both = masked(first, "32xi32").then("sub", &["#3", "_"], "32xi32");
    // Folding the identity leaves one constant with two users.
    let text = fold(&both.text()).to_string();
    assert_eq!(work(&laid_out_within(&text, Budget::Bytes(0))), "add add sub");
}

#[test]
fn a_bias_stays_with_its_product() {
    let program = Program::of("reshape", &["1x2x6xf32", "[2, 6]"], "2x6xf32")
        .then("add", &["_", "[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]] : 1x6xf32"], "2x6xf32")
        .then("reshape", &["_", "[2, 2, 3]"], "2x2x3xf32")
        .then("transpose {perms = array<i32: 1, 0, 2>}", &["_"], "2x2x3xf32");
    assert_eq!(left(&program), "add reshape transpose");
}

#[test]
fn no_work_crosses_into_or_out_of_a_region() {
    let text = "
        !t = tensor<2x2xf32>
        func.func @main(%x: !t, %c: tensor<1xi1>) -> !t {
          %a = tosa.transpose %x {perms = array<i32: 1, 0>} : (!t) -> !t
          %r = tosa.cond_if %c : tensor<1xi1> -> !t {
            %b = tosa.transpose %x {perms = array<i32: 1, 0>} : (!t) -> !t
            %d = tosa.abs %b : (!t) -> !t
            %e = tosa.transpose %d {perms = array<i32: 1, 0>} : (!t) -> !t
            tosa.yield %e : !t
          } else {
            %f = tosa.sub %a, %x : (!t, !t) -> !t
            tosa.yield %f : !t
          }
          return %r : !t
        }";
    let module = laid_out_within(text, Budget::Unlimited);
    assert_eq!(work(&module), "transpose cond_if abs sub");
    assert!(listing(&module).starts_with("%0 = tosa.transpose"));
}

#[test]
fn a_long_chain_and_a_wide_fan_are_laid_out_whole() {
    const COUNT: usize = 5_000;
    let start = || Program::of(SWAP, &["2x3xf32"], "3x2xf32");
    let chain = (0..COUNT).fold(start(), |program, _| program.then("abs", &["_"], "3x2xf32"));
    assert!(!left(&chain.then(SWAP, &["_"], "2x3xf32")).contains("transpose"));
    let add = |program: Program, _| program.then("sub", &["#0", "_"], "3x2xf32");
    assert!(
        !left(&(0..COUNT).fold(start(), add).then(SWAP, &["_"], "2x3xf32")).contains("transpose")
    );
}
