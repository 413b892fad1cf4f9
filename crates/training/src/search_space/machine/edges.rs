//! Random machines that back away from a table's edge, as starting points for evolution.
//!
//! Each drives until its floor sensors see dark or an obstacle is near, then reverses and turns. Most weave widely:
//! at a shallow angle a wheel leaves the table before floor sensors between the wheels do. No part of this pays without
//! the others, so evolution from other machines settles on standing still.

use super::MachineSpace;
use super::draft::{ANY, DraftRule, HIGHEST, LOWEST};
use glassbot_controllers::Machine;
use glassbot_simulation::Random;
use glassbot_simulation::task::{Input, Robot, SensorKind};

/// An input of floor sensors that lie far enough ahead of the wheels to warn of a drop.
#[derive(Debug)]
pub struct EdgeInput {
    /// Its position among the robot's inputs.
    index: usize,
    /// The scaled readings that mean a dark floor.
    dark: [i32; 2],
}

impl EdgeInput {
    /// `cuts` are the thresholds that rules may use on the input.
    pub fn new(robot: &Robot, index: usize, input: &Input, scale: f32, cuts: &[i32]) -> Option<Self> {
        let sensor = &robot.sensors[robot.sensors_of(input)[0]];
        let model = robot.model_of(sensor);
        let grey = (model.reading_at(0.4) * f64::from(scale)) as i32;
        let cut = cuts.iter().copied().min_by_key(|cut| cut.abs_diff(grey))?;
        let dark = if model.reading_at(0.0) < model.reading_at(1.0) { [LOWEST, cut] } else { [cut, HIGHEST] };
        (model.kind == SensorKind::Floor && sensor.x > robot.axle / 2.0).then_some(Self { index, dark })
    }
}

impl MachineSpace {
    /// Nothing if the draw is past the plan's limits.
    pub(super) fn draw_edge_reflexes(&self, random: &mut Random) -> Option<Machine> {
        const DRIVING: Option<usize> = Some(0);
        const BACKING: Option<usize> = Some(1);
        let pace = f64::from(self.top_speed) * random.between(0.8, 1.1);
        let is_mirrored = random.chance(0.5);
        let rule = |[left, right]: [f64; 2], after: u16, go_to: Option<usize>| {
            let speeds = if is_mirrored { [right, left] } else { [left, right] };
            let speeds = speeds.map(|share| self.nearest_speed(share * pace));
            DraftRule { when: vec![ANY; self.inputs.len()], after, speeds, go_to }
        };
        let steps_for = |degrees: f64, inner: f64| self.steps_to_turn(degrees, pace, inner);
        let back_off_if = |index: usize, range: [i32; 2]| {
            let mut reflex = rule([-1.0; 2], 0, BACKING);
            reflex.when[index] = range;
            reflex
        };

        let mut driving: Vec<DraftRule> =
            self.edge_inputs.iter().map(|input| back_off_if(input.index, input.dark)).collect();
        let reach = 1 + random.below(2);
        let heeded = self.obstacle_inputs.iter().filter(|_| random.chance(0.8));
        driving.extend(heeded.map(|input| back_off_if(input.index, input.within[reach])));
        if random.chance(0.8) {
            let inner = random.between(-0.4, 0.0);
            let swing = steps_for(random.between(80.0, 140.0), inner);
            driving.extend([rule([1.0, inner], 2 * swing - 1, DRIVING), rule([inner, 1.0], swing, None)]);
            driving.push(rule([1.0, inner], 0, None));
        } else {
            driving.push(rule([1.0; 2], 0, None));
        }
        let reversing = steps_for(random.between(10.0, 40.0), 0.0);
        let turning = steps_for(random.between(30.0, 120.0), -1.0);
        let spin = [1.0, -1.0];
        let backing =
            vec![rule(spin, reversing + turning, DRIVING), rule(spin, reversing, None), rule([-1.0; 2], 0, None)];
        self.finish(vec![Vec::new(), driving, backing])
    }
}
