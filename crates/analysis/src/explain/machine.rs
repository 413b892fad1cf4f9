//! Static analysis of a machine: its thresholds as distances, its unreachable states and rules, and its limit cycles.

use super::loops::{Loop, settle};
use super::motion::Course;
use glassbot_controllers::machine::cover::Coverer;
use glassbot_controllers::machine::regions::{Bounds, Region, regions_of};
use glassbot_controllers::rules::PrintedRules;
use glassbot_controllers::{LevelledInput, Machine, Rule, meaning};
use glassbot_simulation::task::{Input, Robot, SensorModel};
use serde::Serialize;

/// Loops are listed if the rules tell no more constant inputs apart than this.
const MOST_CONSTANT_INPUTS: usize = 4096;
/// Nor may those inputs times the rules be more than this.
const MOST_RULE_TESTS: usize = 1 << 22;
/// Up to this many, each has its own entry. Past it, those with the same loop are merged into ranges.
const LISTED_ONE_BY_ONE: usize = 9;

/// The boundary between two levels of an input.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Threshold {
    /// The input's name.
    pub input: String,
    /// The level that begins here.
    pub level: String,
    /// In the sensor's raw units.
    pub reading: f64,
    /// How far a wall or light is from the sensor at that reading, if it ever gives it.
    pub distance: Option<f64>,
    /// The distance at which a sensor that folds back when very near gives that reading again.
    pub folded_distance: Option<f64>,
}

/// One rule, and what it makes the robot do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuleReading {
    /// From 1, as in a trace file.
    pub number: usize,
    /// None for a rule of every state.
    pub state: Option<String>,
    /// The rule as it is written in a `.rules` file.
    pub text: String,
    /// The left and right wheel commands.
    pub commands: [f32; 2],
    /// The commands in words.
    pub meaning: &'static str,
    /// What the robot does if this rule keeps firing.
    pub course: Course,
}

/// A range of constant inputs, and the limit cycle that they lead to.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ConstantInput {
    /// A condition. The first entry whose condition holds is the one that applies.
    pub when: String,
    /// That condition, as a rule that stands still.
    #[serde(skip)]
    pub condition: Rule,
    /// The states of the cycle, in order.
    pub states: Vec<String>,
    /// The transient and the cycle.
    #[serde(flatten)]
    pub settled: Loop,
}

/// The static analysis of a machine.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MachineReading {
    /// The machine itself.
    #[serde(skip)]
    pub machine: Machine,
    /// Its rules, in the order of [`Machine::rules`].
    pub rules: Vec<RuleReading>,
    /// Sentences that say how the rules are run and what their words refer to.
    pub legend: Vec<String>,
    /// States that no input sequence leads to. None if the rules overlap in too many ways to tell.
    pub never_reached: Option<Vec<String>>,
    /// The numbers of the rules that no input sequence fires.
    pub never_fire: Option<Vec<usize>>,
    /// The limit cycle for each constant input. Empty if there are too many different inputs to list.
    pub loops: Vec<ConstantInput>,
}

/// For each input, the model of its first sensor.
pub(super) fn models_of_inputs(robot: &Robot) -> Vec<&SensorModel> {
    robot.controller_inputs().iter().map(|input| robot.model_of(&robot.sensors[robot.sensors_of(input)[0]])).collect()
}

pub(super) fn levels_of_nothing(inputs: &[LevelledInput], robot: &Robot) -> Vec<String> {
    let level = |((input, model), source): ((&LevelledInput, &SensorModel), Input)| {
        let level = &input.levels[usize::from(input.level_of(robot.value_of_nothing(&source) as f32))];
        model.kind.measures_distance().then(|| format!("{} is {level}", input.name))
    };
    inputs.iter().zip(models_of_inputs(robot)).zip(robot.controller_inputs()).filter_map(level).collect()
}

pub(super) fn thresholds(inputs: &[LevelledInput], robot: &Robot) -> Vec<Threshold> {
    let mut all = Vec::new();
    for (input, model) in inputs.iter().zip(models_of_inputs(robot)) {
        all.extend((1..=input.top_level()).map(|level| {
            let name = input.levels[usize::from(level)].clone();
            let reading = input.begins_at(level);
            let distance = model.measured_for(reading).filter(|_| model.kind.measures_distance());
            let folded_distance = model.folded_measured_for(reading).filter(|_| model.kind.measures_distance());
            Threshold { input: input.name.clone(), level: name, reading, distance, folded_distance }
        }));
    }
    all
}

impl RuleReading {
    /// One for each of [`Machine::rules`].
    pub(super) fn all(machine: &Machine, robot: &Robot, printed: &PrintedRules) -> Vec<Self> {
        let reading = |(index, (state, rule)): (usize, (Option<u8>, &Rule))| {
            let commands = machine.commands(rule);
            Self {
                number: index + 1,
                state: state.map(|state| machine.states[usize::from(state)].name.clone()),
                text: printed.lines[index].clone(),
                commands,
                meaning: meaning(commands, robot.max_command),
                course: Course::of(robot, &[(commands, 1)]),
            }
        };
        machine.rules().enumerate().map(reading).collect()
    }
}

impl MachineReading {
    /// Analyses a machine that fits the robot.
    pub fn new(machine: &Machine, robot: &Robot) -> Self {
        let regions = regions_of(machine);
        let never_reached = regions.as_ref().map(|regions| {
            machine
                .states
                .iter()
                .zip(regions)
                .filter(|(_, regions)| regions.is_empty())
                .map(|(state, _)| state.name.clone())
                .collect()
        });
        let never_fire = regions.map(|regions| {
            let mut fires = vec![false; machine.rule_count()];
            for &(_, rule) in regions.iter().flatten() {
                fires[rule] = true;
            }
            (1..=fires.len()).filter(|number| !fires[number - 1]).collect()
        });
        let printed = PrintedRules::new(machine, robot);
        Self {
            machine: machine.clone(),
            rules: RuleReading::all(machine, robot, &printed),
            legend: printed.legend(),
            never_reached,
            never_fire,
            loops: loops(machine, robot, &printed),
        }
    }
}

fn loops(machine: &Machine, robot: &Robot, printed: &PrintedRules) -> Vec<ConstantInput> {
    let Some(conditions) = constant_inputs(machine) else { return Vec::new() };
    let mut loops = Vec::<Loop>::new();
    let mut regions = Vec::<Region<usize>>::new();
    for condition in conditions {
        let settled = settle(machine, robot, &condition.when.iter().map(|range| range[0]).collect::<Vec<_>>());
        let known = loops.iter().position(|known| *known == settled);
        regions.push((Bounds::of(&condition), known.unwrap_or(loops.len())));
        if known.is_none() {
            loops.push(settled);
        }
    }
    if regions.len() > LISTED_ONE_BY_ONE && loops.len() <= 256 {
        regions = Coverer::new(Bounds::everything(&machine.inputs)).shortest(&regions, regions.clone());
    }
    let entry = |(bounds, index): Region<usize>| {
        let settled = loops[index].clone();
        let mut states: Vec<String> =
            settled.cycle.iter().map(|leg| machine.states[usize::from(leg.state)].name.clone()).collect();
        states.dedup();
        let condition = bounds.to_rule([0, 0], None);
        ConstantInput { when: printed.condition(&condition), condition, states, settled }
    };
    regions.into_iter().map(entry).collect()
}

/// Each combination of the ranges of levels that no rule tells apart, as a condition.
fn constant_inputs(machine: &Machine) -> Option<Vec<Rule>> {
    let mut conditions = vec![Rule::otherwise(&machine.inputs, [0, 0], None)];
    for (index, input) in machine.inputs.iter().enumerate() {
        let ranges = machine.rules().map(|(_, rule)| rule.when[index].map(u16::from));
        let mut edges: Vec<u16> =
            ranges.flat_map(|[low, high]| [low, high + 1]).chain([input.levels.len() as u16]).collect();
        edges.sort_unstable();
        edges.dedup();
        if conditions.len() * (edges.len() - 1) > MOST_CONSTANT_INPUTS.min(MOST_RULE_TESTS / machine.rule_count()) {
            return None;
        }
        let narrowed = |mut condition: Rule, edges: &[u16]| {
            condition.when[index] = [edges[0] as u8, (edges[1] - 1) as u8];
            condition
        };
        conditions = conditions
            .iter()
            .flat_map(|condition| edges.windows(2).map(|edges| narrowed(condition.clone(), edges)))
            .collect();
    }
    Some(conditions)
}
