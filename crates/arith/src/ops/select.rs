//! Choosing between two values.

use foldir_ir::{
    ANY, DictionaryStyle, Eval, Evaluated, Matched, NewOp, Parsed, Parser, Printer, Rewrite,
    ScalarFunction, Type, Value, Verified, bool_like, ensure, one, op, require, same,
};
use foldir_numeric::{Int, Operation, Tensor};

use crate::common::constants::{add_splat, is_poison, scalar, splat};
use crate::common::rules::{complement, fold_inline, operand_beside};
use crate::constraints::BOOLS;
use crate::{ARITH, CmpI, CmpIPredicate, ExtUI, XOrI};

op! {
    /// One of two values, chosen as a whole or element by element.
    Select = "arith.select" in ARITH {
        operands: (condition: BOOLS, on_true: ANY = same(result), on_false: ANY = same(result)),
        results: (result: ANY),
        traits: PURE,
        parse: parse_select,
        print: print_select,
        interfaces: [ScalarFunction = ScalarFunction::of(Operation::Select)],
        verify: verify_select,
        evaluate: select,
        rules: [
            select_either, select_by_constant, select_over_poison, select_condition,
            select_among_equals, fold_inline, select_twice, select_by_complement, select_bit,
        ],
    }
}

/// `%condition, %a, %b : i32`, with the condition's type first if that is shaped.
fn parse_select(parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
    let names = parser.operands()?;
    parser.attribute_dict(op)?;
    let first = parser.colon_type()?;
    let (condition, ty) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::BOOL, first) };
    op.result_types.push(ty);
    parser.add_operands(op, &names, &[condition, ty, ty])
}

fn print_select(op: Select, printer: &mut Printer<'_>) {
    printer.text(" ");
    printer.values(op.operands());
    printer.attribute_dict(*op, DictionaryStyle::Plain, &[]);
    printer.text(" : ");
    let condition = Some(op.condition().ty()).filter(|ty| ty.is_shaped());
    printer.types(condition.into_iter().chain([op.ty()]));
}

fn verify_select(op: Select) -> Verified {
    let (condition, ty) = (op.condition().ty(), op.ty());
    ensure!(
        condition == Type::BOOL || (!ty.is_memref() && condition == bool_like(ty)),
        "needs its condition to be i1 or to have the shape of {ty}, not {condition}"
    );
    Ok(())
}

/// A scalar condition chooses between whole values, whose shapes may differ.
fn select(op: Select, eval: &mut Eval) -> Evaluated {
    if op.condition().ty().is_shaped() {
        return ScalarFunction::of(Operation::Select).evaluate(*op, eval);
    }
    let condition = eval.take(0);
    let chosen = eval.take(if condition.get(0).is_zero() { 2 } else { 1 });
    one(Ok(if condition.has_poison() {
        Tensor::poison(chosen.element(), chosen.shape())
    } else {
        chosen
    }))
}

/// `select(c, x, x)` → `x`
fn select_either(op: Select, rewrite: &mut Rewrite) -> Matched {
    require(op.on_true() == op.on_false())?;
    rewrite.replace(op.on_true())
}

/// `select(true, a, b)` → `a`
fn select_by_constant(op: Select, rewrite: &mut Rewrite) -> Matched {
    rewrite.replace(if splat(op.condition())?.is_zero() { op.on_false() } else { op.on_true() })
}

/// `select(c, poison, x)` → `x`
fn select_over_poison(op: Select, rewrite: &mut Rewrite) -> Matched {
    let sides = [(op.on_true(), op.on_false()), (op.on_false(), op.on_true())];
    rewrite.replace(sides.into_iter().find(|&(side, _)| is_poison(side))?.1)
}

/// If `op` chooses between the integers 0 and 1, whether it gives 1 for a true condition.
fn chosen_bit(op: Select) -> Option<bool> {
    require(op.ty().is_int())?;
    let (on_true, on_false) = (scalar(op.on_true())?, scalar(op.on_false())?);
    let are_bits = |one: &Int, zero: &Int| one.is_one() && zero.is_zero();
    (are_bits(&on_true, &on_false) || are_bits(&on_false, &on_true)).then(|| on_true.is_one())
}

/// `select(c, true, false)` → `c`
fn select_condition(op: Select, rewrite: &mut Rewrite) -> Matched {
    require(op.ty() == Type::BOOL && chosen_bit(op)?)?;
    rewrite.replace(op.condition())
}

/// `select(c, 1, 0)` → `extui(c)`, and `select(c, 0, 1)` → `extui(~c)`
fn select_bit(op: Select, rewrite: &mut Rewrite) -> Matched {
    let mut bit = op.condition();
    if !chosen_bit(op)? {
        let all_ones = add_splat(rewrite, Type::BOOL, Int::from_bool(true))?;
        bit = rewrite.add(XOrI::new(bit, all_ones, Type::BOOL));
    }
    if op.ty() != Type::BOOL {
        bit = rewrite.add(ExtUI::new(bit, op.ty()));
    }
    rewrite.replace(bit)
}

/// `select(a == b, a, b)` → `b`, and `select(a != b, a, b)` → `a`
fn select_among_equals(op: Select, rewrite: &mut Rewrite) -> Matched {
    let test = op.condition().defined_by::<CmpI>()?;
    require(operand_beside(*test, op.on_true())? == op.on_false())?;
    match test.predicate() {
        CmpIPredicate::Eq => rewrite.replace(op.on_false()),
        CmpIPredicate::Ne => rewrite.replace(op.on_true()),
        _ => None,
    }
}

/// `select(c, a, select(c, _, b))` or `select(c, select(c, a, _), b)` → `select(c, a, b)`
fn select_twice<'a>(op: Select<'a>, rewrite: &mut Rewrite) -> Matched {
    let again = |side: Value<'a>| {
        side.defined_by::<Select>().filter(|inner| inner.condition() == op.condition())
    };
    let (on_true, on_false) = match again(op.on_false()) {
        Some(inner) => (op.on_true(), inner.on_false()),
        None => (again(op.on_true())?.on_true(), op.on_false()),
    };
    rewrite.replace_with(Select::new(op.condition(), on_true, on_false, op.ty()))
}

/// `select(~c, a, b)` → `select(c, b, a)`
fn select_by_complement(op: Select, rewrite: &mut Rewrite) -> Matched {
    let condition = complement(op.condition())?.lhs();
    require(!condition.ty().is_shaped())?;
    rewrite.replace_with(Select::new(condition, op.on_false(), op.on_true(), op.ty()))
}
