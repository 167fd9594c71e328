//! Failures that no function can return.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::{panic, process, thread};

use crate::error::note;

static STATUS: AtomicU8 = AtomicU8::new(1);

/// Has the process end with a message and `status`, and not with a crash, if a mapped input is cut
/// short or threads do not start.
pub(crate) fn explain_fatal_errors(status: u8) {
    STATUS.store(status, Ordering::Relaxed);
    #[cfg(unix)]
    catch_lost_pages();
    // A small file needs no threads, so rayon starts them on first use, where it can only panic.
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str().is_some_and(|why| why.contains("ThreadPoolBuildError")) {
            be_first_to_fail();
            note("error: cannot start threads; --threads 1 needs none");
            process::exit(status.into());
        }
        usual(panic);
    }));
}

/// Returns on one thread only, so that there is one message.
fn be_first_to_fail() {
    static HAS_FAILED: AtomicBool = AtomicBool::new(false);
    while HAS_FAILED.swap(true, Ordering::Relaxed) {
        thread::yield_now();
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "only a signal tells that a mapped page is gone")]
fn catch_lost_pages() {
    extern "C" fn report(_: libc::c_int) {
        const MESSAGE: &str = "error: cannot read an input: it was cut short, or its disk failed\n";
        be_first_to_fail();
        // SAFETY: both may be called in a signal handler, and the message is that long.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(STATUS.load(Ordering::Relaxed).into());
        }
    }
    // SAFETY: the handler takes no lock and allocates nothing.
    unsafe { libc::signal(libc::SIGBUS, report as *const () as libc::sighandler_t) };
}
