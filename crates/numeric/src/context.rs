//! What a computation may take, and what it has taken.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use bytesize::ByteSize;

use crate::Fault;
use crate::storage::{Buffer, Pool};

/// Bounds on a computation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most steps of work. A step is about what copying a byte takes, a tenth of a nanosecond,
    /// but it is counted from the operands alone, so it is the same on every machine.
    pub work: u64,
    /// The most memory for one result, unless its operands are as large.
    pub result_bytes: usize,
}

impl Limits {
    /// Those of a run that the user asked for: any amount of work.
    pub const RUN: Self =
        Self { work: u64::MAX, result_bytes: if cfg!(fuzzing) { 1 << 20 } else { 2 << 30 } };

    /// Those of one fold: about two seconds. A fuzzer would take that long for a hang.
    pub const FOLD: Self =
        Self { work: if cfg!(fuzzing) { 1 << 22 } else { 1 << 34 }, ..Self::RUN };
}

/// What every kernel that computes a tensor is given: its [`Limits`], a count of its work, memory
/// to reuse, and a way to be cancelled. The default has [`Limits::RUN`].
///
/// ```
/// use foldir_numeric::{Context, Element, Fault, Int, IntOp, Limits, Tensor};
///
/// let numbers = (0..1000).map(|number| Int::from_u64(32, number));
/// let numbers = Tensor::from_ints(Element::Int(32), &[1000], numbers)?;
/// let context = Context::new(Limits { work: 6000, ..Limits::FOLD });
/// IntOp::And.apply(&numbers, &numbers, &context)?;
/// assert_eq!(context.spent(), 4000);
/// assert!(matches!(IntOp::And.apply(&numbers, &numbers, &context), Err(Fault::Limit(_))));
/// # Ok::<(), Fault>(())
/// ```
pub struct Context {
    limits: Limits,
    spent: AtomicU64,
    lacked_memory: AtomicBool,
    pool: Arc<Pool>,
    is_cancelled: Arc<AtomicBool>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(Limits::RUN)
    }
}

impl Context {
    /// A context that shares nothing with any other.
    pub fn new(limits: Limits) -> Self {
        let (spent, lacked_memory, pool, is_cancelled) = Default::default();
        Self { limits, spent, lacked_memory, pool, is_cancelled }
    }

    /// A context with its own limits and count, which shares this one's memory and cancellation.
    #[must_use]
    pub fn with_limits(&self, limits: Limits) -> Self {
        let (pool, is_cancelled) = (self.pool.clone(), self.is_cancelled.clone());
        Self { limits, spent: 0.into(), lacked_memory: false.into(), pool, is_cancelled }
    }

    /// Counts from nothing again.
    #[inline]
    pub fn reset(&self) {
        self.spent.store(0, Relaxed);
        self.lacked_memory.store(false, Relaxed);
    }

    /// The limits.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The steps of work that were done. Work that was refused before it began is not among them.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent.load(Relaxed)
    }

    /// Whether a result has been refused for [`Limits::result_bytes`].
    pub fn lacked_memory(&self) -> bool {
        self.lacked_memory.load(Relaxed)
    }

    /// Stops all work in this context and those that share it, with [`Fault::Cancelled`]. Any
    /// thread may call this.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Fails unless `steps` more could be taken. It counts nothing.
    #[inline]
    pub fn afford(&self, steps: u64) -> Result<(), Fault> {
        if self.is_cancelled.load(Relaxed) {
            return Err(Fault::Cancelled);
        }
        let is_affordable = self.spent().saturating_add(steps) <= self.limits.work;
        if is_affordable { Ok(()) } else { Err(too_much_work()) }
    }

    /// Counts `steps` before they are taken, unless they are too many.
    #[inline]
    pub fn charge(&self, steps: u64) -> Result<(), Fault> {
        self.afford(0)?;
        let add =
            |spent: u64| Some(spent.saturating_add(steps)).filter(|&sum| sum <= self.limits.work);
        self.spent.try_update(Relaxed, Relaxed, add).map(drop).map_err(|_| too_much_work())
    }

    /// Fails if `steps` alone are too many, whatever other threads have spent so far.
    pub(crate) fn afford_alone(&self, steps: u64) -> Result<(), Fault> {
        if steps <= self.limits.work { Ok(()) } else { Err(too_much_work()) }
    }

    /// Counts all the work that is left as done.
    pub(crate) fn exhaust(&self) {
        self.spent.store(self.limits.work, Relaxed);
    }

    /// Counts `steps` for each of `count` elements.
    #[inline]
    pub(crate) fn charge_each(&self, count: usize, steps: usize) -> Result<(), Fault> {
        self.charge((count as u64).saturating_mul(steps as u64))
    }

    /// The fault for a result that is over [`Limits::result_bytes`].
    pub(crate) fn refuse_memory(&self) -> Fault {
        self.lacked_memory.store(true, Relaxed);
        too_much_memory(self.limits)
    }

    pub(crate) fn buffer(&self, len: usize) -> Result<Buffer, Fault> {
        self.afford(0)?;
        Buffer::from_pool(len, &self.pool)
    }
}

fn too_much_work() -> Fault {
    Fault::limit("the work exceeds the limit")
}

pub(crate) fn too_much_memory(limits: Limits) -> Fault {
    Fault::limit(format!(
        "the result would take more than {}",
        ByteSize(limits.result_bytes as u64)
    ))
}
