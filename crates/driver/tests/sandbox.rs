//! Runs the binaries in a folder of their own.

use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{fmt, fs};

pub(crate) const FOLDIR: &str = env!("CARGO_BIN_EXE_foldir");
pub(crate) const OPT: &str = env!("CARGO_BIN_EXE_foldir-opt");

/// A function that folds to the constant 5.
pub(crate) const SUM: &str = "func.func @sum() -> i32 {
  %a = arith.constant 2 : i32
  %b = arith.constant 3 : i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}
";

pub(crate) struct Sandbox(tempfile::TempDir);

/// How a run ended. It displays as stdout, then stderr, then any status but 0.
pub(crate) struct Outcome {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub(crate) fn run(&self, program: &str, arguments: &[&str], stdin: &str) -> Outcome {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin.as_bytes()).and_then(|()| input.rewind()).unwrap();
        let output = self.command(program, arguments).stdin(input).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|own| String::from_utf8(own).unwrap());
        Outcome { status: output.status.code().expect("no signal ends the run"), out, err }
    }
}

pub(crate) fn foldir(arguments: &[&str], stdin: &str) -> Outcome {
    Sandbox::new().run(FOLDIR, arguments, stdin)
}

pub(crate) fn opt(arguments: &[&str], stdin: &str) -> Outcome {
    Sandbox::new().run(OPT, arguments, stdin)
}

impl Outcome {
    /// The stdout of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.err);
        self.out
    }

    /// The first line on stderr of a run that must have ended with status 1.
    #[track_caller]
    pub(crate) fn error(self) -> String {
        assert_eq!(self.status, 1, "{self}");
        self.err.lines().next().unwrap_or_default().into()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.out, self.err)?;
        if self.status == 0 { Ok(()) } else { write!(f, "status {}", self.status) }
    }
}
