//! The Q-tables of a block's lanes while they learn. All their states are rows of one long table.

use glassbot_controllers::QTable;
use glassbot_controllers::levels::Levels;
use glassbot_controllers::q_table::{best_value, log_odds, pick_action, running_totals, states_and_draws};
use glassbot_simulation::engine::columns::COMMANDS;
use glassbot_simulation::lanes::*;
use glassbot_simulation::{Block, World, on_lanes};

/// Before an episode's first step there is nothing to learn from, so that update goes to this spare row.
const SPARE_ROW: usize = 0;

pub struct Tables {
    inputs: Vec<Levels>,
    commands: Vec<[f32; 2]>,
    rows: Rows,
    lanes: Vec<Lane>,
    /// A row for each lane of a pack.
    totals: Vec<Pack>,
}

struct Rows {
    /// In packs.
    length: usize,
    values: Vec<Pack>,
    /// Each row's highest value.
    best: Vec<f32>,
    visits: Vec<u64>,
}

struct Lane {
    first_row: usize,
    rate: f32,
    discount: f32,
    ln_k: f32,
    /// The row and action of the last step.
    row: usize,
    action: usize,
}

impl Rows {
    #[inline(always)]
    fn values_of(&self, row: usize) -> &[Pack] {
        &self.values[row * self.length..][..self.length]
    }

    /// Q(s, a) moves toward r + discount * (the value of the state that it led to).
    #[inline(always)]
    fn update(&mut self, lane: &Lane, reward: f32, next_value: f32) {
        let value = &mut self.values[lane.row * self.length + lane.action / LANES].0[lane.action % LANES];
        *value = (1.0 - lane.rate) * *value + lane.rate * (reward + lane.discount * next_value);
    }

    /// Must follow each [`Self::update`].
    #[inline(always)]
    fn refresh_best<S: Simd>(&mut self, simd: S, row: usize) {
        self.best[row] = best_value(simd, self.values_of(row));
    }
}

impl Tables {
    /// With no lanes yet. The tables that are added must have the inputs and speeds of this one.
    pub fn like(table: &QTable) -> Self {
        let length = table.action_count().div_ceil(LANES);
        Self {
            inputs: table.inputs.iter().map(Levels::new).collect(),
            commands: (0..table.action_count()).map(|action| table.commands(action)).collect(),
            rows: Rows { length, values: vec![Pack::default(); length], best: vec![0.0], visits: vec![0] },
            lanes: Vec::new(),
            totals: vec![Pack::default(); LANES * length],
        }
    }

    pub fn add_lane(&mut self, world: &World, table: &QTable, rate: f32, discount: f32) {
        let (first_row, rows) = (self.rows.best.len(), &mut self.rows);
        rows.values.extend(table.packed_values());
        rows.visits.extend(&table.visits);
        rows.best.resize(rows.visits.len(), 0.0);
        on_lanes!(world.level, simd => for row in first_row..rows.best.len() {
            rows.refresh_best(simd, row);
        });
        self.lanes.push(Lane { first_row, rate, discount, ln_k: table.ln_k, row: SPARE_ROW, action: 0 });
    }

    /// Writes what a lane has learnt into its table, and moves the last lane into its place.
    pub fn close_lane(&mut self, lane: usize, table: &mut QTable) {
        let (first_row, states) = (self.lanes.swap_remove(lane).first_row, table.state_count());
        table.unpack_values(&self.rows.values[first_row * self.rows.length..]);
        table.visits.copy_from_slice(&self.rows.visits[first_row..][..states]);
    }

    pub fn begin_episode(&mut self, lane: usize, ln_k: f32) {
        let lane = &mut self.lanes[lane];
        (lane.ln_k, lane.row) = (ln_k, SPARE_ROW);
    }

    /// Learns from a lane's last step, after which nothing is worth anything.
    pub fn learn_from_ending(&mut self, world: &World, lane: usize, reward: f32) {
        let lane = &self.lanes[lane];
        self.rows.update(lane, reward, 0.0);
        on_lanes!(world.level, simd => self.rows.refresh_best(simd, lane.row));
    }

    /// After the block has sensed: learns from the step that paid `rewards`, and commands the next.
    pub fn learn_and_choose(&mut self, block: &mut Block, rewards: &[f32]) {
        let (Self { inputs, commands, rows, lanes, totals }, world) = (self, block.world);
        let packs = block.columns.packs().zip(lanes.chunks_mut(LANES)).zip(rewards.chunks(LANES));
        on_lanes!(world.level, simd => for ((pack, lanes), rewards) in packs {
            choose(simd, rows, lanes, rewards, &states_and_draws(simd, world, inputs, pack), totals);
            for (place, lane) in (0..LANES).zip(lanes) {
                [pack[COMMANDS].0[place], pack[COMMANDS + 1].0[place]] = commands[lane.action];
            }
        });
    }
}

/// One pack's turn. These are short loops over its lanes, so that the processor overlaps them.
#[inline(always)]
fn choose<S: Simd>(
    simd: S,
    rows: &mut Rows,
    lanes: &mut [Lane],
    rewards: &[f32],
    [states, draws]: &[Pack; 2],
    totals: &mut [Pack],
) {
    let length = rows.length;
    for ((lane, &state), &reward) in lanes.iter().zip(&states.0).zip(rewards) {
        let row = lane.first_row + state.to_bits() as usize;
        rows.update(lane, reward, rows.best[row]);
        rows.visits[row] += 1;
    }
    for (lane, &state) in lanes.iter_mut().zip(&states.0) {
        rows.refresh_best(simd, lane.row);
        lane.row = lane.first_row + state.to_bits() as usize;
    }
    for (place, lane) in lanes.iter().enumerate() {
        log_odds(simd, rows.values_of(lane.row), rows.best[lane.row], lane.ln_k, &mut totals[place * length..]);
    }
    running_totals(simd, &mut totals[..lanes.len() * length]);
    for (place, (lane, &draw)) in lanes.iter_mut().zip(&draws.0).enumerate() {
        lane.action = pick_action(simd, &totals[place * length..][..length], draw.to_bits());
    }
}
