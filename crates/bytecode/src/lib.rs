//! [MLIR bytecode](https://mlir.llvm.org/docs/BytecodeFormat/): reads every version of the format,
//! and writes the latest.
//!
//! ```
//! use foldir_ir::{Module, Registry, SourceFile};
//!
//! let registry = Registry::new(&[]);
//! let module = Module::parse("func.func private @f(i32)", &registry)?;
//! let mut bytes = Vec::new();
//! foldir_bytecode::write(&module, &registry, &mut bytes)?;
//! assert!(foldir_bytecode::is_bytecode(&bytes));
//!
//! let file = SourceFile::new("f.mlirbc", bytes.into());
//! assert_eq!(foldir_bytecode::read(&file, &registry)?.to_string(), module.to_string());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Constants and resources that are read stay in the file's bytes, and are not copied. Use-list
//! orders are passed over, since they do not change what a module means.

mod format;
mod read;
mod write;

pub use self::read::read;
pub use self::write::{SharedIdentity, write};

/// Whether `bytes` start with the magic number of MLIR bytecode.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(format::MAGIC)
}
