//! Machines whose states, rules, thresholds and timers all evolve.
//!
//! Edits work on a draft, in which each condition holds its own thresholds. Finishing the draft
//! gathers them into levels and drops whatever can no longer matter, which keeps machines small.

mod draft;
mod edges;
mod edits;
mod fork;
mod mirror;
mod names;
mod reflexes;
mod restructure;
mod roaming;
mod rounding;
mod steering;
mod sweep;
mod thresholds;

pub use fork::{Cue, Fork, Moment};
pub use restructure::Stage;

use crate::plan::MachinePlan;
use draft::{ANY, Draft, DraftRule, HIGHEST, LOWEST, cuts_of, draft_of, pick_rule, prune};
use edges::EdgeInput;
use glassbot_controllers::{LevelledInput, Machine, Rule, State};
use glassbot_simulation::Random;
use glassbot_simulation::task::{Robot, within_twist_limits};
use glassbot_simulation::validation::{ValidationError, within};
use reflexes::ObstacleInput;

/// The machines that a [`MachinePlan`] allows for one robot.
#[derive(Debug)]
pub struct MachineSpace {
    plan: MachinePlan,
    inputs: Vec<InputThresholds>,
    edge_inputs: Vec<EdgeInput>,
    obstacle_inputs: Vec<ObstacleInput>,
    /// For each input, its mirror image.
    mirrored_inputs: Vec<usize>,
    speed_unit: f32,
    top_speed: i16,
    /// Radians that the robot turns in a step for each unit by which its wheels' speeds differ.
    turn_per_speed: f64,
    /// Steps that the robot takes to drive its own radius, at top speed.
    steps_per_radius: f64,
    /// The step limit of training's trials, or 0 if that is not known.
    pub(crate) trial_steps: u32,
    /// The speeds to choose from, or none if any up to `top_speed` will do.
    speeds: Vec<i16>,
    /// The machine that training begins from, with its own names for levels.
    pub(crate) start: Option<Machine>,
    /// See [`Robot::twist_limits`], in speeds.
    twist_limits: Option<[f64; 2]>,
}

/// How one input may be quantised.
#[derive(Debug)]
struct InputThresholds {
    name: String,
    scale: f32,
    /// The thresholds that a condition may use, lowest first.
    cuts: Vec<i32>,
    /// Set if the machine keeps the robot's own levels.
    fixed: Option<LevelledInput>,
}

impl MachineSpace {
    /// Checks the plan's limits, and lists the thresholds and speeds that rules may use.
    pub fn new(plan: &MachinePlan, robot: &Robot) -> Result<Self, ValidationError> {
        within("controller.max_states", plan.max_states, 1..=Machine::MAX_STATES)?;
        within("controller.max_rules", plan.max_rules, 1..=1000)?;
        within("controller.max_thresholds", plan.max_thresholds, 1..=LevelledInput::MAX_LEVELS - 1)?;
        let mut fixed = if plan.evolve_thresholds { Vec::new() } else { LevelledInput::all_of(robot)? }.into_iter();
        let mut inputs = Vec::new();
        let mut edge_inputs = Vec::new();
        let mut obstacle_inputs = Vec::new();
        for input in robot.controller_inputs() {
            let fixed = fixed.next();
            let scale = LevelledInput::scale_for(robot, &input);
            let model = robot.model_of(&robot.sensors[robot.sensors_of(&input)[0]]);
            let cuts: Vec<i32> = fixed.as_ref().map_or_else(
                || thresholds::candidates(robot, model, scale),
                |input| input.thresholds.iter().map(|&cut| cut.into()).collect(),
            );
            edge_inputs.extend(EdgeInput::new(robot, inputs.len(), &input, scale, &cuts));
            obstacle_inputs.extend(ObstacleInput::new(robot, inputs.len(), &input, scale, &cuts));
            inputs.push(InputThresholds { name: input.name, scale, cuts, fixed });
        }
        let speed_unit = Machine::speed_unit_for(robot.top_speed());
        let to_speed = |command: f64| (command / f64::from(speed_unit) * 1.000_000_1) as i16;
        Ok(Self {
            plan: plan.clone(),
            inputs,
            edge_inputs,
            obstacle_inputs,
            mirrored_inputs: mirror::mirrored_inputs(robot),
            speed_unit,
            top_speed: to_speed(robot.top_speed()),
            turn_per_speed: f64::from(speed_unit) * robot.travel_per_command() / robot.axle,
            steps_per_radius: robot.radius / (robot.top_speed() * robot.travel_per_command()),
            trial_steps: 0,
            speeds: robot.speeds.iter().map(|&speed| to_speed(speed)).collect(),
            start: None,
            twist_limits: robot.twist_limits().map(|limits| limits.map(|limit| limit / f64::from(speed_unit))),
        })
    }

    /// The machine as a member of this search space, if it is within the limits.
    pub fn adopt(&self, machine: &Machine) -> Option<Machine> {
        let mut draft = draft_of(machine);
        for rule in draft.iter_mut().flatten() {
            rule.speeds =
                rule.speeds.map(|speed| (f32::from(speed) * machine.speed_unit / self.speed_unit).round() as i16);
            for ((range, own), theirs) in rule.when.iter_mut().zip(&self.inputs).zip(&machine.inputs) {
                let rescale =
                    |cut: i32| (f64::from(cut) * f64::from(own.scale) / f64::from(theirs.scale)).ceil() as i32;
                *range = range.map(|cut| if ANY.contains(&cut) { cut } else { rescale(cut).clamp(LOWEST, HIGHEST) });
            }
        }
        self.finish(draft)
    }

    /// The smallest machine: one rule, which stops the wheels if the robot's speeds allow that.
    pub(crate) fn standing_still(&self) -> Machine {
        self.of_one_rule([self.nearest_speed(0.0); 2])
    }

    fn of_one_rule(&self, speeds: [i16; 2]) -> Machine {
        self.finish(vec![Vec::new(), vec![self.unconditional(speeds, None)]]).expect("one rule is within any limits")
    }

    pub(crate) fn random(&self, random: &mut Random) -> Machine {
        let mut machine = self.of_one_rule(self.new_speeds(random));
        for _ in 0..1 + random.below(5) {
            machine = self.edited(&machine, random, |draft, random| {
                if random.chance(0.7) { self.add_rule(draft, random) } else { self.add_state(draft, random) }
            });
        }
        machine
    }

    /// Makes one random edit, and with probability 0.35 each time, another. The result is within the limits.
    pub fn mutate(&self, machine: &mut Machine, random: &mut Random) {
        *machine = self.edited(machine, random, |draft, random| {
            self.edit(draft, random);
            while random.chance(0.35) {
                self.edit(draft, random);
            }
        });
    }

    /// A copy of the mother with one of the father's rules inserted, or one state replaced by his.
    pub(crate) fn cross(&self, mother: &Machine, father: &Machine, random: &mut Random) -> Machine {
        let fathers = draft_of(father);
        self.edited(mother, random, |draft, random| {
            let (list, place) = pick_rule(&fathers, random);
            let own_list = list.min(draft.len() - 1);
            let states = draft.len() - 1;
            let fitted =
                |rule: &DraftRule| DraftRule { go_to: rule.go_to.map(|target| target.min(states - 1)), ..rule.clone() };
            if list > 0 && random.chance(0.3) {
                draft[own_list] = fathers[list].iter().map(fitted).collect();
            } else {
                let before = place.min(draft[own_list].len().saturating_sub(1));
                draft[own_list].insert(before, fitted(&fathers[list][place]));
            }
        })
    }

    /// Each member of this space that lacks one of the machine's rules, bounds, timers or go-tos.
    pub(crate) fn reductions(&self, machine: &Machine) -> Vec<Machine> {
        let smaller = machine.without_each_rule_or_clause();
        smaller.iter().filter_map(|smaller| self.finish(draft_of(smaller))).collect()
    }

    /// As [`Self::reductions`], and also each that lacks a state, or in which a state's last rule but one is its otherwise.
    pub(crate) fn deeper_reductions(&self, machine: &Machine) -> Vec<Machine> {
        let states = 0..machine.states.len();
        let pairs = states.clone().flat_map(|a| states.clone().map(move |b| (a, b))).filter(|(a, b)| a != b);
        let merged = pairs.map(|(removed, replacement)| draft_of(&machine.without_state(removed, replacement)));
        let shortened = states.clone().filter_map(|state| {
            let mut draft = draft_of(machine);
            let rules = &mut draft[state + 1];
            rules.pop();
            let last = rules.last_mut()?;
            *last = self.unconditional(last.speeds, last.go_to);
            Some(draft)
        });
        merged.chain(shortened).filter_map(|draft| self.finish(draft)).chain(self.reductions(machine)).collect()
    }

    /// Tries `edit` until it gives a different machine within the limits, or gives up.
    fn edited(&self, machine: &Machine, random: &mut Random, edit: impl Fn(&mut Draft, &mut Random)) -> Machine {
        let attempt = |_| {
            let mut draft = draft_of(machine);
            edit(&mut draft, random);
            self.finish(draft).filter(|edited| edited != machine)
        };
        (0..10).find_map(attempt).unwrap_or_else(|| machine.clone())
    }

    /// The draft as a machine without dead parts, unless it is past a limit.
    fn finish(&self, mut draft: Draft) -> Option<Machine> {
        if self.twist_limits.is_some() && self.speeds.is_empty() {
            // A rule then says what the wheels really do.
            for rule in draft.iter_mut().flatten() {
                rule.speeds = within_twist_limits(rule.speeds.map(f64::from), self.twist_limits)
                    .map(|speed| self.nearest_speed(speed));
            }
        }
        prune(&mut draft);
        if draft.len() - 1 > self.plan.max_states || draft.iter().map(Vec::len).sum::<usize>() > self.plan.max_rules {
            return None;
        }
        let mut inputs = Vec::new();
        for (index, InputThresholds { name, scale, fixed, .. }) in self.inputs.iter().enumerate() {
            let cuts: Vec<i16> = cuts_of(&draft, index).into_iter().map(|cut| cut as i16).collect();
            inputs.push(match fixed {
                Some(fixed) => cuts.iter().all(|cut| fixed.thresholds.contains(cut)).then(|| fixed.clone())?,
                None => (cuts.len() <= self.plan.max_thresholds)
                    .then(|| LevelledInput::with_thresholds(name, *scale, cuts))?,
            });
        }
        let rule = |rule: DraftRule| {
            let when = rule.when.iter().zip(&inputs).map(|(&range, input)| input.levels_in_range(range)).collect();
            Rule { when, after: rule.after, speeds: rule.speeds, go_to: rule.go_to.map(|target| target as u8) }
        };
        let mut lists = draft.into_iter().map(|rules| rules.into_iter().map(rule).collect());
        let always = lists.next()?;
        let states = lists.enumerate().map(|(index, rules)| State { name: format!("s{index}"), rules }).collect();
        Some(Machine { inputs, speed_unit: self.speed_unit, always, states })
    }
}
