//! What the default budget pays for, what a resource costs, and the limits of a whole run.

use foldir_numeric::Fault;
use foldir_passes::{Budget, Reason, constant_bytes};

use crate::{fold, ramp};

fn resource(len: usize) -> String {
    let blob: String = (0..len).map(|index| format!("{:02X}", index % 100)).collect();
    format!(r#"{{-# dialect_resources: {{ builtin: {{ w: "0x01000000{blob}" }} }} #-}}"#)
}

/// A function that doubles the resource of 1,000 bytes.
fn doubling(name: &str) -> String {
    format!(
        "func.func @{name}() -> tensor<1000xi8> {{
           %w = arith.constant dense_resource<w> : tensor<1000xi8>
           %sum = arith.addi %w, %w : tensor<1000xi8>
           return %sum : tensor<1000xi8>
         }}\n"
    )
}

#[test]
fn the_default_budget_pays_for_neither_widening_nor_repeating() {
    let text = format!(
        r#"func.func @f() -> (tensor<100xf32>, tensor<400xi8>, tensor<100xi8>, tensor<100xi8>) {{
             %w = {}
             %wide = arith.sitofp %w : tensor<100xi8> to tensor<100xf32>
             %scaled = arith.mulf %wide, %wide : tensor<100xf32>
             %four = tosa.const_shape {{values = dense<4> : tensor<1xindex>}} : () -> !tosa.shape<1>
             %tiled = tosa.tile %w, %four : (tensor<100xi8>, !tosa.shape<1>) -> tensor<400xi8>
             %copy = arith.addi %w, %w : tensor<100xi8>
             return %scaled, %tiled, %copy, %w
               : tensor<100xf32>, tensor<400xi8>, tensor<100xi8>, tensor<100xi8>
           }}"#,
        ramp(100, "i8")
    );
    let left = |budget| Vec::from_iter(fold(&text, budget).1.into_iter().map(|left| left.0));
    assert_eq!(left(Budget::for_constant_bytes(100)), ["arith.sitofp", "arith.mulf", "tosa.tile"]);
    assert_eq!(left(Budget::Bytes(1000)), [""; 0]);
}

#[test]
fn a_resource_that_any_attribute_names_is_not_freed() {
    let named = "dense_resource<w> : tensor<1000xi8>";
    for holder in [
        format!("module attributes {{t.kept = [{named}]}} {{ {} }}", doubling("f")),
        format!(r#"{} "other.op"() {{kept = {{inner = {named}}}}} : () -> ()"#, doubling("f")),
        format!(r#"{} "other.op"() {{kept = #other.weights<{named}>}} : () -> ()"#, doubling("f")),
    ] {
        let (module, left) = fold(&format!("{holder}\n{}", resource(1000)), Budget::Bytes(0));
        assert_eq!(left, [("arith.addi", Reason::OverBudget(1000))], "{holder}");
        assert_eq!(constant_bytes(module.body()), 1000);
    }
}

#[test]
fn the_same_fold_of_one_resource_is_stored_once() {
    let text = ["a", "b", "c"].map(doubling).concat() + &resource(1000);
    let (module, left) = fold(&text, Budget::Bytes(0));
    assert_eq!((left, constant_bytes(module.body())), (vec![], 1000));
    assert_eq!(module.to_string().matches("dense_resource<w_folded>").count(), 3);
}

#[test]
fn a_result_with_a_dynamic_extent_folds_to_a_static_constant_for_users_that_accept_one() {
    let text = r#"func.func @f(%x: tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>) {
        %c = "tosa.const"() <{values = dense<[[1.0, 2.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
        %a = tosa.abs %c : (tensor<1x2xf32>) -> tensor<?x2xf32>
        %r = tosa.add %x, %a : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
        return %r, RETURNED : tensor<?x2xf32>, tensor<?x2xf32>
    }"#;
    for (returned, casts) in [("%x", 0), ("%a", 1)] {
        let result = fold(&text.replace("RETURNED", returned), Budget::Bytes(0)).0.to_string();
        assert!(result.contains("(tensor<?x2xf32>, tensor<1x2xf32>)") && !result.contains("abs"));
        assert_eq!(result.matches("tensor.cast").count(), casts);
    }
}

#[test]
fn a_quantized_constant_folds_through_ops_of_the_tensor_dialect() {
    let text = r#"!q = !quant.uniform<i8:f32, 0.125:-3>
    func.func @f() -> tensor<2x!q> {
        %c = "tosa.const"() <{values = dense<[[-7, 0], [64, 9]]> : tensor<2x2xi8>}> : () -> tensor<2x2x!q>
        %flat = tensor.collapse_shape %c [[0, 1]] : tensor<2x2x!q> into tensor<4x!q>
        %part = tensor.extract_slice %flat[1] [2] [1] : tensor<4x!q> to tensor<2x!q>
        return %part : tensor<2x!q>
    }"#;
    let (module, left) = fold(text, Budget::Bytes(0));
    assert!(left.is_empty() && module.to_string().contains("dense<[0, 64]>"), "{module}");
}

#[test]
fn an_unknown_op_on_values_that_are_known_is_listed() {
    let text = r#"func.func @f(%x: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
        %w = arith.constant dense<[1, 2]> : tensor<2xi8>
        %e = tensor.empty() : tensor<2xi8>
        %r = "other.flip"(%w, %e) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
        %s = "other.flop"(%x, %e) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
        return %r, %s : tensor<2xi8>, tensor<2xi8>
    }"#;
    let unknown = Reason::Fault(Fault::unsupported("foldir does not know this op"));
    assert_eq!(fold(text, Budget::Unlimited).1, [("other.flip", unknown)]);
}
