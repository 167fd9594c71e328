//! The `func` dialect: functions and calls.

use foldir_numeric::{Element, Fault, Tensor};

use crate::{
    ANY, AnyAttribute, AnyType, Argument, Attribute, CallSite, Callable, Dialect, Dictionaries,
    Dictionary, DictionaryStyle, Eval, Evaluated, Flag, History, Matched, NewOp, Op, Optional,
    Parsed, Parser, Printer, RegionStyle, Rewrite, Scope, Since24, Str, SymbolName, SymbolRef,
    Text, Type, TypeConstraint, Types, Value, Verified, View, ensure, one, op,
};

/// The `func` dialect.
pub static FUNC: Dialect = Dialect {
    ops: &[Func::DEF, Return::DEF, Call::DEF, CallIndirect::DEF, Constant::DEF],
    history: History {
        renamed: &[
            ("call", "func.call"),
            ("call_indirect", "func.call_indirect"),
            ("func", "func.func"),
            ("return", "func.return"),
        ],
        ..History::NONE
    },
    ..Dialect::new("func")
};

const FUNCTION: TypeConstraint = TypeConstraint::new("a function", |ty| ty.signature().is_some());

op! {
    /// A function, or without a body the declaration of one.
    Func = "func.func" in FUNC {
        attributes: (
            sym_name: SymbolName,
            function_type: AnyType,
            sym_visibility: Optional<Str>,
            arg_attrs: Optional<Dictionaries>,
            res_attrs: Optional<Dictionaries>,
            no_inline: Flag,
            dlti: Since24<Optional<AnyAttribute>>,
        ),
        regions: (code: Any),
        traits: ISOLATED | SYMBOL,
        default_dialect: "func",
        parse: parse_func,
        print: print_func,
        interfaces: [Callable: callable],
        verify: verify_func,
    }
}

impl Func<'_> {
    /// The types of the arguments and of the results.
    pub fn signature(self) -> (&'static [Type], &'static [Type]) {
        self.function_type().signature().unwrap_or_default()
    }

    /// Whether code outside the module may call the function.
    pub fn is_public(self) -> bool {
        self.sym_visibility().is_none_or(|visibility| **visibility == *b"public")
    }
}

fn callable(op: Func<'_>) -> Callable<'_> {
    Callable { code: op.code(), returns: Return::DEF, may_inline: !op.no_inline() }
}

/// The arguments or results of a function, as they are read.
#[derive(Default)]
struct Parameters {
    types: Types,
    /// As far as the last one that has any.
    attributes: Vec<Attribute>,
}

impl Parameters {
    fn parse_attributes(&mut self, parser: &mut Parser<'_>) -> Parsed {
        if parser.is_at("{") {
            let attributes = parser.dictionary()?;
            if !attributes.is_empty() {
                self.pad_attributes();
                self.attributes.push(Attribute::Dictionary(attributes));
            }
        }
        Ok(())
    }

    fn parse_unnamed(&mut self, parser: &mut Parser<'_>) -> Parsed {
        let ty = parser.ty()?;
        self.parse_attributes(parser)?;
        self.types.push(ty);
        Ok(())
    }

    fn pad_attributes(&mut self) {
        self.attributes
            .resize_with(self.types.len(), || Attribute::Dictionary(Dictionary::default()));
    }

    fn store(mut self, op: &mut NewOp, name: &str) {
        if !self.attributes.is_empty() {
            self.pad_attributes();
            op.set_attribute(name, Attribute::Array(self.attributes.into()));
        }
    }
}

/// Reads a function, for any op with one region whose first five attributes are those of [`Func`].
pub fn parse_func(parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
    if let Some(visibility) =
        ["public", "private", "nested"].into_iter().find(|word| parser.eat(word))
    {
        op.set_attribute("sym_visibility", Attribute::string(visibility));
    }
    let name = parser.symbol_name()?;
    let (mut inputs, mut results) = (Parameters::default(), Parameters::default());
    let mut arguments = smallvec::SmallVec::<[Argument; 4]>::new();
    parser.delimited("(", ")", |parser| {
        if arguments.is_empty() && (!inputs.types.is_empty() || !parser.is_at("%")) {
            inputs.parse_unnamed(parser)?;
            return parser.trailing_location().map(drop);
        }
        let argument = parser.typed_argument(|parser| inputs.parse_attributes(parser))?;
        inputs.types.push(argument.ty);
        arguments.push(argument);
        Ok(())
    })?;
    if parser.eat("->") {
        if parser.is_at("(") {
            parser.delimited("(", ")", |parser| results.parse_unnamed(parser))?;
        } else {
            results.types.push(parser.ty()?);
        }
    }
    let start = parser.offset();
    parser.attribute_dict_with_keyword(op)?;
    if op.slot(0).or(op.slot(1)).is_some() {
        return Err(parser.error_at(start, "a function's name and type come from its signature"));
    }
    op.set_attribute("sym_name", Attribute::string(name));
    op.set_attribute(
        "function_type",
        Attribute::Type(Type::function(&inputs.types, &results.types)),
    );
    inputs.store(op, "arg_attrs");
    results.store(op, "res_attrs");
    if !parser.is_at("{") || parser.is_at("{-#") {
        parser.empty_region(op);
        return Ok(());
    }
    parser.region(op, &arguments)?;
    // `{}` is a body that lacks a terminator, not a declaration.
    parser.complete_region(op);
    Ok(())
}

/// Writes an op that [`parse_func`] reads.
pub fn print_func(op: Op<'_>, printer: &mut Printer<'_>) {
    let op = Func::assume(op);
    let attributes = |printer: &mut Printer<'_>, all: Option<&[Attribute]>, index: usize| {
        let own = all.and_then(|all| all.get(index));
        if let Some(own) = own.filter(|own| own.as_dictionary().is_some_and(|own| !own.is_empty()))
        {
            printer.text(" ");
            printer.attribute(own);
        }
    };
    printer.text(" ");
    if let Some(visibility) = op.sym_visibility() {
        printer.text(&visibility.to_string_lossy());
        printer.text(" ");
    }
    printer.symbol_name(op.sym_name());
    let ((inputs, results), entry) = (op.signature(), op.code().entry());
    printer.list("(", ")", inputs.iter().enumerate(), |printer, (index, &ty)| match entry {
        Some(entry) => printer
            .typed_argument(entry, index, |printer| attributes(printer, op.arg_attrs(), index)),
        None => {
            printer.ty(ty);
            attributes(printer, op.arg_attrs(), index);
        }
    });
    let is_bare = |own: &Attribute| own.as_dictionary().is_some_and(|own| own.is_empty());
    if op.res_attrs().is_some_and(|all| !all.iter().all(is_bare)) {
        printer.list(" -> (", ")", results.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            attributes(printer, op.res_attrs(), index);
        });
    } else if !results.is_empty() {
        printer.arrow_types(results.iter().copied());
    }
    let spelled = ["sym_name", "function_type", "sym_visibility", "arg_attrs", "res_attrs"];
    printer.attribute_dict(*op, DictionaryStyle::WithKeyword, &spelled);
    if entry.is_some() {
        printer.text(" ");
        printer.region(op.code(), RegionStyle { entry_arguments: false, terminator: true });
    }
}

/// Checks an op that [`parse_func`] reads against its signature.
pub fn verify_func(op: Op<'_>) -> Verified {
    let op = Func::assume(op);
    let ty = op.function_type();
    let (inputs, results) =
        ty.signature().ok_or_else(|| format!("needs a function type, not {ty}"))?;
    for (what, all, count) in
        [("argument", op.arg_attrs(), inputs.len()), ("result", op.res_attrs(), results.len())]
    {
        let Some(all) = all else { continue };
        ensure!(all.len() == count, "has {count} {what}s, but attributes for {}", all.len());
        for (name, _) in all.iter().filter_map(Attribute::as_dictionary).flat_map(|own| own.iter())
        {
            let shown = name.to_string_lossy();
            ensure!(
                name.contains(&b'.'),
                "needs a dialect's prefix on its {what} attribute '{shown}'"
            );
        }
    }
    match op.code().entry() {
        Some(_) if inputs.contains(&Type::TOKEN) => Err("has a body, so it takes no token".into()),
        Some(entry) => same_types("has arguments", entry.arguments(), "its type has", inputs),
        None if op.is_public() => Err("has no body, so it cannot be public".into()),
        None => Ok(()),
    }
}

/// Checks that `values` have `types`. The error joins the two phrases.
fn same_types<'a>(
    has: &str,
    values: impl Iterator<Item = Value<'a>> + Clone,
    but: &str,
    types: &[Type],
) -> Verified {
    let actual = values.map(Value::ty);
    ensure!(
        actual.clone().eq(types.iter().copied()),
        "{has} {:?}, but {but} {types:?}",
        actual.collect::<Vec<_>>()
    );
    Ok(())
}

op! {
    /// Leaves a function with its results.
    Return = "func.return" in FUNC {
        operands: (values: [ANY]),
        traits: PURE | TERMINATOR,
        parents: ["func.func"],
        format: "attr-dict ($values^ `:` type($values))?",
        verify_in_scope: verify_return,
    }
}

/// Checks that an op gives the results of its parent, which is an op that [`parse_func`] reads.
pub fn verify_return(op: Op<'_>, scope: &Scope<'_>) -> Verified {
    let (_, results) = Func::assume(scope.owner).signature();
    same_types("returns", op.operands(), "its function's results are", results)
}

op! {
    /// Calls a function by name.
    Call = "func.call" in FUNC {
        operands: (arguments: [ANY]),
        attributes: (
            callee: SymbolRef,
            arg_attrs: Optional<Dictionaries>,
            res_attrs: Optional<Dictionaries>,
            no_inline: Flag,
        ),
        results: (outputs: [ANY]),
        format: "$callee `(` $arguments `)` prop-dict `:` functional-type($arguments, results)",
        interfaces: [CallSite: call_site],
        verify_in_scope: |op: Call<'_>, scope: &Scope<'_>| {
            verify_call(*op, op.arguments(), function_named(op.callee(), scope)?)
        },
        evaluate: |op: Call<'_>, eval: &mut Eval<'_>| {
            let arguments = eval.take_group(op.arguments());
            eval.call(op.callee(), arguments)
        },
    }
}

fn call_site(op: Call<'_>) -> CallSite<'_> {
    CallSite { callee: op.callee(), arguments: op.arguments(), may_inline: !op.no_inline() }
}

/// The type of the function called `name`.
fn function_named(name: &Text, scope: &Scope<'_>) -> Result<Type, String> {
    let function = scope.symbols.get(name).filter(|op| op.is::<Func<'_>>());
    match function.and_then(|function| function.attribute("function_type")) {
        Some(Attribute::Type(ty)) => Ok(*ty),
        _ => Err(format!("refers to @{}, which is no function", name.to_string_lossy())),
    }
}

fn verify_call<'a>(op: Op<'a>, arguments: crate::Operands<'a>, callee: Type) -> Verified {
    let (inputs, results) = callee.signature().unwrap_or_default();
    same_types("passes", arguments, "the callee takes", inputs)?;
    same_types("expects", op.results(), "the callee returns", results)
}

op! {
    /// Calls a function that is a value.
    CallIndirect = "func.call_indirect" in FUNC {
        operands: (callee: FUNCTION, arguments: [ANY]),
        attributes: (arg_attrs: Optional<Dictionaries>, res_attrs: Optional<Dictionaries>),
        results: (outputs: [ANY]),
        parse: parse_call_indirect,
        print: print_call_indirect,
        verify: |op: CallIndirect<'_>| verify_call(*op, op.arguments(), op.callee().ty()),
        evaluate: call_value,
        rules: [call_known_function],
    }
}

fn parse_call_indirect(parser: &mut Parser<'_>, op: &mut NewOp) -> Parsed {
    let (callee, arguments) = (parser.operand()?, parser.enclosed("(", ")", Parser::operands)?);
    if !parser.peek_keyword().is_empty() {
        parser.properties(op)?;
    }
    parser.attribute_dict(op)?;
    parser.expect(":")?;
    let (inputs, results) = parser.signature()?;
    op.result_types.extend_from_slice(&results);
    parser.add_operands_of(op, &[callee], Type::function(&inputs, &results))?;
    parser.add_operands(op, &arguments, &inputs)
}

fn print_call_indirect(op: CallIndirect<'_>, printer: &mut Printer<'_>) {
    printer.list(" ", "", [op.callee()], Printer::value);
    printer.list("(", ")", op.arguments(), Printer::value);
    printer.properties(*op, [" ", ""], DictionaryStyle::Plain, &[]);
    printer.list(" : ", "", [op.callee().ty()], Printer::ty);
}

fn call_value(op: CallIndirect<'_>, eval: &mut Eval<'_>) -> Evaluated {
    let (callee, arguments) = (eval.take(0), eval.take_group(op.arguments()));
    if callee.has_poison() {
        return Err(Fault::undefined("a call of poison"));
    }
    let name: Vec<u8> = callee.iter().map(|letter| letter.low_u64() as u8).collect();
    eval.call(&name.as_slice().into(), arguments)
}

/// `call_indirect(constant @f)` → `call @f`
fn call_known_function(op: CallIndirect<'_>, rewrite: &mut Rewrite<'_>) -> Matched {
    let name = op.callee().defined_by::<Constant<'_>>()?.value();
    let outputs = op.outputs().map(Value::ty);
    rewrite.replace_with(Call::new(
        op.arguments(),
        name,
        op.arg_attrs(),
        op.res_attrs(),
        false,
        outputs,
    ))
}

op! {
    /// A function as a value. It evaluates to the bytes of the function's name.
    Constant = "func.constant" in FUNC {
        attributes: (value: SymbolRef),
        results: (result: ANY),
        traits: PURE | CONSTANT,
        format: "attr-dict $value `:` type($result)",
        result_name: "f",
        verify_in_scope: |op: Constant<'_>, scope: &Scope<'_>| {
            let actual = function_named(op.value(), scope)?;
            ensure!(actual == op.ty(), "has type {}, but the function is {actual}", op.ty());
            Ok(())
        },
        evaluate: |op: Constant<'_>, _: &mut Eval<'_>| {
            let letters = op.value().iter().map(|&letter| foldir_numeric::Int::from_u64(8, letter.into()));
            one(Tensor::from_ints(Element::Int(8), &[op.value().len()], letters))
        },
    }
}
