//! The jobs that make a controller, `train` and `simplify`, and the leader that is shown meanwhile.

use super::actions::{Done, refusal};
use super::folder::{Folder, RULES, RUNS, TASK};
use super::jobs::Job;
use super::project::{Ready, adopt};
use super::trials;
use super::workshop::{Workshop, lock};
use crate::commands::{self, RunLocation, SimplifyRequest, TrainRequest, train_watched};
use crate::folders::layout::{CHECKPOINT, START};
use crate::{CompiledTask, Controller, Error, LoadedController, Result};
use glassbot_controllers::rules::{PrintedRules, RuleFile};
use glassbot_experiments::{CompiledExperiment, RunState};
use glassbot_report::{pictures, text};
use glassbot_statistics::percent;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::{Duration, Instant};

const LEADER_EVERY: Duration = Duration::from_millis(500);
/// Choosing a leader takes trials, so it gets at most one part in this many of the time.
const LEADER_SHARE: u32 = 10;

/// A run's best controller so far.
pub struct Leader {
    task: Arc<CompiledTask>,
    controller: LoadedController,
}

/// The runs are `runs/1`, `runs/2` and so on, and each has its number as its seed.
fn last_run(folder: &Folder) -> u64 {
    folder.list(RUNS).iter().filter_map(|name| name.parse::<u32>().ok()).max().unwrap_or(0).into()
}

/// A run that was cut short.
pub struct UnfinishedRun {
    number: u64,
    /// The controller that it began from.
    start: Option<LoadedController>,
}

/// The last run, if it was cut short and is of this task.
pub fn unfinished_run(folder: &Folder, task: &CompiledTask) -> Option<UnfinishedRun> {
    let number = last_run(folder);
    let path = folder.path(&format!("{RUNS}/{number}")).ok().filter(|path| path.join(CHECKPOINT).exists())?;
    let start = Some(path.join(START)).filter(|file| file.exists());
    let start = start.map(|file| LoadedController::load(&file, Some(&task.world.task))).transpose().ok()?;
    let request = TrainRequest { start_from: start.as_ref(), ..Default::default() };
    commands::can_resume(&path, &task.loaded, &request).then_some(UnfinishedRun { number, start })
}

pub fn train(workshop: &Arc<Workshop>, from_present: bool, resume: bool) -> Result<Done> {
    let folder = &workshop.folder;
    let project = workshop.project();
    let mut task = project.compiled()?;
    let (seed, mut start) = if resume {
        let run = workshop.quickly(|| unfinished_run(folder, &task));
        let run = run.ok_or_else(|| refusal("There is no run of this task to go on with."))?;
        (run.number, run.start)
    } else {
        (last_run(folder) + 1, None)
    };
    let out = format!("{RUNS}/{seed}");
    let mut arguments = format!("{TASK} --seed {seed} --out {out}{}", if resume { " --resume" } else { "" });
    if start.is_some() {
        arguments += &format!(" --from {out}/{START}");
    } else if from_present && !resume {
        let ready = project.ready()?;
        (task, start) = (ready.task.clone(), Some(ready.controller.clone()));
        arguments += &format!(" --from {}", ready.file);
    }
    let out = RunLocation::Folder(folder.path(&out)?);

    Job::start(workshop, "train", arguments, move |workshop, job| {
        let request = TrainRequest { seed: Some(seed), start_from: start.as_ref(), out, resume, ..Default::default() };
        let (champion, words) = workshop.slowly(|| run(&task, &request, job))?;
        let notes = workshop.with_files(|_| adopt(&workshop.folder, &champion))?;
        Ok([vec![words], notes].concat().join(" "))
    })
}

/// Trains until the budget is spent or the job is stopped, and gives the best controller with a sentence about it.
fn run(task: &Arc<CompiledTask>, request: &TrainRequest, job: &Job) -> Result<(LoadedController, String)> {
    let show = |controller| *lock(&job.leader) = Some(Arc::new(Leader { task: task.clone(), controller }));
    let mut due = Instant::now();
    let mut watch = |experiment: &CompiledExperiment, RunState { run, .. }: &RunState| {
        let known = lock(&job.history).len();
        lock(&job.history).extend(run.history.iter().skip(known).cloned());
        let began = Instant::now();
        if (began >= due || job.is_stopping())
            && let Ok(leader) = experiment.training().leader(run)
        {
            show(LoadedController::made_for(&task.loaded.experiment, leader));
            due = Instant::now() + LEADER_EVERY.max(began.elapsed() * LEADER_SHARE);
        }
    };
    match train_watched(&task.loaded, request, job, &mut watch) {
        Ok(outcome) => {
            show(outcome.champion.clone());
            let test = &outcome.result.test;
            let [rate, trials] = [percent(test.success_rate), text::count(test.trials)];
            Ok((outcome.champion, format!("Done. The robot succeeds in {rate} of {trials} test trials.")))
        }
        Err(stopped @ Error::Cancelled { .. }) => {
            let leader = lock(&job.leader).clone().ok_or(stopped)?;
            Ok((leader.controller.clone(), "Stopped. The best so far is kept.".into()))
        }
        Err(error) => Err(error),
    }
}

/// The learning curve and the leader's rules, and if it is wanted one of its trials.
pub fn leader(workshop: &Workshop, with_replay: bool) -> Result<Option<Value>> {
    let Some(job) = lock(&workshop.job).clone() else { return Ok(None) };
    let Some(leader) = lock(&job.leader).clone() else { return Ok(None) };
    let history = lock(&job.history).clone();
    let Leader { task, controller } = &*leader;
    let robot = &task.world.task.robot;
    let rules = match &controller.saved.controller {
        Controller::Machine(machine) => PrintedRules::new(machine, robot).without_legend(),
        _ => String::new(),
    };
    let lines = RuleFile::parse(&rules, robot).map(|file| file.lines).unwrap_or_default();
    let ready = Ready { task: task.clone(), controller: controller.clone(), file: RULES, lines };
    Ok(Some(json!({
        "curve": pictures::best_scores(&history).as_str(),
        "rules": rules,
        "replay": with_replay.then(|| trials::replay(&ready, 0)).transpose()?,
    })))
}

/// Turns the folder's net or Q-table into rules.
pub fn simplify(workshop: &Arc<Workshop>) -> Result<Done> {
    let ready = workshop.project().ready()?;
    Job::start(workshop, "simplify", format!("{} {TASK} --out {RULES}", ready.file), move |workshop, job| {
        let request = SimplifyRequest::default();
        let outcome = workshop.slowly(|| commands::simplify(&ready.controller, &ready.task, &request, job))?;
        Ok(workshop.with_files(|_| adopt(&workshop.folder, &outcome.machine))?.join(" "))
    })
}
