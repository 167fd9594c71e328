//! Writing files, so that a failure never damages one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldir_bytecode::SharedIdentity;
use foldir_ir::{Module, PrintOptions, Registry};
use tempfile::{Builder, TempPath};

use crate::Error;

/// The longest chain of symbolic links that is followed, as in Linux.
const MAX_LINKS: usize = 40;

/// Opened anew, these would have an offset of their own, and what comes next would overwrite them.
const STDOUT_NAMES: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

/// Writes the file at `path`, or stdout for `-`, with what `write` gives.
///
/// A file is replaced whole, and only once `write` has succeeded, so it may be one that is still
/// being read. It keeps its permissions and owner, and a symbolic link is written through. The new
/// contents are on disk before the old ones go.
pub fn write_output(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    write_with(path.as_ref(), Durability::Synced, write)
}

/// How far the new contents of a file have come when the old ones go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Durability {
    /// To the disk, so that a power cut leaves the one or the other.
    Synced,
    /// To the system's cache, which is several times quicker for a large file.
    Cached,
}

pub(crate) fn write_with(
    path: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let written = if STDOUT_NAMES.iter().any(|name| path == *name) {
        stdout().and_then(|mut out| write(&mut out).and_then(|()| out.flush()))
    } else if let Some(target) = replaceable(path) {
        replace(&target, durability, write)
    } else {
        File::options().append(true).open(path).and_then(|mut stream| write(&mut stream))
    };
    written.map_err(|error| error.downcast().unwrap_or_else(|own| Error::Write(path.into(), own)))
}

/// The form in which a module is written.
#[derive(Clone, Copy)]
pub enum Format<'a> {
    /// MLIR text.
    Text(&'a PrintOptions),
    /// MLIR bytecode. A module that [it cannot hold](SharedIdentity) is written as text, with a
    /// warning, since MLIR's tools tell the two apart by their contents.
    Bytecode(&'a Registry),
}

impl Format<'_> {
    pub(crate) fn write(self, module: &Module, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Text(options) => module.write(options, out),
            Self::Bytecode(registry) => match foldir_bytecode::write(module, registry, out) {
                Err(error) if error.get_ref().is_some_and(|own| own.is::<SharedIdentity>()) => {
                    crate::error::note(format_args!("warning: {error}, so the output is text"));
                    module.write(&PrintOptions { locations: true, ..PrintOptions::default() }, out)
                }
                written => written,
            },
        }
    }
}

/// Writes `module` to the file at `path`, or to stdout for `-`, as [`write_output`] does.
pub fn write_module(
    module: &Module,
    format: Format<'_>,
    path: impl AsRef<Path>,
) -> Result<(), Error> {
    write_output(path, |out| format.write(module, out))
}

/// Stdout without its line buffer, which would search gigabytes of hex for a newline.
#[cfg(unix)]
fn stdout() -> io::Result<File> {
    Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into())
}

#[cfg(not(unix))]
fn stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

/// The regular or missing file that `path` leads to. There is none for a device, a pipe, or an
/// open descriptor such as `/dev/stderr`, whatever that is redirected to.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(metadata) = path.symlink_metadata() else { return Some(path) };
        let folder = folder_of(&path).canonicalize().ok()?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return None;
        }
        if !metadata.is_symlink() {
            return metadata.is_file().then_some(path);
        }
        path = folder.join(path.read_link().ok()?);
    }
    None
}

fn replace(
    target: &Path,
    durability: Durability,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    // A rename would get past a file that is protected against writing.
    let old = match File::options().append(true).open(target) {
        Ok(old) => Some(old.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let is_synced = old.is_some() && durability == Durability::Synced;
    let fill = |file: &mut File| {
        old.map_or(Ok(()), |old| inherit(file, &old))?;
        #[cfg(target_os = "linux")]
        write(&mut linux::Reserving::new(file))?;
        #[cfg(not(target_os = "linux"))]
        write(file)?;
        if is_synced { file.sync_all() } else { Ok(()) }
    };
    #[cfg(target_os = "linux")]
    if let Some(mut file) = linux::unnamed_file(folder_of(target)) {
        fill(&mut file)?;
        let ((), draft) = draft_beside(target, |name| linux::give_name(&file, name))?;
        let is_exchanged = !is_synced && linux::exchange(&draft, target).is_ok();
        return if is_exchanged { Ok(()) } else { fs::rename(&draft, target) };
    }
    let (mut file, draft) = draft_beside(target, |name| File::create_new(name))?;
    fill(&mut file)?;
    drop(file);
    fs::rename(&draft, target)
}

fn inherit(file: &File, old: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}

/// Has `create` make a file with a fresh name, which is removed when that is dropped.
fn draft_beside<T>(
    target: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    Ok(Builder::new().prefix(".foldir-").make_in(folder_of(target), create)?.into_parts())
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io::{self, Write};
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, FallocateFlags, Mode, OFlags, RenameFlags};

    /// Fills a new file. On ext4 it allocates the blocks of a large write in one call, which saves
    /// a third of the time that reserving them one by one takes.
    pub(super) struct Reserving<'a> {
        file: &'a File,
        len: u64,
    }

    impl<'a> Reserving<'a> {
        pub(super) fn new(file: &'a File) -> Self {
            Self { file, len: 0 }
        }
    }

    impl Write for Reserving<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            const LARGE: usize = 256 << 10;
            let is_ext4 = || rustix::fs::fstatfs(self.file).is_ok_and(|fs| fs.f_type == 0xEF53);
            if bytes.len() >= LARGE && is_ext4() {
                // Whatever makes this fail, such as a full disk, is the write's to report.
                let (mode, len) = (FallocateFlags::KEEP_SIZE, bytes.len() as u64);
                let _ = rustix::fs::fallocate(self.file, mode, self.len, len);
            }
            self.file.write(bytes).inspect(|&len| self.len += len as u64)
        }

        fn flush(&mut self) -> io::Result<()> {
            self.file.flush()
        }
    }

    /// A file that has no name until it is complete, so that not even a kill leaves it behind.
    pub(super) fn unnamed_file(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?.into();
        descriptor_path(&file).exists().then_some(file)
    }

    pub(super) fn give_name(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, descriptor_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// As atomic as a rename over `target`, which on ext4 would wait for the data to be sent to disk.
    pub(super) fn exchange(draft: &Path, target: &Path) -> io::Result<()> {
        Ok(rustix::fs::renameat_with(CWD, draft, CWD, target, RenameFlags::EXCHANGE)?)
    }

    fn descriptor_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}
