//! `@file`, which stands for the arguments in that file.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// `arguments`, with the words of each file that one names in its place. As in LLVM, an argument
/// that names no file stays as it is.
pub(super) fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        add(argument, &mut Vec::new(), &mut expanded)?;
    }
    Ok(expanded)
}

fn add(argument: OsString, open: &mut Vec<PathBuf>, out: &mut Vec<OsString>) -> Result<(), String> {
    let name = argument.to_str().and_then(|text| text.strip_prefix('@'));
    let Some(path) = name.map(Path::new).filter(|path| path.exists()) else {
        out.push(argument);
        return Ok(());
    };
    if open.iter().any(|own| own == path) {
        return Err(format!("the arguments in {path:?} include themselves"));
    }
    let text = fs::read_to_string(path).map_err(|why| format!("cannot read {path:?}: {why}"))?;
    let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
    open.push(path.into());
    for word in words.ok_or_else(|| format!("a quote in {path:?} is not closed"))? {
        add(word.into(), open, out)?;
    }
    open.pop();
    Ok(())
}
