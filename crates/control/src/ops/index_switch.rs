//! The choice among many regions.

use foldir_ir::{
    ANY, Attribute, Choice, DictionaryStyle, Eval, Evaluated, I64Array, INDEX, Index, Matched,
    NewOp, Op, Parsed, Parser, Printer, Region, RegionFlow, Rewrite, Type, Value, Values, Verified,
    View, ensure, op,
};
use foldir_numeric::Int;

use crate::common::dataflow::{
    drop_unused_lanes, flow_of_yields, forward_invariant_values, merge_equal_lanes,
};
use crate::common::evaluation::at_true_width;
use crate::common::structured::{parse_body, print_body, verify_yields};
use crate::{SCF, Yield};

op! {
    /// Runs the region of the case that equals `selector`, or else the default.
    IndexSwitch = "scf.index_switch" in SCF {
        operands: (selector: INDEX),
        attributes: (cases: I64Array),
        results: (outputs: [ANY]),
        regions: (default_region: OneBlock, case_regions: [OneBlock]),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        implicit_terminator: Yield,
        parse: parse_index_switch,
        print: print_index_switch,
        interfaces: [RegionFlow: flow_of_yields, Choice: choose_case],
        verify: verify_index_switch,
        evaluate: evaluate_index_switch,
        rules: [
            inline_taken_case,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

impl<'a> IndexSwitch<'a> {
    /// The region that runs for `selector`.
    pub fn region_for(self, selector: i64) -> Region<'a> {
        self.region(region_index(*self, &Int::from_i64(64, selector)))
    }
}

fn region_index(op: Op, selector: &Int) -> usize {
    let bits = |index| at_true_width(op, Type::INDEX, index);
    let is_taken = |&case: &i64| bits(Int::from_i64(64, case)) == bits(selector.clone());
    IndexSwitch::assume(op).cases().iter().position(is_taken).map_or(0, |case| case + 1)
}

fn choose_case(op: IndexSwitch<'_>) -> Choice<'_> {
    Choice { selector: op.selector(), pick: region_index }
}

fn parse_index_switch(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let selector = parser.operand()?;
    parser.add_operands_of(op, &[selector], Type::INDEX)?;
    parser.attribute_dict(op)?;
    if parser.eat("->") {
        op.result_types.extend(parser.types()?);
    }
    // The default is written last, but is the first region.
    let (mut cases, mut with_cases) = (Vec::new(), NewOp::new(op.def));
    while parser.eat("case") {
        cases.push(parser.integer()?);
        parser.region(&mut with_cases, &[])?;
    }
    parser.expect("default")?;
    parse_body(parser, op, [], [])?;
    with_cases.regions().iter().for_each(|&region| op.add_region(region));
    op.set_attribute("cases", Attribute::dense_array(Type::I64, &cases));
    Ok(())
}

fn print_index_switch(op: IndexSwitch, printer: &mut Printer) {
    let has_results = op.outputs().len() > 0;
    printer.text(" ");
    printer.value(op.selector());
    printer.attribute_dict(*op, DictionaryStyle::Plain, &["cases"]);
    if has_results {
        printer.list(" -> ", "", op.outputs().map(Value::ty), Printer::ty);
    }
    printer.text(" ");
    for (&case, region) in op.cases().iter().zip(op.case_regions()) {
        printer.newline(0);
        printer.list("case ", "", [case], Printer::integer);
        print_body(printer, region, true);
    }
    printer.newline(0);
    printer.text("default");
    let last = op.default_region().terminator();
    let is_annotated = last.is_some_and(|last| !last.discardable().is_empty());
    print_body(printer, op.default_region(), has_results || is_annotated);
}

fn verify_index_switch(op: IndexSwitch) -> Verified {
    let (mut cases, regions) = (op.cases().to_vec(), op.case_regions().len());
    ensure!(cases.len() == regions, "has {} cases, but {regions} regions for them", cases.len());
    cases.sort_unstable();
    if let Some([case, _]) = cases.array_windows().find(|[a, b]| a == b) {
        return Err(format!("has the case {case} twice"));
    }
    verify_yields(*op)
}

fn evaluate_index_switch(op: IndexSwitch, eval: &mut Eval) -> Evaluated {
    let [selector] = eval.operands();
    eval.run(op.region_for(Index::read(selector)?), Values::new())
}

/// `index_switch 1 case 1 { a } …` → `a`
fn inline_taken_case(_: IndexSwitch, rewrite: &mut Rewrite) -> Matched {
    rewrite.inline_choice(None)
}
