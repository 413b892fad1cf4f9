//! Distils a controller into machines of every size, by imitation learning with dataset aggregation (DAgger).
//!
//! A student that is fitted only to the teacher's trajectories has no data for the states that its own errors lead to.
//! So in each round the students drive, and the teacher labels their steps with its own commands.

use super::fit::{DecisionList, ExampleGroup};
use crate::traces::{MOST_TRACES, answers_along, some_traces};
use glassbot_controllers::{Controller, LevelledInput, Machine, Rule, State};
use glassbot_simulation::task::{Input, Robot};
use glassbot_simulation::{Trace, Trials, ValidationError, World};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const ROUNDS: u64 = 4;
const STEPS_PER_ROUND: u32 = 40_000;
/// How many different commands a student chooses from, and how many of the teacher's they are picked from.
const ACTIONS: usize = 16;
const ACTION_CANDIDATES: usize = 256;
/// A state's rules are fitted to this many combinations of levels, the commonest.
const CELLS: usize = 600;

/// Fits student machines to a teacher.
pub struct Distiller<'a> {
    world: &'a World,
    teacher: &'a Controller,
    trials: &'a Trials,
    inputs: Vec<LevelledInput>,
    speed_unit: f32,
    /// The teacher's typical speeds, ordered so that every prefix represents them well.
    actions: Vec<[i16; 2]>,
    pub teacher_traces: Vec<Trace>,
}

/// For each state and combination of levels, the number of examples and the cost of each action.
type Examples = Vec<BTreeMap<Vec<u8>, (u32, Vec<f64>)>>;

impl<'a> Distiller<'a> {
    /// Students read `levels`, or with none, levels that split what the teacher meets.
    pub fn new(
        world: &'a World,
        teacher: &'a Controller,
        trials: &'a Trials,
        levels: Option<Vec<LevelledInput>>,
    ) -> Result<Self, ValidationError> {
        let robot = &world.task.robot;
        let traces = some_traces(world, teacher, trials, 0, STEPS_PER_ROUND)?;
        let speed_unit = Machine::speed_unit_for(robot.top_speed());
        let top = (robot.max_command as f32 / speed_unit * 1.000_000_1) as i16;
        let speeds = traces.iter().flat_map(|trace| &trace.steps).map(|step| step.commands);
        let actions =
            typical(speeds.map(|pair| pair.map(|command| ((command / speed_unit).round() as i16).clamp(-top, top))));
        let inputs = levels.unwrap_or_else(|| levels_for(robot, &traces));
        Ok(Self { world, teacher, trials, inputs, speed_unit, actions, teacher_traces: traces })
    }

    /// Students of up to `max_rules`, from each round. A state stands for the kind of command last given.
    pub fn students(&self, states: usize, max_rules: usize) -> Result<Vec<Machine>, ValidationError> {
        let states = states.min(self.actions.len()).min(max_rules);
        let mut examples = vec![BTreeMap::new(); states];
        let mut students = Vec::new();
        self.add_examples(&mut examples, &self.teacher_traces);
        for round in 1..=ROUNDS {
            let fitted = self.fit(&examples, max_rules);
            if round < ROUNDS {
                for student in [&fitted[fitted.len() / 2], &fitted[fitted.len() - 1]] {
                    let student = Controller::Machine(student.clone());
                    let traces =
                        some_traces(self.world, &student, self.trials, round * MOST_TRACES, STEPS_PER_ROUND / 2)?;
                    self.add_examples(&mut examples, &traces);
                }
            }
            students.extend(fitted);
        }
        Ok(students)
    }

    /// The state that follows a command: that of the nearest of the first few actions.
    fn state_after(&self, speeds: [f32; 2], states: usize) -> usize {
        let away = |state: &usize| distance(speeds, self.actions[*state]);
        (0..states).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0)
    }

    fn add_examples(&self, examples: &mut Examples, traces: &[Trace]) {
        let answers = answers_along(self.world, self.teacher, traces);
        let as_speeds = |commands: [f32; 2]| commands.map(|command| command / self.speed_unit);
        for (trace, answers) in traces.iter().zip(answers) {
            let mut state = 0;
            for (step, answer) in trace.steps.iter().zip(answers) {
                let levels =
                    self.inputs.iter().zip(&step.inputs).map(|(input, &reading)| input.level_of(reading)).collect();
                let (count, costs) =
                    examples[state].entry(levels).or_insert_with(|| (0, vec![0.0; self.actions.len()]));
                *count += 1;
                for (cost, &action) in costs.iter_mut().zip(&self.actions) {
                    *cost += distance(as_speeds(answer), action);
                }
                state = self.state_after(as_speeds(step.commands), examples.len());
            }
        }
    }

    /// A machine of each size. Each new rule goes to the state that it helps most.
    fn fit(&self, examples: &Examples, max_rules: usize) -> Vec<Machine> {
        let commonest = |examples: &BTreeMap<Vec<u8>, (u32, Vec<f64>)>| {
            let mut all: Vec<_> = examples.iter().collect();
            all.sort_by_key(|(_, (count, _))| Reverse(*count));
            all.iter()
                .take(CELLS)
                .map(|(levels, (_, costs))| ExampleGroup { levels: levels.to_vec(), costs: costs.clone() })
                .collect()
        };
        let cells: Vec<Vec<ExampleGroup>> = examples.iter().map(commonest).collect();
        let anywhere = Rule::otherwise(&self.inputs, [0, 0], None).when;
        let mut lists: Vec<DecisionList> =
            cells.iter().map(|cells| DecisionList::new(cells, anywhere.clone())).collect();
        let mut longer: Vec<Option<DecisionList>> = lists.iter().map(DecisionList::longer).collect();
        let mut machines = vec![self.machine(&lists)];
        for _ in lists.len()..max_rules {
            let saving = |state: usize| Some((state, lists[state].cost() - longer[state].as_ref()?.cost()));
            let Some((state, _)) = (0..lists.len()).filter_map(saving).max_by(|(_, a), (_, b)| a.total_cmp(b)) else {
                break;
            };
            lists[state] = longer[state].take().expect("this state has a longer list");
            longer[state] = lists[state].longer();
            machines.push(self.machine(&lists));
        }
        machines
    }

    fn machine(&self, lists: &[DecisionList]) -> Machine {
        let state = |(index, list): (usize, &DecisionList)| {
            let rules = list.rules.iter().map(|rule| {
                let speeds = self.actions[rule.action];
                let next = self.state_after(speeds.map(f32::from), lists.len());
                Rule { when: rule.when.clone(), after: 0, speeds, go_to: (next != index).then_some(next as u8) }
            });
            State { name: format!("s{index}"), rules: rules.collect() }
        };
        let states = lists.iter().enumerate().map(state).collect();
        Machine { inputs: self.inputs.clone(), speed_unit: self.speed_unit, always: Vec::new(), states }
    }
}

/// The square root of the L1 distance. It makes one large error cheaper than many small ones, so common commands are
/// matched exactly.
fn distance([left, right]: [f32; 2], speeds: [i16; 2]) -> f64 {
    f64::from((left - f32::from(speeds[0])).abs() + (right - f32::from(speeds[1])).abs()).sqrt()
}

/// Greedy k-medoids: each pick is the speed pair that most lowers the total distance of all pairs to their nearest
/// pick.
fn typical(speeds: impl Iterator<Item = [i16; 2]>) -> Vec<[i16; 2]> {
    let speeds: Vec<[i16; 2]> = speeds.collect();
    let mut counts = BTreeMap::new();
    for &pair in &speeds {
        *counts.entry(pair).or_insert(0.0) += 1.0;
    }
    if counts.len() > ACTION_CANDIDATES {
        counts.clear();
        for &pair in speeds.iter().step_by(speeds.len() / ACTION_CANDIDATES) {
            *counts.entry(pair).or_insert(0.0) += 1.0;
        }
    }
    let mut picks = Vec::new();
    let mut nearest = vec![f64::from(f32::MAX); counts.len()];
    while picks.len() < ACTIONS.min(counts.len()) {
        let with = |pick: [i16; 2]| {
            counts.keys().zip(&nearest).map(move |(pair, near)| distance(pair.map(f32::from), pick).min(*near))
        };
        let cost = |pick: [i16; 2]| with(pick).zip(counts.values()).map(|(near, count)| near * count).sum::<f64>();
        let costs = counts.keys().map(|&pick| (pick, cost(pick)));
        let (pick, _) = costs.min_by(|(_, a), (_, b)| a.total_cmp(b)).expect("a trace has a step");
        nearest = with(pick).collect();
        picks.push(pick);
    }
    picks
}

/// Four levels for each input: its least reading, which often means "nothing", and thirds of the others.
fn levels_for(robot: &Robot, traces: &[Trace]) -> Vec<LevelledInput> {
    let levelled = |(index, input): (usize, &Input)| {
        let scale = LevelledInput::scale_for(robot, input);
        let steps = traces.iter().flat_map(|trace| &trace.steps);
        let mut readings: Vec<i16> = steps.map(|step| (step.inputs[index] * scale).floor() as i16).collect();
        readings.sort_unstable();
        let least = readings[0];
        readings.retain(|&reading| reading > least);
        let thirds = [1, 2].into_iter().filter_map(|third| readings.get(readings.len() * third / 3).copied());
        let mut thresholds: Vec<i16> = [least.saturating_add(1)].into_iter().chain(thirds).collect();
        thresholds.dedup();
        LevelledInput::with_thresholds(&input.name, scale, thresholds)
    };
    robot.controller_inputs().iter().enumerate().map(levelled).collect()
}
