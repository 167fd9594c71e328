//! `--symbol-dce`: removes private symbols that nothing refers to.

use foldhash::{HashMap, HashSet};
use foldir_ir::{Attribute, Body, Diagnostic, Op, OpId, Origin, Text, Traits};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::Dfs;

use crate::analysis::symbols::{attribute_references, references_of};

/// Erases each private symbol in the module `body`, and in the modules nested in it, that no
/// public symbol or other op leads to.
pub fn symbol_dce(body: &mut Body) {
    erase_unused_symbols(body, &|_| true);
}

/// [`symbol_dce`], for the symbols that `may_go` accepts. Says whether it erased one.
pub(crate) fn erase_unused_symbols(body: &mut Body, may_go: &dyn Fn(Op<'_>) -> bool) -> bool {
    sweep(body, may_go, &HashSet::default())
}

/// Fails unless `body` holds symbols, as the pass called `pass` needs.
///
/// # Errors
/// If it is that of a function, say.
pub fn require_symbol_table(body: &Body, pass: &str) -> Result<(), Diagnostic> {
    if body.owner().traits.intersects(Traits::SYMBOL_TABLE) {
        return Ok(());
    }
    let message = format!("{pass} runs on a module, not on '{}'", body.owner().name);
    Err(Diagnostic::new(Origin::default(), message))
}

/// `named_from_outside` holds the names that enclosing modules use in nested references.
fn sweep(
    body: &mut Body,
    may_go: &dyn Fn(Op<'_>) -> bool,
    named_from_outside: &HashSet<Text>,
) -> bool {
    let mut nested_names = named_from_outside.clone();
    for (_, attribute) in body.owner_attributes() {
        attribute_references(attribute, &mut |path| nested_names.extend(path.iter().cloned()));
    }
    let unused = unreachable_symbols(body, may_go, &mut nested_names);
    unused.iter().for_each(|&op| body.erase(op));
    let modules =
        body.nested_mut().filter(|nested| nested.owner().traits.intersects(Traits::SYMBOL_TABLE));
    modules.fold(!unused.is_empty(), |any, module| sweep(module, may_go, &nested_names) | any)
}

fn unreachable_symbols(
    body: &Body,
    may_go: &dyn Fn(Op<'_>) -> bool,
    nested_names: &mut HashSet<Text>,
) -> Vec<OpId> {
    let ops: Vec<Op<'_>> =
        body.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops()).collect();
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = ops.iter().map(|_| graph.add_node(())).collect();
    let by_name: HashMap<&Text, NodeIndex> =
        ops.iter().zip(&nodes).filter_map(|(op, &node)| Some((op.symbol_name()?, node))).collect();
    let root = graph.add_node(());
    for (&op, &node) in ops.iter().zip(&nodes) {
        if !(is_discardable(op) && may_go(op))
            || op.symbol_name().is_some_and(|name| nested_names.contains(name))
        {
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
        let mut visit = |op: Op<'_>| references_of(op, &mut refer);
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
