//! A Q-table with Boltzmann (softmax) action selection: action a has a probability in proportion to k^Q(s, a).
//!
//! Probabilities are rounded to integer weights, 65535 for the best action, so that every platform samples alike.

use crate::levels::{LaneLevels, LevelledInput, check_inputs, combination, combination_count};
use crate::machine::{Machine, Rule};
use glassbot_simulation::engine::columns::{COMMANDS, Columns, noise};
use glassbot_simulation::lanes::noise::source;
use glassbot_simulation::lanes::*;
use glassbot_simulation::validation::{ValidationError, at_most, each, require, within};
use glassbot_simulation::{ControllerBatch, World, on_lanes};
use serde::{Deserialize, Serialize};

/// The value Q(s, a) of each action in each state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QTable {
    /// A state is a [`combination`] of their levels.
    pub inputs: Vec<LevelledInput>,
    /// An action is a pair of these; the left wheel's changes most slowly.
    pub speeds: Vec<f32>,
    /// The inverse temperature of action selection. A higher value is greedier.
    pub ln_k: f32,
    /// State by state, the value of each action.
    pub values: Vec<f32>,
    /// How often each state was visited during learning.
    pub visits: Vec<u64>,
}

pub(crate) fn check_speeds(key: &str, speeds: &[f32]) -> Result<(), ValidationError> {
    at_most(key, speeds.len(), 64)?;
    each(key, speeds, |&speed| within("", speed, -1e9..=1e9))?;
    require(speeds.is_sorted_by(|a, b| a < b), key, "must rise from each to the next")
}

impl QTable {
    /// The limit on states times actions.
    pub const MAX_VALUES: usize = 4_000_000;

    /// A table of zeros.
    pub fn new(inputs: Vec<LevelledInput>, speeds: Vec<f32>, ln_k: f32) -> Result<Self, ValidationError> {
        let mut table = Self { inputs, speeds, ln_k, values: Vec::new(), visits: Vec::new() };
        table.check_size()?;
        table.values = vec![0.0; table.state_count() * table.action_count()];
        table.visits = vec![0; table.state_count()];
        Ok(table)
    }

    /// The number of combinations of input levels.
    pub fn state_count(&self) -> usize {
        combination_count(&self.inputs)
    }

    /// The number of pairs of speeds.
    pub fn action_count(&self) -> usize {
        self.speeds.len() * self.speeds.len()
    }

    /// How many packs a state's values take on lanes.
    pub fn packs_per_state(&self) -> usize {
        self.action_count().div_ceil(LANES)
    }

    /// An action's left and right wheel command.
    pub fn commands(&self, action: usize) -> [f32; 2] {
        [self.speeds[action / self.speeds.len()], self.speeds[action % self.speeds.len()]]
    }

    /// The name of each input's level in a state.
    pub fn level_names(&self, state: usize) -> Vec<&str> {
        let levels = self.inputs.iter().zip(combination(&self.inputs, state));
        levels.map(|(input, level)| input.levels[usize::from(level)].as_str()).collect()
    }

    /// The value of each action in a state.
    pub fn values_of(&self, state: usize) -> &[f32] {
        &self.values[state * self.action_count()..][..self.action_count()]
    }

    /// The first of the actions with the highest value.
    pub fn best_action(&self, state: usize) -> usize {
        let values = self.values_of(state);
        (0..values.len()).fold(0, |best, action| if values[action] > values[best] { action } else { best })
    }

    /// State by state, each action's weight. An action of weight 0 is never taken.
    pub fn weights(&self) -> Vec<Vec<u16>> {
        let sampler = QTableBatch::new(&[self]);
        let of_state = |row: &[Pack]| {
            let of_pack = |pack: &Pack| {
                let totals = pack.0.map(f32::to_bits).into_iter();
                totals.scan(0, |before, total| Some((total - std::mem::replace(before, total)) as u16))
            };
            row.iter().flat_map(of_pack).take(self.action_count()).collect()
        };
        sampler.totals.chunks(sampler.packs_per_state).map(of_state).collect()
    }

    /// The rule table that always takes the best action. It is a different controller, and often a worse one.
    pub fn greedy(&self) -> Machine {
        let unit =
            Machine::speed_unit_for(self.speeds.iter().fold(1e-9, |most, &speed| f64::from(speed.abs()).max(most)));
        let rule = |state: usize| {
            let mut rule = Rule::otherwise(
                &self.inputs,
                self.commands(self.best_action(state)).map(|command| (command / unit).round() as i16),
                None,
            );
            if state + 1 < self.state_count() {
                rule.when = combination(&self.inputs, state).into_iter().map(|level| [level; 2]).collect();
            }
            rule
        };
        Machine::table(self.inputs.clone(), unit, (0..self.state_count()).map(rule).collect())
    }

    fn check_size(&self) -> Result<(), ValidationError> {
        check_inputs(&self.inputs)?;
        check_speeds("speeds", &self.speeds)?;
        require(!self.speeds.is_empty(), "speeds", "a Q-table needs a list of speeds to choose from")?;
        within("ln_k", self.ln_k, 1e-6..=1e6)?;
        let states = self.state_count();
        let actions = self.action_count();
        let fits = states <= Machine::MAX_RULES && states * actions <= Self::MAX_VALUES;
        require(
            fits,
            "inputs",
            format_args!(
                "a Q-table has at most {} states and {} values; use fewer inputs, levels or speeds",
                Machine::MAX_RULES,
                Self::MAX_VALUES
            ),
        )
    }

    /// Checks the table's size, and that its values are complete and finite.
    pub fn check(&self) -> Result<(), ValidationError> {
        self.check_size()?;
        let states = self.state_count();
        let actions = self.action_count();
        let is_full = self.values.len() == states * actions && self.visits.len() == states;
        require(is_full, "states", format_args!("the table needs {states} states with {actions} values each"))?;
        each("states", &self.values.chunks(actions).collect::<Vec<_>>(), |row| {
            row.iter().try_for_each(|&value| within("values", value, -1e30..=1e30))
        })
    }

    /// The values with each state's row padded to whole packs, as [`best_value`] and [`log_odds`] take them.
    pub fn packed_values(&self) -> Vec<Pack> {
        let actions = self.action_count();
        let row_length = self.packs_per_state();
        let mut packs = vec![Pack([f32::NEG_INFINITY; LANES]); self.state_count() * row_length];
        for (packs, row) in packs.chunks_mut(row_length).zip(self.values.chunks(actions)) {
            for (pack, part) in packs.iter_mut().zip(row.chunks(LANES)) {
                pack.0[..part.len()].copy_from_slice(part);
            }
        }
        packs
    }

    /// The reverse of [`Self::packed_values`].
    pub fn unpack_values(&mut self, packs: &[Pack]) {
        let actions = self.action_count();
        for (packs, row) in packs.chunks(self.packs_per_state()).zip(self.values.chunks_mut(actions)) {
            for (pack, part) in packs.iter().zip(row.chunks_mut(LANES)) {
                part.copy_from_slice(&pack.0[..part.len()]);
            }
        }
    }
}

/// Each lane's state, and the 24 random bits that will choose its action.
#[inline(always)]
pub fn states_and_draws<S: Simd>(simd: S, world: &World, inputs: &[LaneLevels], pack: &[Pack]) -> [Pack; 2] {
    let mut state = Real::splat(simd, 0.0);
    for (input, &column) in inputs.iter().zip(world.input_columns()) {
        state = state * input.count + input.of(pack[column].get(simd));
    }
    let mut found = [Pack::default(); 2];
    found[0].set_bits(to_whole(state));
    found[1].set_bits(to_whole(noise(simd, pack).unit(source::CONTROLLER) * 16_777_216.0));
    found
}

/// The highest of one state's values. From here on the lanes are actions, not robots.
#[inline(always)]
pub fn best_value<S: Simd>(simd: S, values: &[Pack]) -> f32 {
    let mut best = values[0].get(simd);
    for pack in &values[1..] {
        best = best.greater(pack.get(simd));
    }
    // Adding 0 gives -0 and 0 the same bits, whichever the instruction set chose.
    best.reduce_max() + 0.0
}

/// The logarithm of each action's probability over that of the best. It is at most 0, so `exp` cannot overflow.
#[inline(always)]
pub fn log_odds<S: Simd>(simd: S, values: &[Pack], best: f32, ln_k: f32, odds: &mut [Pack]) {
    for (values, odds) in values.iter().zip(odds) {
        odds.set((values.get(simd) - best) * ln_k);
    }
}

/// Replaces each action's [`log_odds`] with the sum of the weights in its pack, up to and including its own.
#[inline(always)]
pub fn running_totals<S: Simd>(simd: S, packs: &mut [Pack]) {
    math::exp_in_place(simd, packs);
    for pack in packs {
        let mut sums = to_whole(pack.get(simd) * 65_535.0);
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        sums += sums.shift_elements_right::<4>(0);
        sums += sums.shift_elements_right::<8>(0);
        pack.set_bits(sums);
    }
}

/// Samples an action from one state's [`running_totals`] by inverse transform, given 24 random bits.
#[inline(always)]
pub fn pick_action<S: Simd>(simd: S, totals: &[Pack], draw: u32) -> usize {
    let total_of = |pack: &Pack| pack.bits(LANES - 1);
    let total: u32 = totals.iter().map(total_of).sum();
    let mut point = ((u64::from(draw) * u64::from(total)) >> 24) as i32;
    let mut action = 0;
    for pack in totals {
        action += pack.get_bits(simd).cast_signed().simd_le(point).to_bitmask().count_ones() as usize;
        point -= total_of(pack) as i32;
    }
    action
}

/// Tables with equal inputs and speeds. A member's row holds only the index of its first pack in `totals`.
pub(crate) struct QTableBatch {
    inputs: Vec<LaneLevels>,
    commands: Vec<[f32; 2]>,
    packs_per_state: usize,
    totals: Vec<Pack>,
    rows: Vec<f32>,
}

impl QTableBatch {
    pub fn new(members: &[&QTable]) -> Self {
        let first = members[0];
        let mut totals = Vec::new();
        let mut rows = Vec::new();
        let packs_per_state = first.packs_per_state();
        for table in members {
            let values = table.packed_values();
            let start = totals.len();
            rows.push(f32::from_bits(start as u32));
            totals.resize(start + values.len(), Pack::default());
            on_lanes!(InstructionSet::current().level, simd => {
                for (values, totals) in values.chunks(packs_per_state).zip(totals[start..].chunks_mut(packs_per_state)) {
                    log_odds(simd, values, best_value(simd, values), table.ln_k, totals);
                }
                running_totals(simd, &mut totals[start..]);
            });
        }
        let commands = (0..first.action_count()).map(|action| first.commands(action)).collect();
        Self { inputs: first.inputs.iter().map(LaneLevels::new).collect(), commands, packs_per_state, totals, rows }
    }
}

impl ControllerBatch for QTableBatch {
    fn size(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, member: usize) -> &[f32] {
        &self.rows[member..=member]
    }

    fn memory(&self) -> usize {
        0
    }

    fn is_random(&self) -> bool {
        true
    }

    fn decide(&self, world: &World, columns: &mut Columns) {
        on_lanes!(world.level, simd => for pack in columns.packs() {
            let [states, draws] = states_and_draws(simd, world, &self.inputs, pack);
            for lane in 0..LANES {
                let first = pack[world.width()].bits(lane) as usize + states.bits(lane) as usize * self.packs_per_state;
                let action = pick_action(simd, &self.totals[first..][..self.packs_per_state], draws.bits(lane));
                [pack[COMMANDS].0[lane], pack[COMMANDS + 1].0[lane]] = self.commands[action];
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(values: [f32; 4]) -> QTable {
        let input = LevelledInput::with_thresholds("front", 1.0, Vec::new());
        QTable { values: values.into(), ..QTable::new(vec![input], vec![0.0, 100.0], std::f32::consts::LN_2).unwrap() }
    }

    #[test]
    fn weights_are_in_proportion_to_k_to_the_power_q() {
        let weights = table([3.0, 5.0, 4.0, -100.0]).weights().remove(0);
        for (weight, expected) in weights.into_iter().zip([16_384, 65_535, 32_768, 0]) {
            assert!(weight.abs_diff(expected) <= 1, "{weight} is not {expected}");
        }
    }

    #[test]
    fn the_greedy_machine_takes_the_first_best_action() {
        let machine = table([1.0, 5.0, 5.0, 2.0]).greedy();
        assert_eq!(machine.commands(machine.fire(0, 0, &[0]).1), [0.0, 100.0]);
    }
}
