//! The branch to one of many blocks.

mod rules;

use foldir_ir::{
    ANY, Attribute, Choice, DictionaryStyle, Elements, Eval, Evaluated, I32Array, Jump, NewOp, Op,
    Optional, Parsed, Parser, Printer, Type, TypeKind, Verified, View, ensure, op,
};
use foldir_numeric::{Int, Tensor};

use self::rules::*;
use crate::common::evaluation::{deciding_bits, take_edge};
use crate::constraints::INTEGER;
use crate::{Branch, CF, IntElements};

op! {
    /// Continues at the first case that equals `flag`, or else at the default.
    Switch = "cf.switch" in CF {
        operands: (flag: INTEGER, default_arguments: [ANY], case_arguments: [ANY]),
        attributes: (case_values: Optional<IntElements>, case_operand_segments: I32Array),
        successors: (default, [cases]),
        traits: PURE | TERMINATOR,
        parse: parse_switch,
        print: print_switch,
        successor_operands: |op: Op<'_>, index: usize| op.operand_group(1 + index),
        successor_sizes: "case_operand_segments",
        interfaces: [Choice: choose_case, Jump = Jump(Branch::DEF)],
        verify: verify_switch,
        evaluate: evaluate_switch,
        rules: [
            take_only_edge,
            drop_cases_like_default,
            take_constant_case,
            skip_forwarding_cases,
            repeat_switch,
        ],
    }
}

impl Switch<'_> {
    /// The value of each case.
    pub fn values(self) -> Vec<Int> {
        let values = self.case_values().and_then(Elements::to_tensor);
        values.map_or_else(Vec::new, |values| values.iter().collect())
    }

    /// The successor at which control continues for `flag`.
    pub fn successor_for(self, flag: &Int) -> usize {
        self.values().iter().position(|value| value == flag).map_or(0, |case| case + 1)
    }
}

fn choose_case(op: Switch<'_>) -> Choice<'_> {
    Choice { selector: op.flag(), pick: |op, flag| Switch::assume(op).successor_for(flag) }
}

/// The `case_values` attribute for a flag of type `ty`, unless there are no cases.
fn values_attribute(ty: Type, values: Vec<Int>) -> Option<Attribute> {
    let count = Some(values.len()).filter(|&count| count > 0)?;
    let values = Tensor::from_ints(ty.storage()?, &[count], values).ok()?;
    let shape = [count as i64].into_iter().collect();
    let vector = Type::new(TypeKind::Vector { shape, scalable: Box::default(), element: ty });
    Attribute::from_tensor(vector, values)
}

fn parse_switch(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    let (flag, ty) = (parser.operand()?, parser.colon_type()?);
    let width = ty.width().filter(|_| ty.is_int());
    let width = width.ok_or_else(|| parser.error(format_args!("a switch cannot be on {ty}")))?;
    parser.add_operands_of(op, &[flag], ty)?;
    [",", "[", "default"].into_iter().try_for_each(|token| parser.expect(token))?;
    let for_default = parse_edge(parser, op)?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        values.push(Int::from_u128(128, parser.integer::<i128>()? as u128).sign_extend(width));
        sizes.push(parse_edge(parser, op)?);
    }
    parser.expect("]")?;
    parser.attribute_dict(op)?;
    op.set_group_sizes(&[1, for_default, sizes.iter().sum()]);
    if let Some(values) = values_attribute(ty, values) {
        op.set_attribute("case_values", values);
    }
    op.set_attribute("case_operand_segments", Attribute::dense_array(Type::I32, &sizes));
    Ok(())
}

/// `: ^block(%a : type)`. Gives the number of values passed.
fn parse_edge(parser: &mut Parser, op: &mut NewOp) -> Parsed<i64> {
    parser.expect(":")?;
    parser.successor(op)?;
    if !parser.eat("(") {
        return Ok(0);
    }
    let names = parser.operands()?;
    parser.expect(":")?;
    let types = parser.types()?;
    parser.expect(")")?;
    parser.add_operands(op, &names, &types)?;
    Ok(names.len() as i64)
}

fn print_switch(op: Switch, printer: &mut Printer) {
    let mut edges = op.edges();
    let mut print_edge = |printer: &mut Printer| {
        let Some((target, Some(passed))) = edges.next() else { return };
        printer.text(": ");
        printer.block_name(target);
        if !passed.is_empty() {
            printer.list("(", " : ", passed.clone(), Printer::value);
            printer.list("", ")", passed.types(), Printer::ty);
        }
    };
    printer.list(" ", " : ", [op.flag()], Printer::value);
    printer.ty(op.flag().ty());
    printer.text(", [");
    printer.newline(2);
    printer.text("default");
    print_edge(printer);
    for value in &op.values() {
        printer.text(",");
        printer.newline(2);
        // MLIR writes every case as unsigned, but reads none past the greatest `i64`.
        match value.to_u64().filter(|&unsigned| i64::try_from(unsigned).is_ok()) {
            Some(unsigned) => printer.integer(unsigned),
            None => _ = printer.scalar(Type::int(value.width()), value),
        }
        print_edge(printer);
    }
    if op.successors().len() > 1 {
        printer.newline(0);
    }
    printer.text("]");
    printer.attribute_dict(*op, DictionaryStyle::Plain, &["case_values", "case_operand_segments"]);
}

fn verify_switch(op: Switch) -> Verified {
    let (cases, sizes) = (op.successors().len() - 1, op.case_operand_segments());
    ensure!(
        sizes.len() == cases
            && sizes.iter().all(|&size| size >= 0)
            && sizes.iter().sum::<i64>() == op.case_arguments().len() as i64,
        "needs 'case_operand_segments' to share its case operands among its {cases} cases"
    );
    let values = op.case_values().map(Elements::ty);
    let count = values.and_then(Type::element_count).unwrap_or(0);
    ensure!(count == cases as u64, "has {cases} cases, but {count} values");
    let ty = op.flag().ty();
    let of_values = values.map_or(ty, Type::element);
    ensure!(of_values == ty, "switches on {ty}, but its cases are {of_values}");
    Ok(())
}

fn evaluate_switch(op: Switch, eval: &mut Eval) -> Evaluated {
    let [flag] = eval.operands();
    eval.charge(op.successors().len() as u64)?;
    take_edge(*op, op.successor_for(&deciding_bits(flag)?), eval)
}
