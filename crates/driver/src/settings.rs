//! The flags that both binaries have.

use bytesize::ByteSize;
use clap::builder::RangedI64ValueParser;
use foldir_ir::{Diagnostic, Module, Version};
use foldir_passes::Budget;

use crate::Error;

const UNLIMITED: u64 = u64::MAX;

#[derive(clap::Args)]
pub(crate) struct MaxGrowth {
    /// How much folding may add to the constants: 0, 64MiB, 2GB or unlimited
    /// [default: 1% of them plus 64 KiB, but nothing for widened weights or broadcasts]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_growth: Option<u64>,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let size = if text == "unlimited" { Ok(ByteSize(UNLIMITED)) } else { text.parse() };
    size.map(|size| size.0).map_err(|_| "it must be a size such as 4096 or 64MiB, or unlimited")
}

impl MaxGrowth {
    /// The budget, if one was asked for.
    pub(crate) fn budget(&self) -> Option<Budget> {
        let budget = |max| if max == UNLIMITED { Budget::Unlimited } else { Budget::Bytes(max) };
        self.max_growth.map(budget)
    }
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// Write for this release of LLVM: 22 or 24 [default: the input's]
    #[arg(long, value_name = "22|24")]
    llvm_version: Option<Version>,
}

impl Target {
    /// Converts `module` early if the target is newer, so that no fold makes what that refuses.
    /// A failure is left for [`Self::convert`], since its cause may be folded away.
    pub(crate) fn prepare(&self, module: &mut Module) {
        if self.llvm_version > Some(module.version()) {
            let _ = self.convert(module);
        }
    }

    /// Converts `module` to the version that was asked for, if one was.
    pub(crate) fn convert(&self, module: &mut Module) -> Result<(), Diagnostic> {
        self.llvm_version.map_or(Ok(()), |version| module.convert(version))
    }
}

pub(crate) fn thread_count() -> RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=1024)
}

/// Sizes the thread pool. Without a count it is left to start when work first calls for it.
pub(crate) fn use_threads(count: Option<u16>) -> Result<(), Error> {
    let Some(count) = count else { return Ok(()) };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.into());
    let pool = if count == 1 { pool.use_current_thread() } else { pool };
    Ok(pool.build_global().map_err(|why| format!("cannot start {count} threads: {why}"))?)
}
