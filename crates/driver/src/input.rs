//! Reading files.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;

use foldir_ir::{Diagnostic, Module, Registry, SourceFile};
use foldir_numeric::Source;

use crate::Error;

/// Reads and verifies the text or bytecode in the file at `path`, or on stdin for `-`. The module
/// holds a copy of the file.
pub fn read_module(path: impl AsRef<Path>, registry: &Registry) -> Result<Module, Error> {
    let file = read_with(path.as_ref(), copy)?;
    Ok(module_in(&file, 0..file.source().bytes().len(), registry, Err)?)
}

/// As [`read_module`], but a large file is mapped, which saves the time and memory of a copy.
///
/// # Safety
/// Nothing may change or truncate the file while the module, or a constant from it, is alive.
/// [`write_module`](crate::write_module) may replace it.
#[expect(unsafe_code, reason = "the caller vouches for the file")]
pub unsafe fn map_module(path: impl AsRef<Path>, registry: &Registry) -> Result<Module, Error> {
    // SAFETY: the caller keeps the file unchanged.
    let file = read_with(path.as_ref(), |file| unsafe { map_if_large(file) })?;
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

/// What `load` makes of the file at `path`, or of stdin for `-`.
pub(crate) fn read_with(
    path: &Path,
    load: impl FnOnce(File) -> io::Result<Source>,
) -> Result<SourceFile, Error> {
    let (name, file) = match path == "-" {
        true => ("<stdin>".into(), stdin()),
        false => (path.to_string_lossy(), File::open(path)),
    };
    let source = file.and_then(load).and_then(|source| match other_format(source.bytes()) {
        Some(advice) => Err(io::Error::other(advice)),
        None => Ok(source),
    });
    Ok(SourceFile::new(&name, source.map_err(|error| Error::Read(path.into(), error))?))
}

/// What a file is and what to do with it, if it is of a kind that gets mistaken for an input.
fn other_format(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [_, _, 0, 0, b'T', b'O', b'S', b'A', ..] => {
            "it is a TOSA flatbuffer; convert it with tosa-translate --deserialize"
        }
        [_, _, 0, 0, b'T', b'F', b'L', b'3', ..] => {
            "it is a TFLite model; convert it with tosa-converter-for-tflite --text"
        }
        // The first field is a small version, and the next a name, a version, a text or the graph.
        [0x08, 1..0x20, 0x12 | 0x1A | 0x22 | 0x28 | 0x32 | 0x3A, ..] => {
            "it looks like an ONNX model; convert it with torch-mlir-import-onnx"
        }
        [b'P', b'K', 3, 4, ..] => {
            "it is a zip archive, such as a .npz file; unzip that to get a .npy file for each --input"
        }
        [0xFF, 0xFE, ..]
        | [0xFE, 0xFF, ..]
        | [1..=0xFF, 0, 1..=0xFF, 0, ..]
        | [0, 1..=0xFF, 0, 1..=0xFF, ..] => {
            "it is UTF-16, as PowerShell's > writes it; save it as UTF-8"
        }
        _ => return None,
    })
}

#[cfg(not(windows))]
fn stdin() -> io::Result<File> {
    Ok(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?.into())
}

#[cfg(windows)]
fn stdin() -> io::Result<File> {
    Ok(std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?.into())
}

/// A short file is quicker to read than to map.
pub(crate) fn is_worth_mapping(file: &Metadata) -> bool {
    file.is_file() && file.len() >= 1 << 16
}

/// # Safety
/// As for [`Source::map`].
#[expect(unsafe_code, reason = "the caller vouches for the file")]
pub(crate) unsafe fn map_if_large(mut file: File) -> io::Result<Source> {
    if is_worth_mapping(&file.metadata()?) && file.stream_position()? == 0 {
        // SAFETY: the caller keeps the file unchanged.
        unsafe { Source::map(&file) }
    } else {
        copy(file)
    }
}

fn copy(mut file: File) -> io::Result<Source> {
    // The default size of a pipe has both ends wait for each other all the time.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes.into())
}
