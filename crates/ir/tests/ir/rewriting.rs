//! What the rewriter guarantees for any rule.

use foldir_ir::{ExtraRule, Growth, RewriteOptions, Rewriter, require};
use insta::assert_snapshot;

use crate::toy::parse;

fn rewritten(
    text: &str,
    options: &RewriteOptions,
    mut allow: impl FnMut(Growth) -> bool,
) -> String {
    let mut module = parse(text);
    for function in module.body_mut().nested_mut() {
        Rewriter::new(options).run(function, &mut allow).unwrap();
    }
    module.verify().unwrap();
    module.to_string()
}

fn simplified(text: &str) -> String {
    rewritten(text, &RewriteOptions::default(), |_| true)
}

const SUMS: &str = "func.func @f(%x: i8) -> (i8, i8) {
    %a = toy.constant 1 : i8
    %unused = toy.add %x, %x : i8
    %b = toy.add %a, %a : i8
    %c = toy.add %b, %x : i8
    %two = toy.constant 2 : i8
    return %c, %two : i8, i8
}";

#[test]
fn constants_fold_merge_and_move_right() {
    assert_snapshot!(simplified(SUMS), @"
    module {
      func.func @f(%arg0: i8) -> (i8, i8) {
        %0 = toy.constant 2 : i8
        %1 = toy.add %arg0, %0 : i8
        return %1, %0 : i8, i8
      }
    }
    ");
}

#[test]
fn a_rule_can_be_disabled_by_name() {
    let options = RewriteOptions { disabled: vec!["fold_constants".into()], ..Default::default() };
    assert_eq!(rewritten(SUMS, &options, |_| true).matches("toy.add").count(), 2);
}

#[test]
fn constants_do_not_leave_an_unknown_op() {
    let text = r#"func.func @f() {
        "other.loop"() ({
            "other.work"() : () -> ()
            %a = toy.constant 1 : i8
            "other.use"(%a) : (i8) -> ()
        }) : () -> ()
        return
    ^unreachable:
        return
    }"#;
    assert_snapshot!(simplified(text), @r#"
    module {
      func.func @f() {
        "other.loop"() ({
          %0 = toy.constant 1 : i8
          "other.work"() : () -> ()
          "other.use"(%0) : (i8) -> ()
        }) : () -> ()
        return
      }
    }
    "#);
}

#[test]
fn a_fold_that_a_user_would_reject_is_withheld() {
    let text = "func.func @f() {
        %a = toy.constant -1 : index
        %b = toy.add %a, %a : index
        toy.positive %b
        return
    }";
    assert_eq!(simplified(text), parse(text).to_string());
}

#[test]
fn growth_is_weighed_against_the_constants_that_die() {
    let text = "func.func @f() -> tensor<200xi32> {
        %a = toy.constant dense<[1, 2]> : tensor<2xi32>
        %b = toy.repeat %a : tensor<2xi32> to tensor<200xi32>
        return %b : tensor<200xi32>
    }";
    let mut asked = Vec::new();
    let refuse = |growth: Growth| {
        asked.push((growth.op.name(), growth.added, growth.freed));
        false
    };
    assert_eq!(rewritten(text, &RewriteOptions::default(), refuse), parse(text).to_string());
    assert_eq!(asked, [("toy.repeat", 800, 8)]);
    assert!(!simplified(text).contains("toy.repeat"));
}

#[test]
fn a_large_result_of_a_resource_is_a_resource() {
    let text = r#"func.func @f() -> tensor<200xi16> {
        %a = toy.constant dense_resource<w> : tensor<2xi16>
        %b = toy.repeat %a : tensor<2xi16> to tensor<200xi16>
        return %b : tensor<200xi16>
    }
    {-# dialect_resources: { builtin: { w: "0x0200000001000200" } } #-}"#;
    let output = simplified(text);
    assert!(output.contains(&format!("w_folded: \"0x02000000{}\"", "01000200".repeat(100))));
    assert!(!output.contains("w: "));
}

#[test]
fn a_rule_that_never_settles_is_reported() {
    let mut module = parse("func.func @f() { toy.restless  return }");
    let error = Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut()).unwrap_err();
    assert_snapshot!(error.message(), @"'toy.restless' is rewritten without end, last by the rule start_over");
}

#[test]
fn a_cycle_in_a_graph_region_is_left_alone() {
    let text = r#"%a = toy.add %a, %a : i8  "other.use"(%a) : (i8) -> ()"#;
    let mut module = parse(text);
    Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut()).unwrap();
    assert_eq!(module.to_string(), parse(text).to_string());
}

#[test]
fn closing_the_gaps_in_a_large_body_changes_nothing() {
    let with_dead_ops = |count| {
        let dead = |name| {
            String::from_iter((0..count).map(|n| format!("%{name}{n} = toy.add %x, %x : i8\n")))
        };
        let [a, b, c] = ["a", "b", "c"].map(dead);
        let text = format!(
            r#"func.func @f(%x: i8) -> i8 {{
              {a} %one = toy.constant 1 : i8 loc("one")
              "other.branch"(%one)[^next] {{note = 3}} : (i8) -> () loc("branch")
            ^next:
              %two = toy.add %one, %one : i8 loc("two")
              "other.nest"() ({{ {b} "other.use"(%two, %x) : (i8, i8) -> () loc("use") }}) : () -> () loc("nest")
              %sum = toy.add %two, %x : i8 loc("sum")  {c}
              return %sum : i8 loc("end")
            }}"#
        );
        let mut module = parse(&text);
        Rewriter::new(&RewriteOptions::default()).run_all(module.body_mut()).unwrap();
        module.verify().unwrap();
        let function = module.body().nested().next().unwrap();
        let mut locations = Vec::new();
        function.walk(|op| locations.push(op.origin().location));
        (function.op_id_bound(), module.to_string(), locations)
    };
    assert_eq!(with_dead_ops(25_000), with_dead_ops(0));
}

#[test]
fn an_edit_that_leaves_an_op_invalid_is_an_error_that_names_its_rule() {
    let rule = ExtraRule::for_any_op("drop_operands", |op, rewrite| {
        require(op.name() == "toy.add" && op.operands().len() == 2)?;
        let id = op.id();
        rewrite.edit(move |body| body.set_operands(id, &[]))
    });
    let options = RewriteOptions { extra_rules: vec![rule], ..Default::default() };
    let mut module =
        parse("func.func @f(%x: i8) -> i8 { %y = toy.add %x, %x : i8  return %y : i8 }");
    let error = Rewriter::new(&options).run_all(module.body_mut()).unwrap_err();
    assert!(error.message().starts_with("after the rule drop_operands, 'toy.add'"), "{error}");
}
