//! The four commonest commands with their default options, on a bare controller.

use crate::commands::{self, CheckRequest, EvalRequest, ExplainRequest};
use crate::{
    Check, Checked, Controller, Explanation, LoadedController, LoadedExperiment, NoProgress, Result, Summary, Trained,
};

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
    commands::train_bare(task, seed)
}

/// Runs a controller on the task's test, as `glassbot eval --test` does. The seed chooses the trials.
///
/// [`commands::eval`] also takes other starts, and writes trials and traces.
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
    let controller = LoadedController::new(&task.experiment, controller.clone())?;
    let request = EvalRequest { seed, test: true, ..EvalRequest::default() };
    Ok(commands::eval(&controller, &task.clone().compile()?, &request, &NoProgress)?.summary)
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
    let controller = LoadedController::new(&task.experiment, controller.clone())?;
    let task = task.clone().compile()?;
    Ok(commands::explain(&controller, &ExplainRequest { task: Some(&task), seed, draw: false })?.explanation)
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
    let controller = LoadedController::new(&task.experiment, controller.clone())?;
    let request = CheckRequest { options: options.clone(), ..CheckRequest::default() };
    Ok(commands::check(&controller, &task.clone().compile()?, &request, &NoProgress)?.checked)
}
