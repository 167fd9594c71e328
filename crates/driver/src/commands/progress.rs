//! A progress bar, for long work on a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that is over sooner than this shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);
const TEMPLATE: &str = "{spinner:.green} [{bar:24.cyan}] {elapsed} {wide_msg}";

pub(super) struct Progress(Option<ProgressBar>);

impl Progress {
    pub(super) fn new(is_quiet: bool) -> Self {
        Self((!is_quiet && io::stderr().is_terminal()).then(|| {
            let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
            let bar = ProgressBar::hidden().with_style(style.progress_chars("=> "));
            let later = bar.clone();
            // The work can do without a bar if no thread starts.
            let _ = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(DELAY);
                if !later.is_finished() {
                    later.set_draw_target(ProgressDrawTarget::stderr());
                    later.enable_steady_tick(TICK);
                }
            });
            bar
        }))
    }

    /// Says what is being done, and that `done` of `all` steps are over.
    pub(super) fn show(&self, activity: &'static str, done: usize, all: usize) {
        if let Some(bar) = &self.0 {
            bar.set_message(activity);
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        }
    }

    /// Clears the bar for good. Call it before printing anything.
    pub(super) fn finish(&self) {
        self.0.iter().for_each(ProgressBar::finish_and_clear);
    }
}
