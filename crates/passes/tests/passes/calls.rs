//! Inlining, and constants and liveness through calls.

use foldir_passes::{Budget, Inline, Pass, Simplifier, remove_dead_values};
use insta::assert_snapshot;

use crate::{after, parse, ramp, simplified};

fn inlined(text: &str) -> String {
    after(text, |body| Inline::default().run(body, &mut Budget::Unlimited).unwrap())
}

#[test]
fn callees_are_inlined_bottom_up_and_then_erased() {
    let text = "func.func @main(%x: i32) -> i32 {
        %yes = arith.constant true
        %r = call @outer(%x, %yes) : (i32, i1) -> i32
        return %r : i32
    }
    func.func private @outer(%x: i32, %c: i1) -> i32 {
        cf.cond_br %c, ^square, ^same
    ^square:
        %r = call @square(%x) : (i32) -> i32
        return %r : i32
    ^same:
        return %x : i32
    }
    func.func private @square(%x: i32) -> i32 { %r = arith.muli %x, %x : i32  return %r : i32 }";
    assert_snapshot!(inlined(text), @r"
    module {
      func.func @main(%arg0: i32) -> i32 {
        %0 = arith.muli %arg0, %arg0 : i32
        return %0 : i32
      }
    }
    ");
}

#[test]
fn some_calls_are_never_inlined() {
    let text = r#"func.func @main(%c: i1) {
        call @again() : () -> ()
        call @declared() : () -> ()
        call @marked() : () -> ()
        call @plain() {no_inline} : () -> ()
        call @foreign() : () -> ()
        scf.if %c { func.call @blocks(%c) : (i1) -> () }
        return
    }
    func.func private @again() { call @again() : () -> ()  return }
    func.func private @declared()
    func.func private @marked() attributes {no_inline} { return }
    func.func private @plain() { return }
    func.func private @foreign() { "other.frame_address"() : () -> ()  return }
    func.func private @blocks(%c: i1) {
        cf.cond_br %c, ^work, ^done
    ^work:
        call @declared() : () -> ()
        cf.br ^done
    ^done:
        return
    }"#;
    assert_eq!(inlined(text).matches("call @").count(), 8);
}

#[test]
fn an_inlined_op_tells_of_the_call_that_led_to_it() {
    let text = r#"func.func @main(%x: i8) -> i8 {
        %r = call @twice(%x) : (i8) -> i8 loc("block")
        return %r : i8
    }
    func.func private @twice(%x: i8) -> i8 { %r = arith.addi %x, %x : i8 loc("add")  return %r : i8 }"#;
    let mut module = parse(text);
    Inline::default().run(module.body_mut(), &mut Budget::Unlimited).unwrap();
    let mut locations = Vec::new();
    module.body().walk_all(&mut |op| locations.extend(op.origin().location));
    assert_eq!(locations[0].to_string(), r#"callsite("add" at "block")"#);
}

#[test]
fn a_call_on_constants_is_evaluated_and_a_function_that_was_never_called_stays() {
    let text = r#"func.func @main() -> (i32, i32) {
        %three = arith.constant 3 : i32
        %seven = arith.constant 7 : i32
        %a = call @square(%three) : (i32) -> i32
        %b = call @square(%seven) : (i32) -> i32
        return %a, %b : i32, i32
    }
    func.func private @square(%x: i32) -> i32 {
        %limit = arith.constant 1000 : i32
        %is_small = arith.cmpi ult, %x, %limit : i32
        cf.assert %is_small, "it would overflow"
        %r = arith.muli %x, %x : i32
        return %r : i32
    }
    func.func private @spare(%x: i32) -> i32 { return %x : i32 }"#;
    assert_snapshot!(simplified(text), @r"
    module {
      func.func @main() -> (i32, i32) {
        %c9_i32 = arith.constant 9 : i32
        %c49_i32 = arith.constant 49 : i32
        return %c9_i32, %c49_i32 : i32, i32
      }
      func.func private @spare(%arg0: i32) -> i32 {
        return %arg0 : i32
      }
    }
    ");
    assert!(simplified(&text.replace("1000", "5")).contains("call @square"));
}

/// A function that uses its first argument, and of whose results the second is used.
const NARROWABLE: &str = "func.func @main(%x: i8, %y: i8) -> i8 {
    %r:2 = call @f(%x, %y) : (i8, i8) -> (i8, i8)
    return %r#1 : i8
}
func.func private @f(%x: i8 {t.first}, %y: i8 {t.second}) -> (i8 {t.first}, i8) {
    %r = arith.addi %x, %x : i8
    return %y, %r : i8, i8
}";

#[test]
fn a_private_function_loses_what_no_call_needs() {
    let result = after(NARROWABLE, |body| _ = remove_dead_values(body));
    assert!(result.contains("private @f(%arg0: i8 {t.first}) -> i8 {"), "{result}");
}

#[test]
fn a_function_that_can_be_reached_in_another_way_keeps_its_signature() {
    for text in [
        NARROWABLE.replace("private", ""),
        format!("module attributes {{t.entry = @f}} {{ {NARROWABLE} }}"),
        format!(r#"{NARROWABLE} "other.table"() {{entry = #other.slot<@f>}} : () -> ()"#),
        format!("{NARROWABLE} %f = func.constant @f : (i8, i8) -> (i8, i8)"),
    ] {
        let result = after(&text, |body| _ = remove_dead_values(body));
        assert!(result.contains("call @f(%arg0, %arg1) : (i8, i8) -> (i8, i8)"), "{result}");
    }
}

#[test]
fn weights_move_into_a_function_but_are_not_copied_beyond_the_budget() {
    let copies = |returned: &str| {
        let mut module = parse(&format!(
            "func.func @main(%x: tensor<500xi8>) -> (tensor<500xi8>, tensor<500xi8>) {{
               %w = {}
               %r = call @f(%x, %w) : (tensor<500xi8>, tensor<500xi8>) -> tensor<500xi8>
               return %r, {returned} : tensor<500xi8>, tensor<500xi8>
             }}
             func.func private @f(%x: tensor<500xi8>, %w: tensor<500xi8>) -> tensor<500xi8> {{
               %r = arith.addi %x, %w : tensor<500xi8>
               return %r : tensor<500xi8>
             }}",
            ramp(500, "i8")
        ));
        Simplifier::default().run(module.body_mut(), &mut Budget::Bytes(0)).unwrap();
        let text = module.to_string();
        let (caller, callee) = text.split_once("private").unwrap();
        [caller, callee].map(|part| part.matches("arith.constant").count())
    };
    assert_eq!(copies("%x"), [0, 1]);
    assert_eq!(copies("%w"), [1, 0]);
}
