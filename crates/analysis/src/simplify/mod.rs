//! Finds the smallest machine that does a controller's job.
//!
//! The exact way is `tabulate`, then `minimise`. If there is none, or its machine is past the limits,
//! `search` has students `distil`led or `prune`d from the controller, and `tune`s them toward a `goal`.

mod distil;
mod fit;
mod goal;
mod likeness;

mod prune;

mod search;

mod text;
mod tune;

use glassbot_controllers::machine::minimise;
use glassbot_controllers::tabulate;

use crate::explain::{Behaviour, Watched, meaning};
use glassbot_controllers::{Controller, Machine, summarise};
use glassbot_simulation::validation::within;
use glassbot_simulation::{Progress, Stopped};
use glassbot_simulation::{Summary, ValidationError, World};
use serde::Serialize;

/// Each figure comes from the task's test, but from no more trials than this.
const MOST_TEST_TRIALS: u64 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    pub max_rules: Option<usize>,
    pub max_states: Option<usize>,
    /// Chooses the trials of tuning and of the test.
    pub seed: u64,
    /// The robot-steps that tuning may use. The default takes some seconds.
    pub steps: Option<u64>,
}

impl Options {
    pub const MAX_STEPS: u64 = 1_000_000_000_000;

    /// Refuses options that are out of range. The error's key is the option's name.
    pub fn check(&self) -> Result<(), ValidationError> {
        within("max_rules", self.max_rules.unwrap_or(1), 1..=Machine::MAX_RULES)?;
        within("max_states", self.max_states.unwrap_or(1), 1..=Machine::MAX_STATES)?;
        within("steps", self.steps.unwrap_or(1), 1..=Self::MAX_STEPS)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Simplified {
    #[serde(skip)]
    pub machine: Machine,
    /// What each of its rules makes the robot do, such as "turning left".
    #[serde(skip)]
    pub meanings: Vec<&'static str>,
    pub states: usize,
    pub rules: usize,
    /// Whether it gives the original's commands on every input sequence.
    pub exact: bool,
    /// Whether the original's rules overlap in too many ways to be merged.
    pub too_intricate: bool,

    /// What each is seen to be. Tuning keeps the measures of the task, and may reach them in another way.
    pub original_behaviour: Behaviour,
    pub behaviour: Behaviour,
    pub original: Scored,
    pub simplified: Scored,
    /// For a Q-table, the rule table that always takes the best action.
    pub greedy: Option<Scored>,
    /// The best machine that was found of each size, smallest first. Sizes that gained nothing are left out.
    pub curve: Vec<Scored>,
    /// Robot-steps spent on tuning.
    pub tuning_steps: u64,
}

/// A controller's size, if it is a machine, and how it does on the task's test.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scored {
    pub states: Option<usize>,
    pub rules: Option<usize>,
    /// The share of its own steps in which both wheels are within a tenth of top speed of the original's commands.
    pub agreement: Option<f64>,
    #[serde(flatten)]
    pub test: Summary,
}

/// The controller must fit the world's robot. `progress` is told the share that is done, and may stop the work.
pub fn simplify(
    world: &World,
    controller: &Controller,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Simplified, Stopped> {
    options.check()?;
    let trials = world.test_trials(options.seed);
    let score = |driver: &Controller, agreement: Option<f64>| -> Result<Scored, ValidationError> {
        let machine = if let Controller::Machine(machine) = driver { Some(machine) } else { None };
        let test = summarise(world, driver, &trials, world.task.test.trials.min(MOST_TEST_TRIALS))?;
        Ok(Scored {
            states: machine.map(|it| it.states.len()),
            rules: machine.map(Machine::rule_count),
            agreement,
            test,
        })
    };
    let score_machine = |machine: &Machine| {
        let student = Controller::Machine(machine.clone());
        score(&student, Some(likeness::agreement(world, controller, &student, &trials)?))
    };

    let (as_rules, is_same) = match controller {
        Controller::Machine(machine) => (Some(machine.clone()), true),
        Controller::Net(net) => tabulate(world, net).map_or((None, false), |(table, is_same)| (Some(table), is_same)),
        Controller::QTable(table) => (Some(table.greedy()), false),
    };
    let minimised = as_rules.as_ref().map(minimise);
    let too_intricate = minimised == Some(None);
    let as_rules = minimised.flatten().or(as_rules);
    let fits = |machine: &&Machine| {
        options.max_rules.is_none_or(|most| machine.rule_count() <= most)
            && options.max_states.is_none_or(|most| machine.states.len() <= most)
    };
    let exact = as_rules.as_ref().filter(|_| is_same).filter(fits);
    let (machines, chosen, tuning_steps) = match exact {
        Some(machine) => (vec![machine.clone()], 0, 0),
        None => {
            let found = search::search(world, controller, as_rules.as_ref(), options, progress)?;
            let tidied = found.machines.into_iter().map(|machine| minimise(&machine).unwrap_or(machine));
            (tidied.collect(), found.chosen, found.steps)
        }
    };
    let mut curve: Vec<Scored> = machines.iter().map(score_machine).collect::<Result<_, _>>()?;
    let (machine, simplified) = (machines[chosen].clone(), curve[chosen].clone());
    curve.sort_by_key(|point| point.rules);
    let greedy = as_rules.as_ref().filter(|_| matches!(controller, Controller::QTable(_)));
    let behaviour = |controller: &Controller| Watched::new(world, controller, None, &trials).map(|it| it.behaviour);
    let meanings = machine.rules().map(|(_, rule)| meaning(machine.commands(rule), world.task.robot.max_command));
    Ok(Simplified {
        meanings: meanings.collect(),
        states: machine.states.len(),
        rules: machine.rule_count(),
        exact: exact.is_some(),
        too_intricate,

        original_behaviour: behaviour(controller)?,
        behaviour: behaviour(&Controller::Machine(machine.clone()))?,
        original: score(controller, None)?,
        simplified,
        greedy: greedy.map(score_machine).transpose()?,
        curve,
        tuning_steps,
        machine,
    })
}
