//! Where bytes live: input files, undecoded hex, and memory of our own.

mod blob;
mod buffer;
pub(crate) mod hex;
mod scratch;
mod source;

pub use blob::Blob;
pub(crate) use blob::Contents;
pub(crate) use buffer::{Buffer, Pool};
pub(crate) use scratch::Scratch;
pub use source::Source;

#[cfg(target_endian = "big")]
compile_error!("dense data is read in place, which needs a little-endian target");
