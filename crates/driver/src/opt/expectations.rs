//! `--verify-diagnostics`: holds an error against the `expected-error` comments in the input.
//!
//! Tests are written with MLIR's wording, and foldir has its own, so only lines are compared.

use std::collections::BTreeSet;
use std::ops::Range;

use foldir_ir::{Diagnostic, Origin, SourceFile};

use super::flags::Strictness;

/// A comment such as `expected-error @+1 {{text}}`.
struct Expectation<'t> {
    offset: usize,
    severity: &'t str,
    /// What follows the `@`, if anything.
    designator: &'t str,
}

impl<'t> Expectation<'t> {
    /// Reads the comment at `offset`, given what follows its `expected-`.
    fn read(offset: usize, rest: &'t [u8]) -> Option<Self> {
        let line = str::from_utf8(rest.split(|&byte| byte == b'\n').next()?).ok()?;
        let (head, _) = line.trim_end().strip_suffix("}}")?.split_once("{{")?;
        let (severity, designator) = head.split_once('@').unwrap_or((head, ""));
        let (severity, designator) = (severity.trim().trim_end_matches("-re"), designator.trim());
        matches!(severity, "error" | "warning" | "remark" | "note").then_some(Self {
            offset,
            severity,
            designator,
        })
    }

    /// The line that is meant. `above` and `below` pass over lines with comments of this kind.
    fn target(&self, own: usize, commented: &BTreeSet<usize>) -> Option<usize> {
        let is_code = |line: &usize| !commented.contains(line);
        match self.designator {
            "" => Some(own),
            "above" => (1..own).rev().find(is_code),
            "below" => (own..).find(is_code),
            distance => own.checked_add_signed(distance.parse().ok()?),
        }
    }
}

/// The ways in which `error`, the outcome of `range` of `file`, is not what the comments expect.
pub(super) fn mismatches(
    file: &SourceFile,
    range: Range<usize>,
    error: Option<Diagnostic>,
    strictness: Strictness,
) -> Vec<Diagnostic> {
    const PREFIX: &str = "expected-";
    let text = &file.source().bytes()[range.clone()];
    let expectations: Vec<_> = memchr::memmem::find_iter(text, PREFIX)
        .filter_map(|at| Expectation::read(range.start + at, &text[at + PREFIX.len()..]))
        .collect();
    let line_of = |expectation: &Expectation<'_>| file.line_and_column(expectation.offset).0;
    let commented = expectations.iter().map(line_of).collect();
    let is_expected = error.as_ref().is_some_and(|error| {
        let line = error.line_and_column().map(|(line, _)| line);
        expectations
            .iter()
            .filter(|own| own.severity == "error")
            .any(|own| own.designator == "unknown" || own.target(line_of(own), &commented) == line)
    });
    // foldir stops at its first error and adds no notes, so one match answers for them all.
    let unmet = expectations
        .iter()
        .filter(|own| !(is_expected && matches!(own.severity, "error" | "note")))
        .map(|Expectation { offset, severity, .. }| {
            let origin = Origin { offset: Some(*offset), location: None };
            Diagnostic::new(origin, format_args!("the expected {severity} did not come"))
                .in_file(Some(file))
        });
    let unexpected = error.filter(|_| !is_expected && strictness == Strictness::All);
    unexpected.into_iter().chain(unmet).collect()
}
