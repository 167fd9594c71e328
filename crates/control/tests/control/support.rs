//! Listing whole functions, since their blocks matter here.

use foldir_testing::canonicalize;

/// The functions in `text` at their fixed point.
pub(crate) fn canonicalized(text: &str) -> String {
    let text = canonicalize(text).to_string();
    let inner = text.lines().filter_map(|line| line.strip_prefix("  "));
    inner.map(str::trim_end).collect::<Vec<_>>().join("\n")
}
