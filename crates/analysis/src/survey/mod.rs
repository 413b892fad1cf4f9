//! Runs the trials that a report is drawn from: a sample of the test, and a few trials recorded step by step.
//! The results are plain data, so drawing them needs no simulator.

mod cause;
mod contact;
mod layouts;
mod paths;
mod profile;
mod recording;
mod run;
mod sample;

pub use cause::{Cause, has_drops};
pub use contact::ContactPoint;
pub use paths::PathSample;
pub use profile::{ControllerProfile, rules_of};
pub use recording::{Ending, RecordedTrial};
pub use run::RunSurvey;
pub use sample::TrialSample;
