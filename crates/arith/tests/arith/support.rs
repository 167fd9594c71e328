//! Functions from their bodies alone.

use foldir_ir::Module;
use foldir_testing::{canonicalize, listing, parse};

/// The text of a function `@main`, whose result types are those of the `return` that ends `body`.
pub(crate) fn function(arguments: &str, body: &str) -> String {
    let returned = body.rsplit_once("return").expect("the body returns").1;
    let results = returned.split_once(':').map_or("", |(_, types)| types);
    format!("func.func @main({arguments}) -> ({results}) {{\n{body}\n}}")
}

pub(crate) fn canonicalized(arguments: &str, body: &str) -> String {
    listing(&canonicalize(&function(arguments, body)))
}

/// Checks that no op comes or goes. Constants may move.
#[track_caller]
pub(crate) fn assert_kept(arguments: &str, body: &str) {
    let sorted = |module: Module| {
        let mut names = Vec::new();
        module.body().walk_all(&mut |op| names.push(op.name()));
        names.sort();
        names
    };
    let text = function(arguments, body);
    assert_eq!(sorted(canonicalize(&text)), sorted(parse(&text)));
}
