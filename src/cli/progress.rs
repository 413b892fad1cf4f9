//! A progress bar on standard error, if that is a terminal, and Ctrl-C.

use crate::{Cancelled, Progress, Stage, Status};
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use std::sync::atomic::{AtomicBool, Ordering};

const TICKS: f64 = 1000.0;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Bar(ProgressBar);

impl Bar {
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
}

impl Progress for Bar {
    fn update(&self, status: Status) -> Result<(), Cancelled> {
        let Self(bar) = self;
        let position = (status.share * TICKS) as u64;
        if !bar.is_hidden() && position != bar.position() {
            bar.set_message(match status.stage {
                Stage::Training { generation, best } => format!("generation {generation}, best {best:.3}"),
                Stage::Trials { done } => format!("{} trials", HumanCount(done)),
                Stage::Tuning => "tuning".into(),
                Stage::Checking => "at most".into(),
                Stage::Study { done, all } => format!("{done} of {all} runs"),
            });
            bar.set_position(position);
        }
        if INTERRUPTED.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
