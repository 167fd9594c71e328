//! Odd and extreme files, through the passes.

use insta::assert_snapshot;

use crate::sandbox::{OPT, Sandbox, foldir, opt};

const FOREIGN: &str = "--allow-unregistered-dialect";

#[test]
fn a_cycle_of_uses_is_left() {
    let text = r#"%one = arith.constant 1 : i8
        %a = arith.addi %a, %one : i8
        %b = arith.addi %a, %one : i8
        "a.use"(%b) : (i8) -> ()"#;
    assert_eq!(opt(&[FOREIGN, "--canonicalize"], text).ok().matches("arith.addi").count(), 2);
}

#[test]
fn a_constant_is_verified_before_a_user_looks_at_it() {
    let text = r#"%s = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
        %r = tosa.slice_shape %s, %start, %size : (!tosa.shape<2>, tensor<1xi32>, tensor<1xi32>) -> !tosa.shape<1>
        %start = "arith.constant"() <{value = 9223372036854775807}> : () -> tensor<1xi32>
        %size = arith.constant dense<1> : tensor<1xi32>"#;
    assert_snapshot!(opt(&[], text).error(), @"<stdin>:3:18: error: 'arith.constant' needs 'result' to be i64 as 'value' is i64, not tensor<1xi32>");
}

#[test]
fn a_property_outranks_an_attribute() {
    let twice = r#"%c = "arith.constant"() <{value = 1 : i8}> {value = 2 : i8} : () -> i8"#;
    assert!(opt(&[], twice).ok().contains("arith.constant 1 : i8"));
    let none = r#"%t = "tensor.empty"() <{other}> : () -> tensor<2xi8>"#;
    assert_snapshot!(opt(&[], none).error(), @"<stdin>:1:24: error: 'tensor.empty' has no property 'other'");
}

#[test]
fn the_widest_integers_are_not_computed_with() {
    let text = "func.func @f() -> i16777215 {
        %a = arith.constant -1 : i16777215
        %b = arith.constant 7 : i16777215
        %r = arith.divui %a, %b : i16777215
        return %r : i16777215
    }";
    assert!(foldir(&["fold", "-"], text).ok().contains("arith.divui"));
}

#[test]
fn what_an_unknown_dialect_names_is_kept() {
    let text = r#"func.func private @"in\22attribute"()
        func.func private @in_type()
        func.func private @unused()
        "a.b"() {a = #a.c<@"in\22attribute", dense_resource<w> : tensor<1xi8>>} : () -> tensor<!a.t<@in_type>>
        {-# dialect_resources: {builtin: {w: "0x0100000007"}} #-}"#;
    let sandbox = Sandbox::new();
    sandbox.run(OPT, &[FOREIGN, "--symbol-dce", "--emit-bytecode", "-o", "out"], text).ok();
    let read_back = sandbox.run(OPT, &[FOREIGN, "out"], "").ok();
    assert_eq!(read_back.matches("func.func").count(), 2);
    assert!(!read_back.contains("@unused") && read_back.contains(r#"w: "0x0100000007""#));
}

#[test]
fn long_call_chains_and_empty_splats_survive_bytecode() {
    let frames = r#"callsite("f"("a.py":1:2) at "#.repeat(300) + "unknown" + &")".repeat(300);
    let text = format!("%c = arith.constant dense<1> : tensor<0xi8> loc({frames})");
    let sandbox = Sandbox::new();
    sandbox.run(OPT, &["--emit-bytecode", "-o", "out"], &text).ok();
    let read_back = sandbox.run(OPT, &["--mlir-print-debuginfo", "out"], "").ok();
    assert_eq!(read_back.matches("callsite").count(), 300);
    assert!(read_back.contains("dense<1> : tensor<0xi8>"));
}

#[test]
fn a_constant_of_a_dialects_type_is_never_numbers() {
    let text = r#"!q = !quant.uniform<i8:f32, 0.5>
        func.func @f() -> (tensor<1x!q>, tensor<2x!q>) {
          %poison = ub.poison : !q
          %list = tensor.from_elements %poison : tensor<1x!q>
          %text = arith.constant dense<"0x0102"> : tensor<2x!q>
          return %list, %text : tensor<1x!q>, tensor<2x!q>
        }"#;
    let sandbox = Sandbox::new();
    sandbox.run(OPT, &["--canonicalize", "--emit-bytecode", "-o", "out"], text).ok();
    assert!(opt(&[], &sandbox.run(OPT, &["out"], "").ok()).ok().contains(r#""0x0102""#));
}
