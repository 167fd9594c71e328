//! Asks `mlir-opt` whether it accepts what the fuzzer and foldir write.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use itertools::Itertools;

use crate::Outcome;

/// How many texts `mlir-opt` reads in one run.
const BATCH: usize = 512;

/// A text, after the seed that it came from.
type Text = (u64, String);

/// Why `mlir-opt` did not accept a text.
#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    /// It gave this error.
    Refuses(String),
    /// It ended by a signal, or with a status that is not that of an error.
    Crashes,
}

/// Those of `texts` that `mlir_opt` does not accept.
pub(crate) fn failures<'t>(mlir_opt: &Path, texts: &'t [Text]) -> Outcome<Vec<(&'t Text, Answer)>> {
    let readable = texts.iter().filter(|(_, text)| !has_unreadable_switch(text)).collect_vec();
    let (mut pending, mut failures) = (readable.chunks(BATCH).rev().collect_vec(), Vec::new());
    while let Some(batch) = pending.pop() {
        match (ask(mlir_opt, batch)?, batch) {
            (None, _) => {}
            (Some(answer), &[text]) => failures.push((text, answer)),
            (Some(_), _) => pending.extend(batch.chunks(batch.len().div_ceil(2)).rev()),
        }
    }
    Ok(failures)
}

/// `mlir-opt` writes `default: ^bb1(%0#1 : i32)` in a `cf.switch` too, but cannot read it.
fn has_unreadable_switch(text: &str) -> bool {
    text.lines().any(|line| line.contains("default: ^") && line.contains('#'))
}

fn ask(mlir_opt: &Path, texts: &[&Text]) -> Outcome<Option<Answer>> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(texts.iter().map(|(_, text)| text).join("// -----\n").as_bytes())?;
    let output = Command::new(mlir_opt)
        .arg("--split-input-file")
        .arg(file.path())
        // Naming the frames of a crash takes seconds.
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdout(Stdio::null())
        .output()?;
    Ok(match output.status.code() {
        Some(0) => None,
        Some(1) => Some(Answer::Refuses(String::from_utf8_lossy(&output.stderr).into())),
        _ => Some(Answer::Crashes),
    })
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_crash_is_no_refusal_and_hides_none() {
        let folder = tempfile::tempdir().unwrap();
        let peer = folder.path().join("peer");
        let script = "#!/bin/sh\ngrep -q crash $2 && kill -KILL $$\n! grep bad $2 >&2\n";
        fs::write(&peer, script).unwrap();
        fs::set_permissions(&peer, fs::Permissions::from_mode(0o700)).unwrap();
        let texts = (0..).zip(["good\n", "crash\n", "good\n", "bad\n"].map(String::from));
        let texts = texts.collect_vec();
        assert_eq!(
            failures(&peer, &texts).unwrap(),
            [(&texts[1], Answer::Crashes), (&texts[3], Answer::Refuses("bad\n".into()))]
        );
    }
}
