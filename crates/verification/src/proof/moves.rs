//! How far one step can turn and carry the robot, under every error of its wheels.

use super::grid::Grid;
use super::plant::Drive;
use glassbot_simulation::lanes::noise::BELL_LIMIT;
use glassbot_simulation::task::Motion;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

/// Covers single-precision rounding in a turn, in radians, and in a step's length, as a share of it.
const TURN_MARGIN: f64 = 1e-5;
/// A straight step only rescales the heading vector, which turns it by less than a quarter of this.
const STRAIGHT_DRIFT: f64 = 2.5e-7;
/// The most drift that a cell's headings are widened for.
const MOST_DRIFT: f64 = 5e-4;

/// The least and the greatest.
type Range = [f64; 2];

fn product([a, b]: Range, [c, d]: Range) -> Range {
    [a * c, a * d, b * c, b * d].iter().fold([f64::MAX, f64::MIN], |[low, high], &it| [low.min(it), high.max(it)])
}

fn widened([low, high]: Range, by: f64) -> Range {
    [low - by, high + by]
}

fn cosines([from, to]: Range) -> Range {
    let passes = |angle: f64| ((from - angle) / TAU).ceil() <= (to - angle) / TAU;
    let (a, b) = (libm::cos(from), libm::cos(to));
    [if passes(PI) { -1.0 } else { a.min(b) }, if passes(0.0) { 1.0 } else { a.max(b) }]
}

/// The chord of an arc as a share of its length.
fn chord_shares([from, to]: Range) -> Range {
    let share = |half_turn: f64| if half_turn == 0.0 { 1.0 } else { libm::sin(half_turn) / half_turn };
    let (least, most) = (from.max(-to).max(0.0), to.max(-from));
    if most <= PI { [share(most), share(least)] } else { [-0.22, 1.0] }
}

/// What one pair of commands can do.
pub struct Move {
    turn: Range,
    /// The direction of travel, from the heading before the step.
    course: Range,
    length: Range,
    /// The wheels cancel exactly, so the position keeps its very bits.
    pub stays: bool,
    /// Set if it drives exactly straight ahead. Such steps cross the arena before rounding can turn the
    /// robot further than this, so a cell's headings are widened once and not in each step.
    pub drift: Option<f64>,
}

/// A move in cells.
pub struct Hop {
    pub headings: [i32; 2],
    /// For each heading before the step, the range of x and the range of y.
    pub shifts: Vec<[[i32; 2]; 2]>,
}

impl Move {
    /// `wheel_error` is a share of each wheel's speed, on top of the robot's own noise and spread.
    pub fn new(drive: &Drive, commands: [f32; 2], wheel_error: f64, diagonal: f64, length_margin: f64) -> Self {
        let &Drive { axle, max_command, travel_per_command, longest_step, motion, noise, mismatch } = drive;
        let limit = f64::from(max_command as f32);
        let factor = |error: f64| widened([1.0; 2], error);
        let [left, right] = commands.map(|command| {
            let wanted = [f64::from(command).clamp(-limit, limit); 2];
            let noisy = product(wanted, factor(noise * f64::from(BELL_LIMIT)));
            let gain = product(factor(mismatch), factor(wheel_error));
            product(noisy.map(|speed| speed.clamp(-limit, limit)), gain).map(|it| it * travel_per_command)
        });
        let is_exact = left[0] == left[1] && right[0] == right[1];
        // A wide turn is made by doubling a small one, which doubles its error too.
        let margin = TURN_MARGIN * (1.0 + 2.0 * longest_step / axle);
        let turn = widened([right[0] - left[1], right[1] - left[0]].map(|it| it / axle), margin);
        let length = widened([left[0] + right[0], left[1] + right[1]].map(|it| it / 2.0), margin * longest_step);
        let half_turn = turn.map(|it| it / 2.0);
        let (course, length) = match motion {
            Motion::TurnThenMove => (turn, length),
            Motion::Arc => (widened(half_turn, margin), product(length, widened(chord_shares(half_turn), margin))),
        };
        let progress = length[0] - 2.0 * length_margin;
        let drift =
            (is_exact && left == right && progress > 0.0).then(|| STRAIGHT_DRIFT * (1.1 * diagonal / progress + 2.0));
        Self {
            turn,
            course,
            length,
            stays: is_exact && left[0] == -right[0],
            drift: drift.filter(|&it| it <= MOST_DRIFT),
        }
    }

    pub fn longest(&self) -> f64 {
        self.length[1].max(-self.length[0])
    }

    pub fn hop(&self, grid: &Grid) -> Hop {
        // The cells that a point can reach from anywhere within `half` of a cell's centre.
        let cells = |by: Range, half: f64, size: f64| widened(by, half).map(|it| (it / size + 0.5).floor() as i32);
        let shift = |heading: i32| {
            let middle = grid.turn() * (f64::from(heading) + 0.5);
            let course = widened(self.course.map(|it| it + middle), grid.half_turn);
            let along = |axis: f64| product(self.length, cosines(course.map(|it| it - axis)));
            [0.0, FRAC_PI_2].map(|axis| if self.stays { [0, 0] } else { cells(along(axis), grid.half_size, grid.size) })
        };
        let [first, last] = if self.drift.is_some() { [0, 0] } else { cells(self.turn, grid.half_turn, grid.turn()) };
        Hop { headings: [first, last.min(first + grid.headings - 1)], shifts: (0..grid.headings).map(shift).collect() }
    }
}
