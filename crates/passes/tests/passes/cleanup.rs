//! `cse` and `symbol_dce`.

use foldir_ir::RewriteOptions;
use foldir_passes::{Budget, canonicalize, cse, symbol_dce};
use insta::assert_snapshot;

use crate::parse;

#[test]
fn cse_merges_only_what_is_pure_equal_and_dominated() {
    let mut module = parse(
        r#"func.func @f(%x: i8, %y: i8, %c: i1) {
            %sum = arith.addi %x, %y : i8
            %swapped = arith.addi %y, %x : i8
            %flagged = arith.addi %x, %y overflow<nsw> : i8
            "other.use"(%sum, %swapped, %flagged) : (i8, i8, i8) -> ()
            "other.maybe_isolated"() ({
                %inner = arith.addi %x, %y : i8
                "other.use"(%inner) : (i8) -> ()
            }) : () -> ()
            cf.cond_br %c, ^left, ^right
        ^left:
            %again = arith.addi %x, %y : i8
            %left = arith.subi %again, %y : i8
            "other.use"(%left) : (i8) -> ()
            return
        ^right:
            %right = arith.subi %sum, %y : i8
            "other.use"(%right) : (i8) -> ()
            return
        }"#,
    );
    cse(module.body_mut());
    assert_snapshot!(module, @r#"
    module {
      func.func @f(%arg0: i8, %arg1: i8, %arg2: i1) {
        %0 = arith.addi %arg0, %arg1 : i8
        %1 = arith.addi %arg0, %arg1 overflow<nsw> : i8
        "other.use"(%0, %0, %1) : (i8, i8, i8) -> ()
        "other.maybe_isolated"() ({
          %4 = arith.addi %arg0, %arg1 : i8
          "other.use"(%4) : (i8) -> ()
        }) : () -> ()
        cf.cond_br %arg2, ^bb1, ^bb2
      ^bb1:  // pred: ^bb0
        %2 = arith.subi %0, %arg1 : i8
        "other.use"(%2) : (i8) -> ()
        return
      ^bb2:  // pred: ^bb0
        %3 = arith.subi %0, %arg1 : i8
        "other.use"(%3) : (i8) -> ()
        return
      }
    }
    "#);
}

#[test]
fn cse_compares_regions() {
    let branch = |name: &str, op: &str| {
        format!(
            "%{name} = scf.if %c -> i8 {{ %v = arith.{op} %x, %x : i8  scf.yield %v : i8 }}
             else {{ scf.yield %x : i8 }}\n"
        )
    };
    let ifs = [branch("a", "addi"), branch("b", "addi"), branch("d", "muli")].concat();
    let mut module = parse(&format!(
        "func.func @f(%c: i1, %x: i8) -> (i8, i8, i8) {{ {ifs} return %a, %b, %d : i8, i8, i8 }}"
    ));
    cse(module.body_mut());
    assert!(module.to_string().contains("return %0, %0, %1 :"));
}

#[test]
fn symbol_dce_keeps_what_a_public_symbol_leads_to() {
    let mut module = parse(
        r#"func.func @main() attributes {other.hint = #other.refers<@hinted>} {
             call @used() : () -> ()
             "other.launch"() {kernel = @inner::@kernel} : () -> ()
             return
           }
           func.func private @used()
           func.func private @hinted()
           func.func private @ping() { call @pong() : () -> ()  return }
           func.func private @pong() { call @ping() : () -> ()  return }
           module @inner {
             func.func nested @kernel()
             func.func private @forgotten()
           }"#,
    );
    symbol_dce(module.body_mut());
    let mut names = Vec::new();
    module
        .body()
        .walk_all(&mut |op| names.extend(op.symbol_name().map(|name| name.to_string_lossy())));
    assert_eq!(names, ["main", "used", "hinted", "inner", "kernel"]);
}

#[test]
fn constants_that_differ_in_one_element_merge_only_with_their_equals() {
    let constant = |(index, odd_one): (usize, i32)| {
        let mut values = vec![1; 4096];
        values[1234] = odd_one;
        format!(
            "%k{index} = arith.constant dense<{values:?}> : tensor<4096xi32>
                 \"other.use\"(%k{index}) : (tensor<4096xi32>) -> ()\n"
        )
    };
    let constants: String = [2, 3, 4, 3, 2, 4].into_iter().enumerate().map(constant).collect();
    let mut merged = parse(&format!("func.func @f() {{ {constants} return }}"));
    let mut hoisted = merged.clone();
    cse(merged.body_mut());
    canonicalize(hoisted.body_mut(), &RewriteOptions::default(), &mut Budget::Unlimited).unwrap();
    for module in [merged, hoisted] {
        assert_eq!(module.to_string().matches("arith.constant").count(), 3);
    }
}
