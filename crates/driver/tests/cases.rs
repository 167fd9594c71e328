//! The files in `cases/`, held against their `CHECK` lines.
//!
//! `mission` has the founding folds, `faults` inputs of kinds that MLIR has miscompiled, and `graph`
//! what exporters leave in a model.

use std::fs;
use std::ops::Range;
use std::path::Path;

use foldir::ir::{Module, Traits};
use foldir::{CheckOptions, Pipeline, Verdict};
use regex_lite::{Regex, escape};

const CANONICALIZE: &str = "builtin.module(canonicalize,cse)";
const FOLD_ALL: &str = "builtin.module(fold-constants,canonicalize,cse)";

/// Matches output against the part of FileCheck's language that the cases use.
struct Matcher<'t> {
    output: &'t str,
    variables: Vec<(String, String)>,
}

impl Matcher<'_> {
    /// Plain text matches itself, `{{…}}` is a regex, `[[NAME:…]]` captures and `[[NAME]]` repeats.
    fn regex(&self, pattern: &str) -> Regex {
        let special = Regex::new(r"\{\{(.*?)\}\}|\[\[(\w+):(.*?)\]\]|\[\[(\w+)\]\]").unwrap();
        let (mut regex, mut end) = (String::new(), 0);
        for found in special.captures_iter(pattern) {
            let whole = found.get(0).unwrap();
            regex += &escape(&pattern[end..whole.start()]);
            regex += &match (found.get(1), found.get(2)) {
                (Some(inner), _) => format!("(?:{})", inner.as_str()),
                (_, Some(name)) => format!("(?<{}>{})", name.as_str(), &found[3]),
                _ => escape(&self.variables.iter().rfind(|own| own.0 == found[4]).unwrap().1),
            };
            end = whole.end();
        }
        Regex::new(&(regex + &escape(&pattern[end..]))).unwrap()
    }

    fn find(&mut self, pattern: &str, within: Range<usize>) -> Option<Range<usize>> {
        let regex = self.regex(pattern);
        let found = regex.captures(&self.output[within.clone()])?;
        let names = regex.capture_names().flatten();
        self.variables.extend(names.map(|name| (name.into(), found[name].into())));
        found.get(0).map(|whole| within.start + whole.start()..within.start + whole.end())
    }

    fn check(&mut self, case: &str) -> Result<(), String> {
        let directives = case.lines().filter_map(|line| line.trim().strip_prefix("// CHECK"));
        let (mut start, mut end, mut forbidden) = (0, 0, Vec::new());
        for (kind, pattern) in directives.filter_map(|own| own.split_once(": ")) {
            if kind == "-NOT" {
                forbidden.push(pattern);
                continue;
            }
            assert!(matches!(kind, "" | "-LABEL" | "-DAG"), "CHECK{kind} is not supported");
            let from = if kind == "-DAG" { start } else { end };
            let found = self.find(pattern, from..self.output.len());
            let found = found.ok_or(format!("nothing matches {pattern}"))?;
            self.refuse(forbidden.drain(..), from..found.start)?;
            end = end.max(found.end);
            start = if kind == "-DAG" { start } else { end };
        }
        self.refuse(forbidden.into_iter(), end..self.output.len())
    }

    fn refuse<'p>(
        &mut self,
        mut patterns: impl Iterator<Item = &'p str>,
        within: Range<usize>,
    ) -> Result<(), String> {
        let found = patterns.find(|pattern| self.find(pattern, within.clone()).is_some());
        found.map_or(Ok(()), |pattern| Err(format!("something matches {pattern}")))
    }
}

fn meets(case: &str, output: &str) -> Result<(), String> {
    let output = &Regex::new(" +").unwrap().replace_all(output, " ");
    Matcher { output, variables: Vec::new() }.check(case)
}

/// Says whether the case has a result to compare. Some have none on purpose.
fn judge(case: &str, pipeline: &str) -> Result<bool, Box<dyn std::error::Error>> {
    let registry = foldir::registry();
    let before = Module::parse(case, &registry)?;
    let mut folded = before.clone();
    pipeline.parse::<Pipeline>()?.run(&mut folded, None)?;
    let output = folded.to_string();
    meets(case, &output).map_err(|why| format!("{why} in\n{output}"))?;

    let after = Module::parse(&output, &registry)?;
    let mut has_work = false;
    after
        .body()
        .walk_all(&mut |op| has_work |= op.results().len() > 0 && !op.has(Traits::CONSTANT));
    if has_work && pipeline == FOLD_ALL && case.contains("// MUST-FOLD") {
        return Err(format!("work is left in\n{output}").into());
    }
    let options = CheckOptions { tries: Some(20), ..CheckOptions::default() };
    let mut is_compared = false;
    let check = |after| foldir::check(&before, after, &options, &|_, _| {});
    let is_at_fault_before = |name: &String| {
        check(&before).iter().any(|own| own.0 == *name && matches!(own.1, Verdict::Unjudged(_)))
    };
    for (name, verdict) in check(&after) {
        match verdict {
            Verdict::Refines { .. } => is_compared = true,
            Verdict::Differs(difference) => return Err(difference.to_string().into()),
            Verdict::Unjudged(_) if is_at_fault_before(&name) => {}
            Verdict::Unjudged(why) => return Err(why.into()),
        }
    }
    Ok(is_compared)
}

fn judge_folder(folder: &str, pipeline: &str, expected_compared: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(folder);
    let (mut count, mut failures) = (0, Vec::new());
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        for case in fs::read_to_string(&path).unwrap().split("// -----") {
            match judge(case, pipeline) {
                Ok(is_compared) => count += usize::from(is_compared),
                Err(why) => failures.push(format!("{path:?}: {why}")),
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(count, expected_compared);
}

#[test]
fn the_founding_folds_are_made() {
    judge_folder("mission", FOLD_ALL, 20);
}

#[test]
fn canonicalizing_has_none_of_mlirs_faults() {
    judge_folder("faults", CANONICALIZE, 54);
}

#[test]
fn folding_has_none_of_mlirs_faults() {
    judge_folder("faults", FOLD_ALL, 54);
}

#[test]
fn what_exporters_leave_is_cleaned_up() {
    judge_folder("graph", "builtin.module(peepholes,tosa-reduce-transposes)", 3);
}

#[test]
fn linalg_folds_but_for_its_fills() {
    judge_folder("linalg", FOLD_ALL, 3);
}

#[test]
fn the_matcher_can_fail() {
    let case = "// CHECK: [[X:%.]] = a{{b|c}}\n// CHECK-NOT: bad\n// CHECK: use [[X]]";
    assert_eq!(meets(case, "bad %1 = ac use %1 bad"), Ok(()));
    for output in ["%1 = ad use %1", "%1 = ab bad use %1", "%1 = ab use %2", "use %1 %1 = ab"] {
        assert!(meets(case, output).is_err(), "{output}");
    }
}
