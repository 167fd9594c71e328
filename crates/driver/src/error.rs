//! What can stop a command.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use foldir_ir::Diagnostic;

/// Why a command, or a step of one, failed. It displays as a message for the user.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A fault in the IR or its text.
    Ir(Diagnostic),
    /// A file could not be read.
    Read(PathBuf, io::Error),
    /// A file could not be written.
    Write(PathBuf, io::Error),
    /// The request makes no sense: an unknown pass, say, or an input of the wrong shape.
    Usage(String),
    /// The causes have been reported already.
    Reported,
}

impl Error {
    /// Prints the error on stderr. Says whether it is a failure: a reader that closed its pipe
    /// has all that it wants.
    pub(crate) fn report(&self) -> bool {
        match self {
            Self::Write(_, error) if error.kind() == io::ErrorKind::BrokenPipe => return false,
            Self::Reported => {}
            _ => note(self),
        }
        true
    }
}

/// Prints a line on stderr. Unlike `eprintln!`, it does not panic if that is closed.
pub(crate) fn note(message: impl fmt::Display) {
    let _ = io::Write::write_all(&mut io::stderr(), format!("{message}\n").as_bytes());
}

/// `text` with its control characters escaped, so that it cannot steer a terminal. Lines are kept.
pub(crate) fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for next in text.chars() {
        if next.is_control() && next != '\n' {
            shown.extend(next.escape_debug());
        } else {
            shown.push(next);
        }
    }
    shown
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut file = |verb, path: &Path, stream, error| match path.to_str() {
            Some("-") => write!(f, "error: cannot {verb} {stream}: {error}"),
            _ => write!(f, "error: cannot {verb} {path:?}: {error}"),
        };
        match self {
            Self::Read(path, error) => file("read", path, "stdin", error),
            Self::Write(path, error) => file("write", path, "stdout", error),
            Self::Ir(diagnostic) => diagnostic.fmt(f),
            Self::Usage(message) => write!(f, "error: {}", harmless(message)),
            Self::Reported => f.write_str("error: see the errors above"),
        }
    }
}

impl std::error::Error for Error {}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Ir(diagnostic)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::Usage(message)
    }
}
