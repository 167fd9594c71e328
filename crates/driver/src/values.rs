//! Run-time values, as users write and read them.

use foldir_ir::func::Func;
use foldir_ir::{Attribute, Module, Op, Parser, PrintOptions, Printer, Registry, Type, TypeKind};
use foldir_numeric::{Element, Source, Tensor};

/// The functions directly in `module` that have a body, with their names.
pub(crate) fn functions(module: &Module) -> impl Iterator<Item = (String, Func<'_>)> {
    let ops = module.body().regions().flat_map(|region| region.blocks()).flat_map(|own| own.ops());
    let functions = ops.filter_map(Op::to::<Func>).filter(|function| !function.code().is_empty());
    functions.map(|function| (function.sym_name().to_string_lossy().into(), function))
}

/// The function called `entry`, or else `main` or the only one, with its name.
pub(crate) fn entry_function<'m>(
    module: &'m Module,
    entry: Option<&str>,
) -> Result<(String, Func<'m>), String> {
    const MAX_LISTED: usize = 10;
    let mut functions: Vec<_> = functions(module).collect();
    let wanted = entry.map_or("main", |name| name.trim_start_matches('@'));
    let only = (entry.is_none() && functions.len() == 1).then_some(0);
    if let Some(found) = only.or(functions.iter().position(|(name, _)| name == wanted)) {
        return Ok(functions.swap_remove(found));
    }
    let names = functions.iter().take(MAX_LISTED).map(|(name, _)| format!("{name:?}"));
    Err(match Vec::from_iter(names).join(", ") {
        none if none.is_empty() => "the module has no function with a body".into(),
        names => {
            format!("there is no function {wanted:?}; --entry can name one such as {names}")
        }
    })
}

/// The builtin type of the numbers in a value of `ty`: for a quantized type, its storage type.
pub(crate) fn number_type(ty: Type) -> Option<Type> {
    match ty.element().kind() {
        TypeKind::Dialect(own) => (own.def.storage?)(&own.parameters),
        _ => ty.storage().map(|_| ty.element()),
    }
}

/// The builtin, static type of `value`, which was declared as `ty`.
pub(crate) fn concrete_type(ty: Type, value: &Tensor) -> Type {
    let number = number_type(ty).unwrap_or(match value.element() {
        Element::Int(width) => Type::int(width),
        Element::Float(format) => Type::float(format),
        Element::Complex(part) => Type::new(TypeKind::Complex(Type::float(part))),
    });
    match ty.kind() {
        TypeKind::Vector { .. } if !ty.is_scalable() => ty,
        _ if ty.is_shaped() || value.rank() > 0 => number.with_extents(value.shape()).unwrap_or(ty),
        _ => number,
    }
}

/// The value of `text`, an MLIR literal, for an argument of type `ty`.
pub(crate) fn parse_literal(text: &str, ty: Type, registry: &Registry) -> Result<Tensor, String> {
    let number = number_type(ty).ok_or("foldir has no values of that type")?;
    let typed = match ty.shape().map(|shape| Type::tensor(shape, number)) {
        _ if text.contains(':') => text.into(),
        Some(ty) if !ty.has_static_shape() => {
            return Err(format!("{text:?} is neither a file nor a literal with its type"));
        }
        Some(ty) if text.contains('<') => format!("{text} : {ty}"),
        Some(ty) => format!("dense<{text}> : {ty}"),
        None if matches!(text, "true" | "false") => text.into(),
        None => format!("{text} : {number}"),
    };
    let source = Source::from(typed.into_bytes());
    let mut parser = Parser::new(&source, 0..source.bytes().len(), registry);
    let read = parser.attribute().and_then(|literal| {
        if parser.is_at_end() { Ok(literal) } else { Err(parser.expected("the end")) }
    });
    let literal = read.map_err(|error| {
        format!("{text:?} is neither a file nor a literal: {}", error.message())
    })?;
    let value = literal.to_tensor().filter(|value| {
        literal.ty().and_then(number_type) == Some(number) && ty.admits(value.shape())
    });
    value.ok_or_else(|| format!("it got {}", literal.ty().unwrap_or(Type::NONE)))
}

/// `value` as an MLIR literal, which is elided if it has more than `max_elements`.
pub(crate) fn literal(ty: Type, value: &Tensor, max_elements: Option<u64>) -> String {
    let ty = concrete_type(ty, value);
    let known = Some(value).filter(|value| !(value.has_poison() && value.is_all_poison()));
    let attribute = known.and_then(|own| Attribute::from_tensor(ty, own.clone().without_poison()));
    let Some(attribute) = attribute else { return format!("poison : {ty}") };
    let options =
        PrintOptions { hex_over: None, elide_elements_over: max_elements, ..Default::default() };
    let text = Printer::render(&options, |printer| printer.attribute(&attribute));
    text.map_or_else(|error| error.to_string(), |text| String::from_utf8_lossy(&text).into())
}

/// The coordinates of the element at a row-major `index`.
pub(crate) fn coordinates(shape: &[usize], mut index: usize) -> Vec<usize> {
    let mut coordinates = shape.to_vec();
    for extent in coordinates.iter_mut().rev() {
        (index, *extent) = (index / *extent, index % *extent);
    }
    coordinates
}

/// Says which part of `value` is poison, if any is.
pub(crate) fn describe_poison(value: &Tensor) -> Option<String> {
    let mask = value.poison_mask()?;
    if value.is_all_poison() {
        return Some("is poison".into());
    }
    let mut poisoned = mask.iter().enumerate().filter(|(_, flag)| !flag.is_zero());
    let first = coordinates(value.shape(), poisoned.next()?.0);
    let (count, all) = (poisoned.count() + 1, value.len());
    Some(format!("has poison in {count} of its {all} elements, first at {first:?}"))
}
