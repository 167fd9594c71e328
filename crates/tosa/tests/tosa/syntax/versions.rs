//! LLVM 24's syntax and ops, and converting between it and LLVM 22.

use foldir_ir::Version::{Llvm22, Llvm24};
use foldir_testing::{canonicalize, fold, listing, parse, refusal, try_parse};
use insta::assert_snapshot;

use crate::support::Program;

const OLD: &str = r#"
func.func @main(%x: tensor<1x2x2x1xf32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.conv2d %x, %x, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
  %1 = tosa.argmax %zero {axis = 0 : i32, nan_mode = IGNORE, note} : (tensor<1xf32>) -> tensor<i32>
  %2 = tosa.cast %1 : (tensor<i32>) -> tensor<i8>
  return
}"#;

const BLOCKS: &str = "32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>";
const ZERO: &str = "0 : 1xi8";
const IMAGE: &str = "[[[[1], [5], [3]]]] : 1x1x3x1xi8";
const MATRIX: &str = "[[1, 2], [3, 4]] : 2x2xi8";
const TABLE: &str = "[[[1], [2], [3]]] : 1x3x1xi8";

#[test]
fn a_module_converts_to_24_and_back() {
    let mut module = parse(OLD);
    let old = module.to_string();
    assert_eq!(module.version(), Llvm22);
    module.convert(Llvm24).unwrap();
    assert_snapshot!(listing(&module), @"
    %0 = tosa.const  values(dense<0.000000e+00> : tensor<1xf32>) : () -> tensor<1xf32>
    %1 = tosa.conv2d %arg0, %arg0, %0, %0, %0 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(f32)  : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1x1xf32>
    %2 = tosa.argmax %0 axis(0) nan_mode<IGNORE> {note} : (tensor<1xf32>) -> tensor<i32>
    %3 = tosa.cast %2  : (tensor<i32>) -> tensor<i8>
    return
    ");
    let mut reread = parse(&module.to_string());
    assert_eq!(reread.version(), Llvm24);
    reread.convert(Llvm22).unwrap();
    assert_eq!(reread.to_string(), old);
}

#[test]
fn what_22_lacks_is_an_error_that_leaves_the_version() {
    for (program, cause) in [
        (Program::of("argmin axis(0)", &["2xf32"], "i32"), "is not an op of LLVM 22"),
        (
            Program::of("cast input_unsigned(true)", &["2xi8"], "2xf32"),
            "no attribute 'input_unsigned'",
        ),
        (Program::of("identity", &[BLOCKS], BLOCKS), "uses !tosa.block_scaled"),
        (Program::of("matmul", &[MATRIX, MATRIX, ZERO, ZERO], "2x2xi32"), "batches of matrices"),
    ] {
        let mut module = parse(&program.text());
        let error = module.convert(Llvm22).expect_err(cause).to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(module.version(), Llvm24);
    }
}

#[test]
fn a_new_attribute_is_never_passed_over() {
    let cast = |attribute: &str| {
        parse(&format!(
            "func.func @main(%x: tensor<i8>) {{
              %0 = \"tosa.cast\"(%x) {attribute} : (tensor<i8>) -> tensor<f32>
              return
            }}"
        ))
    };
    assert!(cast("<{input_unsigned = true}>").to_string().contains("input_unsigned(true)"));
    let mut noted = cast("{input_unsigned = true}");
    noted.convert(Llvm24).unwrap();
    assert!(noted.to_string().contains("input_unsigned(true) :"), "{noted}");
    cast("<{input_unsigned = false}>").convert(Llvm22).expect("the default needs no attribute");
    let noted = Program::of("cast {input_unsigned = true}", &["-1 : 1xi8"], "1xi32");
    assert!(noted.stays());
}

#[test]
fn the_two_syntaxes_do_not_mix() {
    let mixed = Program::of("reverse {axis = 0 : i32}", &["2xi8"], "2xi8").then(
        "reverse axis(0)",
        &["_"],
        "2xi8",
    );
    let error = refusal(&mixed.text());
    assert!(error.contains("only LLVM 24 reads this, and only LLVM 22 line 2"), "{error}");
}

#[test]
fn hex_booleans_are_read_as_the_file_tells() {
    let read = |hex: &str, count: usize, rest: &str| {
        let text = format!(
            "func.func @main(%x: tensor<2xi8>) {{
              %0 = arith.constant dense<\"0x{hex}\"> : tensor<{count}xi1>
              {rest}
              return
            }}"
        );
        try_parse(&text)
            .map(|module| (module.version(), listing(&module)))
            .map_err(|error| error.to_string())
    };
    let reverse = |axis| format!("%1 = tosa.reverse %x {axis} : (tensor<2xi8>) -> tensor<2xi8>");
    for (hex, count, rest, version, value) in [
        ("FF", 3, String::new(), Llvm22, "true"),
        ("010001", 3, String::new(), Llvm24, "[true, false, true]"),
        ("01", 9, String::new(), Llvm24, "true"),
        (
            "0001",
            9,
            String::new(),
            Llvm22,
            "[false, false, false, false, false, false, false, false, true]",
        ),
        ("01", 2, reverse("{axis = 0 : i32}"), Llvm22, "[true, false]"),
        ("01", 2, reverse("axis(0)"), Llvm24, "true"),
    ] {
        let (told, ops) = read(hex, count, &rest).unwrap();
        assert!(told == version && ops.contains(&format!("dense<{value}>")), "{hex}: {ops}");
    }
    assert!(read("01", 2, "").unwrap_err().contains("nothing tells"));
}

#[test]
fn many_booleans_are_written_as_each_version_reads_them() {
    let alternating = ["true", "false"].repeat(52).join(", ");
    let mut module =
        parse(&format!("module attributes {{a.b = dense<[{alternating}]> : tensor<104xi1>}} {{}}"));
    assert!(module.to_string().contains(&format!("\"0x{}\"", "55".repeat(13))));
    module.convert(Llvm24).unwrap();
    assert!(module.to_string().contains(&format!("\"0x{}\"", "0100".repeat(52))));
}

#[test]
fn block_scaled_constants_are_kept_and_never_folded() {
    let constant = |scales: &str| {
        let data = BLOCKS.replace("FN>", &format!("FN, {{{scales}}}>"));
        format!(
            "func.func @main() -> tensor<32xf32> {{
              %0 = tosa.const values(dense<tensor<{data}> : 1.5 : f4E2M1FN>) : () -> tensor<{BLOCKS}>
              %1 = tosa.cast %0 : (tensor<{BLOCKS}>) -> tensor<32xf32>
              return %1 : tensor<32xf32>
            }}"
        )
    };
    assert_snapshot!(listing(&canonicalize(&constant("4.0"))), @"
    %0 = tosa.const  values(dense<tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN, {4.000000e+00}>> : 1.500000e+00 : f4E2M1FN>) : () -> tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>>
    %1 = tosa.cast %0  : (tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>>) -> tensor<32xf32>
    return %1 : tensor<32xf32>
    ");
    assert!(refusal(&constant("4.0, 2.0")).contains("needs 1 scales"));
}

#[test]
fn new_ops_give_the_values_of_the_draft() {
    let window = ["[1, 2]", "[1, 1]", "[0, 0, 0, 0]"];
    let pooled = |before: &[&'static str]| [before, &window].concat();
    let batches = "[[[1, 0]], [[0, 1]]] : 2x1x2xi8";
    for (op, operands, result, expected) in [
        ("argmin axis(0)", vec!["[3, -128, -128] : 3xi8"], "i32", "1"),
        ("argmin axis(0)", vec!["[1.0, 0x7FC00000, 0.5] : 3xf32"], "i32", "1"),
        ("argmin axis(0) nan_mode<IGNORE>", vec!["[1.0, 0x7FC00000, 0.5] : 3xf32"], "i32", "2"),
        ("cast input_unsigned(true)", vec!["-1 : 1xi8"], "1xi32", "255"),
        ("max_pool2d_adaptive", pooled(&[IMAGE]), "1x1x2x1xi8", "5"),
        (
            "avg_pool2d_adaptive acc_type(i32)",
            pooled(&[IMAGE, ZERO, ZERO]),
            "1x1x2x1xi8",
            "[[[[3], [4]]]]",
        ),
        ("matmul_t", vec![MATRIX, MATRIX, ZERO, ZERO], "2x2xi32", "[[5, 11], [11, 25]]"),
        ("matmul", vec![batches, MATRIX, ZERO, ZERO], "2x1x2xi32", "[[[1, 2]], [[3, 4]]]"),
        (
            "row_gather",
            vec![TABLE, "[[1, 0]] : 1x2xi32", "2 : 1xi32"],
            "1x4x1xi8",
            "[[[2], [3], [1], [2]]]",
        ),
    ] {
        assert_eq!(Program::of(op, &operands, result).run().as_deref(), Ok(expected), "{op}");
    }
    let past_the_end = Program::of("row_gather", &[TABLE, "2 : 1x1xi32", "2 : 1xi32"], "1x2x1xi8");
    assert!(past_the_end.run().unwrap_err().contains("undefined"));
}

#[test]
fn an_assertion_goes_just_when_it_holds() {
    let is_kept = |allows: bool| {
        let text = format!(
            "func.func @main() {{
              %0 = tosa.const_shape values(dense<[1, 3]> : tensor<2xindex>) : () -> !tosa.shape<2>
              %1 = tosa.const_shape values(dense<[2, 3]> : tensor<2xindex>) : () -> !tosa.shape<2>
              tosa.assert_equal_shape %0, %1 allow_broadcast({allows}) : (!tosa.shape<2>, !tosa.shape<2>) -> ()
              return
            }}"
        );
        canonicalize(&text).to_string().contains("assert_equal_shape")
    };
    assert!(is_kept(false) && !is_kept(true));
}

#[test]
fn invalid_new_ops_are_refused() {
    let (data, scales) = ("1x4x32xf8E5M2", "1x4x2xf8E8M0FNU");
    for (op, operands, result, cause) in [
        ("identity", &[&*BLOCKS.replacen("32", "33", 1)][..], BLOCKS, "tensor of numbers"),
        ("cast", &[BLOCKS], "32xi8", "only to and from floats"),
        ("cast input_unsigned(true)", &["2xf32"], "2xi8", "as unsigned"),
        ("matmul_t", &["2x3xi8", "2x4xi8", ZERO, ZERO], "2x2xi32", "channels"),
        ("row_gather", &[TABLE, "1x2xi32", "2 : 1xi32"], "1x3x1xi8", "gives tensor<1x4x1xi8>"),
        (
            "max_pool2d_adaptive",
            &[IMAGE, "[1, 2]", "[0, 1]", "[0, 0, 0, 0]"],
            "?x?x?x?xi8",
            "stride",
        ),
        (
            "reshape_block_scaled block_size<BLOCK_SIZE_32>",
            &[data, scales, "[4, 32]"],
            "4x32xf8E5M2",
            "2 tensors",
        ),
    ] {
        let error = refusal(&Program::of(op, operands, result).text());
        assert!(error.contains(cause), "{op}: {error}");
    }
}

#[test]
fn calls_and_modules_list_their_properties_apart_in_24() {
    let mut module = parse(
        r#"module @m attributes {sym_visibility = "private", a.b} {
          func.func @f(%g: () -> ()) {
            call @f(%g) {no_inline, note} : (() -> ()) -> ()
            call_indirect %g() {res_attrs = []} : () -> ()
            return
          }
        }"#,
    );
    let old = module.to_string();
    module.convert(Llvm24).unwrap();
    let new = module.to_string();
    for part in [
        r#"<sym_visibility = "private"> attributes {a.b}"#,
        "<no_inline> {note}",
        ") res_attrs = [] :",
    ] {
        assert!(new.contains(part), "{new}");
    }
    let mut reread = parse(&new);
    assert_eq!(reread.version(), Llvm24);
    reread.convert(Llvm22).unwrap();
    assert_eq!(reread.to_string(), old);
}

/// The versions that `program`, which must be valid in one of them, converts to.
fn versions_of(program: &Program) -> Vec<u8> {
    let module = parse(&program.text());
    let has = |version: &_| module.clone().convert(*version).is_ok();
    [Llvm22, Llvm24].into_iter().filter(has).map(|version| version as u8).collect()
}

fn rescale(operands: &[&str], result: &str) -> Program {
    let attributes = "scale32(true) rounding_mode<SINGLE_ROUND> per_channel(false) \
                      input_unsigned(false) output_unsigned(false)";
    Program::of(&format!("rescale {attributes}"), operands, result)
}

#[test]
fn only_22_takes_a_result_that_does_not_follow_from_the_operands() {
    let window = "acc_type = i32, kernel = array<i64: 1, 1>, stride = array<i64: 1, 1>, \
                  pad = array<i64: 0, 0, 0, 0>";
    let scaling = "scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, \
                   input_unsigned = false, output_unsigned = false";
    for (op, operands, result) in [
        ("mul".to_owned(), &["2xf32", "1xf32", ZERO][..], "3xf32"),
        ("reverse {axis = 0 : i32}".to_owned(), &["2xf32"], "3xf32"),
        (format!("avg_pool2d {{{window}}}"), &["1x1x1x1xi16", "1xi16", ZERO], "1x1x1x1xi8"),
        (format!("rescale {{{scaling}}}"), &["2xi8", "1xi32", "1xi8", ZERO, ZERO], "3xi8"),
    ] {
        assert_eq!(versions_of(&Program::of(&op, operands, result)), [22], "{op}");
    }
}

#[test]
fn only_24_leaves_constant_operands_and_ranks_to_validation() {
    let grid = ["1x2x2x1xf32", "[0, 0, 1, 1]", "[0, 0]", "[0, 0]"];
    for program in [
        Program::of("mul", &["2xf32", "2xf32", "1 : 1xi8"], "2xf32"),
        Program::of("pad", &["[1.0, 2.0] : 2xf32", "[-2, 1]", "0.0 : 1xf32"], "5xf32"),
        Program::of("pad", &["[1.0, 2.0] : 2xf32", "[1, 1]", "0.0 : 1xf32"], "5xf32"),
        Program::of("resize mode<BILINEAR>", &grid, "1x3x2x1xf32"),
        Program::of("reverse axis(1)", &["*xf32"], "2xf32"),
        rescale(&["2xi16", "1xi32", "1xi8", "1 : 1xi16", ZERO], "2xi8"),
        rescale(&["2xi8", "*xi32", "*xi8", ZERO, ZERO], "2xi8"),
    ] {
        let text = program.text();
        assert_eq!(versions_of(&program), [24], "{text}");
        assert_eq!(
            listing(&fold(&text)).matches("tosa.pad").count(),
            text.matches("tosa.pad").count()
        );
        canonicalize(&text);
    }
}

#[test]
fn zero_points_are_not_for_blocks() {
    let negation = Program::of("negate", &[BLOCKS, "1xf32", "1xf32"], BLOCKS);
    assert!(refusal(&negation.text()).contains("block-scaled"));
}

#[test]
fn a_lone_attribute_of_24_tells_the_version() {
    for attribute in [
        "#tosa.block_shape<BLOCK_SHAPE_32>",
        "#tosa.block_size<BLOCK_SIZE_1>",
        "memref<2xi8, #tosa.ext<mx_int8>>",
    ] {
        let mut module = parse(&format!("module attributes {{t.a = {attribute}}} {{}}"));
        assert!(module.to_string().contains(attribute));
        assert!(module.convert(Llvm22).unwrap_err().message().ends_with("LLVM 22 does not have"));
    }
}

#[test]
fn only_22_pads_by_negative_amounts_and_collapses_anything_to_rank_0() {
    for op in [
        "tensor.pad %x low[0] high[-1] { ^b(%i: index): tensor.yield %v : f32 }
            : tensor<2xf32> to tensor<1xf32>",
        "tensor.collapse_shape %x [] : tensor<2xf32> into tensor<f32>",
    ] {
        let text = format!("func.func @f(%x: tensor<2xf32>, %v: f32) {{ %0 = {op} return }}");
        assert!(parse(&text).convert(Llvm24).is_err(), "{op}");
    }
}
