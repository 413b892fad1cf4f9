//! What is measured of a run. Each measure is a column of the study's table, and none reads the clock.

use super::{ChampionSource, Variant, behaviour};
use glassbot_controllers::Controller;
use glassbot_simulation::validation::{ValidationError, require, unknown};
use glassbot_simulation::{Summary, Task};
use glassbot_training::Trained;
use glassbot_verification::Checked;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

/// A run lacks the measures that make no sense for it, such as the `states` of a net.
pub type Measures = IndexMap<String, Measure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Measure {
    Number(f64),
    Label(String),
    /// The cost of something that the run did not reach. It ranks above every number.
    Never,
}

impl Measure {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Label(_) => None,
            Self::Never => Some(f64::INFINITY),
        }
    }
}

const OF_TRAINING: [&str; 6] =
    ["generations", "evaluations", "steps", "fitness", "evaluations_to_success", "steps_to_success"];
const OF_TEST: [&str; 6] = ["trials", "score", "success_rate", "crash_rate", "mean_steps", "mean_zones"];
const PROVED: &str = "proved";
const OF_MACHINE: [&str; 2] = ["states", "rules"];

pub(super) fn of_training(Trained { tally, fitness, .. }: &Trained) -> Measures {
    let count = |count: Option<u64>| count.map_or(Measure::Never, |count| Measure::Number(count as f64));
    let values = [
        count(Some(tally.generations)),
        count(Some(tally.spent.evaluations)),
        count(Some(tally.spent.steps)),
        Measure::Number(*fitness),
        count(tally.first_success.map(|cost| cost.evaluations)),
        count(tally.first_success.map(|cost| cost.steps)),
    ];
    OF_TRAINING.map(String::from).into_iter().zip(values).collect()
}

pub(super) fn of_test(summary: &Summary) -> Measures {
    let Summary { trials, score, success_rate, crash_rate, mean_steps, mean_zones, .. } = *summary;
    let values = [trials as f64, score, success_rate, crash_rate, mean_steps, mean_zones];
    let parts = summary.parts.iter().map(|(name, &value)| (format!("part_{name}"), value));
    let all = OF_TEST.map(String::from).into_iter().zip(values).chain(parts);
    all.map(|(name, value)| (name, Measure::Number(value))).collect()
}

pub(super) fn of_check(checked: &Checked) -> (String, Measure) {
    (PROVED.into(), Measure::Number(checked.passed().into()))
}

pub(super) fn of_size(controller: &Controller) -> Measures {
    let Controller::Machine(machine) = controller else { return Measures::new() };
    let values = [machine.states.len(), machine.rule_count()].map(|count| Measure::Number(count as f64));
    OF_MACHINE.map(String::from).into_iter().zip(values).collect()
}

/// Every measure that a run of this variant might have.
pub(super) fn names(variant: &Variant) -> Vec<String> {
    let of_task = |task: &Task| -> Vec<String> {
        let parts = task.score.each_step.keys().chain(task.score.parts.keys()).map(|name| format!("part_{name}"));
        OF_TEST.map(String::from).into_iter().chain(parts).collect()
    };
    let if_traced = |names: &'static [&str]| names.iter().filter(|_| variant.traces > 0).map(|&name| name.to_string());
    let mut names = of_task(&variant.experiment.task);
    names.extend(
        OF_TRAINING.map(String::from).into_iter().filter(|_| matches!(variant.source, ChampionSource::Trained)),
    );
    names.extend(
        variant.experiment.proof.filter(|_| matches!(variant.source, ChampionSource::Trained)).map(|_| PROVED.into()),
    );
    names.extend(OF_MACHINE.map(String::from).into_iter().chain(if_traced(&behaviour::NAMES)));
    for (test, task) in &variant.tests {
        let own = of_task(task).into_iter().chain(if_traced(&behaviour::NAMES_IN_TESTS));
        names.extend(own.map(|name| format!("{test}.{name}")));
    }
    names
}

pub(super) fn check_known(key: &str, name: &str, known: &IndexSet<String>) -> Result<(), ValidationError> {
    if known.contains(name) {
        return Ok(());
    }
    let needs_traces = behaviour::NAMES.contains(&name) || behaviour::NAMES_IN_TESTS.contains(&last_word(name));
    Err(match needs_traces && !known.contains(behaviour::NAMES[0]) {
        true => ValidationError::new(
            key,
            format_args!("`{name}` is measured on traced trials; give the study `traces = 20`"),
        ),
        false => ValidationError::new(key, unknown("measure", name, known)),
    })
}

pub(super) fn check_number(key: &str, name: &str, known: &IndexSet<String>) -> Result<(), ValidationError> {
    check_known(key, name, known)?;
    require(!is_label(name), key, format_args!("`{name}` is a word, and a number is needed here"))
}

pub(super) fn is_label(name: &str) -> bool {
    behaviour::LABELS.contains(&last_word(name))
}

fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
