//! Rewritten programs give the same results.

use foldir_testing::{canonicalize, parse};
use proptest::prelude::*;

use crate::support::{JOIN, Program};

proptest! {
    #[test]
    fn a_rewritten_slice_gives_the_same_elements(
        before in 0..3, after in 0..3, start in 0..6, size in -1..6, is_padded: bool,
    ) {
        let (padding, length) = (format!("[{before}, {after}]"), 3 + before + after);
        let source = if is_padded {
            Program::of("pad", &["[1, 2, 3] : 3xi8", &padding, "9 : 1xi8"], &format!("{length}xi8"))
        } else {
            Program::of(JOIN, &["[1, 2, 3] : 3xi8", "[4, 5] : 2xi8"], "5xi8")
        };
        let program = source.then("slice", &["_", &format!("[{start}]"), &format!("[{size}]")], "?xi8");
        let run = |module| foldir_passes::Interpreter::new(&module).call("main", Vec::new()).ok();
        prop_assert_eq!(run(canonicalize(&program.text())), run(parse(&program.text())));
    }
}
