//! What only the binaries may do, since it takes over the whole process.

mod fatal;

use std::cell::RefCell;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldir_ir::{Module, Registry, SourceFile};

pub(crate) use self::fatal::explain_fatal_errors;
use crate::Error;
use crate::input::{is_worth_mapping, map_if_large, module_in, read_with};
use crate::output::{Durability, write_with};

const CHANGED: &str = "another program changed it while foldir was reading it";

/// The files of one command. Large inputs are mapped, and a command whose input changed fails.
#[derive(Default)]
pub(crate) struct Files {
    inputs: RefCell<Vec<Input>>,
}

struct Input {
    path: PathBuf,
    file: File,
    /// As it was before the file was read.
    metadata: Metadata,
}

impl Files {
    /// The contents of the file at `path`, or of stdin for `-`.
    #[expect(unsafe_code, reason = "a copy of a model would double the time and the memory")]
    pub(crate) fn read(&self, path: &Path) -> Result<SourceFile, Error> {
        read_with(path, |file| {
            let input =
                Input { path: path.into(), metadata: file.metadata()?, file: file.try_clone()? };
            self.inputs.borrow_mut().push(input);
            // SAFETY: no program can keep others off a file, so this rests on the user. A breach
            // ends the command: in `fatal` if pages are gone, and otherwise in `Self::unchanged`.
            unsafe { map_if_large(file) }
        })
    }

    /// The module in a file, which may not be empty.
    pub(crate) fn read_module(&self, path: &Path, registry: &Registry) -> Result<Module, Error> {
        let file = self.read(path)?;
        let bytes = file.source().bytes();
        if bytes.iter().all(u8::is_ascii_whitespace) {
            let why = io::Error::other("it is empty; did the program that wrote it fail?");
            return Err(Error::Read(path.into(), why));
        }
        Ok(module_in(&file, 0..bytes.len(), registry, Err)?)
    }

    /// As [`crate::write_output`], but it waits for the disk only if it may be replacing an input.
    pub(crate) fn write(
        &self,
        path: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let is_input = |old: Metadata| self.inputs.borrow().iter().any(|own| own.may_be(&old));
        let durability = if path.metadata().is_ok_and(is_input) {
            Durability::Synced
        } else {
            Durability::Cached
        };
        write_with(path, durability, |out| {
            let written = write(out);
            self.unchanged().map_err(io::Error::other).and(written)
        })
    }

    /// Fails if a mapped input has been changed. Nothing that was computed from it can then be trusted.
    pub(crate) fn unchanged(&self) -> Result<(), Error> {
        match self.inputs.borrow().iter().find(|input| input.has_changed()) {
            Some(input) => Err(Error::Read(input.path.clone(), io::Error::other(CHANGED))),
            None => Ok(()),
        }
    }
}

impl Input {
    fn has_changed(&self) -> bool {
        let state = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        let differs = |now: Metadata| state(&now) != state(&self.metadata);
        is_worth_mapping(&self.metadata) && self.file.metadata().is_ok_and(differs)
    }

    /// A pipe may carry any file.
    #[cfg(unix)]
    fn may_be(&self, other: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        let own = &self.metadata;
        !own.is_file() || (own.dev(), own.ino()) == (other.dev(), other.ino())
    }

    #[cfg(not(unix))]
    fn may_be(&self, _: &Metadata) -> bool {
        true
    }
}
