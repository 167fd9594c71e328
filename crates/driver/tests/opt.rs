//! `foldir-opt`

use insta::assert_snapshot;

use crate::sandbox::{SUM, foldir, opt};

const NESTED: &str = "func.func @outer() { %c = arith.constant 1 : i8  return }
module @inner { func.func private @unused() { %c = arith.constant 2 : i8  return } }";

/// A cast that makes its constant 90 bytes larger.
const GROWING: &str = "func.func @f() -> tensor<6xi128> {
  %c = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi8>
  %r = arith.extsi %c : tensor<6xi8> to tensor<6xi128>
  return %r : tensor<6xi128>
}";

const INVALID: &str = "func.func @f() -> i32 { return }\n";

fn dump_headings(arguments: &[&str]) -> String {
    let err = opt(arguments, NESTED).err;
    let lines = err.lines().filter(|line| line.starts_with(['/', 'f', 'm']));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn flags_take_one_dash_or_two_and_switches_take_values() {
    let expected = opt(&["--canonicalize", "--mlir-print-op-generic"], SUM).ok();
    assert!(expected.contains("value = 5 : i32"));
    let spelled = ["-", "-canonicalize", "-mlir-print-op-generic=true", "-o=-", "-verify-each=0"];
    assert_eq!(opt(&spelled, SUM).ok(), expected);
    let withdrawn = ["--mlir-print-op-generic", "--mlir-print-op-generic=false"];
    assert_eq!(opt(&withdrawn, SUM).ok(), opt(&["--mlir-disable-threading"], SUM).ok());
}

#[test]
fn passes_run_in_the_order_given() {
    let passes = ["--cse", "--symbol-dce", "--canonicalize", "--cse", "--mlir-print-ir-after-all"];
    assert_snapshot!(dump_headings(&passes), @"
    // -----// IR Dump After CSE (cse) //----- //
    module {
    // -----// IR Dump After SymbolDCE (symbol-dce) //----- //
    module {
    // -----// IR Dump After Canonicalizer (canonicalize) //----- //
    module {
    // -----// IR Dump After CSE (cse) //----- //
    module {
    ");
}

#[test]
fn a_nested_pipeline_takes_each_op_through_all_of_its_passes() {
    let pipeline = "-p=builtin.module(any(cse, canonicalize{top-down=false max-iterations=2}))";
    assert_snapshot!(dump_headings(&[pipeline, "--mlir-print-ir-before-all"]), @"
    // -----// IR Dump Before CSE (cse) //----- //
    func.func @outer() {
    // -----// IR Dump Before Canonicalizer (canonicalize) //----- //
    func.func @outer() {
    // -----// IR Dump Before CSE (cse) //----- //
    module @inner {
    // -----// IR Dump Before Canonicalizer (canonicalize) //----- //
    module @inner {
    ");
}

#[test]
fn a_nested_pipeline_leaves_other_ops_alone() {
    let pipeline = "--pass-pipeline=builtin.module(func.func(canonicalize,strip-debuginfo))";
    let flags = [pipeline, "--mlir-print-debuginfo", "--mlir-print-local-scope"];
    assert_snapshot!(opt(&flags, NESTED).ok(), @r#"
    module {
      func.func @outer() {
        return loc(unknown)
      } loc(unknown)
      module @inner {
        func.func private @unused() {
          %c2_i8 = arith.constant 2 : i8 loc("<stdin>":2:52)
          return loc("<stdin>":2:75)
        } loc("<stdin>":2:17)
      } loc("<stdin>":2:1)
    } loc("<stdin>":0:0)
    "#);
}

#[test]
fn what_foldir_lacks_is_an_error() {
    let deep = format!("-p={}cse{}", "any(".repeat(100), ")".repeat(100));
    let errors = [
        &["--loop-unroll"][..],
        &["-canonicalise"],
        &["--bogus"],
        &["-p=builtin.module(loop-unroll)"],
        &["-p=func.func(cse)"],
        &["-p=builtin.module(cse"],
        &["-p=builtin.module(cse)", "--cse"],
        &["-p=builtin.module(func.func(symbol-dce))"],
        &[&deep],
        &["--cse=x=1"],
        &["--canonicalize=top-down=perhaps"],
        &["--canonicalize=disable-patterns=NoSuchRule"],
        &["--max-growth=lots"],
    ];
    assert_snapshot!(errors.map(|flags| opt(flags, SUM).error()).join("\n"), @r#"
    error: foldir has no pass or flag "--loop-unroll"
    error: foldir has no pass or flag "--canonicalise"; is --canonicalize meant?
    error: foldir has no pass or flag "--bogus"
    error: foldir has no pass "loop-unroll"; it has canonicalize, choose-layouts, cse, fast-math, fold-constants, inline, loop-invariant-code-motion, peepholes, remove-dead-values, sccp, print-op-stats, strip-debuginfo, symbol-dce, tosa-infer-shapes, tosa-layerwise-constant-fold, tosa-reduce-transposes, view-op-graph
    error: a pipeline runs on the module, as in 'builtin.module(func.func(cse))'
    error: a ')' is missing in "builtin.module(cse"
    error: --cse cannot go with --pass-pipeline; put it in there
    <stdin>: error: symbol-dce runs on a module, not on 'func.func'
    error: the pipeline is nested more than 64 deep
    error: cse: there is no option "x"; the pass takes none
    error: canonicalize: top-down="perhaps": it must be true or false
    error: canonicalize: foldir has no rule "NoSuchRule"; its rules have their own names
    error: invalid value 'lots' for '--max-growth <SIZE>': it must be a size such as 4096 or 64MiB, or unlimited
    "#);
}

#[test]
fn a_rule_can_be_disabled() {
    let output = opt(&["--canonicalize=disable-patterns=fold_inline"], SUM).ok();
    assert!(output.contains("arith.addi"), "{output}");
}

#[test]
fn one_budget_serves_the_whole_pipeline() {
    let casts_left = |flags: &[&str], text| opt(flags, text).ok().matches("arith.extsi").count();
    assert_eq!(casts_left(&["--canonicalize"], GROWING), 0);
    assert_eq!(casts_left(&["--canonicalize", "--max-growth=89"], GROWING), 1);
    assert_eq!(casts_left(&["--tosa-layerwise-constant-fold"], GROWING), 1);
    let twice = format!("{GROWING}\n{}", GROWING.replace("@f", "@g"));
    assert_eq!(casts_left(&["--fold-constants", "--canonicalize", "--max-growth=90"], &twice), 1);
    assert_eq!(casts_left(&["--fold-constants", "--max-growth=1KiB"], &twice), 0);
}

#[test]
fn each_part_is_a_file_of_its_own() {
    let parts =
        format!("func.func private @f()\n// -----\n{INVALID}// -----\nfunc.func private @f()");
    assert_snapshot!(opt(&["--split-input-file"], &parts), @"
    module {
      func.func private @f()
    }

    // -----
    // -----
    module {
      func.func private @f()
    }

    <stdin>:3:25: error: 'func.return' returns [], but its function's results are [i32]
    func.func @f() -> i32 { return }
                            ^
    status 1
    ");
}

#[test]
fn expected_errors_are_matched_by_line() {
    let status = |text: String| opt(&["--verify-diagnostics"], &text).status;
    for expected in [
        format!("// expected-error @+1 {{{{MLIR's words}}}}\n{INVALID}"),
        format!(
            "// expected-error-re@below {{{{a {{{{.*}}}}}}}}\n// expected-note@below {{{{b}}}}\n{INVALID}"
        ),
        format!("{INVALID}// expected-error @above {{{{a}}}}\r\n"),
        INVALID.replace('\n', " // expected-error {{a}}"),
        SUM.into(),
    ] {
        assert_eq!(status(expected.clone()), 0, "{expected}");
    }
    for unexpected in [
        INVALID.into(),
        format!("// expected-error @+2 {{{{a}}}}\n{INVALID}"),
        format!("// expected-error @+1 {{{{a}}}}\n{SUM}"),
        format!("// expected-remark @+1 {{{{a}}}}\n{SUM}"),
    ] {
        assert_eq!(status(unexpected.clone()), 1, "{unexpected}");
    }
    assert_eq!(opt(&["--verify-diagnostics=only-expected"], INVALID).status, 0);
}

#[test]
fn op_statistics_are_laid_out_as_mlirs() {
    assert_snapshot!(opt(&["--print-op-stats", "--print-op-stats=json"], SUM).err, @r#"
    Operations encountered:
    -----------------------
        arith.addi     , 1
        arith.constant , 2
      builtin.module   , 1
         func.func     , 1
         func.return   , 1
    {
      "arith.addi" : 1,
      "arith.constant" : 2,
      "builtin.module" : 1,
      "func.func" : 1,
      "func.return" : 1
    }
    "#);
}

#[test]
fn the_graph_marks_constant_work_and_escapes_names() {
    let text =
        SUM.replace("  return", r#"  "a.b\22\0A"(%r) {"x\\" = "\1B"} : (i32) -> ()  return"#);
    assert_snapshot!(opt(&["--view-op-graph", "--allow-unregistered-dialect"], &text).err, @r#"
    digraph {
        0 [ label = "builtin.module\l" shape=box]
        1 [ label = "func.func\lsym_name: \"sum\"\lfunction_type: () -> i32\l" shape=box]
        2 [ label = "arith.constant\lvalue: 2 : i32\li32\l" shape=box style=filled fillcolor=lightgrey]
        3 [ label = "arith.constant\lvalue: 3 : i32\li32\l" shape=box style=filled fillcolor=lightgrey]
        4 [ label = "arith.addi\li32\l" shape=box style=filled fillcolor=gold]
        5 [ label = "a.b\\\"\\n\lx\\\\: \"\\1B\"\l" shape=box]
        6 [ label = "func.return\l" shape=box]
        1 -> 6 [ style=dotted arrowhead=none]
        2 -> 4 [ ]
        3 -> 4 [ ]
        4 -> 5 [ ]
        4 -> 6 [ ]
        0 -> 1 [ style=dotted arrowhead=none]
    }
    "#);
}

#[test]
fn timing_names_each_stage() {
    let report = opt(&["--cse", "--mlir-timing"], SUM).err;
    let stages = report.lines().filter_map(|line| Some(line.split_once("%)  ")?.1));
    assert_eq!(Vec::from_iter(stages), ["Parser", "CSE", "Verifier", "Output", "Rest", "Total"]);
}

#[test]
fn old_spellings_get_todays() {
    let errors = [
        "func @f() { return }",
        "%0 = subtensor_insert %a into %b[0][1][1]",
        "%0 = vector.splat %a : vector<2xf32>",
        "%0 = addi %a, %b : i32",
        r#"%0 = "std.constant"() {value = 1} : () -> i64"#,
        r#"%0 = "tosa.const"() <{value = dense<1> : tensor<i8>}> : () -> tensor<i8>"#,
        "func.func @f(%x: tensor<2xi8>) {
          %0 = tosa.reshape %x {new_shape = array<i64: 2>} : (tensor<2xi8>) -> tensor<2xi8>  return }",
    ];
    assert_snapshot!(errors.map(|text| opt(&[], text).error()).join("\n"), @"
    <stdin>:1:1: error: there is no op called 'func' here; today's MLIR has 'func.func'
    <stdin>:1:6: error: there is no op called 'subtensor_insert' here; today's MLIR has 'tensor.insert_slice'
    <stdin>:1:6: error: there is no op called 'vector.splat' here; today's MLIR has 'vector.broadcast'
    <stdin>:1:6: error: there is no op called 'addi' here; today's MLIR has 'arith.addi'
    <stdin>:1:6: error: there is no op called 'std.constant' here; today's MLIR has 'arith.constant'
    <stdin>:1:6: error: 'tosa.const' needs the attribute 'values'; if this is older MLIR, note that 'value' is now called 'values'
    <stdin>:2:16: error: 'tosa.reshape' takes 2 operands, but has 1; if this is older MLIR, note that 'new_shape' is now an operand, from tosa.const_shape
    ");
}

#[test]
fn both_binaries_convert_between_llvm_versions() {
    let old = "func.func @f(%x: tensor<2xi8>) -> tensor<2xi8> {
      %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2xi8>) -> tensor<2xi8>
      return %0 : tensor<2xi8>
    }";
    let new = opt(&["--llvm-version=24"], old).ok();
    assert!(new.contains("axis(0)"), "{new}");
    assert_eq!(opt(&[], &new).ok(), new);
    assert_eq!(foldir(&["fold", "-", "-q", "--llvm-version=22"], &new).ok(), opt(&[], old).ok());
    let newer = "func.func @f(%x: f32) { %0 = arith.flush_denormals %x : f32  return }";
    assert!(opt(&["--llvm-version=22"], newer).error().contains("is not an op of LLVM 22"));
}

#[test]
fn what_llvm_24_no_longer_takes_is_not_written_for_it() {
    let function =
        |op: &str| format!("func.func @f(%x: i0, %t: tensor<?xi8>, %n: index) {{ {op} return }}");
    for op in [
        "arith.addi %x, %x : i0",
        "arith.extui %x : i0 to i8",
        "arith.constant dense<1> : tensor<2xui8>",
        "tensor.expand_shape %t [[0, 1]] output_shape [%n, %n] : tensor<?xi8> into tensor<?x2xi8>",
    ] {
        opt(&[], &function(op)).ok();
        assert!(opt(&["--llvm-version=24"], &function(op)).error().contains("in LLVM 24"), "{op}");
    }
    let unsigned = r#"func.func @f() -> tensor<2x1xui8> {
      %c = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xui8>}> : () -> tensor<2xui8>
      %r = tensor.expand_shape %c [[0, 1]] output_shape [2, 1] : tensor<2xui8> into tensor<2x1xui8>
      return %r : tensor<2x1xui8>
    }"#;
    assert!(foldir(&["fold", "-"], unsigned).ok().contains("arith.constant"));
    assert!(!foldir(&["fold", "-", "--llvm-version=24"], unsigned).ok().contains("arith.constant"));
}

#[test]
fn a_flag_is_suggested_only_for_a_likely_typo() {
    let suggests = |flag| opt(&[flag], SUM).error().contains("meant?");
    assert!(["--split-input-files", "--emit-btyecode", "--symbol_dce"].into_iter().all(suggests));
    assert!(!["--no-implicit-module", "--verify-roundtrip", "--foo"].into_iter().any(suggests));
}
