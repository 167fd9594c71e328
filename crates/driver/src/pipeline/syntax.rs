//! The text of pipelines and of pass options.

use std::str::FromStr;

use super::{Anchor, Pipeline};

/// The deepest nesting of a pipeline.
const MAX_DEPTH: usize = 64;

/// Splits `text` at each separator that is outside brackets and quotes, and drops empty parts.
fn split(text: &str, is_separator: fn(char) -> bool) -> Result<Vec<&str>, String> {
    let (mut parts, mut start, mut closers) = (Vec::new(), 0, Vec::new());
    for (at, next) in text.char_indices() {
        match (closers.last(), next) {
            (Some(&closer), _) if closer == next => drop(closers.pop()),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') => closers.push(next),
            (_, '(') => closers.push(')'),
            (_, '{') => closers.push('}'),
            (_, ')' | '}') => return Err(format!("nothing opens a '{next}' in {text:?}")),
            (None, _) if is_separator(next) => {
                parts.push(&text[start..at]);
                start = at + next.len_utf8();
            }
            _ => {}
        }
    }
    if let Some(closer) = closers.last() {
        return Err(format!("a '{closer}' is missing in {text:?}"));
    }
    parts.push(&text[start..]);
    Ok(parts.into_iter().map(str::trim).filter(|part| !part.is_empty()).collect())
}

/// What stands before `open`, and between that and a final `close`.
fn bracketed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    let (name, inside) = text.strip_suffix(close)?.split_once(open)?;
    Some((name.trim(), inside))
}

impl Pipeline {
    /// Adds the passes of `text`, which is a list such as `cse,func.func(canonicalize{…})`.
    fn extend(&mut self, text: &str, scope: &mut Vec<Anchor>) -> Result<(), String> {
        if scope.len() > MAX_DEPTH {
            return Err(format!("the pipeline is nested more than {MAX_DEPTH} deep"));
        }
        for element in split(text, |next| next == ',')? {
            if let Some((op_name, inside)) = bracketed(element, '(', ')') {
                scope.push(Anchor { op_name: op_name.into(), first_step: self.steps.len() });
                self.extend(inside, scope)?;
                scope.pop();
            } else {
                let (name, options) = bracketed(element, '{', '}').unwrap_or((element, ""));
                self.push_in(scope.clone(), name, options)?;
            }
        }
        Ok(())
    }
}

/// Reads a pipeline as `--pass-pipeline` takes it.
impl FromStr for Pipeline {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let whole = match split(text, |next| next == ',')?[..] {
            [only] => bracketed(only, '(', ')'),
            _ => None,
        };
        let Some(("builtin.module" | "any", inside)) = whole else {
            let example = "builtin.module(func.func(cse))";
            return Err(format!("a pipeline runs on the module, as in '{example}'").into());
        };
        let mut pipeline = Self::default();
        pipeline.extend(inside, &mut Vec::new())?;
        Ok(pipeline)
    }
}

/// The value of a flag or option that is on or off, in any of LLVM's spellings.
pub(crate) fn switch(value: &str) -> Result<bool, &'static str> {
    match value {
        "" | "true" | "True" | "TRUE" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "0" => Ok(false),
        _ => Err("it must be true or false"),
    }
}

/// The options given to a pass: `top-down=false max-iterations=3`.
pub(crate) struct Options<'t> {
    /// Those that the pass has not taken yet.
    entries: Vec<(&'t str, &'t str)>,
    known: Vec<&'static str>,
}

impl<'t> Options<'t> {
    pub(super) fn new(text: &'t str) -> Result<Self, String> {
        let entry = |entry: &'t str| {
            let (name, value) = entry.split_once('=').unwrap_or((entry, ""));
            (name, value.trim_matches(['"', '\'', '{', '}']))
        };
        let entries = split(text, char::is_whitespace)?.into_iter().map(entry).collect();
        Ok(Self { entries, known: Vec::new() })
    }

    /// The option called `name` as `read` takes it, if it was given.
    pub(crate) fn take<T, E: std::fmt::Display>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&'t str) -> Result<T, E>,
    ) -> Result<Option<T>, String> {
        self.known.push(name);
        let last = self.entries.extract_if(.., |(given, _)| *given == name).last();
        last.map(|(_, value)| read(value).map_err(|why| format!("{name}={value:?}: {why}")))
            .transpose()
    }

    /// Fails if an option is left that the pass did not ask for.
    pub(super) fn finish(self) -> Result<(), String> {
        match (self.entries.first(), self.known.join(", ")) {
            (None, _) => Ok(()),
            (Some((name, _)), known) if known.is_empty() => {
                Err(format!("there is no option {name:?}; the pass takes none"))
            }
            (Some((name, _)), known) => Err(format!("there is no option {name:?}, only {known}")),
        }
    }
}
