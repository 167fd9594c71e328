//! The symbols that ops refer to.

use foldir_ir::text::symbols_in;
use foldir_ir::{Attribute, Block, Op, Region, Text, Type, TypeKind};

/// Calls `refer` with the path of each symbol that `op` names in its attributes and types. The ops
/// in its regions do not count.
pub(crate) fn references_of(op: Op<'_>, refer: &mut impl FnMut(&[Text])) {
    op.attribute_values().for_each(|attribute| attribute_references(attribute, refer));
    let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
    op.results().chain(arguments).for_each(|value| type_references(value.ty(), refer));
    // An op that is checked against the symbols may name one by a plain string.
    if op.def().verify_in_scope.is_some() {
        let names = op.slots().iter().flatten().filter_map(Attribute::as_text);
        names.for_each(|name| refer(std::slice::from_ref(name)));
    }
}

/// Calls `refer` with the path of each symbol that `attribute` names.
pub(crate) fn attribute_references(attribute: &Attribute, refer: &mut impl FnMut(&[Text])) {
    match attribute {
        Attribute::Symbol(name) => refer(std::slice::from_ref(name)),
        Attribute::NestedSymbol(path) => refer(path),
        Attribute::Array(items) => items.iter().for_each(|item| attribute_references(item, refer)),
        Attribute::Dictionary(entries) => {
            entries.iter().for_each(|(_, value)| attribute_references(value, refer))
        }
        Attribute::Distinct(distinct) => attribute_references(&distinct.contents, refer),
        Attribute::Dialect(dialect) => {
            dialect.parameters.iter().for_each(|own| attribute_references(own, refer))
        }
        Attribute::Type(ty) => type_references(*ty, refer),
        Attribute::Opaque(text, _) => quoted_references(text, refer),
        _ => {}
    }
}

fn type_references(ty: Type, refer: &mut impl FnMut(&[Text])) {
    match ty.kind() {
        TypeKind::Opaque(text) => quoted_references(text, refer),
        TypeKind::Tuple(members) => members.iter().for_each(|&own| type_references(own, refer)),
        TypeKind::Function { inputs, results } => {
            inputs.iter().chain(results).for_each(|&own| type_references(own, refer));
        }
        _ if ty.is_shaped() => {
            type_references(ty.element(), refer);
            ty.encoding().into_iter().for_each(|encoding| attribute_references(encoding, refer));
        }
        _ => {}
    }
}

/// An unknown dialect may name a symbol anywhere in its text, and of any module.
fn quoted_references(text: &[u8], refer: &mut impl FnMut(&[Text])) {
    symbols_in(text).for_each(|name| refer(&[name.clone(), name]));
}
