//! What passes through `foldir fold`, in text and in bytecode.

use crate::sandbox::{FOLDIR, Sandbox, foldir, opt};

/// `text` after `foldir fold` with `flags`, which must come out the same through bytecode.
fn folded(text: &str, flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let fold = |files: &[&str], stdin| {
        sandbox.run(FOLDIR, &[&["fold", "--quiet"], files].concat(), stdin).ok()
    };
    let direct = fold(&[&["-"], flags].concat(), text);
    fold(&[&["-", "-o", "out.mlirbc"], flags].concat(), text);
    assert_eq!(fold(&["out.mlirbc"], ""), direct);
    direct
}

#[test]
fn locations_are_kept_if_the_input_has_them() {
    let named = r#"func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
      %r = tosa.abs %x : (tensor<3xf32>) -> tensor<3xf32> loc("encoder/relu")
      return %r : tensor<3xf32>
    }"#;
    let kept = folded(named, &[]);
    assert!(kept.contains(r#"loc("encoder/relu")"#) && !kept.contains("<stdin>"), "{kept}");
    let all = folded(named, &["--locations"]);
    assert!(all.contains("encoder/relu") && all.contains(r#"loc("<stdin>":3:7)"#), "{all}");
    assert!(!folded(named, &["--strip-locations"]).contains("loc("));
    assert!(!folded(&named.replace(r#"loc("encoder/relu")"#, ""), &[]).contains("loc("));
    assert!(folded(&named.replace(r#"relu")"#, r#"relu.py":4:2)"#), &[]).contains(r#".py":4:2"#));
}

#[test]
fn two_elided_weights_are_not_taken_to_be_equal() {
    let text = "func.func @f(%c: i1) -> (tensor<4xi32>, tensor<4xi32>) {
      %a = arith.constant dense_resource<__elided__> : tensor<4xi32>
      %b = arith.constant dense_resource<__elided__> : tensor<4xi32>
      %difference = arith.subi %a, %b : tensor<4xi32>
      %either = arith.select %c, %a, %b : tensor<4xi32>
      return %difference, %either : tensor<4xi32>, tensor<4xi32>
    }";
    let out = folded(text, &[]);
    assert_eq!(out.matches("dense_resource<__elided__>").count(), 2, "{out}");
    assert!(out.contains("arith.subi") && out.contains("arith.select"), "{out}");
}

#[test]
fn index_wraps_at_the_width_that_an_unknown_op_gives() {
    let sum = r#"%most = arith.constant 2147483647 : index
      %one = arith.constant 1 : index
      %sum = arith.addi %most, %one : index
      %wraps = arith.cmpi slt, %sum, %one : index
      "gpu.use"(%wraps) : (i1) -> ()"#;
    for contents in [
        format!("func.func @f() {{ {sum} return }}"),
        format!(r#""gpu.func"() ({{ {sum} }}) : () -> ()"#),
    ] {
        let text = format!(
            r#""gpu.module"() ({{ {contents} }}) {{dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}} : () -> ()"#
        );
        assert!(folded(&text, &[]).contains("arith.constant true"), "{text}");
    }
}

#[test]
fn identities_that_bytecode_cannot_hold_are_written_as_text() {
    let text = r#""x.a"() {p = #x.scope<distinct[0]<>>, q = #x.ref<distinct[0]<>>} : () -> ()"#;
    let outcome = foldir(&["fold", "-", "--quiet", "--emit-bytecode"], text);
    assert!(outcome.err.ends_with("so the output is text\n"), "{outcome}");
    assert!(outcome.out.contains(text), "{outcome}");
}

#[test]
fn a_property_that_a_known_op_lacks_is_named() {
    let text = r#"%c = "arith.constant"() <{value = 1 : i8, saturate}> : () -> i8"#;
    let lack = "'arith.constant' has no property 'saturate'";
    assert_eq!(foldir(&["fold", "-"], text).error(), format!("<stdin>:1:26: error: {lack}"));
    let like_mlir = opt(&[], text);
    assert!(like_mlir.out.contains("arith.constant 1 : i8"), "{like_mlir}");
    assert_eq!(like_mlir.err, format!("warning: dropped, as by mlir-opt: {lack}\n"));
}
