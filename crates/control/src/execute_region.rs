//! A region of any number of blocks, where only one is allowed.

use foldir_ir::{
    ANY, Attribute, DictionaryStyle, Eval, Flag, NewOp, Parsed, Parser, Printer, Value, Values,
    Verified, ensure, op,
};

use crate::SCF;
use crate::structured::{print_body, verify_yields};

op! {
    /// Runs its region once, and gives what it yields.
    ExecuteRegion = "scf.execute_region" in SCF {
        attributes: (no_inline: Flag),
        results: (outputs: [ANY]),
        regions: (code: Any),
        traits: PURE_IF_REGIONS_ARE | NO_REGION_ARGUMENTS,
        parse: parse_execute_region,
        print: print_execute_region,
        verify: verify_execute_region,
        evaluate: |op: ExecuteRegion, eval: &mut Eval| eval.run(op.code(), Values::new()),
    }
}

fn parse_execute_region(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    op.result_types.extend(parser.arrow_types()?);
    if parser.eat("no_inline") {
        op.set_attribute("no_inline", Attribute::Unit);
    }
    parser.region(op, &[])?;
    parser.attribute_dict(op)
}

fn print_execute_region(op: ExecuteRegion, printer: &mut Printer) {
    if op.outputs().len() > 0 {
        printer.arrow_types(op.outputs().map(Value::ty));
    }
    if op.no_inline() {
        printer.text(" no_inline");
    }
    print_body(printer, op.code(), true);
    printer.attribute_dict(*op, DictionaryStyle::Plain, &["no_inline"]);
}

fn verify_execute_region(op: ExecuteRegion) -> Verified {
    ensure!(!op.code().is_empty(), "needs a block in its region");
    verify_yields(*op)
}
