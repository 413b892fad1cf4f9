//! A block's memory, as an array of structures of arrays: one column for each quantity, and one lane for each robot.
//!
//! The columns named here exist in every world. Sensors, lights, formula terms and the
//! controller get theirs after them.

use crate::geometry::nearby::Points;
use crate::lanes::noise::Noise;
use crate::lanes::*;
use std::ops::Range;

/// The x of the robot's centre.
pub const X: usize = 0;
/// The y of the robot's centre.
pub const Y: usize = 1;
/// The heading as a unit vector.
pub(crate) const HEADING_X: usize = 2;
pub(crate) const HEADING_Y: usize = 3;
/// The steps taken so far in the trial.
pub const STEPS: usize = 4;
pub(crate) const MAX_STEPS: usize = 5;
pub(crate) const CRASHED: usize = 6;
/// 1 if the last move met a wall, else 0.
pub const TOUCHING: usize = 7;
/// The number of zones visited so far.
pub const ZONES: usize = 8;
pub(crate) const ZONE_COUNT: usize = 9;
/// One bit for each zone.
pub(crate) const VISITED: usize = 10;
pub(crate) const LAYOUT: usize = 11;
/// Two columns: the trial's noise key.
pub(crate) const KEY: usize = 12;
/// Four columns: the bounds of the robot's centre, as x0, y0, x1, y1.
pub(crate) const CENTRE_BOUNDS: usize = 14;
/// Two columns.
pub(crate) const START: usize = 18;
/// The columns before this belong to a trial. The others are written anew in every step.
pub(crate) const CARRIED: usize = 20;

/// Two columns: the left and right wheel commands.
pub const COMMANDS: usize = 20;
pub(crate) const MOVED: usize = 22;
/// One bit for each zone.
pub(crate) const INSIDE: usize = 23;
pub(crate) const LIGHT_DISTANCE: usize = 24;
pub(crate) const PROXIMITY: usize = 25;
pub(crate) const RANDOM: usize = 26;
pub(crate) const NEW_CELL: usize = 27;
/// Two columns.
pub(crate) const CELL: usize = 28;
pub(crate) const COVERAGE: usize = 30;
pub(crate) const WALL_GAP: usize = 31;
/// Three scratch columns of the motion pass: the wheels' speeds and then the rotation, and the move's length.
pub(crate) const COURSE: usize = 32;
/// The state of this step's noise, which all sensors draw from.
pub(crate) const SENSOR_NOISE: usize = 35;
/// From a disc's centre to the nearest listed wall, before the move.
pub(crate) const NEAREST_WALL: usize = 36;
/// Two scratch columns of the sensing pass: a response table's reading, and the standard deviation of its noise.
pub(crate) const TABLE_READING: usize = 37;
const FIXED: usize = 39;

/// The x of a lane without a trial. No wall is near it, so it makes no work for the lanes beside it.
const NOWHERE: f32 = f32::NAN;

/// Hands out columns while a world is compiled.
#[derive(Debug)]
pub(crate) struct ColumnPlan {
    /// The value that each column starts with.
    pub initial: Vec<f32>,
    /// The columns that are set when a trial starts, and go with it to another lane.
    pub carried: Vec<usize>,
}

impl ColumnPlan {
    pub(crate) fn new() -> Self {
        let mut initial = vec![0.0; FIXED];
        initial[X] = NOWHERE;
        Self { initial, carried: (0..CARRIED).collect() }
    }

    pub(crate) fn scratch(&mut self, initial: f32) -> usize {
        self.initial.push(initial);
        self.initial.len() - 1
    }

    pub(crate) fn carried(&mut self, initial: f32) -> usize {
        self.carried.push(self.initial.len());
        self.scratch(initial)
    }

    /// The first of `count` carried columns in a row.
    pub(crate) fn several_carried(&mut self, count: usize) -> usize {
        let first = self.initial.len();
        for _ in 0..count {
            self.carried(0.0);
        }
        first
    }
}

/// Sixteen lanes of every column lie together, so a pass reads each pack in one piece.
#[derive(Clone, Debug)]
pub struct Columns {
    packs: Vec<Pack>,
    width: usize,
    /// Passes skip the packs that lie wholly past this lane.
    lanes_in_use: usize,
    /// How much of `packs` they read.
    length_in_use: usize,
}

impl Columns {
    pub(crate) fn new(initial: impl Iterator<Item = f32>, lanes: usize) -> Self {
        let pack: Vec<Pack> = initial.map(|value| Pack([value; LANES])).collect();
        let packs = pack.repeat(lanes.div_ceil(LANES));
        Self { length_in_use: packs.len(), packs, width: pack.len(), lanes_in_use: lanes }
    }

    /// How many lanes hold a trial. They are the first ones.
    pub fn lanes_in_use(&self) -> usize {
        self.lanes_in_use
    }

    pub(crate) fn close_last_lane(&mut self) {
        self.lanes_in_use -= 1;
        self.set(X, self.lanes_in_use, NOWHERE);
        self.length_in_use = self.lanes_in_use.div_ceil(LANES) * self.width;
    }

    /// Each pack in use, as a slice of its columns.
    #[inline(always)]
    pub fn packs(&mut self) -> impl Iterator<Item = &mut [Pack]> {
        self.packs_within(0..self.length_in_use)
    }

    /// The packs in use, in parts of up to `count`, for [`Self::packs_within`].
    #[inline(always)]
    pub fn parts(&self, count: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let length = count * self.width;
        let end = self.length_in_use;
        let firsts = std::iter::successors(Some(0), move |first| Some(first + length));
        firsts.take_while(move |&first| first < end).map(move |first| first..end.min(first + length))
    }

    /// The packs of one of [`Self::parts`].
    #[inline(always)]
    pub fn packs_within(&mut self, part: Range<usize>) -> impl Iterator<Item = &mut [Pack]> {
        let width = self.width;
        // This one assertion removes a bounds check on each of the fixed columns.
        assert!(width >= FIXED);
        let mut rest = &mut self.packs[part];
        // `chunks_exact_mut` would divide, which costs more than a short pass does.
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (pack, others) = std::mem::take(&mut rest).split_at_mut_checked(width)?;
                rest = others;
                Some(pack)
            },
        )
    }

    /// The columns of the pack that holds `lane`.
    #[inline(always)]
    pub(crate) fn pack_of(&mut self, lane: usize) -> &mut [Pack] {
        &mut self.packs[lane / LANES * self.width..][..self.width]
    }

    /// One lane's value in a column.
    #[inline(always)]
    pub fn get(&self, column: usize, lane: usize) -> f32 {
        self.packs[lane / LANES * self.width + column].0[lane % LANES]
    }

    /// Sets one lane's value in a column.
    #[inline(always)]
    pub fn set(&mut self, column: usize, lane: usize, value: f32) {
        self.packs[lane / LANES * self.width + column].0[lane % LANES] = value;
    }
}

/// The vector in `column` and the one after it.
#[inline(always)]
pub(crate) fn get_point<S: Simd>(simd: S, pack: &[Pack], column: usize) -> Points<S> {
    Points::new(pack[column].get(simd), pack[column + 1].get(simd))
}

#[inline(always)]
pub(crate) fn set_point<S: Simd>(pack: &mut [Pack], column: usize, point: Points<S>) {
    pack[column].set(point.x);
    pack[column + 1].set(point.y);
}

/// This step's noise.
#[inline(always)]
pub fn noise<S: Simd>(simd: S, pack: &[Pack]) -> Noise<S> {
    Noise::new([pack[KEY].get_bits(simd), pack[KEY + 1].get_bits(simd)], to_whole(pack[STEPS].get(simd)))
}
