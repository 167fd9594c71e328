//! Constants and liveness through branches and loops, and hoisting out of loops.

use foldir_passes::{Budget, hoist_loop_invariants, propagate_constants, remove_dead_values};
use insta::assert_snapshot;

use crate::{after, simplified};

fn propagated(text: &str) -> String {
    after(text, |body| _ = propagate_constants(body, &mut Budget::Unlimited))
}

#[test]
fn a_value_that_every_trip_keeps_is_constant() {
    let text = "func.func @f(%n: i32) -> i32 {
        %one = arith.constant 1 : i32
        cf.br ^loop(%one, %n : i32, i32)
    ^loop(%same: i32, %left: i32):
        %square = arith.muli %same, %same : i32
        %fewer = arith.subi %left, %one : i32
        %go = arith.cmpi sgt, %fewer, %square : i32
        cf.cond_br %go, ^loop(%square, %fewer : i32, i32), ^done
    ^done:
        return %square : i32
    }";
    let result = propagated(text);
    assert!(result.contains("return %c1_i32") && !result.contains("muli"), "{result}");
    assert!(result.contains("arith.subi"), "{result}");
}

#[test]
fn a_branch_that_cannot_run_adds_nothing() {
    let text = "func.func @f(%x: i32, %n: index) -> i32 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %zero = arith.constant 0 : i32
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %zero) -> i32 {
          %is_zero = arith.cmpi eq, %a, %zero : i32
          %next = scf.if %is_zero -> i32 { scf.yield %a : i32 } else { scf.yield %x : i32 }
          scf.yield %next : i32
        }
        return %r : i32
    }";
    assert!(propagated(text).contains("return %c0_i32"));
}

#[test]
fn a_cycle_in_a_graph_region_is_no_constant() {
    let text = r#"%one = arith.constant 1 : i32
        %cycle = arith.addi %cycle, %one : i32
        %c = "other.flag"() : () -> i1
        %r = scf.if %c -> i32 { scf.yield %one : i32 } else { scf.yield %cycle : i32 }
        "other.use"(%r) : (i32) -> ()"#;
    assert!(propagated(text).contains(r#""other.use"(%2)"#));
}

#[test]
fn weights_enter_a_branch_whose_argument_is_less_static() {
    let text = r#"func.func @f(%c: tensor<i1>, %x: tensor<2xi32>) -> tensor<2xi32> {
        %w = "tosa.const"() <{values = dense<[-1, 2]> : tensor<2xi32>}> : () -> tensor<2xi32>
        %r = tosa.cond_if %c (%a = %w) : tensor<i1> (tensor<2xi32>) -> tensor<2xi32> {
        ^bb0(%a: tensor<?xi32>):
          %t = tosa.abs %a : (tensor<?xi32>) -> tensor<?xi32>
          %u = tosa.maximum %t, %x : (tensor<?xi32>, tensor<2xi32>) -> tensor<2xi32>
          tosa.yield %u : tensor<2xi32>
        } else {
        ^bb0(%a: tensor<?xi32>):
          tosa.yield %x : tensor<2xi32>
        }
        return %r : tensor<2xi32>
    }"#;
    let result = simplified(text);
    assert!(result.contains("dense<[1, 2]>"), "{result}");
    assert!(!result.contains("tosa.abs") && !result.contains("tensor.cast"), "{result}");
}

#[test]
fn a_constant_condition_picks_a_branch_of_tosa() {
    let text = r#"func.func @f(%x: tensor<7xf32>) -> tensor<7xf32> {
        %no = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
        %r = tosa.cond_if %no (%a = %x) : tensor<i1> (tensor<7xf32>) -> tensor<7xf32> {
        ^bb0(%a: tensor<7xf32>):
          tosa.yield %a : tensor<7xf32>
        } else {
        ^bb0(%a: tensor<?xf32>):
          %e = tosa.abs %a : (tensor<?xf32>) -> tensor<7xf32>
          tosa.yield %e : tensor<7xf32>
        }
        %s = tosa.while_loop (%a = %r) : (tensor<7xf32>) -> tensor<7xf32> {
          tosa.yield %no : tensor<i1>
        } do {
        ^bb0(%a: tensor<7xf32>):
          %f = tosa.floor %a : (tensor<7xf32>) -> tensor<7xf32>
          tosa.yield %f : tensor<7xf32>
        }
        return %s : tensor<7xf32>
    }"#;
    assert_snapshot!(simplified(text), @r"
    module {
      func.func @f(%arg0: tensor<7xf32>) -> tensor<7xf32> {
        %0 = tosa.abs %arg0 : (tensor<7xf32>) -> tensor<7xf32>
        return %0 : tensor<7xf32>
      }
    }
    ");
}

#[test]
fn a_carried_value_that_only_feeds_itself_goes() {
    let text =
        "func.func @f(%n: tensor<i1>, %live: tensor<f32>, %idle: tensor<f32>) -> tensor<f32> {
        %r:3 = tosa.while_loop (%go = %n, %a = %live, %b = %idle)
            : (tensor<i1>, tensor<f32>, tensor<f32>) -> (tensor<i1>, tensor<f32>, tensor<f32>) {
          tosa.yield %go : tensor<i1>
        } do {
        ^bb0(%go: tensor<i1>, %a: tensor<f32>, %b: tensor<f32>):
          %stop = tosa.logical_not %go : (tensor<i1>) -> tensor<i1>
          %c = tosa.sigmoid %a : (tensor<f32>) -> tensor<f32>
          %d = tosa.tanh %b : (tensor<f32>) -> tensor<f32>
          tosa.yield %stop, %c, %d : tensor<i1>, tensor<f32>, tensor<f32>
        }
        return %r#1 : tensor<f32>
    }";
    let result = after(text, |body| _ = remove_dead_values(body));
    assert!(result.contains("%0:2 = tosa.while_loop") && !result.contains("tanh"), "{result}");
}

#[test]
fn a_yield_of_tosa_keeps_one_value() {
    let text = "tosa.variable @state : tensor<f32>
    func.func @f(%c: tensor<i1>, %x: tensor<f32>) {
        %r:2 = tosa.cond_if %c : tensor<i1> -> (tensor<f32>, tensor<f32>) {
          tosa.variable_write @state, %x : tensor<f32>
          tosa.yield %x, %x : tensor<f32>, tensor<f32>
        } else {
          tosa.yield %x, %x : tensor<f32>, tensor<f32>
        }
        return
    }";
    let result = after(text, |body| _ = remove_dead_values(body));
    assert_eq!(result.matches("tosa.yield %arg1 : tensor<f32>").count(), 2, "{result}");
}

#[test]
fn thousands_of_carried_values_settle() {
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..1200).map(item)).join(", ");
    let (starts, types) = (list(&|i| format!("%a{i} = %z")), list(&|_| "i32".into()));
    let before = |i: usize| i.checked_sub(1).map_or("%z".into(), |i| format!("%a{i}"));
    let sums: String =
        (0..1200).map(|i| format!("%m{i} = arith.addi %a{i}, {} : i32\n", before(i))).collect();
    let text = format!(
        "func.func @f(%n: index) -> i32 {{
           %c1 = arith.constant 1 : index
           %z = arith.constant 0 : i32
           %r:1200 = scf.for %i = %c1 to %n step %c1 iter_args({starts}) -> ({types}) {{
             {sums} scf.yield {} : {types}
           }}
           return %r#1199 : i32
         }}",
        list(&|i| format!("%m{i}"))
    );
    assert!(simplified(&text).contains("return %c0_i32"));
}

#[test]
fn what_can_be_undefined_leaves_only_a_loop_that_is_sure_to_run_it() {
    let ops_in_loop = |upper: &str, guard: &str| {
        let text = format!(
            r#"func.func @f(%x: i32, %y: i32, %n: index, %ok: i1) {{
                 %c1 = arith.constant 1 : index
                 %c9 = arith.constant 9 : index
                 scf.for %i = %c1 to {upper} step %c1 {{
                   {guard}
                   %sum = arith.addi %x, %y : i32
                   %ratio = arith.divui %sum, %y : i32
                   %next = arith.addi %i, %c1 : index
                   "other.use"(%ratio, %next) : (i32, index) -> ()
                 }}
                 return
               }}"#
        );
        let result = after(&text, |body| _ = hoist_loop_invariants(body));
        let inside = result.split_once("scf.for").unwrap().1;
        ["arith.addi", "arith.divui"].map(|name| inside.matches(name).count())
    };
    assert_eq!(ops_in_loop("%c9", ""), [1, 0]);
    assert_eq!(ops_in_loop("%n", ""), [1, 1]);
    assert_eq!(ops_in_loop("%c9", r#"cf.assert %ok, "y is not 0""#), [1, 1]);
}

/// A chain of `links`, in which `link` writes `%e{i + 1}` from `%e{i}`.
fn chain(links: usize, start: &str, link: impl Fn(usize) -> String) -> String {
    let links_text: String = (0..links).map(link).collect();
    simplified(&format!(
        "func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {{
           %c0 = arith.constant 0 : index
           %k = arith.constant dense<[3, 5]> : tensor<2xi32>
           %limit = arith.constant 1000000 : i32
           %e0 = {start} : tensor<2xi32>
           {links_text} return %e{links} : tensor<2xi32>
         }}"
    ))
}

#[test]
fn a_chain_that_alternates_between_evaluation_and_rules_folds_to_its_end() {
    let result = chain(3000, "arith.constant dense<[1, 40]>", |i| {
        format!(
            "%n{i} = tosa.add %e{i}, %k : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
             %v{i} = tensor.extract %n{i}[%c0] : tensor<2xi32>
             %b{i} = arith.cmpi slt, %v{i}, %limit : i32
             %e{} = arith.select %b{i}, %n{i}, %x : tensor<2xi32>\n",
            i + 1
        )
    });
    assert!(result.contains("dense<[9001, 15040]>") && !result.contains("select"), "{result}");
}

#[test]
fn a_chain_that_alternates_between_merging_and_rules_folds_to_its_end() {
    let result = chain(3000, "arith.muli %x, %x", |i| {
        format!(
            "%a{i} = arith.muli %e{i}, %x : tensor<2xi32>
             %b{i} = arith.muli %e0, %x : tensor<2xi32>
             %d{i} = arith.subi %a{i}, %b{i} : tensor<2xi32>
             %e{} = arith.addi %e0, %d{i} : tensor<2xi32>\n",
            i + 1
        )
    });
    assert_eq!(result.matches("arith.").count(), 1, "{result}");
}
