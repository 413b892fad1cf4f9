//! Random machines that follow a wall for a while and then leave it, as starting points for evolution.
//!
//! A wall follower never reaches a wall that stands free, and a machine that only bounces seldom finds a door. One that
//! does both by turns needs a timer, a turn away and a safe way across open floor. None of those pays without the others.

use super::MachineSpace;
use super::draft::DraftRule;
use super::reflexes::ObstacleInput;
use glassbot_controllers::Machine;
use glassbot_simulation::Random;

/// A roamer has up to this many rules.
const RULES: usize = 16;
/// It follows a wall for a distance in this range, in robot radii.
const SPELL: [f64; 2] = [25.0, 60.0];
/// Leaving pays only if a trial has time to drive this many radii.
const LEAST_TRIAL: f64 = 500.0;

impl MachineSpace {
    /// Whether the plan has room for a roamer, and trials are long enough for one.
    pub(crate) fn suits_roamers(&self) -> bool {
        !self.obstacle_inputs.is_empty()
            && self.plan.timers
            && self.plan.max_states > 1
            && self.plan.max_rules >= RULES
            && f64::from(self.trial_steps) >= LEAST_TRIAL * self.steps_per_radius
    }

    /// Nothing if the draw is past the plan's limits.
    pub(crate) fn random_roamer(&self, random: &mut Random) -> Option<Machine> {
        const CROSSING: Option<usize> = Some(0);
        const FOLLOWING: Option<usize> = Some(1);
        // The side on which it keeps the wall: 1 is left, and -1 right.
        let side = if random.chance(0.5) { 1.0 } else { -1.0 };
        let pace = f64::from(self.top_speed);
        // The first speed is that of the wheel on the wall's side.
        let rule = |[near, far]: [f64; 2], after: u16, go_to: Option<usize>| {
            let speeds = if side > 0.0 { [near, far] } else { [far, near] };
            DraftRule { after, ..self.unconditional(speeds.map(|share| self.nearest_speed(share * pace)), go_to) }
        };

        // Each direction, in degrees toward the wall's side, has speeds that turn away from what lies there.
        let turns = [
            (0.0, [random.between(0.0, 0.6), -1.0]),
            (45.0, [1.0, random.between(-1.0, -0.5)]),
            (-45.0, [random.between(-1.0, -0.5), 1.0]),
            (-90.0, [random.between(-0.2, 0.4), 1.0]),
            (90.0, [1.0, random.between(0.3, 0.9)]),
        ];
        // If two directions have the same input, finishing the draft drops the later rule.
        let reflexes = turns.map(|(degrees, speeds)| {
            let input = self.input_toward(side * degrees);
            let mut reflex = rule(speeds, 0, None);
            reflex.when[input.index] = input.within[0];
            reflex
        });

        let inner = random.between(0.1, 0.6);
        let swing = self.steps_to_turn(random.between(15.0, 35.0), pace, inner);
        let weave =
            [rule([inner, 1.0], 2 * swing - 1, CROSSING), rule([inner, 1.0], swing, None), rule([1.0, inner], 0, None)];
        let crossing = reflexes.iter().map(|reflex| DraftRule { go_to: FOLLOWING, ..reflex.clone() }).chain(weave);

        let spell = (random.between(SPELL[0], SPELL[1]) * self.steps_per_radius) as u16;
        let turning = self.steps_to_turn(random.between(60.0, 110.0), pace, -1.0);
        let spin = [1.0, -1.0];
        let leave = [rule(spin, spell.saturating_add(turning), CROSSING), rule(spin, spell, None)];
        let curve = rule([random.between(0.3, 0.7), 1.0], 0, None);
        let following = leave.into_iter().chain(reflexes.iter().cloned()).chain([curve]);
        self.finish(vec![Vec::new(), crossing.collect(), following.collect()])
    }

    /// The obstacle input that looks most nearly this many degrees to the left.
    fn input_toward(&self, degrees: f64) -> &ObstacleInput {
        let error = |input: &ObstacleInput| (input.bearing - degrees).abs();
        self.obstacle_inputs.iter().min_by(|a, b| error(a).total_cmp(&error(b))).expect("a roamer has such inputs")
    }
}
