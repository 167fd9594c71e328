//! Compiled regions give what the interpreter gives, and loops update their tensors in place.

use foldir::ir::numeric::FloatFormat::F32;
use foldir::ir::numeric::{Context, Element, Fault, Grid, Int, Limits, Operation, Tensor};
use foldir::ir::*;
use foldir::passes::Interpreter;

static TOY: Dialect = Dialect { ops: &[Halve::DEF, Fold::DEF, Yield::DEF], ..Dialect::new("toy") };

op! {
    /// Half of an even number. That of an odd one is poison.
    Halve = "toy.halve" in TOY {
        operands: (input: INDEX),
        results: (result: INDEX),
        traits: PURE,
        format: "$input attr-dict",
        interfaces: [ScalarFunction = ScalarFunction::of(Operation::custom(
            Element::Int(64),
            |[number]| Ok((!number.bit(0)).then(|| number.lshr(1))),
        ))],
    }
}

op! {
    /// Folds the columns of a matrix with a region that takes the row, an element and the total.
    Fold = "toy.fold" in TOY {
        operands: (matrix: RANKED_TENSOR, initial: ANY),
        results: (result: RANKED_TENSOR),
        regions: (code: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        evaluate: fold_columns,
    }
}

op! {
    /// Gives the new total.
    Yield = "toy.yield" in TOY {
        operands: (value: ANY),
        traits: PURE | TERMINATOR,
    }
}

fn fold_columns(op: Fold, eval: &mut Eval) -> Evaluated {
    let [matrix, initial] = eval.operands().clone();
    let shape = matrix.shape().to_vec();
    let arguments = [
        GridArgument::Coordinate(0),
        GridArgument::Element(matrix),
        GridArgument::Accumulator(initial),
    ];
    eval.run_over(op.code(), Grid { shape: &shape, reduced: 1 }, &arguments, |_| true)
}

fn module(ty: &str, body: &str) -> Module {
    let constants =
        [0, 1, 2, 3, 7, 40, 1000].map(|n| format!("%c{n} = arith.constant {n} : index\n"));
    let text =
        format!("func.func @main() -> {ty} {{\n{}{body}\nreturn %r : {ty} }}", constants.concat());
    let registry = Registry::new(&[foldir::DIALECTS, &[&TOY]].concat());
    Module::parse(&text, &registry).unwrap_or_else(|error| panic!("{error}"))
}

/// The result or the message, and the work.
fn run(mut interpreter: Interpreter<'_>) -> (Result<Tensor, String>, u64) {
    let result = interpreter.call("main", Vec::new()).map(|mut results| results.remove(0));
    (result.map_err(|trap| trap.diagnostic.message().into()), interpreter.steps())
}

/// What `body` gives both ways, and how many times less work it is compiled.
#[track_caller]
fn both_ways(ty: &str, body: &str) -> (Result<Tensor, String>, u64) {
    let module = module(ty, body);
    let mut watched = Interpreter::new(&module);
    watched.set_disturbance(Some(Box::new(|_, _| {})));
    let ((expected, slow), (actual, fast)) = (run(watched), run(Interpreter::new(&module)));
    assert_eq!(actual, expected);
    (actual, slow / fast)
}

/// The same for a table of 40 by 70 whose `body` gives `%v` from `%i` and `%j`.
#[track_caller]
fn table(element: &str, body: &str) -> (Result<Tensor, String>, u64) {
    let ty = format!("tensor<40x70x{element}>");
    both_ways(
        &ty,
        &format!(
            "%r = tensor.generate {{ ^bb0(%i: index, %j: index):\n{body}\ntensor.yield %v : {element} }} : {ty}"
        ),
    )
}

/// Checks that it was compiled, and gives the element at `index`.
#[track_caller]
fn compiled((result, saving): (Result<Tensor, String>, u64), index: usize) -> i64 {
    assert!(saving >= 5, "compiling only saves a factor of {saving}");
    result.unwrap().get(index).to_i64().unwrap()
}

#[test]
fn tables_of_every_kind_of_number() {
    for (ty, width) in [("f8E4M3FN", 8), ("f16", 16), ("bf16", 16), ("f32", 32), ("f64", 64)] {
        let body = format!(
            "%a = arith.index_cast %i : index to i8
             %b = arith.index_castui %j : index to i16
             %x = arith.sitofp %a : i8 to {ty}
             %y = arith.uitofp %b : i16 to {ty}
             %q = arith.divf %x, %y : {ty}
             %n = arith.negf %q : {ty}
             %less = arith.cmpf olt, %x, %y : {ty}
             %v = arith.select %less, %n, %q : {ty}"
        );
        assert_eq!(compiled(table(ty, &body), 1), -1 << (width - 1), "-0 in {ty}");
    }
    for ty in ["i1", "i7", "i32", "i48", "i64"] {
        let body = format!(
            "%a = arith.index_cast %i : index to {ty}
             %b = arith.index_cast %j : index to {ty}
             %low, %high = arith.mului_extended %a, %b : {ty}
             %sum, %carry = arith.addui_extended %low, %high : {ty}, i1
             %v = arith.select %carry, %a, %sum : {ty}"
        );
        assert_eq!(compiled(table(ty, &body), 71).abs(), 1);
    }
}

#[test]
fn a_branch_guards_what_would_be_undefined() {
    let body = "%data = arith.constant dense<[5, 6, 7]> : tensor<3xindex>
        %inside = arith.cmpi ult, %j, %c3 : index
        %v = scf.if %inside -> index {
          %read = tensor.extract %data[%j] : tensor<3xindex>
          %positive = arith.cmpi ne, %i, %c0 : index
          %part = scf.if %positive -> index {
            %quotient = arith.divui %read, %i : index
            scf.yield %quotient : index
          } else {
            scf.yield %c40 : index
          }
          scf.yield %part : index
        } else {
          scf.yield %i : index
        }";
    assert_eq!(compiled(table("index", body), 2 * 70 + 1), 3);
}

#[test]
fn poison_stays_at_its_elements() {
    let halves = table("index", "%v = toy.halve %j").0.unwrap();
    assert_eq!([4, 5].map(|index| halves.is_poison_at(index)), [false, true]);
    let unchosen = "%shifted = arith.shli %c1, %j : index
        %fits = arith.cmpi ult, %j, %c40 : index
        %v = arith.select %fits, %shifted, %c0 : index";
    assert!(!table("index", unchosen).0.unwrap().has_poison());
    let infinite = "%n = arith.index_cast %j : index to i32
        %x = arith.sitofp %n : i32 to f16
        %v = arith.divf %x, %x fastmath<nnan> : f16";
    assert!(table("f16", infinite).0.unwrap().is_poison_at(70));
}

#[test]
fn the_first_undefined_element_is_reported() {
    let body = "%gap = arith.subi %i, %c7 : index\n%v = arith.divsi %j, %gap : index";
    let message = "'arith.divsi' is undefined: division by zero, for 0 and 0 at [7, 0]";
    assert_eq!(table("index", body).0, Err(message.into()));
    let body = "%ok = arith.cmpi ne, %j, %c3 : index\ncf.assert %ok, \"three\"\n%v = arith.addi %i, %j : index";
    assert!(table("index", body).0.unwrap_err().ends_with("\"three\" fails at [0, 3]"));
}

#[test]
fn a_pad_runs_its_region_only_for_the_padding() {
    let body = "%source = arith.constant dense<9> : tensor<1xindex>
        %r = tensor.pad %source low[0] high[999] { ^bb0(%i: index):
          %v = arith.divui %c1000, %i : index
          tensor.yield %v : index
        } : tensor<1xindex> to tensor<1000xindex>";
    assert_eq!(compiled(both_ways("tensor<1000xindex>", body), 0), 9);
}

#[test]
fn loops_run_inside_a_table() {
    let body = "%v = scf.for %k = %i to %j step %c3 iter_args(%sum = %c0) -> index {
          %next = arith.addi %sum, %k : index
          scf.yield %next : index
        }";
    assert_eq!(compiled(table("index", body), 70 + 8), 1 + 4 + 7);
}

#[test]
fn carried_values_are_assigned_all_at_once() {
    let body = "%r, %other = scf.for %i = %c0 to %c1000 step %c3 iter_args(%a = %c1, %b = %c2) -> (index, index) {
          %sum = arith.addi %a, %c1 : index
          %x, %y = scf.for %k = %c0 to %c3 step %c1 iter_args(%p = %sum, %q = %b) -> (index, index) {
            scf.yield %q, %p : index, index
          }
          scf.yield %y, %x : index, index
        }";
    assert_eq!(compiled(both_ways("index", body), 0), 335);
}

#[test]
fn a_conditional_loop_counts_the_steps_of_collatz() {
    let body = "%start = arith.constant 77031 : index
        %last, %r = scf.while (%n = %start, %count = %c0) : (index, index) -> (index, index) {
          %more = arith.cmpi ne, %n, %c1 : index
          scf.condition(%more) %n, %count : index, index
        } do { ^bb0(%n: index, %count: index):
          %odd = arith.index_cast %n : index to i1
          %next = scf.if %odd -> index {
            %triple = arith.muli %n, %c3 : index
            %up = arith.addi %triple, %c1 : index
            scf.yield %up : index
          } else {
            %down = toy.halve %n
            scf.yield %down : index
          }
          %counted = arith.addi %count, %c1 : index
          scf.yield %next, %counted : index, index
        }";
    assert_eq!(compiled(both_ways("index", body), 0), 350);
}

#[test]
fn counters_end_where_they_would_overflow() {
    let count = |flag: &str, [lower, upper, step]: [i32; 3]| {
        let body = format!(
            "%lower = arith.constant {lower} : i8
             %upper = arith.constant {upper} : i8
             %step = arith.constant {step} : i8
             %r = scf.for {flag} %i = %lower to %upper step %step iter_args(%last = %step) -> i8 : i8 {{
               scf.yield %i : i8
             }}"
        );
        both_ways("i8", &body).0.map(|last| last.get(0).to_i64().unwrap())
    };
    assert_eq!(count("", [-128, 127, 100]), Ok(72));
    assert_eq!(count("unsigned", [100, -1, -128]), Ok(-28));
    assert_eq!(count("", [5, -5, 1]), Ok(1));
    assert!(count("", [0, 5, -1]).unwrap_err().contains("step is not positive"));
}

#[test]
fn a_reduction_takes_its_points_in_order() {
    let fold = |step: &str| {
        let body = format!(
            r#"%m = tensor.generate {{ ^bb0(%i: index, %j: index):
                 tensor.yield %j : index
               }} : tensor<3x3000xindex>
               %r = "toy.fold"(%m, %c1) ({{ ^bb0(%row: index, %x: index, %total: index):
                 %scaled = arith.muli %total, %c1000 : index
                 %part = {step}
                 %next = arith.addi %scaled, %part : index
                 "toy.yield"(%next) : (index) -> ()
               }}) : (tensor<3x3000xindex>, index) -> tensor<3000xindex>"#
        );
        both_ways("tensor<3000xindex>", &body)
    };
    assert_eq!(compiled(fold("arith.addi %x, %row : index"), 5), 1_005_006_007);
    assert!(fold("toy.halve %x").0.unwrap().is_poison_at(2999));
}

#[test]
fn filling_a_tensor_in_a_loop_takes_linear_work() {
    let fills = [
        "%r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %blank) -> T {
           %u = scf.for %j = %c0 to %c2 step %c1 iter_args(%s = %t) -> T {
             %yes = arith.cmpi ult, %j, %c2 : index
             %w = scf.if %yes -> T {
               %new = tensor.insert %i into %s[%i, %j] : T
               scf.yield %new : T
             } else {
               scf.yield %s : T
             }
             scf.yield %w : T
           }
           scf.yield %u : T
         }",
        "%r = scf.forall (%i) in (%n) shared_outs(%t = %blank) -> T {
           %row = tensor.splat %i : tensor<2xindex>
           scf.forall.in_parallel {
             tensor.parallel_insert_slice %row into %t[%i, 0][1, 2][1, 1] : tensor<2xindex> into T
           }
         }",
    ];
    for fill in fills {
        let work = |rows: usize| {
            let ty = format!("tensor<{rows}x2xindex>");
            let body =
                format!("%n = arith.constant {rows} : index\n%blank = tensor.empty() : T\n{fill}");
            let (result, work) = run(Interpreter::new(&module(&ty, &body.replace('T', &ty))));
            let rows = (0..2 * rows as u64).map(|index| Int::from_u64(64, index / 2));
            assert!(result.as_ref().is_ok_and(|all| !all.has_poison() && all.iter().eq(rows)));
            work
        };
        assert!(work(2000) <= 10 * work(200));
    }
}

#[test]
fn an_update_leaves_the_old_value_to_its_other_users() {
    let body = "%a = tensor.from_elements %c1, %c2 : tensor<2xindex>
        %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a) -> tensor<2xindex> {
          %b = tensor.insert %c7 into %a[%i] : tensor<2xindex>
          %c = tensor.insert %c40 into %b[%i] : tensor<2xindex>
          %d = arith.addi %b, %c : tensor<2xindex>
          scf.yield %d : tensor<2xindex>
        }";
    let result = both_ways("tensor<2xindex>", body).0.unwrap();
    assert_eq!(Vec::from_iter(result.iter().map(|number| number.low_u64())), [2, 47]);
}

#[test]
fn an_endless_loop_meets_the_limit_or_is_cancelled() {
    let body = "%true = arith.constant true
        %r = scf.while (%n = %c0) : (index) -> index {
          scf.condition(%true) %n : index
        } do { ^bb0(%n: index):
          scf.yield %n : index
        }";
    let module = module("index", body);
    let fault = |context: &Context| {
        Interpreter::new(&module).with_context(context).call("main", Vec::new()).unwrap_err().fault
    };
    assert!(matches!(
        fault(&Context::new(Limits { work: 1 << 20, ..Limits::RUN })),
        Fault::Limit(_)
    ));
    let context = Context::default();
    std::thread::scope(|scope| {
        let running = scope.spawn(|| fault(&context));
        context.cancel();
        assert_eq!(running.join().unwrap(), Fault::Cancelled);
    });
}

#[test]
fn complex_numbers_are_elements_of_their_own() {
    let body = "%data = arith.constant dense<[(1.0, -2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>
        %at = arith.andi %j, %c1 : index
        %v = tensor.extract %data[%at] : tensor<2xcomplex<f32>>";
    let numbers = table("complex<f32>", body).0.unwrap();
    assert_eq!(numbers.element(), Element::Complex(F32));
    let [real, imaginary] = F32.parts(&numbers.get(2));
    assert_eq!([F32.to_f64(&real), F32.to_f64(&imaginary)], [1.0, -2.0]);
    assert_eq!(F32.complex(&real, &imaginary), numbers.get(0));
}
