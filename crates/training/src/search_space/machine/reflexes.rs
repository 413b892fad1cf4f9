//! Random machines of the classic reflex kind (Braitenberg vehicles), as starting points for evolution.
//!
//! Each turns away from what its distance sensors see, the more sharply the nearer to straight ahead that is, and
//! curves to one side when they see nothing. Depending on the draw, that makes an obstacle avoider or a wall follower.
//! Some weave as they go, which sweeps narrow rays over the corners that lie between them.
//! Evolution from blank machines often settles on one that ignores a sensor, and then cannot lose its rare crashes.

use super::MachineSpace;
use super::draft::{ANY, DraftRule, HIGHEST, LOWEST};
use glassbot_controllers::Machine;
use glassbot_simulation::Random;
use glassbot_simulation::task::{Input, Robot, SensorKind};

/// An input within this many degrees of straight ahead looks ahead, and one past the second looks behind.
const AHEAD: f64 = 30.0;
const BEHIND: f64 = 110.0;
/// A reflex is set off by an obstacle at one of these distances, in robot radii.
const REACHES: [f64; 3] = [2.0, 1.2, 0.8];
/// Weaving takes three rules in each state. With fewer rules than this, it would crowd out the reflexes.
const RULES_FOR_WEAVING: usize = 10;

/// An input that senses obstacles ahead or beside the robot.
#[derive(Debug)]
pub struct ObstacleInput {
    /// Its position among the robot's inputs.
    pub index: usize,
    /// The mean direction of its sensors, in degrees to the left.
    pub bearing: f64,
    /// For each of [`REACHES`], the scaled readings that mean an obstacle within it.
    pub within: [[i32; 2]; 3],
}

impl ObstacleInput {
    /// `cuts` are the thresholds that rules may use on the input.
    pub fn new(robot: &Robot, index: usize, input: &Input, scale: f32, cuts: &[i32]) -> Option<Self> {
        let sensors: Vec<_> = robot.sensors_of(input).into_iter().map(|sensor| &robot.sensors[sensor]).collect();
        let model = robot.model_of(sensors[0]);
        let angles = sensors.iter().map(|sensor| (sensor.angle + 180.0).rem_euclid(360.0) - 180.0);
        let bearing = angles.clone().sum::<f64>() / sensors.len() as f64;
        if model.kind != SensorKind::Distance || cuts.is_empty() || angles.clone().all(|angle| angle.abs() > BEHIND) {
            return None;
        }
        let within = REACHES.map(|reach| {
            let reading = (model.reading_at((reach * robot.radius).min(model.range())) * f64::from(scale)) as i32;
            let cut = cuts.iter().copied().min_by_key(|cut| cut.abs_diff(reading)).expect("there is a cut");
            if model.reads_more_when_near() { [cut, HIGHEST] } else { [LOWEST, cut] }
        });
        Some(Self { index, bearing, within })
    }
}

impl MachineSpace {
    /// Nothing if the robot has no distance sensor or signed input, or if ten draws are all past the plan's limits.
    pub(crate) fn random_reflexes(&self, random: &mut Random) -> Option<Machine> {
        if self.obstacle_inputs.is_empty() {
            return self.random_steering(random);
        }
        let minds_edges = !self.edge_inputs.is_empty() && self.plan.timers && random.chance(0.6);
        let draw = if minds_edges { Self::draw_edge_reflexes } else { Self::draw_reflexes };
        (0..10).find_map(|_| draw(self, random))
    }

    /// A few reflexes that act at any distance, for a robot that must steer well before it meets a wall.
    pub(crate) fn random_far_reflexes(&self, random: &mut Random) -> Option<Machine> {
        if self.obstacle_inputs.is_empty() {
            return None;
        }
        let top = f64::from(self.top_speed);
        // `turn` is 1 for a spin to the left, and -1 for one to the right.
        let rule = |turn: f64| {
            let speeds = [1.0 - 2.0 * turn.max(0.0), 1.0 + 2.0 * turn.min(0.0)];
            self.unconditional(speeds.map(|share| self.nearest_speed(share * top)), None)
        };
        let mut rules = Vec::new();
        for _ in 0..1 + random.below(3) {
            let input = random.pick(&self.obstacle_inputs);
            let side = if input.bearing.abs() < 1.0 { random.around_zero(1.0) } else { input.bearing };
            let mut reflex = rule(-side.signum() * random.between(0.2, 1.0));
            let cut = *random.pick(&self.inputs[input.index].cuts);
            reflex.when[input.index] = if input.within[0][0] == LOWEST { [LOWEST, cut] } else { [cut, HIGHEST] };
            rules.push(reflex);
        }
        rules.push(rule(random.around_zero(0.6)));
        self.finish(vec![Vec::new(), rules])
    }

    /// The steps that a turn takes, with the outer wheel at `pace` and the inner one at this share of that.
    pub(super) fn steps_to_turn(&self, degrees: f64, pace: f64, inner: f64) -> u16 {
        (degrees.to_radians() / (self.turn_per_speed * pace * (1.0 - inner))).round().clamp(1.0, 1000.0) as u16
    }

    fn draw_reflexes(&self, random: &mut Random) -> Option<Machine> {
        // The side that it curves to: 1 is left, and -1 right.
        let side = if random.chance(0.5) { 1.0 } else { -1.0 };
        let pace = f64::from(self.top_speed) * random.between(0.7, 1.1);
        let rule = |speeds: [f64; 2]| {
            // The first speed is that of the wheel on the side that it curves to.
            let [left, right] = if side > 0.0 { speeds } else { [speeds[1], speeds[0]] };
            let speeds = [left, right].map(|share| self.nearest_speed(share * pace));
            DraftRule { when: vec![ANY; self.inputs.len()], after: 0, speeds, go_to: None }
        };
        // With two states, it first drives on until it has found a wall.
        let seeks_first = self.plan.max_states > 1 && random.chance(0.7);

        let mut inputs: Vec<&ObstacleInput> = self.obstacle_inputs.iter().collect();
        inputs.sort_by(|a, b| a.bearing.abs().total_cmp(&b.bearing.abs()));
        let mut reflexes = Vec::new();
        // One input that looks straight ahead stands for all that look ahead.
        let mut is_front_covered = false;
        for input in inputs {
            let toward_side = input.bearing * side;
            let is_ahead = input.bearing.abs() < AHEAD;
            let is_left_out = if is_ahead { is_front_covered } else { random.chance(0.4) };
            if is_left_out {
                continue;
            }
            is_front_covered |= input.bearing.abs() < 1.0;
            let (speeds, reach) = if is_ahead {
                ([random.between(-0.2, 1.0), -1.0], 0)
            } else if toward_side > 0.0 {
                let inner = (toward_side - 60.0) / 30.0 + random.around_zero(0.4);
                ([1.0, inner.clamp(-1.0, 1.0)], 0)
            } else {
                ([random.between(-1.0, 0.6), random.around_zero(1.0)], 1 + random.below(2))
            };
            let mut reflex = rule(speeds);
            reflex.when[input.index] = input.within[if random.chance(0.8) { reach } else { random.below(3) }];
            reflex.go_to = (seeks_first && !is_ahead && toward_side > 0.0).then_some(1);
            reflexes.push(reflex);
        }
        let weaves = self.plan.timers && self.plan.max_rules >= RULES_FOR_WEAVING && random.chance(0.5);
        let inner = if weaves { random.between(-0.5, 0.2) } else { random.between(0.3, 0.9) };
        let swing_steps = self.steps_to_turn(random.between(20.0, 45.0), pace, inner);
        // A state that swings away from the side and back. `extra` more steps toward the side make it curve.
        let weave = |state: usize, extra: u16| {
            let back = DraftRule { after: swing_steps, ..rule([inner, 1.0]) };
            let last = DraftRule { after: 2 * swing_steps + extra - 1, go_to: Some(state), ..back.clone() };
            vec![last, back, rule([1.0, inner])]
        };
        let mut draft = vec![reflexes];
        if seeks_first {
            draft.push(if weaves { weave(0, 0) } else { vec![rule([1.0, 1.0])] });
        }
        draft.push(if weaves {
            weave(draft.len() - 1, u16::from(seeks_first) * (1 + random.below(3) as u16))
        } else {
            vec![rule([inner, 1.0])]
        });
        self.finish(draft)
    }
}
