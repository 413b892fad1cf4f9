//! Statistics of a sample of simulated trials: outcomes, behaviours, motions and rule firings.

use super::behaviour::Behaviour;
use super::firing::rule_firings;
use super::machine::RuleReading;
use super::share::{Share, shares};
use crate::survey::has_drops;
use crate::traces::some_traces_of;
use glassbot_controllers::rules::PrintedRules;
use glassbot_controllers::{Controller, Machine, meaning};
use glassbot_simulation::geometry::Point;
use glassbot_simulation::{Rollout, TraceStep, Trials, ValidationError, World};
use serde::Serialize;

/// The sample has enough trials to take this many steps at full length.
const STEPS: u32 = 160_000;

/// What a controller did on a sample of trials.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Watched {
    /// The number of trials.
    pub trials: usize,
    /// Their steps in all.
    pub steps: usize,
    /// The mean length of a step.
    pub distance_per_step: f64,
    /// Trials that met the task's condition of success.
    pub successes: usize,
    /// Trials in which the body touched a wall, or fell.
    pub crashes: usize,
    /// Whether the task has drops to fall from.
    #[serde(skip)]
    pub can_fall: bool,
    /// The behaviour that describes the controller as a whole.
    pub behaviour: Behaviour,
    /// The share of trials with each behaviour, commonest first.
    pub behaviours: Vec<Share<Behaviour>>,
    /// The share of steps with each kind of motion, commonest first.
    pub motions: Vec<Share<&'static str>>,
    /// The rules that fired, commonest first. Those of a Q-table give its best action, which it does not always take.
    pub firings: Vec<Firing>,
    /// The states of a machine that these trials never entered.
    pub states_unseen: Vec<String>,
}

/// How often one rule fired.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Firing {
    /// The share of all steps.
    pub share: f64,
    /// The rule.
    #[serde(flatten)]
    pub rule: RuleReading,
}

impl Watched {
    /// Simulates a sample of `trials`. `rules` is the controller as a machine, if it can be read as one.
    pub fn new(
        world: &World,
        controller: &Controller,
        rules: Option<&Machine>,
        trials: &Trials,
    ) -> Result<Self, ValidationError> {
        Self::of(Rollout { world, batch: &*controller.batch(), trials }, rules)
    }

    /// As [`Self::new`], for a batch of one.
    pub fn of(rollout: Rollout, rules: Option<&Machine>) -> Result<Self, ValidationError> {
        let world = rollout.world;
        let traces = some_traces_of(rollout, 0, STEPS)?;
        let steps = || traces.iter().flat_map(|trace| &trace.steps);
        let place = |step: &TraceStep| Point::new(step.pose[0], step.pose[1]);
        let moves = traces.iter().flat_map(|trace| trace.steps.windows(2));
        let lengths = moves.map(|pair| (place(&pair[1]) - place(&pair[0])).length());
        let behaviours = shares(traces.iter().map(|trace| Behaviour::of(world, trace)));
        let mut watched = Self {
            trials: traces.len(),
            steps: steps().count(),
            distance_per_step: lengths.clone().sum::<f64>() / lengths.count().max(1) as f64,
            successes: traces.iter().filter(|trace| trace.outcome.success).count(),
            crashes: traces.iter().filter(|trace| trace.outcome.crashed).count(),
            can_fall: has_drops(world),
            behaviour: Behaviour::overall(&behaviours),
            behaviours,
            motions: shares(steps().map(|step| meaning(step.commands, world.task.robot.max_command))),
            firings: Vec::new(),
            states_unseen: Vec::new(),
        };
        if let Some(machine) = rules {
            let mut is_seen = vec![false; machine.states.len()];
            is_seen[0] = true;
            let robot = &world.task.robot;
            let readings = RuleReading::all(machine, robot, &PrintedRules::new(machine, robot));
            let counted = machine.rules().zip(readings).zip(rule_firings(machine, &traces));
            for (((_, rule), reading), count) in counted.filter(|(_, count)| *count > 0) {
                if let Some(target) = rule.go_to {
                    is_seen[usize::from(target)] = true;
                }
                watched.firings.push(Firing { share: count as f64 / watched.steps as f64, rule: reading });
            }
            watched.firings.sort_by(|a, b| b.share.total_cmp(&a.share));
            watched.states_unseen = machine
                .states
                .iter()
                .zip(is_seen)
                .filter(|&(_, is_seen)| !is_seen)
                .map(|(state, _)| state.name.clone())
                .collect();
        }
        Ok(watched)
    }
}
