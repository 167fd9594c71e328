//! Reading files.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;

use foldir_ir::{Diagnostic, Module, Registry, SourceFile};
use foldir_numeric::Source;

use crate::Error;

/// A shorter file is quicker to read than to map.
const WORTH_MAPPING: u64 = 1 << 16;

/// The contents of the file at `path`, or of stdin for `-`. A large file is mapped, not copied.
pub(crate) fn read_input(path: &Path) -> Result<SourceFile, Error> {
    let (name, source) = if path == "-" {
        ("<stdin>".into(), stdin())
    } else {
        (path.to_string_lossy(), File::open(path).and_then(contents))
    };
    let source = source.and_then(|source| match source.bytes() {
        [0xFF, 0xFE, ..]
        | [0xFE, 0xFF, ..]
        | [1..=0xFF, 0, 1..=0xFF, 0, ..]
        | [0, 1..=0xFF, 0, 1..=0xFF, ..] => {
            Err(io::Error::other("it is UTF-16, as PowerShell's > writes it; save it as UTF-8"))
        }
        _ => Ok(source),
    });
    Ok(SourceFile::new(&name, source.map_err(|error| Error::Read(path.into(), error))?))
}

/// Reads and verifies the text or bytecode in the file at `path`, or on stdin for `-`. A large file is
/// mapped, and must not be changed while the module lives.
pub fn read_module(path: impl AsRef<Path>, registry: &Registry) -> Result<Module, Error> {
    let file = read_input(path.as_ref())?;
    Ok(module_in(&file, 0..file.source().bytes().len(), registry, Err)?)
}

/// Reads and verifies the text in `part` of `file`, or the whole file if that is bytecode.
pub(crate) fn module_in(
    file: &SourceFile,
    part: Range<usize>,
    registry: &Registry,
    unknown_property: impl FnMut(Diagnostic) -> Result<(), Diagnostic>,
) -> Result<Module, Diagnostic> {
    if foldir_bytecode::is_bytecode(file.source().bytes()) {
        foldir_bytecode::read(file, registry)
    } else {
        Module::parse_file_with(file, part, registry, unknown_property)
    }
}

#[cfg(unix)]
fn stdin() -> io::Result<Source> {
    contents(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into())
}

#[cfg(not(unix))]
fn stdin() -> io::Result<Source> {
    read_all(io::stdin())
}

fn contents(mut file: File) -> io::Result<Source> {
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() >= WORTH_MAPPING && file.stream_position()? == 0 {
        Source::map(&file)
    } else {
        // The default size of a pipe has both ends wait for each other all the time.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        read_all(file)
    }
}

fn read_all(mut reader: impl Read) -> io::Result<Source> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
