//! A block of independent trials, and the step interface: reset, sense, decide, act.

use super::columns::*;
use super::demand::{Demand, InputSet};
use super::outcome::{OutcomeCollector, Outcomes};
use super::score::{OptionalQuantities, list_ended, score};
use super::sense::{find_walls, run_pipeline};
use super::trials::Trials;
use super::world::World;
use crate::geometry::Point;
use crate::geometry::floor_shapes::NearbyShapes;
use crate::geometry::nearby::NearbyWalls;
use crate::lanes::LANES;
use crate::on_lanes;
use crate::validation::ValidationError;

/// Controllers of one shape, laid out so that each lane can run a different one.
///
/// A member is a row of numbers, which is copied into a lane's columns after the world's own.
pub trait ControllerBatch: Sync {
    /// The number of members.
    fn size(&self) -> usize;

    /// The member's memory at the start of a trial, then its parameters. Rows are equally long.
    fn row(&self, member: usize) -> &[f32];

    /// How many columns at the start of a row `decide` may change.
    fn memory(&self) -> usize;

    /// The control pass: reads the input columns and writes the two command columns.
    fn decide(&self, world: &World, columns: &mut Columns);

    /// The inputs that can change what a member does.
    fn inputs_read(&self, _member: usize) -> InputSet {
        InputSet::ALL
    }

    /// Whether it draws random numbers, so that a trial from one start can go several ways.
    fn is_random(&self) -> bool {
        false
    }

    /// How many lanes it wants to decide for at once, if each call of `decide` is costly however few they are.
    /// Its trials then run in one block, on one thread.
    fn wanted_lanes(&self) -> Option<usize> {
        None
    }

    /// For a trace: the state that a lane was in and the rule that fired, if there are such.
    fn state_and_rule(&self, _world: &World, _columns: &Columns, _lane: usize) -> Option<(u32, u32)> {
        None
    }
}

/// The changing state of many independent trials in one world, one trial to a lane.
pub struct Block<'w> {
    /// The compiled task.
    pub world: &'w World,
    /// The state of every lane.
    pub columns: Columns,
    optional: OptionalQuantities,
    /// For each pack, the walls that it could touch or sense, and those that could hide a light.
    walls: Vec<NearbyWalls>,
    shadows: Vec<NearbyWalls>,
    zones: Vec<NearbyShapes>,
    pub(super) demand: Demand,
    pub(super) ended: Vec<usize>,
    /// The batch member whose parameters each lane holds.
    members: Vec<Option<usize>>,
    row: Vec<f32>,
}

impl<'w> Block<'w> {
    /// `row_length` is the length of the batch's rows, or 0 if the caller gives the commands.
    pub fn new(world: &'w World, lanes: usize, row_length: usize) -> Self {
        let initial = world.plan.initial.iter().copied().chain(std::iter::repeat_n(0.0, row_length));
        let lists = vec![NearbyWalls::default(); lanes.div_ceil(LANES)];
        Self {
            world,
            columns: Columns::new(initial, lanes),
            optional: OptionalQuantities::read_by(world),
            walls: lists.clone(),
            shadows: lists,
            zones: vec![NearbyShapes::default(); lanes.div_ceil(LANES)],
            demand: Demand::new(lanes),
            ended: Vec::new(),
            members: vec![None; lanes],
            row: vec![0.0; world.width()],
        }
    }

    /// The number of lanes in use.
    pub fn lanes(&self) -> usize {
        self.columns.lanes_in_use()
    }

    /// Starts a trial in a lane.
    pub fn reset(&mut self, lane: usize, trials: &Trials, trial: u64) -> Result<(), ValidationError> {
        self.world.begin(trials, trial, &mut self.row)?;
        start_lane(self.world, &mut self.columns, lane, &self.row);
        self.ended.retain(|&other| other != lane);
        Ok(())
    }

    /// Puts a batch member in a lane, with its memory cleared.
    pub fn load(&mut self, lane: usize, batch: &dyn ControllerBatch, member: usize) {
        let row = batch.row(member);
        let changed = if self.members[lane].replace(member) == Some(member) { &row[..batch.memory()] } else { row };
        for (column, &value) in self.columns.pack_of(lane)[self.world.width()..].iter_mut().zip(changed) {
            column.0[lane % LANES] = value;
        }
    }

    /// One of the controller's inputs, as of the last `sense`.
    pub fn input(&self, lane: usize, input: usize) -> f32 {
        self.columns.get(self.world.input_columns()[input], lane)
    }

    /// Replaces what `sense` read, to ask a controller what it would do.
    pub fn set_input(&mut self, lane: usize, input: usize, value: f32) {
        self.columns.set(self.world.input_columns()[input], lane, value);
    }

    /// As [`Self::set_input`], with the same inputs for every lane.
    pub fn set_all_inputs(&mut self, inputs: &[f32]) {
        for pack in self.columns.packs() {
            for (&column, &value) in self.world.input_columns().iter().zip(inputs) {
                pack[column].0.fill(value);
            }
        }
    }

    /// A sensor's reading. Call [`Self::sense_the_rest`] first, or it may be stale or another sensor's.
    pub fn reading(&self, lane: usize, sensor: usize) -> f32 {
        self.columns.get(self.world.sensor_columns.reading_column(sensor), lane)
    }

    /// The left and right wheel commands.
    pub fn commands(&self, lane: usize) -> [f32; 2] {
        [self.columns.get(COMMANDS, lane), self.columns.get(COMMANDS + 1, lane)]
    }

    /// Sets the left and right wheel commands for the next `act`.
    pub fn command(&mut self, lane: usize, [left, right]: [f32; 2]) {
        self.columns.set(COMMANDS, lane, left);
        self.columns.set(COMMANDS + 1, lane, right);
    }

    /// Leaves the controller's inputs in their columns, and whatever readings the formulas use.
    pub fn sense(&mut self) {
        let Self { world, columns, walls, shadows, demand, .. } = self;
        if let Some(grid) = &world.walls {
            find_walls(world.level, grid, columns, walls);
        }
        if let Some(grid) = &world.shadows {
            find_walls(world.level, grid, columns, shadows);
        }
        run_pipeline(world, &world.pipeline, columns, walls, shadows, &demand.of_packs);
    }

    /// After [`Self::sense`], also takes the readings that no input or formula needs.
    pub fn sense_the_rest(&mut self) {
        let Self { world, columns, walls, shadows, demand, .. } = self;
        run_pipeline(world, &world.trace_pipeline, columns, walls, shadows, &demand.of_packs);
    }

    /// Runs the controllers on the current inputs, which sets the wheel commands.
    pub fn decide(&mut self, batch: &dyn ControllerBatch) {
        batch.decide(self.world, &mut self.columns);
    }

    /// Moves and scores. It relies on the walls found by a `sense` since the last move or reset.
    pub fn act(&mut self) {
        let Self { world, columns, walls, zones, optional, ended, .. } = self;
        on_lanes!(world.level, simd => {
            let listed_walls = world.walls.is_some().then_some(&walls[..]);
            world.wheels.drive(simd, world.task.trial.contact, world.body.as_ref(), listed_walls, columns);
            score(simd, world, *optional, walls, zones, columns);
            list_ended(simd, world, columns, ended);
        });
    }

    /// One control step of every lane: sense, decide, act. [`Self::ended`] then lists the trials that are over.
    pub fn step(&mut self, batch: &dyn ControllerBatch) {
        self.step_with(|block| block.decide(batch));
    }

    /// As [`Self::step`], with the commands set by `decide`, which sees this step's inputs.
    #[inline(always)]
    pub fn step_with(&mut self, decide: impl FnOnce(&mut Self)) {
        self.sense();
        decide(self);
        self.act();
    }

    /// The lanes whose trials the last `act` ended, in order. They stay listed until reset.
    pub fn ended(&self) -> &[usize] {
        &self.ended
    }

    /// Whether a trial that is over was cut off by the step limit, and not ended by the task.
    pub fn timed_out(&self, lane: usize) -> bool {
        let crash_ended =
            self.world.task.trial.contact == crate::task::Contact::End && self.columns.get(TOUCHING, lane) > 0.0;
        !crash_ended && self.columns.get(self.world.formulas.stop, lane) == 0.0
    }

    /// x, y and heading in degrees.
    pub fn pose(&self, lane: usize) -> [f64; 3] {
        let [x, y, cos, sin] = [X, Y, HEADING_X, HEADING_Y].map(|column| f64::from(self.columns.get(column, lane)));
        [x, y, Point::new(cos, sin).degrees()]
    }

    /// Each lane's reward for the last `act`: `score.reward`, or else the total when a trial ends.
    /// A lane that has been reset since gets 0.
    pub fn rewards(&mut self, rewards: &mut [f32]) -> Result<(), ValidationError> {
        let Some((program, column)) = &self.world.formulas.reward else {
            rewards.fill(0.0);
            if !self.ended.is_empty() {
                let outcomes = self.outcomes(&self.ended)?;
                for (&lane, outcome) in self.ended.iter().zip(&outcomes.trials) {
                    rewards[lane] = outcome.score;
                }
            }
            return Ok(());
        };
        program.run(self.world.level, &mut self.columns);
        for (pack, rewards) in self.columns.packs().zip(rewards.chunks_mut(LANES)) {
            for ((reward, &steps), &value) in rewards.iter_mut().zip(&pack[STEPS].0).zip(&pack[*column].0) {
                *reward = if steps > 0.0 { value } else { 0.0 };
                if !reward.is_finite() {
                    return Err(super::outcome::not_finite("score.reward", *reward));
                }
            }
        }
        Ok(())
    }

    /// How the trials in these lanes have gone.
    pub fn outcomes(&self, lanes: &[usize]) -> Result<Outcomes, ValidationError> {
        let mut finished = OutcomeCollector::new(self.world, lanes.len());
        for (place, &lane) in lanes.iter().enumerate() {
            finished.add(&self.columns, lane, place)?;
        }
        finished.into_outcomes()
    }

    /// Gives up a lane, and moves the last one into its place so that the lanes in use stay together.
    pub fn close_lane(&mut self, lane: usize, row_length: usize) {
        let last = self.lanes() - 1;
        let width = self.world.width();
        if lane != last {
            for column in self.world.plan.carried.iter().copied().chain(width..width + row_length) {
                self.columns.set(column, lane, self.columns.get(column, last));
            }
        }
        self.members.swap_remove(lane);
        self.demand.move_lane(last, lane);
        self.columns.close_last_lane();
    }
}

/// Copies a trial's first values into a lane.
pub(super) fn start_lane(world: &World, columns: &mut Columns, lane: usize, row: &[f32]) {
    let pack = columns.pack_of(lane);
    for &column in &world.plan.carried {
        pack[column].0[lane % LANES] = row[column];
    }
}
