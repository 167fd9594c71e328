//! `--symbol-dce`: removes private symbols that nothing refers to.

use foldhash::{HashMap, HashSet};
use foldir_ir::text::symbols_in;
use foldir_ir::{Attribute, Block, Body, Op, OpId, Region, Text, Traits, Type, TypeKind};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

/// Erases each private symbol in the module `body`, and in the modules nested in it, that no
/// public symbol or other op leads to.
pub fn symbol_dce(body: &mut Body) {
    sweep(body, &HashSet::default());
}

/// `named_from_outside` holds the names that enclosing modules use in nested references.
fn sweep(body: &mut Body, named_from_outside: &HashSet<Text>) {
    let mut nested_names = named_from_outside.clone();
    for op in unreachable_symbols(body, &mut nested_names) {
        body.erase(op);
    }
    let modules =
        body.nested_mut().filter(|nested| nested.owner().traits.intersects(Traits::SYMBOL_TABLE));
    modules.for_each(|module| sweep(module, &nested_names));
}

fn unreachable_symbols(body: &Body, nested_names: &mut HashSet<Text>) -> Vec<OpId> {
    let ops: Vec<Op<'_>> =
        body.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops()).collect();
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = ops.iter().map(|_| graph.add_node(())).collect();
    let by_name: HashMap<&Text, NodeIndex> =
        ops.iter().zip(&nodes).filter_map(|(op, &node)| Some((op.symbol_name()?, node))).collect();
    let root = graph.add_node(());
    for (&op, &node) in ops.iter().zip(&nodes) {
        if !is_discardable(op) || op.symbol_name().is_some_and(|name| nested_names.contains(name)) {
            graph.add_edge(root, node, ());
        }
    }
    for (&op, &node) in ops.iter().zip(&nodes) {
        let mut refer = |path: &[Text]| {
            graph.extend_with_edges(
                path.first().and_then(|name| by_name.get(name)).map(|&target| (node, target)),
            );
            nested_names.extend(path.iter().skip(1).cloned());
        };
        let mut visit = |op: Op<'_>| {
            op.attribute_values().for_each(|attribute| references(attribute, &mut refer));
            let arguments = op.regions().flat_map(Region::blocks).flat_map(Block::arguments);
            op.results().chain(arguments).for_each(|value| type_references(value.ty(), &mut refer));
            // An op that is checked against the symbols may name one by a plain string.
            if op.def().verify_in_scope.is_some() {
                op.slots()
                    .iter()
                    .flatten()
                    .filter_map(Attribute::as_text)
                    .for_each(|name| refer(std::slice::from_ref(name)));
            }
        };
        visit(op);
        match op.isolated_body() {
            Some(nested) => nested.walk_all(&mut visit),
            None => op.regions().for_each(|region| {
                region.walk(&mut |inner| {
                    visit(inner);
                    inner
                        .isolated_body()
                        .into_iter()
                        .for_each(|nested| nested.walk_all(&mut visit));
                });
            }),
        }
    }
    let mut search = Dfs::new(&graph, root);
    while search.next(&graph).is_some() {}
    ops.iter()
        .zip(nodes)
        .filter(|(_, node)| !search.discovered.contains(node.index()))
        .map(|(op, _)| op.id())
        .collect()
}

/// No code beyond the file can see a symbol that is private or nested.
fn is_discardable(op: Op<'_>) -> bool {
    let visibility = op.attribute("sym_visibility").and_then(Attribute::as_text);
    op.has(Traits::SYMBOL)
        && op.symbol_name().is_some()
        && visibility.is_some_and(|own| **own != *b"public")
}

fn references(attribute: &Attribute, refer: &mut impl FnMut(&[Text])) {
    match attribute {
        Attribute::Symbol(name) => refer(std::slice::from_ref(name)),
        Attribute::NestedSymbol(path) => refer(path),
        Attribute::Array(items) => items.iter().for_each(|item| references(item, refer)),
        Attribute::Dictionary(entries) => {
            entries.iter().for_each(|(_, value)| references(value, refer))
        }
        Attribute::Distinct(distinct) => references(&distinct.contents, refer),
        Attribute::Dialect(dialect) => {
            dialect.parameters.iter().for_each(|own| references(own, refer))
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
            ty.encoding().into_iter().for_each(|encoding| references(encoding, refer));
        }
        _ => {}
    }
}

/// An unknown dialect may name a symbol anywhere in its text, and of any module.
fn quoted_references(text: &[u8], refer: &mut impl FnMut(&[Text])) {
    symbols_in(text).for_each(|name| refer(&[name.clone(), name]));
}
