//! Which functions are compared.

use foldhash::{HashMap, HashSet};
use foldir_ir::func::Func;
use foldir_ir::{Attribute, Block, Op, Region, Text, Traits};

/// A module before and after, and what is to be compared directly in it.
pub(super) struct Scope<'m> {
    pub(super) modules: [Op<'m>; 2],
    /// Each with its path, and the function before and after or why there are not two.
    pub(super) functions: Vec<(String, Result<[Func<'m>; 2], String>)>,
}

/// The scopes of two top-level modules and of those nested in them.
pub(super) fn scopes<'m>(before: Op<'m>, after: Op<'m>) -> Vec<Scope<'m>> {
    let (mut scopes, mut pending) = (Vec::new(), vec![(String::new(), [before, after])]);
    while let Some((prefix, modules)) = pending.pop() {
        let (counterparts, used) =
            (HashMap::from_iter(members(modules[1])), used_names(modules[0]));
        let (mut functions, mut nested) = (Vec::new(), Vec::new());
        for (name, old) in members(modules[0]) {
            let new = counterparts.get(&name).copied().filter(|new| new.def() == old.def());
            let path = format!("{prefix}{name}");
            let pair = match new {
                Some(new) if old.has(Traits::SYMBOL_TABLE) => {
                    nested.push((format!("{path}::@"), [old, new]));
                    continue;
                }
                Some(new) => same_functions(old, new),
                None => Err("AFTER does not define it".into()),
            };
            // A pass may fit a private function to its callers, so it is judged through them.
            let is_used = old.symbol_name().is_some_and(|name| used.contains(name));
            if !is_private(old) || (pair.is_ok() && !is_used) {
                functions.push((path, pair));
            }
        }
        scopes.push(Scope { modules, functions });
        pending.extend(nested.into_iter().rev());
    }
    scopes
}

/// The ops directly in `module` that hold code, with their names. Those that have none are numbered.
fn members(module: Op<'_>) -> impl Iterator<Item = (String, Op<'_>)> {
    let mut unnamed = 0..;
    let with_code = top_ops(module).filter(|op| {
        let is_definition = op.has(Traits::ISOLATED) || op.symbol_name().is_some();
        is_definition && op.regions().any(|region| !region.is_empty())
    });
    with_code.map(move |op| match op.symbol_name() {
        Some(name) => (name.to_string_lossy().into(), op),
        None => (format!("<{}>", unnamed.next().unwrap_or(0)), op),
    })
}

pub(super) fn top_ops(module: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    module.regions().flat_map(Region::blocks).flat_map(Block::ops)
}

pub(super) fn is_private(op: Op<'_>) -> bool {
    op.attribute("sym_visibility")
        .and_then(Attribute::as_text)
        .is_some_and(|own| **own == *b"private")
}

/// The symbols that a function of `module` refers to, apart from its own.
fn used_names(module: Op<'_>) -> HashSet<&Text> {
    let mut used = HashSet::default();
    for function in top_ops(module).filter_map(Op::to::<Func>) {
        function.code().walk(&mut |op| {
            used.extend(named_symbols(op).filter(|&name| name != function.sym_name()));
        });
    }
    used
}

/// The names in the attributes of `op`, which may be those of symbols.
pub(super) fn named_symbols(op: Op<'_>) -> impl Iterator<Item = &Text> {
    op.attribute_values().filter_map(|attribute| match attribute {
        Attribute::Symbol(name) => Some(name),
        other => other.as_text(),
    })
}

/// Both as functions, if they take and give the same kinds of value. A pass may have made shapes
/// more or less precise.
fn same_functions<'m>(old: Op<'m>, new: Op<'m>) -> Result<[Func<'m>; 2], String> {
    let (Some(old), Some(new)) = (old.to::<Func>(), new.to::<Func>()) else {
        return Err(format!("foldir cannot run a {}", old.name()));
    };
    let elements = |function: Func<'_>| {
        <[_; 2]>::from(function.signature())
            .map(|types| Vec::from_iter(types.iter().map(|ty| ty.element())))
    };
    if elements(old) != elements(new) {
        let (old, new) = (old.function_type(), new.function_type());
        return Err(format!("its type changed from {old} to {new}"));
    }
    Ok([old, new])
}
