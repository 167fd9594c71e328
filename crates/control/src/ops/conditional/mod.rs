//! The choice between two regions.

mod rules;

use foldir_ir::{
    ANY, BOOL, Choice, DictionaryStyle, Eval, Evaluated, NewOp, Parsed, Parser, Printer,
    RegionFlow, Type, Values, Verified, ensure, op,
};

use self::rules::*;
use crate::common::dataflow::{
    drop_unused_lanes, flow_of_yields, forward_invariant_values, merge_equal_lanes,
};
use crate::common::evaluation::deciding_bits;
use crate::common::structured::{parse_body, print_body, print_result_list, verify_yields};
use crate::{SCF, Yield};

op! {
    /// Runs one of two regions, and gives what it yields.
    If = "scf.if" in SCF {
        operands: (condition: BOOL),
        results: (outputs: [ANY]),
        regions: (then_region: OneBlock, else_region: AtMostOneBlock),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        implicit_terminator: Yield,
        parse: parse_if,
        print: print_if,
        interfaces: [RegionFlow: flow_of_yields, Choice: Choice::on_condition],
        verify: verify_if,
        evaluate: evaluate_if,
        rules: [
            swap_negated_branches,
            merge_adjacent_ifs,
            merge_nested_ifs,
            propagate_to_regions,
            select_outer_values,
            drop_empty_else,
            inline_taken_branch,
            forward_invariant_values,
            merge_equal_lanes,
            drop_unused_lanes,
        ],
    }
}

fn parse_if(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let condition = parser.operand()?;
    parser.add_operands_of(op, &[condition], Type::BOOL)?;
    op.result_types.extend(parser.arrow_types()?);
    parse_body(parser, op, [], [])?;
    if parser.eat("else") {
        parse_body(parser, op, [], [])?;
    } else {
        parser.empty_region(op);
    }
    parser.attribute_dict(op)
}

fn print_if(op: If, printer: &mut Printer) {
    let has_results = op.outputs().len() > 0;
    printer.text(" ");
    printer.value(op.condition());
    print_result_list(printer, *op);
    print_body(printer, op.then_region(), has_results);
    if !op.else_region().is_empty() {
        printer.text(" else");
        print_body(printer, op.else_region(), has_results);
    }
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
}

fn verify_if(op: If) -> Verified {
    ensure!(op.outputs().len() == 0 || !op.else_region().is_empty(), "has results, but no else");
    verify_yields(*op)
}

fn evaluate_if(op: If, eval: &mut Eval) -> Evaluated {
    let [condition] = eval.operands();
    let taken = op.region(deciding_bits(condition)?.is_zero().into());
    if taken.is_empty() { Ok(Values::new()) } else { eval.run(taken, Values::new()) }
}
