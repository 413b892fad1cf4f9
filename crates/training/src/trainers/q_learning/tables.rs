//! The Q-tables of a block's lanes while they learn. All their states are rows of one long table.

use glassbot_controllers::QTable;
use glassbot_controllers::levels::LaneLevels;
use glassbot_controllers::q_table::{best_value, log_odds, pick_action, running_totals, states_and_draws};
use glassbot_simulation::engine::columns::COMMANDS;
use glassbot_simulation::lanes::*;
use glassbot_simulation::{Block, World, on_lanes};

/// Before an episode's first step there is nothing to learn from, so that update goes to this spare row.
const SPARE_ROW: usize = 0;

pub struct LaneTables {
    inputs: Vec<LaneLevels>,
    commands: Vec<[f32; 2]>,
    rows: StateRows,
    /// The length of a row, in packs.
    length: usize,
    lanes: Vec<LaneLearner>,
    /// A row for each lane of a pack.
    totals: Vec<Pack>,
}

struct StateRows {
    values: Vec<Pack>,
    /// Each row's highest value.
    best: Vec<f32>,
    visits: Vec<u64>,
}

struct LaneLearner {
    first_row: usize,
    rate: f32,
    discount: f32,
    ln_k: f32,
    /// The row and action of the last step.
    row: usize,
    action: usize,
}

impl LaneLearner {
    /// Q(s, a) moves toward r + discount * (the value of the state that it led to). `row` has the values of s.
    #[inline(always)]
    fn update(&self, row: &mut [Pack], reward: f32, next_value: f32) {
        let value = &mut row[self.action / LANES].0[self.action % LANES];
        *value = (1.0 - self.rate) * *value + self.rate * (reward + self.discount * next_value);
    }
}

impl LaneTables {
    /// With no lanes yet. The tables that are added must have the inputs and speeds of this one.
    pub fn like(table: &QTable) -> Self {
        let length = table.packs_per_state();
        Self {
            inputs: table.inputs.iter().map(LaneLevels::new).collect(),
            commands: (0..table.action_count()).map(|action| table.commands(action)).collect(),
            rows: StateRows { values: vec![Pack::default(); length], best: vec![0.0], visits: vec![0] },
            length,
            lanes: Vec::new(),
            totals: vec![Pack::default(); LANES * length],
        }
    }

    pub fn add_lane(&mut self, world: &World, table: &QTable, rate: f32, discount: f32) {
        let first_row = self.rows.best.len();
        let rows = &mut self.rows;
        rows.values.extend(table.packed_values());
        rows.visits.extend(&table.visits);
        on_lanes!(world.level, simd => for row in rows.values.chunks(self.length).skip(first_row) {
            rows.best.push(best_value(simd, row));
        });
        self.lanes.push(LaneLearner { first_row, rate, discount, ln_k: table.ln_k, row: SPARE_ROW, action: 0 });
    }

    /// Writes what a lane has learnt into its table, and moves the last lane into its place.
    pub fn close_lane(&mut self, lane: usize, table: &mut QTable) {
        let first_row = self.lanes.swap_remove(lane).first_row;
        let states = table.state_count();
        table.unpack_values(&self.rows.values[first_row * self.length..]);
        table.visits.copy_from_slice(&self.rows.visits[first_row..][..states]);
    }

    pub fn begin_episode(&mut self, lane: usize, ln_k: f32) {
        let lane = &mut self.lanes[lane];
        lane.ln_k = ln_k;
        lane.row = SPARE_ROW;
    }

    /// The update for an episode's last step, whose next state is terminal and has value 0.
    pub fn learn_from_ending(&mut self, world: &World, lane: usize, reward: f32) {
        let lane = &self.lanes[lane];
        let row = &mut self.rows.values[lane.row * self.length..][..self.length];
        lane.update(row, reward, 0.0);
        self.rows.best[lane.row] = on_lanes!(world.level, simd => best_value(simd, row));
    }

    /// After the block has sensed: learns from the step that paid `rewards`, and commands the next.
    pub fn learn_and_choose(&mut self, block: &mut Block, rewards: &[f32]) {
        let Self { inputs, commands, rows, length, lanes, totals } = self;
        let world = block.world;
        let packs = block.columns.packs().zip(lanes.chunks_mut(LANES)).zip(rewards.chunks(LANES));
        on_lanes!(world.level, simd => for ((pack, lanes), rewards) in packs {
            let found = &states_and_draws(simd, world, inputs, pack);
            // Where it knows the length, the optimiser does away with the loops over a row.
            match *length {
                1 => rows.step(simd, 1, lanes, rewards, found, totals),
                2 => rows.step(simd, 2, lanes, rewards, found, totals),
                length => rows.step(simd, length, lanes, rewards, found, totals),
            }
            for (place, lane) in (0..LANES).zip(lanes) {
                [pack[COMMANDS].0[place], pack[COMMANDS + 1].0[place]] = commands[lane.action];
            }
        });
    }
}

impl StateRows {
    /// Learning and choosing, for one pack. These are short loops over its lanes, so that the processor overlaps them.
    #[inline(always)]
    fn step<S: Simd>(
        &mut self,
        simd: S,
        length: usize,
        lanes: &mut [LaneLearner],
        rewards: &[f32],
        [states, draws]: &[Pack; 2],
        totals: &mut [Pack],
    ) {
        let values = &mut self.values[..];
        let best = &mut self.best[..];
        let visits = &mut self.visits[..];
        let next_row = |lane: &LaneLearner, state: &f32| lane.first_row + state.to_bits() as usize;
        for ((lane, state), &reward) in lanes.iter().zip(&states.0).zip(rewards) {
            lane.update(&mut values[lane.row * length..][..length], reward, best[next_row(lane, state)]);
            visits[next_row(lane, state)] += 1;
        }
        for (lane, state) in lanes.iter_mut().zip(&states.0) {
            best[lane.row] = best_value(simd, &values[lane.row * length..][..length]);
            lane.row = next_row(lane, state);
        }
        for (place, lane) in lanes.iter().enumerate() {
            let row = &values[lane.row * length..][..length];
            let odds = &mut totals[place * length..][..length];
            log_odds(simd, row, best[lane.row], lane.ln_k, odds);
        }
        running_totals(simd, &mut totals[..lanes.len() * length]);
        for (place, (lane, draw)) in lanes.iter_mut().zip(&draws.0).enumerate() {
            lane.action = pick_action(simd, &totals[place * length..][..length], draw.to_bits());
        }
    }
}
