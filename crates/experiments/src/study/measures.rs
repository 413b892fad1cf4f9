//! What is measured of a run. Each measure is a column of the study's table, and none reads the clock.

use glassbot_controllers::Controller;
use glassbot_simulation::Summary;
use glassbot_simulation::validation::{ValidationError, require, unknown};
use glassbot_training::Trained;
use glassbot_verification::Checked;
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

/// A run's measures by name. It lacks those that do not apply, such as the `states` of a net.
pub type Measures = IndexMap<String, Measure>;

/// The value of one measure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Measure {
    /// A quantity.
    Number(f64),
    /// A category, such as a style of driving.
    Label(String),
    /// The cost of something that the run did not reach. It ranks above every number.
    Never,
}

impl Measure {
    /// The value for ranking: infinity for `Never`, and none for a label.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Label(_) => None,
            Self::Never => Some(f64::INFINITY),
        }
    }
}

pub(super) const OF_TRAINING: [&str; 6] =
    ["generations", "evaluations", "steps", "fitness", "evaluations_to_success", "steps_to_success"];
pub(super) const OF_TEST: [&str; 6] = ["trials", "score", "success_rate", "crash_rate", "mean_steps", "mean_zones"];
pub(super) const PROVED: &str = "proved";
pub(super) const OF_MACHINE: [&str; 2] = ["states", "rules"];
pub(super) const CHAMPION_DIVERSITY: &str = "champion_diversity";
pub(super) const POPULATION_DIVERSITY: &str = "population_diversity";
/// The measures that need traced trials.
pub(super) const OF_TRACES: [&str; 9] = [
    "style",
    "rules_used",
    "overlooked_rate",
    "idle_figure",
    "idle_states",
    "best_states_level",
    "worst_states_level",
    CHAMPION_DIVERSITY,
    POPULATION_DIVERSITY,
];
/// Those that are also taken in each named test.
pub(super) const OF_TRACES_IN_TESTS: [&str; 2] = ["style", "same_rules"];
/// The measures whose values are labels.
const LABELS: [&str; 4] = ["style", "idle_figure", "best_states_level", "worst_states_level"];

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

pub(super) fn check_known(key: &str, name: &str, known: &IndexSet<String>) -> Result<(), ValidationError> {
    if known.contains(name) {
        return Ok(());
    }
    let needs_traces = OF_TRACES.contains(&name) || OF_TRACES_IN_TESTS.contains(&last_word(name));
    if needs_traces && !known.contains(OF_TRACES[0]) {
        let message = format!("`{name}` is measured on traced trials; give the study `traces = 20`");
        return Err(ValidationError::new(key, message));
    }
    Err(ValidationError::new(key, unknown("measure", name, known)))
}

pub(super) fn check_number(key: &str, name: &str, known: &IndexSet<String>) -> Result<(), ValidationError> {
    check_known(key, name, known)?;
    require(!is_label(name), key, format_args!("`{name}` is a word, and a number is needed here"))
}

pub(super) fn is_label(name: &str) -> bool {
    LABELS.contains(&last_word(name))
}

fn last_word(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
