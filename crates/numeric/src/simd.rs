//! Picking vector instructions at run time.

/// Runs `body` with the widest vector instructions that this CPU has. Only code that is inlined
/// into it gains, so mark the closure `#[inline(always)]`.
#[multiversion::multiversion(targets(
    "x86_64+avx2+fma+bmi2+lzcnt+avx512f+avx512bw+avx512cd+avx512dq+avx512vl",
    "x86_64+avx2+fma+bmi2+lzcnt",
))]
pub(crate) fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    body()
}
