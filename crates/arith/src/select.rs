//! Choosing between two values.

use foldir_ir::{
    ANY, DictionaryStyle, Eval, Evaluated, NewOp, Parsed, Parser, Printer, Type, Verified,
    bool_like, ensure, one, op, same,
};
use foldir_numeric::Tensor;

use crate::ARITH;
use crate::constraints::BOOLS;
use crate::lanes::check_shapes;

op! {
    /// One of two values, chosen as a whole or element by element.
    Select = "arith.select" in ARITH {
        operands: (condition: BOOLS, on_true: ANY = same(result), on_false: ANY = same(result)),
        results: (result: ANY),
        traits: PURE,
        parse: parse_select,
        print: print_select,
        verify: verify_select,
        evaluate: select,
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

fn select(op: Select, eval: &mut Eval) -> Evaluated {
    let operands @ [condition, on_true, on_false] = eval.operands();
    if op.condition().ty().is_shaped() {
        check_shapes(operands)?;
        return one(condition.select(on_true, on_false));
    }
    let chosen = if condition.get(0).is_zero() { on_false } else { on_true };
    if condition.has_poison() {
        return one(Ok(Tensor::poison(chosen.element(), chosen.shape())));
    }
    one(Ok(chosen.clone()))
}
