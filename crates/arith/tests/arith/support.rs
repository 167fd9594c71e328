//! Functions from their bodies alone.

use foldir_ir::Module;
use foldir_testing::{canonicalize, parse};
pub(crate) use foldir_testing::{canonicalized, function};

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
