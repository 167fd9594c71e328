//! Conditions and loops.

use foldir_ir::{
    Channel, Choice, DictionaryStyle, Eval, Evaluated, InferredTypes, Matched, NewOp, Op,
    OperandNames, Parsed, Parser, Printer, Region, RegionFlow, RegionStyle, Rewrite, Runs, Type,
    Types, Value, Values, Verified, ensure, op,
};
use foldir_numeric::{Fault, Tensor};

use crate::TOSA;
use crate::common::checks::types_agree;
use crate::common::inference::either;
use crate::constraints::{BOOL_TENSOR, TENSOR};

op! {
    /// Ends a region, with its results.
    Yield = "tosa.yield" in TOSA {
        operands: (inputs: [TENSOR]),
        traits: PURE | TERMINATOR,
        format: "$inputs attr-dict `:` type($inputs)",
    }
}

op! {
    /// Runs one of two regions on its inputs.
    CondIf = "tosa.cond_if" in TOSA {
        operands: (condition: BOOL_TENSOR, inputs: [TENSOR]),
        results: (outputs: [TENSOR]),
        regions: (then_graph: OneBlock, else_graph: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        parse: parse_if,
        print: print_if,
        interfaces: [RegionFlow: flow_of_if, Choice: Choice::on_condition],
        verify: verify_if,
        infer: infer_if,
        evaluate: evaluate_if,
        peepholes: [inline_taken_graph],
    }
}

op! {
    /// Passes its inputs through the second region for as long as the first yields true for them.
    WhileLoop = "tosa.while_loop" in TOSA {
        operands: (inputs: [TENSOR]),
        results: (outputs: [TENSOR]),
        regions: (cond_graph: OneBlock, body_graph: OneBlock),
        traits: PURE_IF_REGIONS_ARE,
        implicit_terminator: Yield,
        parse: parse_while,
        print: print_while,
        interfaces: [RegionFlow: flow_of_while],
        verify: verify_while,
        infer: |op: WhileLoop| either(op.inputs().types(), yielded(op.body_graph())),
        evaluate: evaluate_while,
        peepholes: [skip_false_loop],
    }
}

const LABELLED: RegionStyle = RegionStyle { entry_arguments: true, terminator: true };

fn arguments(region: Region<'_>) -> impl Iterator<Item = Value<'_>> + Clone {
    region.entry().into_iter().flat_map(|block| block.arguments())
}

fn yielded(region: Region<'_>) -> impl Iterator<Item = Type> + Clone {
    region.terminator().into_iter().flat_map(|last| last.operands().types())
}

/// `(types) -> types`, for the op's `inputs` and results. Gives the types of the inputs.
fn parse_signature(parser: &mut Parser, op: &mut NewOp, inputs: &OperandNames) -> Parsed<Types> {
    let (types, results) = parser.signature()?;
    op.result_types.extend_from_slice(&results);
    parser.add_operands(op, inputs, &types)?;
    Ok(types)
}

fn parse_if(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let condition = parser.operand()?;
    let assignments = parser.is_at("(").then(|| parser.assignments()).transpose()?;
    let ty = parser.colon_type()?;
    parser.add_operands_of(op, &[condition], ty)?;
    if let Some((_, inputs)) = assignments {
        parse_signature(parser, op, &inputs)?;
    } else if parser.is_at("->") {
        op.result_types.extend_from_slice(&parser.arrow_types()?);
    }
    parser.region(op, &[])?;
    parser.expect("else")?;
    parser.region(op, &[])?;
    parser.attribute_dict(op)
}

fn print_if(op: CondIf, printer: &mut Printer) {
    printer.text(" ");
    printer.value(op.condition());
    if !op.inputs().is_empty() {
        printer.text(" ");
        printer.assignments(arguments(op.then_graph()), op.inputs());
    }
    printer.text(" : ");
    printer.ty(op.condition().ty());
    if !op.inputs().is_empty() {
        printer.list(" (", ")", op.inputs().types(), Printer::ty);
    }
    printer.arrow_types(op.outputs().map(Value::ty));
    printer.text(" ");
    printer.region(op.then_graph(), LABELLED);
    printer.text(" else ");
    printer.region(op.else_graph(), LABELLED);
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
}

fn parse_while(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let (names, inputs) =
        if parser.is_at("(") { parser.assignments()? } else { Default::default() };
    parser.expect(":")?;
    let types = parse_signature(parser, op, &inputs)?;
    let arguments: Vec<_> =
        names.into_iter().zip(types).map(|(name, ty)| parser.argument(name, ty)).collect();
    parser.region(op, &arguments)?;
    parser.expect("do")?;
    parser.region(op, &[])?;
    parser.attribute_dict_with_keyword(op)
}

fn print_while(op: WhileLoop, printer: &mut Printer) {
    if !op.inputs().is_empty() {
        printer.text(" ");
        printer.assignments(arguments(op.cond_graph()), op.inputs());
    }
    printer.text(" : ");
    printer.signature(op.inputs().types(), op.outputs().map(Value::ty));
    printer.text(" ");
    printer.region(op.cond_graph(), RegionStyle { entry_arguments: false, ..LABELLED });
    printer.text(" do ");
    printer.region(op.body_graph(), LABELLED);
    printer.attribute_dict(*op, DictionaryStyle::WithKeyword, &[]);
}

/// MLIR cannot read back a `tosa.yield` of nothing.
const LEAST_YIELDED: usize = 1;

fn flow_of_if(op: CondIf<'_>) -> Option<RegionFlow<'_>> {
    let mut flow = RegionFlow::yielding(*op, Yield::DEF)?;
    flow.channels[0].least_width = LEAST_YIELDED;
    let inputs = Channel::new(op.inputs().len()).sent_by(*op);
    flow.channels.push(op.regions().fold(inputs, Channel::into_region));
    Some(flow)
}

fn flow_of_while(op: WhileLoop<'_>) -> Option<RegionFlow<'_>> {
    let yields = |region: Region| region.terminator().is_some_and(|last| last.is::<Yield>());
    op.regions().all(yields).then_some(())?;
    let carried = Channel { least_width: LEAST_YIELDED, ..Channel::new(op.inputs().len()) };
    let carried = carried.sent_by(*op).yielded_by(op.body_graph());
    let carried = op.regions().fold(carried, Channel::into_region).into_results(*op);
    Some(RegionFlow::new([carried], Runs::While(op.cond_graph().terminator()?.operand(0))))
}

/// Checks that values of the types `given` can be passed on as the types `taken`.
fn verify_passing(
    given: impl Iterator<Item = Type>,
    taken: impl Iterator<Item = Type>,
) -> Verified {
    let (given, taken): (Types, Types) = (given.collect(), taken.collect());
    ensure!(
        given.len() == taken.len() && given.iter().zip(&taken).all(|(&a, &b)| types_agree(a, b)),
        "passes {given:?} where {taken:?} is expected"
    );
    Ok(())
}

fn verify_condition(ty: Type) -> Verified {
    let is_single = !ty.has_static_shape() || ty.element_count() == Some(1);
    ensure!(is_single && ty.element() == Type::BOOL, "needs one i1 as its condition, not {ty}");
    Ok(())
}

fn result_types(op: Op<'_>) -> impl Iterator<Item = Type> {
    op.results().map(Value::ty)
}

fn verify_if(op: CondIf) -> Verified {
    for region in op.regions() {
        verify_passing(op.inputs().types(), arguments(region).map(Value::ty))?;
        verify_passing(yielded(region), result_types(*op))?;
    }
    verify_condition(op.condition().ty())
}

fn verify_while(op: WhileLoop) -> Verified {
    verify_passing(op.inputs().types(), result_types(*op))?;
    for region in op.regions() {
        verify_passing(op.inputs().types(), arguments(region).map(Value::ty))?;
    }
    verify_passing(yielded(op.body_graph()), op.inputs().types())?;
    match yielded(op.cond_graph()).collect::<Types>()[..] {
        [condition] => verify_condition(condition),
        _ => Err("needs its first region to yield one condition".into()),
    }
}

fn infer_if(op: CondIf) -> InferredTypes {
    either(yielded(op.then_graph()), yielded(op.else_graph()))
}

fn is_true(condition: &Tensor) -> Result<bool, Fault> {
    if condition.len() != 1 || condition.has_poison() {
        return Err(Fault::undefined("a condition must be one value, true or false"));
    }
    Ok(!condition.get(0).is_zero())
}

/// Runs `region` on values that must have the shapes that it declares.
fn run(region: Region<'_>, values: Values, eval: &mut Eval) -> Evaluated {
    if !arguments(region).zip(&values).all(|(taken, value)| taken.ty().admits(value.shape())) {
        return Err(Fault::undefined("a region is given a value of another shape than it takes"));
    }
    eval.run(region, values)
}

fn evaluate_if(op: CondIf, eval: &mut Eval) -> Evaluated {
    let ([condition], inputs) = (eval.operands(), eval.group(op.inputs()));
    run(if is_true(condition)? { op.then_graph() } else { op.else_graph() }, inputs.into(), eval)
}

fn evaluate_while(op: WhileLoop, eval: &mut Eval) -> Evaluated {
    let mut values = Values::from(eval.all_operands());
    while is_true(&run(op.cond_graph(), values.clone(), eval)?[0])? {
        values = run(op.body_graph(), values, eval)?;
    }
    Ok(values)
}

/// `cond_if true { a } else { b }` → `a`
fn inline_taken_graph(_: CondIf, rewrite: &mut Rewrite) -> Matched {
    rewrite.inline_choice(Some(foldir_tensor::Cast::DEF))
}

/// `while_loop(x) { yield false } do { … }` → `x`
fn skip_false_loop(_: WhileLoop, rewrite: &mut Rewrite) -> Matched {
    rewrite.skip_loop(Some(foldir_tensor::Cast::DEF))
}
