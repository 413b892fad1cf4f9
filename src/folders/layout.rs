//! The names of the files in each kind of folder.

/// A run's seed and version. It is the first file that a run writes.
pub const RUN: &str = "run.json";
pub const EXPERIMENT: &str = "experiment.toml";
/// The controller that an experiment begins from.
pub const START: &str = "start.toml";
pub const CHECKPOINT: &str = "checkpoint.json";
pub const HISTORY: &str = "history.csv";
pub const CONTROLLER: &str = "controller.toml";
/// The champion in the world's units, if it is a machine.
pub const RULES: &str = "controller.rules";
/// The folder of a MAP-Elites run's controllers.
pub const ELITES: &str = "elites";
/// It is the last file that a run writes.
pub const RESULT: &str = "result.json";
/// The folder in which a forced run works, until it can take the place of the run that is there.
pub const REPLACEMENT: &str = ".replacement";
/// In that folder, a checksum of the files that the run was allowed to replace.
pub const REPLACES: &str = "replaces";

/// It is the last file that a check writes.
pub const CHECK: &str = "check.json";
pub const COUNTEREXAMPLE: &str = "counterexample.csv";
pub const CHECK_MAP: &str = "check.svg";
/// Copies of what was checked, since the originals may change, or have been altered by settings.
pub const CHECKED_CONTROLLER: &str = "checked-controller.toml";
pub const CHECKED_TASK: &str = "checked-task.toml";
pub const CHECK_FILES: [&str; 5] = [CHECK, COUNTEREXAMPLE, CHECK_MAP, CHECKED_CONTROLLER, CHECKED_TASK];

/// It is the first file that a study writes.
pub const STUDY: &str = "study.json";
