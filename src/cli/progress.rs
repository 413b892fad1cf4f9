//! A progress bar on standard error, if that is a terminal, and Ctrl-C.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::sync::atomic::{AtomicBool, Ordering};

const TICKS: f64 = 1000.0;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta} left  {msg}").expect("the template is valid");
        Self(ProgressBar::new(TICKS as u64).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// From now on the first Ctrl-C only asks the work to stop; a second one ends the process.
    pub fn catching_interrupts() -> Self {
        // If another handler is in place already, Ctrl-C stays that one's business.
        _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(1);
            }
        });
        Self::new()
    }

    /// Shows the share that is done. Returns false once the user has asked to stop.
    pub fn show(&self, share: f64, message: impl FnOnce() -> String) -> bool {
        let position = (share * TICKS) as u64;
        if !self.0.is_hidden() && position != self.0.position() {
            self.0.set_message(message());
            self.0.set_position(position);
        }
        !INTERRUPTED.load(Ordering::Relaxed)
    }
}
