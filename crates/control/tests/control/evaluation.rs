//! What the ops compute.

use foldir_numeric::Fault;
use foldir_testing::{canonicalize, parse, run, with_index_width};

/// The elements of `%r`, of type `ty`, after `ops`.
fn elements(ty: &str, ops: &str) -> Result<Vec<i64>, Fault> {
    let module = parse(&format!("func.func @main() -> {ty} {{ {ops}  return %r : {ty} }}"));
    Ok(run(&module, &[])?[0].iter().map(|bits| bits.to_i64().unwrap()).collect())
}

/// How often an `i8` loop runs.
fn trips(kind: &str, [lower, upper, step]: [i32; 3]) -> Result<Vec<i64>, Fault> {
    let ops = format!(
        "%lower = arith.constant {lower} : i8  %upper = arith.constant {upper} : i8
         %step = arith.constant {step} : i8  %zero = arith.constant 0  %one = arith.constant 1
         %r = scf.for {kind} %i = %lower to %upper step %step iter_args(%n = %zero) -> i64 : i8 {{
           %next = arith.addi %n, %one : i64
           scf.yield %next : i64
         }}"
    );
    elements("i64", &ops)
}

#[test]
fn a_counter_does_not_wrap() {
    assert_eq!(trips("", [-100, 127, 100]), Ok(vec![3]));
    assert_eq!(trips("unsigned", [100, 255, 100]), Ok(vec![2]));
    assert_eq!(trips("", [100, 255, 100]), Ok(vec![0]));
    assert!(matches!(trips("", [0, 9, -1]), Err(Fault::Undefined(_))));
}

#[test]
fn deciding_on_poison_or_failing_an_assertion_is_undefined() {
    for ops in [
        "%r = ub.poison : i1  cf.cond_br %r, ^a, ^a  ^a:",
        "%r = ub.poison : i1  scf.if %r { }",
        "%r = arith.constant false  cf.assert %r, \"no\"",
    ] {
        assert!(matches!(elements("i1", ops), Err(Fault::Undefined(_))), "{ops}");
    }
}

#[test]
fn an_endless_loop_meets_the_limit() {
    let ops =
        "%r = arith.constant true  scf.while : () -> () { scf.condition(%r) } do { scf.yield }";
    assert!(matches!(elements("i1", ops), Err(Fault::Limit(_))));
}

#[test]
fn forall_keeps_every_write() {
    let ops = "
        %zeros = arith.constant dense<0> : tensor<2x4xindex>
        %r = scf.forall (%i, %j) = (0, 0) to (2, 4) step (1, 2) shared_outs(%out = %zeros) -> tensor<2x4xindex> {
          %sum = arith.addi %i, %j : index
          %own = tensor.splat %sum : tensor<1x1xindex>
          %nine = arith.constant dense<9> : tensor<1x2xindex>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %nine into %out[%i, %j] [1, 2] [1, 1] : tensor<1x2xindex> into tensor<2x4xindex>
            tensor.parallel_insert_slice %own into %out[%i, %j] [1, 1] [1, 1] : tensor<1x1xindex> into tensor<2x4xindex>
          }
        }";
    assert_eq!(elements("tensor<2x4xindex>", ops), Ok(vec![0, 9, 2, 9, 1, 9, 3, 9]));
}

#[test]
fn an_index_has_the_width_of_the_data_layout() {
    let function = "func.func @main() -> (index, index) {
        %least = arith.constant -2147483648 : index  %near = arith.constant 2147483632 : index
        %c0 = arith.constant 0 : index  %c32 = arith.constant 32 : index
        %last = scf.for unsigned %i = %near to %least step %c32 iter_args(%a = %c0) -> index {
          scf.yield %i : index
        }
        %chosen = scf.index_switch %least -> index
          case 2147483648 { scf.yield %c32 : index }
          default { scf.yield %c0 : index }
        return %last, %chosen : index, index
    }";
    let text = with_index_width(32, function);
    for module in [parse(&text), canonicalize(&text)] {
        let results = run(&module, &[]).unwrap();
        let results: Vec<_> = results.iter().map(|result| result.get(0).to_i64()).collect();
        assert_eq!(results, [Some(2147483632), Some(32)]);
    }
}
