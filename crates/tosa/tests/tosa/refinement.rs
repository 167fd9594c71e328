//! Rewritten programs give the same results.

use foldir_testing::count_refined;

use crate::support::{JOIN, Program};

#[test]
fn a_rewritten_slice_gives_the_same_elements() {
    // The sources have five elements each.
    let sources: [fn() -> Program; 4] = [
        || Program::of(JOIN, &["[1, 2, 3] : 3xi8", "[4, 5] : 2xi8"], "5xi8"),
        || Program::of("pad", &["[1, 2, 3] : 3xi8", "[0, 2]", "9 : 1xi8"], "5xi8"),
        || Program::of("pad", &["[1, 2, 3] : 3xi8", "[1, 1]", "9 : 1xi8"], "5xi8"),
        || Program::of("pad", &["[1, 2, 3] : 3xi8", "[2, 0]", "9 : 1xi8"], "5xi8"),
    ];
    for (start, size) in (0..6).flat_map(|start| (-1..6).map(move |size| (start, size))) {
        let is_inside = if size == -1 { start < 5 } else { size > 0 && start + size <= 5 };
        for source in sources {
            let operands = ["_", &format!("[{start}]"), &format!("[{size}]")];
            let text = source().then("slice", &operands, "?xi8").text();
            assert_eq!(count_refined(&text, [Vec::new()]), usize::from(is_inside), "{text}");
        }
    }
}
