//! `foldir fold` and `foldir stats`

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::{FOLDIR, SUM, Sandbox, foldir};

const STUBBORN: &str = r#"func.func @f() -> (tensor<4xi256>, i32, tensor<2xf32>) {
  %small = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
  %wide = arith.extsi %small : tensor<4xi8> to tensor<4xi256>
  %zero = arith.constant 0 : i32
  %one = arith.constant 7 : i32
  %undefined = arith.divsi %one, %zero : i32
  %elided = arith.constant dense_resource<__elided__> : tensor<2xf32>
  %unknown = arith.negf %elided : tensor<2xf32>
  %foreign = "other.dialect"(%one) : (i32) -> i32
  return %wide, %undefined, %unknown : tensor<4xi256>, i32, tensor<2xf32>
}"#;

#[test]
fn fold_ends_with_a_summary_unless_quiet() {
    let outcome = foldir(&["fold", "-"], SUM);
    assert!(outcome.err.starts_with("ops: 5 -> 3, constants: 0 B -> 0 B, time: "), "{outcome}");
    assert_snapshot!(foldir(&["fold", "-", "--quiet", "--threads=2"], SUM), @"
    module {
      func.func @sum() -> i32 {
        %c5_i32 = arith.constant 5 : i32
        return %c5_i32 : i32
      }
    }
    ");
}

#[test]
fn the_summary_counts_what_runs_and_what_it_writes() {
    let model = "
        func.func @main(%x: tensor<?x2x3xf16>) -> (tensor<?x6xf16>, tensor<9xi8>) {
          %a = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<?x2x3xf16>) -> tensor<?x3x2xf16>
          %b = tosa.abs %a : (tensor<?x3x2xf16>) -> tensor<?x3x2xf16>
          %c = tosa.transpose %b {perms = array<i32: 0, 2, 1>} : (tensor<?x3x2xf16>) -> tensor<?x2x3xf16>
          %d = tensor.collapse_shape %c [[0], [1, 2]] : tensor<?x2x3xf16> into tensor<?x6xf16>
          %e = tensor.empty() : tensor<9xi8>
          return %d, %e : tensor<?x6xf16>, tensor<9xi8>
        }";
    let text = foldir(&["fold", "-"], model).err;
    assert!(text.ends_with("\nops that run: 4 -> 2, bytes written: 36 B -> 12 B\n"), "{text}");
    let json: Value = serde_json::from_str(&foldir(&["fold", "-", "--json"], model).err).unwrap();
    let work = |when: &str| json!([json[when]["running_ops"], json[when]["written_bytes"]]);
    assert_eq!([work("before"), work("after")], [json!([4, 36]), json!([2, 12])]);
}

#[test]
fn fold_names_the_flag_that_folds_the_rest() {
    let outcome = foldir(&["fold", "-", "--max-growth=0"], STUBBORN);
    assert!(outcome.out.contains("arith.extsi"));
    assert!(outcome.err.contains("--max-growth unlimited"), "{outcome}");
    let output = foldir(&["fold", "-", "--max-growth", "unlimited"], STUBBORN).ok();
    assert!(output.contains("dense<[1, 2, 3, 4]> : tensor<4xi256>"), "{output}");
}

#[test]
fn a_chain_over_the_budget_is_counted_once() {
    let text = "func.func @f() -> tensor<4xi256> {
      %small = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
      %wide = arith.extsi %small : tensor<4xi8> to tensor<4xi256>
      %square = arith.muli %wide, %wide : tensor<4xi256>
      return %square : tensor<4xi256>
    }";
    let summary = foldir(&["fold", "-", "--max-growth=0"], text).err;
    assert!(
        summary.contains("2 ops on constants") && summary.ends_with("about 128 B\n"),
        "{summary}"
    );
}

/// 100 MB of ones with a 0 among them, which `finish` makes `%r` of.
fn nearly_a_splat(finish: &str, ty: &str) -> String {
    format!(
        "!big = tensor<100000000xi8>
         func.func @f() -> {ty} {{
           %ones = arith.constant dense<1> : !big  %zero = arith.constant 0 : i8
           %at = arith.constant 5 : index
           %nearly = tensor.insert %zero into %ones[%at] : !big
           %r = {finish} : !big
           return %r : {ty}
         }}"
    )
}

#[test]
fn what_is_far_over_the_budget_is_not_computed() {
    // Computing the quotient would show that it is undefined.
    let summary = foldir(&["fold", "-"], &nearly_a_splat("arith.divsi %ones, %nearly", "!big")).err;
    assert_snapshot!(summary.split_once('\n').unwrap().1, @"
    ops that run: 2 -> 2, bytes written: 190.7 MiB -> 190.7 MiB
    1 op on constants left:
      <stdin>:5:22: tensor.insert: over the budget: it would add 95.4 MiB
    --max-growth unlimited folds those over the budget, adding about 95.4 MiB
    ");
}

#[test]
fn what_is_as_large_in_passing_or_as_a_splat_is_folded() {
    let folded = |finish, ty| foldir(&["fold", "-q", "-"], &nearly_a_splat(finish, ty)).ok();
    let element = folded("tensor.extract %nearly[%at]", "i8");
    assert!(element.contains("return %c0_i8") && !element.contains("tensor."), "{element}");
    assert!(folded("arith.addi %ones, %ones", "!big").contains("dense<2>"));
}

#[test]
fn fold_writes_bytecode_by_name_or_by_flag() {
    let sandbox = Sandbox::new();
    for flags in [&["-o", "out.mlirbc"][..], &["-o", "out", "--emit-bytecode"]] {
        sandbox.run(FOLDIR, &[&["fold", "-"], flags].concat(), SUM).ok();
        assert!(foldir::bytecode::is_bytecode(&std::fs::read(sandbox.path(flags[1])).unwrap()));
        assert_eq!(sandbox.run(FOLDIR, &["run", flags[1]], "").ok(), "5 : i32\n");
    }
}

#[test]
fn fold_takes_up_work_that_cleaning_uncovers() {
    let text = "func.func @f(%x: i32) -> tensor<2xi8> {
      %c = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi8>
      %zero = arith.subi %x, %x : i32
      %at = arith.index_cast %zero : i32 to index
      %r = tensor.extract_slice %c[%at] [2] [1] : tensor<4xi8> to tensor<2xi8>
      return %r : tensor<2xi8>
    }";
    assert_snapshot!(foldir(&["fold", "-q", "-"], text), @"
    module {
      func.func @f(%arg0: i32) -> tensor<2xi8> {
        %cst = arith.constant dense<[1, 2]> : tensor<2xi8>
        return %cst : tensor<2xi8>
      }
    }
    ");
}

#[test]
fn stats_says_what_is_left_and_why() {
    assert_snapshot!(foldir(&["stats", "-", "--max-growth=0"], STUBBORN), @"
    Ops
               4  arith.constant
               1  arith.divsi
               1  arith.extsi
               1  arith.negf
               1  builtin.module
               1  func.func
               1  func.return
               1  other.dialect

    Constant bytes
             4 B  i8
             0 B  f32

    Largest constants
             4 B  <stdin>:2:12: tensor<4xi8>
             0 B  <stdin>:7:13: tensor<2xf32>

    After foldir fold
    ops: 10 -> 10, constants: 4 B -> 4 B
    ops that run: 4 -> 4, bytes written: 136 B -> 136 B
    4 ops on constants left:
      <stdin>:3:11: arith.extsi: over the budget: it would add 128 B
      <stdin>:6:16: arith.divsi: undefined: division by zero
      <stdin>:8:14: arith.negf: an operand is elided, or is not dense numbers
      <stdin>:9:14: other.dialect: not supported: foldir does not know this op
    --max-growth unlimited folds those over the budget, adding about 128 B
    ");
}

#[test]
fn json_serves_scripts() {
    let flags = |command| [command, "-", "--json", "--max-growth=0"];
    let stats: Value = serde_json::from_str(&foldir(&flags("stats"), STUBBORN).ok()).unwrap();
    let summary: Value = serde_json::from_str(&foldir(&flags("fold"), STUBBORN).err).unwrap();
    assert_eq!(stats["ops"]["arith.constant"], 4);
    assert_eq!(stats["constant_bytes"], json!({ "f32": 0, "i8": 4 }));
    assert_eq!(stats["fold"]["left"], summary["left"]);
    let left = summary["left"].as_array().unwrap();
    let cast = left.iter().find(|own| own["op"] == "arith.extsi").unwrap();
    assert_eq!((&cast["reason"], &cast["growth_bytes"]), (&json!("over-budget"), &json!(128)));
}

#[test]
fn completions_cover_both_binaries() {
    assert!(foldir(&["completions", "bash"], "").ok().contains("--tolerance"));
    assert!(foldir(&["completions", "zsh", "--opt"], "").ok().contains("--symbol-dce"));
}
