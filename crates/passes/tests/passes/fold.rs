//! `fold_constants`: what is folded under which budget, and why the rest is left.

use foldir_ir::RewriteOptions;
use foldir_passes::{Budget, FoldOptions, Reason, canonicalize, constant_bytes, fold_constants};
use insta::assert_snapshot;
use proptest::prelude::*;

use crate::{fold, parse, ramp};

/// A function that widens `len` bytes to `4 * len`.
fn widening(name: &str, len: usize) -> String {
    format!(
        "func.func @{name}() -> tensor<{len}xi32> {{
           %w = {}
           %wide = arith.extsi %w : tensor<{len}xi8> to tensor<{len}xi32>
           return %wide : tensor<{len}xi32>
         }}",
        ramp(len, "i8")
    )
}

#[test]
fn growth_is_folded_cheapest_first_across_functions() {
    let text = [widening("a", 300), widening("b", 100), widening("c", 200)].concat();
    let (module, left) = fold(&text, Budget::Bytes(1000));
    assert_eq!(left, [("arith.extsi", Reason::OverBudget(900))]);
    assert_eq!(constant_bytes(module.body()), 300 + 400 + 800);
}

#[test]
fn a_long_chain_that_ends_too_large_stays_but_its_free_branches_fold() {
    let ty = "tensor<100xi32>";
    let mut text = format!(
        "func.func @f() -> {ty} {{
           %w = {}
           %k = {}
           %square = arith.muli %k, %k : {ty}
           %v0 = arith.extsi %w : tensor<100xi8> to {ty}\n",
        ramp(100, "i8"),
        ramp(100, "i32")
    );
    for step in 0..200 {
        let other = if step == 100 { "%square" } else { "%v0" };
        text += &format!("%v{} = arith.addi %v{step}, {other} : {ty}\n", step + 1);
    }
    // With one use more, the widened value is not freed by any fold.
    text += &format!("\"any.op\"(%v0, %square) : ({ty}, {ty}) -> ()\nreturn %v200 : {ty} }}");
    let (module, left) = fold(&text, Budget::Bytes(0));
    assert_eq!(left.len(), 201);
    assert!(left.iter().all(|(_, reason)| matches!(reason, Reason::OverBudget(_))));
    assert!(!module.to_string().contains("arith.muli"));
}

#[test]
fn a_control_function_decides_in_place_of_a_budget() {
    let text = [widening("a", 300), widening("b", 100)].concat();
    let (module, _) = fold(&text, Budget::Control(Box::new(|growth| growth.freed == 300)));
    assert_eq!(constant_bytes(module.body()), 1200 + 100);
}

#[test]
fn slices_that_together_free_their_source_fold_up_to_the_op_that_grows() {
    let text = format!(
        "func.func @f() -> (tensor<100xi8>, tensor<100xi32>) {{
           %w = {}
           %a = tensor.extract_slice %w[0] [100] [1] : tensor<200xi8> to tensor<100xi8>
           %b = tensor.extract_slice %w[100] [100] [1] : tensor<200xi8> to tensor<100xi8>
           %wide = arith.extsi %b : tensor<100xi8> to tensor<100xi32>
           return %a, %wide : tensor<100xi8>, tensor<100xi32>
         }}",
        ramp(200, "i8")
    );
    let (module, left) = fold(&text, Budget::Bytes(0));
    assert_eq!(left, [("arith.extsi", Reason::OverBudget(300))]);
    assert!(!module.to_string().contains("extract_slice"));
    assert_eq!(constant_bytes(module.body()), 200);
}

#[test]
fn a_small_result_folds_through_a_large_value_that_stays() {
    let text = format!(
        "func.func @f() -> (tensor<1000xi64>, i64) {{
           %w = {}
           %at = arith.constant 7 : index
           %wide = arith.extsi %w : tensor<1000xi8> to tensor<1000xi64>
           %one = tensor.extract %wide[%at] : tensor<1000xi64>
           return %wide, %one : tensor<1000xi64>, i64
         }}",
        ramp(1000, "i8")
    );
    let (module, left) = fold(&text, Budget::Bytes(0));
    assert_eq!(left, [("arith.extsi", Reason::OverBudget(7000))]);
    assert!(module.to_string().contains("arith.constant 7 : i64"));
}

#[test]
fn a_resource_that_another_function_uses_is_not_freed() {
    let constant = "%w = arith.constant dense_resource<w> : tensor<100xi8>";
    let blob: String = (0..100).map(|byte| format!("{byte:02X}")).collect();
    let text = format!(
        r#"func.func @plain() -> tensor<100xi8> {{ {constant}  return %w : tensor<100xi8> }}
           func.func @doubled() -> tensor<100xi8> {{
             {constant}
             %sum = arith.addi %w, %w : tensor<100xi8>
             return %sum : tensor<100xi8>
           }}
           {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{blob}" }} }} #-}}"#
    );
    assert_eq!(fold(&text, Budget::Bytes(99)).1, [("arith.addi", Reason::OverBudget(100))]);
    assert_eq!(fold(&text, Budget::Bytes(100)).1, []);
}

#[test]
fn only_the_first_op_that_cannot_fold_has_a_reason() {
    let text = "func.func @f() -> (i8, tensor<2xi8>, i8) {
        %zero = arith.constant 0 : i8
        %undefined = arith.divsi %zero, %zero : i8
        %blocked = arith.addi %undefined, %zero : i8
        %elided = arith.constant dense_resource<__elided__> : tensor<2xi8>
        %unknown = arith.addi %elided, %elided : tensor<2xi8>
        %large = arith.constant 1.0e3 : f32
        %poison = arith.fptosi %large : f32 to i8
        return %blocked, %unknown, %poison : i8, tensor<2xi8>, i8
    }";
    let (module, left) = fold(text, Budget::Unlimited);
    assert_eq!(module.to_string(), parse(text).to_string());
    let reasons: String = left.iter().map(|(name, reason)| format!("{name}: {reason}\n")).collect();
    assert_snapshot!(reasons, @"
    arith.divsi: undefined: division by zero
    arith.addi: an operand is elided, or is not dense numbers
    arith.fptosi: undefined: an element does not convert
    ");
}

#[test]
fn poison_that_is_overwritten_does_not_stop_a_fold() {
    let text = "func.func @f() -> tensor<1xi8> {
        %empty = tensor.empty() : tensor<1xi8>
        %at = arith.constant 0 : index
        %five = arith.constant 5 : i8
        %full = tensor.insert %five into %empty[%at] : tensor<1xi8>
        return %full : tensor<1xi8>
    }";
    assert_snapshot!(fold(text, Budget::Bytes(0)).0, @"
    module {
      func.func @f() -> tensor<1xi8> {
        %cst = arith.constant dense<5> : tensor<1xi8>
        return %cst : tensor<1xi8>
      }
    }
    ");
}

#[test]
fn a_loop_on_constants_folds_and_one_that_faults_is_folded_inside() {
    let text = "func.func @f() -> (index, index) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c5 = arith.constant 5 : index
        %sum = scf.for %i = %c0 to %c5 step %c1 iter_args(%so_far = %c0) -> index {
            %next = arith.addi %so_far, %i : index
            scf.yield %next : index
        }
        %bad = scf.for %i = %c0 to %c5 step %c1 iter_args(%so_far = %c0) -> index {
            %six = arith.addi %c5, %c1 : index
            %next = arith.divui %six, %i : index
            scf.yield %next : index
        }
        return %sum, %bad : index, index
    }";
    assert_snapshot!(fold(text, Budget::Bytes(0)).0, @"
    module {
      func.func @f() -> (index, index) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c5 = arith.constant 5 : index
        %c10 = arith.constant 10 : index
        %0 = scf.for %arg0 = %c0 to %c5 step %c1 iter_args(%arg1 = %c0) -> (index) {
          %c6 = arith.constant 6 : index
          %1 = arith.divui %c6, %arg0 : index
          scf.yield %1 : index
        }
        return %c10, %0 : index, index
      }
    }
    ");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn no_pass_grows_a_module_past_its_budget(lens in prop::collection::vec(65..400usize, 1..6), limit in 0..3000u64) {
        let text: String = lens.iter().enumerate().map(|(n, &len)| widening(&format!("f{n}"), len)).collect();
        let (mut module, mut budget) = (parse(&text), Budget::Bytes(limit));
        let before = constant_bytes(module.body());
        let report = fold_constants(module.body_mut(), &FoldOptions::default(), &mut budget);
        canonicalize(module.body_mut(), &RewriteOptions::default(), &mut budget).unwrap();
        let growth = constant_bytes(module.body()) - before;
        prop_assert!(growth <= limit);
        for left in report.left {
            prop_assert!(matches!(left.reason, Reason::OverBudget(bytes) if growth + bytes > limit));
        }
    }
}
