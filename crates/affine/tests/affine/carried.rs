//! Loops, conditions and memory ops: their syntax, verifiers and effects.

use foldir_passes::{Budget, Inline, Pass, cse};
use foldir_testing::{
    assert_round_trips, canonicalize, canonicalized, function, listing, parse, refusal,
};

const ARGUMENTS: &str = "%arg0: memref<8xf32>, %arg1: index, %arg2: f32, %arg3: i1";

#[test]
fn each_op_is_written_as_it_is_read() {
    assert_round_trips(
        ARGUMENTS,
        r#"%0 = affine.load %arg0[%arg1 * 2 + 1] : memref<8xf32>
        affine.store %0, %arg0[symbol(%arg1)] : memref<8xf32>
        %1 = affine.vector_load %arg0[0] : memref<8xf32>, vector<4xf32>
        affine.vector_store %1, %arg0[4] : memref<8xf32>, vector<4xf32>
        affine.prefetch %arg0[%arg1], write, locality<3>, instr : memref<8xf32>
        affine.dma_start %arg0[0], %arg0[%arg1], %arg0[7], %arg1, %arg1, %arg1 : memref<8xf32>, memref<8xf32>, memref<8xf32>
        affine.dma_wait %arg0[7], %arg1 : memref<8xf32>
        %2 = affine.for %arg4 = -1 to %arg1 step 2 iter_args(%arg5 = %arg2) -> (f32) {
        affine.yield %arg5 : f32
        }
        %3 = affine.parallel (%arg4, %arg5) = (0, max(%arg1, 2)) to (min(symbol(%arg1), 4), %arg1 + 1) step (2, 1) reduce ("addf") -> (f32) {
        affine.yield %arg2 : f32
        }"#,
    );
}

#[test]
fn invalid_ops_are_refused() {
    let in_loop = |op| format!("affine.for %i = 0 to 4 {{ %j = arith.muli %i, %i : index  {op} }}");
    for (ops, why) in [
        (in_loop("affine.load %arg0[%j] : memref<8xf32>"), "operand #1 as a dimension"),
        (in_loop("affine.load %arg0[symbol(%i)] : memref<8xf32>"), "operand #1 as a symbol"),
        (in_loop("affine.for %k = 0 to %i { }"), "operand #0 as a symbol"),
        (in_loop("affine.if affine_set<(d0) : (d0 >= 0)>(%j) { }"), "operand #0 as a dimension"),
        (in_loop("affine.apply affine_map<()[s0] -> (s0)>()[%i]"), "operand #0 as a symbol"),
        (in_loop("affine.yield %j : index"), "ends with affine.yield of []"),
        ("affine.load %arg0[0, 0] : memref<8xf32>".into(), "a subscript for each dimension"),
        ("affine.for %i = 0 to affine_map<() -> (1, 2)>() { }".into(), "after 'min'"),
        ("affine.parallel (%i) = (0, 0) to (1) { }".into(), "as many bounds"),
        ("affine.dma_wait %arg0[0], %arg1, %arg1 : memref<8xf32>".into(), "number of elements"),
    ] {
        let message = refusal(&function(ARGUMENTS, &format!("{ops} func.return")));
        assert!(message.contains(why), "{message}");
    }
}

#[test]
fn loads_merge_unless_a_write_may_come_between() {
    let load = "affine.load %arg0[0] : memref<8xf32>";
    let store = "affine.store %arg2, %arg0[%arg1] : memref<8xf32>";
    for (between, loads) in [("", 1), (store, 2)] {
        let body = format!(
            "%a = {load}  affine.for %i = 0 to 4 {{ {between} }}  %b = {load}  return %a, %b : f32, f32"
        );
        let mut module = parse(&function(ARGUMENTS, &body));
        cse(module.body_mut());
        assert_eq!(listing(&module).matches("affine.load").count(), loads);
    }
}

#[test]
fn a_loop_goes_if_it_only_reads() {
    let left = |op| canonicalized(ARGUMENTS, &format!("affine.for %i = 0 to 4 {{ {op} }} return"));
    assert_eq!(left("affine.load %arg0[%i] : memref<8xf32>"), "return");
    assert!(left("affine.store %arg2, %arg0[%i] : memref<8xf32>").contains("affine.store"));
}

#[test]
fn no_rule_takes_a_symbol_away() {
    let body = r#"
        %n = scf.if %arg3 -> index {
          %own = "t.size"(%arg2) : (f32) -> index
          scf.yield %own : index
        } else {
          scf.yield %arg1 : index
        }
        scf.if %arg3 {
          %m = arith.muli %n, %n : index
          affine.store %arg2, %arg0[%m] : memref<8xf32>
        }
        return"#;
    let module = canonicalize(&function(ARGUMENTS, body));
    assert_eq!(listing(&module).matches("scf.if").count(), 2);
}

#[test]
fn a_function_with_symbols_is_inlined_only_directly_into_another() {
    let call = |index| {
        format!("func.call @set(%arg0, {index}, %arg2) : (memref<8xf32>, index, f32) -> ()")
    };
    let body = format!("{}  affine.for %i = 0 to 4 {{ {} }}  return", call("%arg1"), call("%i"));
    let mut module = parse(&format!(
        "func.func private @set(%m: memref<8xf32>, %n: index, %x: f32) {{
           affine.store %x, %m[symbol(%n)] : memref<8xf32>
           return
         }} {}",
        function(ARGUMENTS, &body)
    ));
    Inline::default().run(module.body_mut(), &mut Budget::Unlimited).unwrap();
    module.verify().unwrap();
    assert_eq!(listing(&module).matches("call @set").count(), 1);
}
