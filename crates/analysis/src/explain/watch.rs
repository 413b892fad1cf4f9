//! What a controller is seen to do on a task.

use super::sample::some_traces;
use super::{Behaviour, RuleReading, meaning, rule_firings};
use glassbot_controllers::{Controller, Machine};
use glassbot_simulation::{Trials, ValidationError, World};
use serde::Serialize;
use std::collections::BTreeMap;

/// It watches as many trials as could take this many steps.
const STEPS: u32 = 160_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Watched {
    pub trials: usize,
    pub steps: usize,
    pub successes: usize,
    pub crashes: usize,
    pub behaviour: Behaviour,
    /// Shares of the trials, and of the steps. Like `firings`, they have the commonest first.
    pub behaviours: Vec<Share<Behaviour>>,
    pub motions: Vec<Share<&'static str>>,
    /// The rules that fired. Those of a Q-table give its best action, which it does not always take.
    pub firings: Vec<Firing>,
    /// The states of a machine that these trials never entered.
    pub states_unseen: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share<T> {
    pub name: T,
    pub share: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Firing {
    /// Of all steps.
    pub share: f64,
    #[serde(flatten)]
    pub rule: RuleReading,
}

impl Watched {
    /// `rules` is the controller as a machine, if it can be read as one.
    pub fn new(
        world: &World,
        controller: &Controller,
        rules: Option<&Machine>,
        trials: &Trials,
    ) -> Result<Self, ValidationError> {
        let traces = some_traces(world, controller, trials, 0, STEPS)?;
        let steps = || traces.iter().flat_map(|trace| &trace.steps);
        let behaviours = shares(traces.iter().map(|trace| Behaviour::of(world, trace)));
        let mut watched = Self {
            trials: traces.len(),
            steps: steps().count(),
            successes: traces.iter().filter(|trace| trace.outcome.success).count(),
            crashes: traces.iter().filter(|trace| trace.outcome.crashed).count(),
            behaviour: Behaviour::overall(&behaviours),
            behaviours,
            motions: shares(steps().map(|step| meaning(step.commands, world.task.robot.max_command))),
            firings: Vec::new(),
            states_unseen: Vec::new(),
        };
        if let Some(machine) = rules {
            let mut is_seen = vec![false; machine.states.len()];
            is_seen[0] = true;
            let counted = machine.rules().zip(rule_firings(machine, &traces)).enumerate();
            for (index, (rule, count)) in counted.filter(|(_, (_, count))| *count > 0) {
                rule.1.go_to.into_iter().for_each(|target| is_seen[usize::from(target)] = true);
                let rule = RuleReading::new(machine, &world.task.robot, index, rule);
                watched.firings.push(Firing { share: count as f64 / watched.steps as f64, rule });
            }
            watched.firings.sort_by(|a, b| b.share.total_cmp(&a.share));
            watched.states_unseen =
                machine.states.iter().zip(is_seen).filter(|it| !it.1).map(|it| it.0.name.clone()).collect();
        }
        Ok(watched)
    }
}

pub(super) fn shares<T: Ord>(items: impl Iterator<Item = T>) -> Vec<Share<T>> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0.0) += 1.0);
    let total: f64 = counts.values().sum();
    let mut shares: Vec<Share<T>> =
        counts.into_iter().map(|(name, count)| Share { name, share: count / total }).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}
