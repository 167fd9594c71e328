//! Variables: tensors that outlive a call.

use foldir_ir::{
    Access, AnyAttribute, AnyType, Attribute, DYNAMIC, DictionaryStyle, Effects, Elements, Eval,
    Evaluated, Memory, NewOp, Op, Optional, Parsed, Parser, Printer, Scope, Shape, Since24, Str,
    SymbolName, Text, Type, Values, Verified, Version, ensure, one, op,
};
use foldir_numeric::{Element, Fault, Int, Tensor};

use crate::common::checks::types_agree;
use crate::common::extent::extents_of;
use crate::constraints::TENSOR;
use crate::{IndexElements, TOSA};

op! {
    /// Declares a variable. It evaluates to its initial value, if it has one.
    Variable = "tosa.variable" in TOSA {
        attributes: (
            sym_name: SymbolName,
            var_shape: IndexElements,
            element as "type": AnyType,
            initial_value: Optional<AnyAttribute>,
            sym_visibility: Since24<Optional<Str>>,
        ),
        traits: SYMBOL,
        parse: parse_variable,
        print: print_variable,
        verify: |op: Variable| {
            ensure!(declared_type(*op).is_some(), "does not declare a tensor type");
            Ok(())
        },
        evaluate: evaluate_variable,
    }
}

op! {
    /// The value that a variable was last given.
    VariableRead = "tosa.variable_read" in TOSA {
        attributes: (variable as "name": SymbolName),
        results: (output: TENSOR),
        format: "$variable attr-dict `:` type($output)",
        verify_in_scope: |op: VariableRead, scope| verify_access(op.variable(), op.ty(), scope),
        evaluate: |op: VariableRead, eval: &mut Eval| {
            let value = eval.host().variable(op.variable())?.clone();
            one(value.ok_or(Fault::undefined("a variable is read before it is written")))
        },
    }
}

op! {
    /// Gives a variable a value.
    VariableWrite = "tosa.variable_write" in TOSA {
        operands: (input: TENSOR),
        attributes: (variable as "name": SymbolName),
        format: "$variable attr-dict `,` $input `:` type($input)",
        interfaces: [Effects: writes_variable],
        verify_in_scope: |op: VariableWrite, scope| {
            verify_access(op.variable(), op.input().ty(), scope)
        },
        evaluate: |op: VariableWrite, eval: &mut Eval| {
            let [input] = eval.operands();
            *eval.host().variable(op.variable())? = Some(input.clone());
            Ok(Values::new())
        },
    }
}

/// A read declares no effects, since MLIR neither merges nor drops one.
fn writes_variable(op: VariableWrite<'_>) -> Effects<'_> {
    Effects::default().and(Access::Write, Memory::Named(op.variable()))
}

/// How `var_shape` writes a dynamic extent.
const UNKNOWN: i64 = -1;

/// The type of a variable, which may not have been verified.
fn declared_type(variable: Op<'_>) -> Option<Type> {
    let &Attribute::Type(element) = variable.attribute("type")? else { return None };
    let extents = extents_of(&variable.attribute("var_shape")?.to_tensor()?)?;
    let shape: Shape = extents.iter().map(|&n| if n == UNKNOWN { DYNAMIC } else { n }).collect();
    let ty = Type::tensor(&shape, element);
    ty.kind().check().ok().map(|()| ty)
}

fn parse_variable(parser: &mut Parser, op: &mut NewOp) -> Parsed {
    if parser.peek() == b'"' {
        parser.tell_version(Version::Llvm24, parser.offset());
        op.set_attribute("sym_visibility", Attribute::string(parser.string()?));
    }
    let name = parser.symbol_name()?;
    parser.attribute_dict(op)?;
    op.set_attribute("sym_name", Attribute::string(name));
    let start = parser.offset();
    let ty = if parser.eat("=") {
        let value = parser.attribute()?;
        op.set_attribute("initial_value", value.clone());
        value.ty()
    } else {
        Some(parser.colon_type()?)
    };
    let listed = |shape: &[i64]| {
        let extents = shape.iter().map(|&extent| Int::from_i64(64, extent.max(UNKNOWN)));
        let extents = Tensor::from_ints(Element::Int(64), &[shape.len()], extents).ok()?;
        Elements::dense(Type::tensor(&[shape.len() as i64], Type::INDEX), extents)
    };
    let Some((ty, shape)) = ty.and_then(|ty| Some((ty, listed(ty.shape()?)?))) else {
        return Err(parser.error_at(start, "a variable needs a ranked type"));
    };
    op.set_attribute("var_shape", shape.into());
    op.set_attribute("type", Attribute::Type(ty.element()));
    Ok(())
}

fn print_variable(op: Variable, printer: &mut Printer) {
    let mut spelled = vec!["sym_name", "var_shape", "type", "initial_value"];
    if let Some(visibility) = op.sym_visibility() {
        spelled.push("sym_visibility");
        printer.list(" ", "", [&**visibility], Printer::string);
    }
    printer.text(" ");
    printer.symbol_name(op.sym_name());
    printer.attribute_dict(*op, DictionaryStyle::Plain, &spelled);
    let initial = op.initial_value();
    if let (None, Some(ty)) = (initial.as_ref().and_then(Attribute::ty), declared_type(*op)) {
        printer.text(" : ");
        printer.ty(ty);
    }
    if let Some(initial) = initial {
        printer.text(" = ");
        printer.attribute(&initial);
    }
}

fn evaluate_variable(op: Variable, _: &mut Eval) -> Evaluated {
    let Some(initial) = op.initial_value() else { return Ok(Values::new()) };
    if !initial.ty().zip(declared_type(*op)).is_some_and(|(a, b)| types_agree(a, b)) {
        return Err(Fault::undefined("a variable's initial value has another type"));
    }
    one(initial.to_tensor().ok_or(Fault::unsupported("an initial value that is elided")))
}

fn verify_access(name: &Text, ty: Type, scope: &Scope<'_>) -> Verified {
    let variable = scope.symbols.get(name).filter(|op| op.is::<Variable>());
    let name = name.to_string_lossy();
    let declared = variable.and_then(declared_type);
    let declared = declared.ok_or_else(|| format!("refers to @{name}, which is no variable"))?;
    ensure!(types_agree(ty, declared), "uses @{name} as {ty}, but it is {declared}");
    Ok(())
}
