//! Measures of how a champion drives, taken from traced trials. docs/studies.md defines each.

use super::footprint::Footprint;
use super::measures::{Measure, Measures};
use glassbot_analysis::explain::{Behaviour, Situation, TableReading, settle};
use glassbot_controllers::{Controller, LevelledInput, Machine, QTable, trace};
use glassbot_simulation::task::Robot;
use glassbot_simulation::{Starts, Trace, Trials, ValidationError, World};
use std::collections::{BTreeMap, BTreeSet};

/// Every champion is traced on the same trials, so that their behaviours compare.
pub(super) const SEED: u64 = 0;
/// Long trials are traced in fewer numbers, so that memory stays flat.
const MOST_TRACED_STEPS: u64 = 200_000;
/// The rules in use are the fewest that cover this share of the steps.
const COVERED: f64 = 0.95;

/// A machine's rule by its number, or for other controllers a combination of levels.
type RuleInUse = Vec<u32>;

/// How a champion drives in its own task.
pub(super) struct BehaviourProfile {
    pub measures: Measures,
    pub footprint: Footprint,
    rules: BTreeSet<RuleInUse>,
}

/// Traces the first `count` trials, or fewer if they are long.
pub(super) fn traced(
    world: &World,
    champion: &Controller,
    trials: &Trials,
    count: u64,
) -> Result<Vec<Trace>, ValidationError> {
    let longest = u64::from(world.longest_trial());
    trace(world, champion, trials, 0..count.min(MOST_TRACED_STEPS.div_ceil(longest)))
}

impl BehaviourProfile {
    /// Traces `count` trials from the kind of start that the champion was trained on.
    pub fn measure(world: &World, champion: &Controller, count: u64) -> Result<Self, ValidationError> {
        let starts = Starts::Rule { rule: world.task.trial.starts, clearance: world.task.trial.clearance };
        let in_training = Trials::fresh(SEED, starts);
        let in_test = world.test_trials(SEED);
        let traces = traced(world, champion, &in_training, count)?;
        let rules = most_used(rule_counts(champion, &traces));
        let mut measures = vec![("style", style(world, &traces))];
        if !rules.is_empty() {
            measures.push(("rules_used", Measure::Number(rules.len() as f64)));
        }
        match champion {
            Controller::Machine(machine) => measures.extend(of_machine(machine, &world.task.robot, &traces)),
            Controller::QTable(table) => measures.extend(of_table(table, &world.task.robot)),
            Controller::Net(_) => {}
        }
        let traces = if in_training == in_test { traces } else { traced(world, champion, &in_test, count)? };
        let footprint = Footprint::of(world, &traces);
        Ok(Self {
            measures: measures.into_iter().map(|(name, value)| (name.into(), value)).collect(),
            footprint,
            rules,
        })
    }

    /// How it drives in another task's test.
    pub fn in_test(&self, world: &World, champion: &Controller, count: u64) -> Result<Measures, ValidationError> {
        let traces = traced(world, champion, &world.test_trials(SEED), count)?;
        let counts = rule_counts(champion, &traces);
        let mut measures = Measures::from([("style".into(), style(world, &traces))]);
        if !counts.is_empty() {
            let same: u64 = self.rules.iter().filter_map(|rule| counts.get(rule)).sum();
            measures.insert("same_rules".into(), Measure::Number(same as f64 / counts.values().sum::<u64>() as f64));
        }
        Ok(measures)
    }
}

fn style(world: &World, traces: &[Trace]) -> Measure {
    Measure::Label(Behaviour::of_all(world, traces).name().into())
}

/// The steps in which each rule fired. A net that reads no levels has no rules.
fn rule_counts(champion: &Controller, traces: &[Trace]) -> BTreeMap<RuleInUse, u64> {
    let inputs: Option<Vec<&LevelledInput>> = champion.levelled_inputs().into_iter().collect();
    let mut counts = BTreeMap::new();
    let Some(inputs) = inputs else { return counts };
    for step in traces.iter().flat_map(|trace| &trace.steps) {
        let levels = || inputs.iter().zip(&step.inputs).map(|(input, &value)| input.level_of(value).into()).collect();
        *counts.entry(step.state_and_rule.map_or_else(levels, |(_, rule)| vec![rule])).or_default() += 1;
    }
    counts
}

/// The fewest rules that cover [`COVERED`] of the steps.
fn most_used(counts: BTreeMap<RuleInUse, u64>) -> BTreeSet<RuleInUse> {
    let mut uncovered = COVERED * counts.values().sum::<u64>() as f64;
    let mut rules: Vec<(RuleInUse, u64)> = counts.into_iter().collect();
    rules.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let mut used = BTreeSet::new();
    for (rule, count) in rules {
        if uncovered <= 0.0 {
            break;
        }
        uncovered -= count as f64;
        used.insert(rule);
    }
    used
}

/// A machine's limit cycle with nothing in range, and the share of trials that failed after it sensed something too
/// weak to change its levels.
fn of_machine(machine: &Machine, robot: &Robot, traces: &[Trace]) -> [(&'static str, Measure); 3] {
    let nothing_for = |input| robot.value_of_nothing(input) as f32;
    let nothing: Vec<f32> = robot.controller_inputs().iter().map(nothing_for).collect();
    let levels = |values: &[f32]| -> Vec<u8> {
        machine.inputs.iter().zip(values).map(|(input, &value)| input.level_of(value)).collect()
    };
    let idle_levels = levels(&nothing);
    let overlooked = |trace: &&Trace| {
        !trace.outcome.success
            && trace.steps.iter().any(|step| step.inputs != nothing && levels(&step.inputs) == idle_levels)
    };
    let idle = settle(machine, robot, &idle_levels);
    let idle_states: BTreeSet<u8> = idle.cycle.iter().map(|leg| leg.state).collect();
    [
        ("overlooked_rate", Measure::Number(traces.iter().filter(overlooked).count() as f64 / traces.len() as f64)),
        ("idle_figure", Measure::Label(format!("{:?}", idle.course.figure).to_lowercase())),
        ("idle_states", Measure::Number(idle_states.len() as f64)),
    ]
}

/// The middle level of the five visited states with the highest values, and the middle one among
/// the top levels of the five with the lowest.
fn of_table(table: &QTable, robot: &Robot) -> Vec<(&'static str, Measure)> {
    let TableReading { highest, lowest, .. } = TableReading::new(table, robot.max_command);
    let levels = |situation: &Situation| {
        let numbered = |(name, input): (&String, &LevelledInput)| (input.level_named(name).unwrap_or(0), name.clone());
        situation.levels.iter().zip(&table.inputs).map(numbered).collect::<Vec<_>>()
    };
    let middle = |name, mut levels: Vec<(u8, String)>| {
        levels.sort();
        levels.get(levels.len() / 2).map(|(_, level)| (name, Measure::Label(level.clone())))
    };
    let best = highest.iter().flat_map(levels).collect();
    let worst = lowest.iter().filter_map(|situation| levels(situation).into_iter().max()).collect();
    [middle("best_states_level", best), middle("worst_states_level", worst)].into_iter().flatten().collect()
}
