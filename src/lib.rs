//! Robot controllers you can read.
//!
//! Load a preset or an experiment file with [`LoadedExperiment::load`]. Then [`train`] a controller,
//! [`evaluate`] it, [`explain`] it, and [`check`] that it never crashes.
//!
//! ```
//! use glassbot::{LoadedController, LoadedExperiment, SavedController};
//!
//! // The settings are those of the command line's `--set`.
//! let task = LoadedExperiment::load("light-net", &["budget.generations=5".into()])?;
//! let controller = glassbot::train(&task, 1)?.controller;
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("controller.toml");
//! SavedController::new("first try", controller.clone(), &task.experiment.task).save(&path)?;
//! assert_eq!(LoadedController::load(&path, None)?.saved.controller, controller);
//! # Ok::<(), glassbot::Error>(())
//! ```
//!
//! Work is shared among the threads of rayon's current pool, and no result depends on how many there are.
//! Everything else that the command line does is in the modules, such as [`analysis::simplify`],
//! [`files::export`], and [`files::run_folder`] for runs that can be resumed.

#[doc(hidden)]
pub mod cli;

pub use glassbot_analysis as analysis;
pub use glassbot_controllers as controllers;

pub use glassbot_files as files;
pub use glassbot_simulation as simulation;
pub use glassbot_training as training;

pub use analysis::explain::Explanation;
pub use controllers::Controller;
pub use files::{Error, LoadedController, LoadedExperiment, Result, SavedController};
pub use glassbot_verification::{Check, Checked, Verdict};
pub use simulation::Summary;
pub use training::Trained;

/// Trains a controller, and tests it on trials that it never saw. One seed always gives the same champion.
///
/// With a `[proof]` table, training ends once a champion is proved or the budget is spent; [`check`] tells which.
///
/// ```
/// let task = glassbot::LoadedExperiment::load("light-net", &["budget.generations=50".into()])?;
/// let trained = glassbot::train(&task, 1)?;
/// assert!(trained.test.success_rate > 0.2);
/// # Ok::<(), glassbot::Error>(())
/// ```
pub fn train(task: &LoadedExperiment, seed: u64) -> Result<Trained> {
    task.for_training()?.train(seed, &simulation::NoProgress).map_err(|fault| task.locate(fault))
}

/// Runs a controller on the task's test, as `glassbot eval --test` does. The seed chooses the trials.
///
/// [`files::evaluation::Evaluation`] also takes other starts, and writes trials and traces.
///
/// ```
/// # use glassbot::LoadedExperiment;
/// # let task = LoadedExperiment::load("maze-rbf", &["budget.generations=2".into(), "test.trials=10".into()])?;
/// # let controller = glassbot::train(&task, 1)?.controller;
/// let other_maze = LoadedExperiment::load_in_arena("maze-rbf", Some("maze-test"), &["test.trials=500".into()])?;
/// let summary = glassbot::evaluate(&other_maze, &controller, 1)?;
/// println!("{} crashes", summary.crashes);
/// assert_eq!(summary.trials, 500);
///
/// let other_robot = LoadedExperiment::load("light-net", &[])?;
/// assert!(glassbot::evaluate(&other_robot, &controller, 1).is_err());
/// # Ok::<(), glassbot::Error>(())
/// ```
pub fn evaluate(task: &LoadedExperiment, controller: &Controller, seed: u64) -> Result<Summary> {
    let world = world_for(task, controller)?;
    controllers::summarise(&world, controller, &world.test_trials(seed), world.task.test.trials)
        .map_err(|fault| task.locate(fault))
}

/// Reads a controller, and watches it drive on the task's test. The result prints as `glassbot explain` does.
///
/// ```
/// let task = glassbot::LoadedExperiment::load("light-mealy", &["budget.generations=5".into()])?;
/// let controller = glassbot::train(&task, 1)?.controller;
/// let explanation = glassbot::explain(&task, &controller, 1)?;
/// println!("{explanation}");
/// assert_eq!(explanation.kind, "machine");
/// # Ok::<(), glassbot::Error>(())
/// ```
pub fn explain(task: &LoadedExperiment, controller: &Controller, seed: u64) -> Result<Explanation> {
    let world = world_for(task, controller)?;
    analysis::explain::explain(&world, controller, Some(&world.test_trials(seed))).map_err(|fault| task.locate(fault))
}

/// Proves that a controller never crashes in the task's arena, or finds a start from which it does.
///
/// ```
/// use glassbot::{Check, LoadedController, LoadedExperiment, Verdict};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("rules.csv");
/// let task = LoadedExperiment::load("maze-rbf", &[])?;
/// std::fs::write(&path, "left,front,right,left_motor,right_motor\n*,*,*,500,500\n").unwrap();
/// let straight_on = LoadedController::load(&path, Some(&task.experiment.task))?.saved.controller;
///
/// let checked = glassbot::check(&task, &straight_on, &Check { seconds: 10.0, ..Check::default() })?;
/// println!("{}", checked.reason);
/// assert_eq!(checked.verdict, Verdict::Refuted);
/// # Ok::<(), glassbot::Error>(())
/// ```
pub fn check(task: &LoadedExperiment, controller: &Controller, options: &Check) -> Result<Checked> {
    let world = world_for(task, controller)?;
    options.check()?;
    options.decide_claims(&world, controller)?;
    options.run(&world, controller, &simulation::NoProgress).map_err(|fault| task.locate(fault))
}

/// The crates below take for granted that a controller is sound, and fits the robot.
fn world_for(task: &LoadedExperiment, controller: &Controller) -> Result<simulation::World> {
    let world = task.world()?;
    controller.check()?;
    controller.check_fits(&world.task.robot)?;
    Ok(world)
}
