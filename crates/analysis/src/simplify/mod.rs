//! Finds a small machine that acts as a controller does.
//!
//! The exact way is to tabulate the controller and minimise the table. If that is impossible, or the result is past
//! the limits, the controller becomes a teacher: student machines are distilled from it by imitation learning, or
//! pruned from it, and then tuned by evolution to give its commands and keep its performance.

mod boxes;
mod choose;
mod distil;
mod fit;
mod lessons;
mod likeness;
mod memory;
mod objective;
mod options;
mod prune;
mod schedule;
mod search;
mod teacher;
mod text;
mod tune;

pub use options::Options;
pub use teacher::Teacher;

use crate::explain::{Behaviour, Watched, meaning};
use crate::traces::some_traces;
use choose::Chosen;
use glassbot_controllers::machine::minimise;
use glassbot_controllers::rules::PrintedRules;
use glassbot_controllers::tabulate;
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{
    ControllerBatch, Progress, Rollout, Stage, Status, Stopped, Summary, ValidationError, World, summarise,
};
use serde::Serialize;

/// Each figure comes from the task's test, but from no more trials than this.
const MOST_TEST_TRIALS: u64 = 10_000;
/// A machine's agreement with the original is counted on trials of this many steps.
const COMPARED_STEPS: u32 = 100_000;

/// A simplified machine, and how it compares with the original controller.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simplified {
    /// The chosen machine.
    #[serde(skip)]
    pub machine: Machine,
    /// Each of its rules in words.
    #[serde(skip)]
    pub lines: Vec<String>,
    /// What each of its rules makes the robot do, such as "turning left".
    #[serde(skip)]
    pub meanings: Vec<&'static str>,
    /// Its number of states.
    pub states: usize,
    /// Its number of rules.
    pub rules: usize,
    /// Whether it gives the original's commands on every input sequence.
    pub exact: bool,
    /// Whether the original's rules overlap in too many ways to be merged.
    pub too_intricate: bool,
    /// The original's class of behaviour.
    pub original_behaviour: Behaviour,
    /// The machine's class of behaviour. Tuning keeps the task's measures, but may reach them in another way.
    pub behaviour: Behaviour,
    /// The original's results.
    pub original: Scored,
    /// The machine's results.
    pub simplified: Scored,
    /// For a Q-table, the rule table that always takes the best action.
    pub greedy: Option<Scored>,
    /// The best machine that was found of each size, smallest first. Sizes that gained nothing are left out.
    pub curve: Vec<Scored>,
    /// The machine of each point of the curve.
    #[serde(skip)]
    pub machines: Vec<Machine>,
    /// Robot-steps spent on tuning.
    pub tuning_steps: u64,
}

/// A controller's size, if it is a machine, and how it does on the task's test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    /// The number of states.
    pub states: Option<usize>,
    /// The number of rules.
    pub rules: Option<usize>,
    /// The share of its own steps in which both wheels are within a tenth of top speed of the original's commands.
    pub agreement: Option<f64>,
    /// Its results on the task's test.
    #[serde(flatten)]
    pub test: Summary,
}

/// Simplifies a teacher, which must fit the world's robot. `progress` is told the share that is done, and may stop
/// the work.
pub fn simplify(
    world: &World,
    teacher: Teacher,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Simplified, Stopped> {
    options.check()?;
    let (as_rules, is_same) = match teacher.controller {
        Some(Controller::Machine(machine)) => (Some(machine.clone()), true),
        Some(Controller::Net(net)) => {
            tabulate(world, net).map_or((None, false), |(table, is_same)| (Some(table), is_same))
        }
        Some(Controller::QTable(table)) => (Some(table.greedy()), false),
        None => (None, false),
    };
    let minimised = as_rules.as_ref().map(minimise);
    let too_intricate = minimised == Some(None);
    let as_rules = minimised.flatten().or(as_rules);
    let fits = |machine: &&Machine| {
        options.max_rules.is_none_or(|most| machine.rule_count() <= most)
            && options.max_states.is_none_or(|most| machine.states.len() <= most)
    };
    let exact = as_rules.as_ref().filter(|_| is_same).filter(fits);
    let (Chosen { machines, index }, tuning_steps) = match exact {
        Some(machine) => (Chosen { machines: vec![machine.clone()], index: 0 }, 0),
        None => search::search(world, teacher, as_rules.as_ref(), options, progress)?,
    };

    let trials = &world.test_trials(options.seed);
    let score = |batch: &dyn ControllerBatch, machine: Option<&Machine>, agreement: Option<f64>| {
        let count = world.task.test.trials.min(MOST_TEST_TRIALS);
        Ok::<_, ValidationError>(Scored {
            states: machine.map(|machine| machine.states.len()),
            rules: machine.map(Machine::rule_count),
            agreement,
            test: summarise(Rollout { world, batch, trials }, count, |_| Ok::<_, ValidationError>(()))?,
        })
    };
    let score_machine = |machine: &Machine| -> Result<Scored, Stopped> {
        progress.update(Status { share: 1.0, stage: Stage::Tuning })?;
        let student = Controller::Machine(machine.clone());
        let agreement = teacher.agreement(world, &some_traces(world, &student, trials, 0, COMPARED_STEPS)?);
        Ok(score(&*student.batch(), Some(machine), Some(agreement))?)
    };
    let curve: Vec<Scored> = machines.iter().map(score_machine).collect::<Result<_, _>>()?;
    let machine = machines[index].clone();
    let greedy = as_rules.as_ref().filter(|_| matches!(teacher.controller, Some(Controller::QTable(_))));
    let behaviour = |batch: &dyn ControllerBatch| {
        Watched::of(Rollout { world, batch, trials }, None).map(|watched| watched.behaviour)
    };
    let meanings = machine.rules().map(|(_, rule)| meaning(machine.commands(rule), world.task.robot.max_command));
    Ok(Simplified {
        lines: PrintedRules::new(&machine, &world.task.robot).lines,
        meanings: meanings.collect(),
        states: machine.states.len(),
        rules: machine.rule_count(),
        exact: exact.is_some(),
        too_intricate,
        original_behaviour: behaviour(teacher.batch)?,
        behaviour: behaviour(&*Controller::Machine(machine.clone()).batch())?,
        original: score(teacher.batch, teacher.machine(), None)?,
        simplified: curve[index].clone(),
        greedy: greedy.map(score_machine).transpose()?,
        curve,
        machines,
        tuning_steps,
        machine,
    })
}
