//! Trials for the page to draw: the paths of many, the steps of one, and a single moment.

use super::folder::TASK;
use super::project::{Ready, plan};
use crate::{Controller, Result};
use glassbot_analysis::survey::{Ending, PathSample, RecordedTrial};
use glassbot_controllers::units::Units;
use glassbot_report::replay::Recording;
use glassbot_simulation::task::Imperfections;
use glassbot_simulation::{Start, Starts, Trials};
use serde::Serialize;
use serde_json::{Value, json};

/// Every edit is tried on the same trials of the test, so a change in the figures comes from the edit.
const SEED: u64 = 1;
const LISTED_FAILURES: usize = 6;
const LISTED_TRIALS: usize = 8;

/// A recorded trial, with what the page needs to show it.
#[derive(Serialize)]
pub struct Replay {
    plan: Value,
    recording: Recording,
    /// For each rule, the line to light.
    lines: Vec<usize>,
}

impl Replay {
    pub fn new(ready: &Ready, trial: &RecordedTrial) -> Self {
        let world = &ready.task.world;
        let layout = trial.trace.layout;
        Self {
            plan: plan(&world.layouts[layout].arena, layout),
            recording: Recording::of_trial(&world.task.robot, &ready.controller.saved.controller, trial),
            lines: ready.lines.clone(),
        }
    }
}

/// The figures of a sample of the test, and its paths in one layout: by default that of the first failure.
///
/// The reply is the length of a JSON header in four bytes, the header, and then [`PathSample::packed`].
pub fn paths(ready: &Ready, layout: Option<usize>) -> Result<Vec<u8>> {
    let world = &ready.task.world;
    let sample = PathSample::run(world, &ready.controller.saved.controller, SEED);
    let sample = sample.map_err(|fault| ready.task.locate(fault))?;
    let ending = |trial: usize| match Ending::of(world, &sample.paths[trial].outcome) {
        _ if sample.paths[trial].outcome.success => "succeeded",
        Ending::Crashed => "crashed",
        _ => "failed",
    };
    let all = 0..sample.paths.len();
    let ended = |wanted: &'static str| all.clone().filter(move |&trial| ending(trial) == wanted);
    let failures = ended("crashed").take(LISTED_FAILURES - 2).chain(ended("failed")).take(LISTED_FAILURES);
    let listed: Vec<usize> = failures.chain(ended("succeeded")).take(LISTED_TRIALS).collect();
    let layout = layout.filter(|&layout| layout < world.layouts.len()).unwrap_or(sample.paths[listed[0]].layout);
    let drawn: Vec<usize> = all.clone().filter(|&trial| sample.paths[trial].layout == layout).collect();

    let row = |&trial: &usize| {
        let path = &sample.paths[trial];
        let time = Units::of(&world.task.robot).time(path.outcome.steps.into());
        json!({ "trial": trial, "ending": ending(trial), "time": time, "layout": path.layout })
    };
    let count = sample.summary.trials;
    let header = json!({
        "command": format!("glassbot eval {} {TASK} --test --trials {count} --seed {SEED}", ready.file),
        "summary": sample.summary,
        "counts": { "succeeded": ended("succeeded").count(), "crashed": ended("crashed").count(), "failed": ended("failed").count() },
        "listed": listed.iter().map(row).collect::<Vec<_>>(),
        "plan": plan(&world.layouts[layout].arena, layout),
        "drawn": drawn.iter().map(|&trial| (trial, ending(trial), sample.paths[trial].points.len())).collect::<Vec<_>>(),
    });
    // Spaces align the numbers that follow.
    let mut header = header.to_string().into_bytes();
    header.resize(header.len().next_multiple_of(4), b' ');
    Ok([&(header.len() as u32).to_le_bytes()[..], &header, &sample.packed(&drawn)].concat())
}

/// One trial of the test, step by step.
pub fn replay(ready: &Ready, trial: u64) -> Result<Replay> {
    let world = &ready.task.world;
    let trial = trial.min(glassbot_simulation::task::MAX_TRIALS);
    let recorded =
        RecordedTrial::new(String::new(), world, &ready.controller.saved.controller, &world.test_trials(SEED), trial);
    Ok(Replay::new(ready, &recorded.map_err(|fault| ready.task.locate(fault))?))
}

/// A trial of the robot without its imperfections, from a pose. In its first step a machine is in `state`.
pub fn probe(ready: &Ready, pose: [f64; 3], layout: usize, state: u8) -> Result<Replay> {
    let world = ready.task.world.with_imperfections(Imperfections::default())?;
    let start = Start { layout: Some(layout), ..Start::at(pose) };
    world.check_start(&start)?;
    let controller = &ready.controller.saved.controller;
    let trials = Trials::fresh(SEED, Starts::Given([start].into()));
    let mut recorded = RecordedTrial::without_cause(String::new(), &world, controller, &trials, 0)?;
    recorded.trace.steps.truncate(1);
    (recorded.ending, recorded.contact) = (Ending::Failed, None);
    if let (Controller::Machine(machine), Some(step)) = (controller, recorded.trace.steps.first_mut()) {
        let state = if usize::from(state) < machine.states.len() { state } else { 0 };
        let levels: Vec<u8> =
            machine.inputs.iter().zip(&step.inputs).map(|(input, &value)| input.level_of(value)).collect();
        let (number, rule) = machine.fire(state, 0, &levels);
        step.commands = machine.commands(rule);
        step.state_and_rule = Some((state.into(), number as u32));
    }
    Ok(Replay::new(ready, &recorded))
}
