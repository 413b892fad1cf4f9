//! The motion pass: differential-drive kinematics, with swept-circle collision against walls.
//!
//! Wheel commands become a turn and a straight move. A move that would touch a wall is cancelled, or is projected
//! along the wall if the robot slides.

use super::body::Body;
use super::columns::*;
use super::motors::Motors;
use crate::geometry::nearby::{NearbyWalls, Points, select, splat};
use crate::lanes::noise::source;
use crate::lanes::*;
use crate::random::Random;
use crate::task::{Contact, Imperfection, Motion, Robot};

/// A sliding robot keeps this share of its radius between itself and the wall.
const SLIDE_GAP: f32 = 0.002;

/// A robot's drive, in single precision and per step.
#[derive(Clone, Copy, Debug)]
pub struct DifferentialDrive {
    pub radius: f32,
    pub longest_step: f32,
    max_command: f32,
    /// See [`Robot::twist_limits`].
    twist_limits: Option<[f32; 2]>,
    noise: f32,
    /// Distance forward, for each unit of the two commands' sum.
    advance: f32,
    /// Radians for each unit of the commands' difference, before the doublings.
    turn: f32,
    /// The angle is halved this many times to fit the Taylor series, and restored by the double-angle formula.
    doublings: u32,
    is_arc: bool,
    /// The first of two columns, for the left and right wheel.
    gain_columns: Option<usize>,
    /// The trial's delay in steps, which may end in a part of one. It is followed by the past commands, newest first.
    delay_column: Option<usize>,
    longest_delay: usize,
    motors: Option<Motors>,
    /// The trial's slip, which adds to `noise`.
    slip_column: Option<usize>,
    /// Multiplies `turn`: the nominal axle over the trial's own.
    turn_column: Option<usize>,
}

impl DifferentialDrive {
    pub fn new(robot: &Robot, plan: &mut ColumnPlan) -> Self {
        let is_arc = robot.motion == Motion::Arc;
        // An arc is half the turn, a chord, and the other half.
        let mut turn = robot.travel_per_command() / robot.axle * if is_arc { 0.5 } else { 1.0 };
        let imperfections = &robot.imperfections;
        let widest_difference =
            2.0 * robot.longest_step() / robot.travel_per_command() / imperfections.get(Imperfection::Axle).low;
        let mut doublings = 0;
        while turn * widest_difference > f64::from(math::SMALL_ANGLE) {
            turn /= 2.0;
            doublings += 1;
        }
        let longest_delay = robot.spread.delay as usize
            + (imperfections.get(Imperfection::Latency).high / robot.time_step).ceil() as usize;
        let has = |kind: Imperfection| imperfections.has_any(&[kind]);
        Self {
            radius: robot.radius as f32,
            longest_step: robot.longest_step() as f32,
            max_command: robot.max_command as f32,
            twist_limits: robot.twist_limits().map(|limits| limits.map(|limit| limit as f32)),
            noise: robot.wheel_noise as f32,
            advance: (robot.travel_per_command() / 2.0) as f32,
            turn: turn as f32,
            doublings,
            is_arc,
            gain_columns: (robot.spread.wheel_mismatch > 0.0 || has(Imperfection::WheelGain))
                .then(|| plan.several_carried(2)),
            delay_column: (longest_delay > 0).then(|| plan.several_carried(1 + 2 * longest_delay)),
            longest_delay,
            motors: Motors::new(robot, plan),
            slip_column: has(Imperfection::Slip).then(|| plan.carried(0.0)),
            turn_column: has(Imperfection::Axle).then(|| plan.carried(1.0)),
        }
    }

    /// Draws the wheels and the delay of the robot's `spread` into a trial's first values.
    pub fn draw_spread(&self, robot: &Robot, random: &mut Random, row: &mut [f32]) {
        if let Some(left) = self.gain_columns {
            for gain in &mut row[left..left + 2] {
                *gain = if robot.spread.wheel_mismatch > 0.0 {
                    (1.0 + random.around_zero(robot.spread.wheel_mismatch)) as f32
                } else {
                    1.0
                };
            }
        }
        if let Some(column) = self.delay_column.filter(|_| robot.spread.delay > 0) {
            row[column] = random.below(robot.spread.delay as usize + 1) as f32;
        }
    }

    /// Draws the robot's imperfections into a trial's first values, on top of its spread.
    pub fn draw_imperfections(&self, robot: &Robot, random: &mut Random, row: &mut [f32]) {
        let kinds = [
            Imperfection::WheelGain,
            Imperfection::WheelGain,
            Imperfection::Latency,
            Imperfection::Slip,
            Imperfection::Axle,
        ];
        let [left_gain, right_gain, latency, slip, axle] = kinds.map(|kind| robot.imperfections.draw(kind, random));
        if let Some(left) = self.gain_columns {
            row[left] *= left_gain as f32;
            row[left + 1] *= right_gain as f32;
        }
        if let Some(column) = self.delay_column {
            row[column] += (latency / robot.time_step) as f32;
        }
        if let Some(column) = self.slip_column {
            row[column] = slip as f32;
        }
        if let Some(column) = self.turn_column {
            row[column] = (1.0 / axle) as f32;
        }
        if let Some(motors) = &self.motors {
            motors.draw(robot, random.clone(), row);
        }
    }

    /// A command that is not a number stops its wheel.
    #[inline(always)]
    fn clamp<S: Simd>(&self, command: Real<S>) -> Real<S> {
        command.is_nan().select(command.constant(0.0), command.limit(-self.max_command, self.max_command))
    }

    /// Clamps the commands where they stand, and gives them.
    #[inline(always)]
    fn clamped_commands<S: Simd>(&self, simd: S, pack: &mut [Pack]) -> Points<S> {
        let commands = get_point(simd, pack, COMMANDS);
        let clamped = Points::new(self.clamp(commands.x), self.clamp(commands.y));
        set_point(pack, COMMANDS, clamped);
        clamped
    }

    /// The speeds that reach the motors, after the limits on a twist, the dead band and the delay.
    #[inline(always)]
    fn targets<S: Simd>(&self, simd: S, pack: &mut [Pack]) -> Points<S> {
        let mut speeds = self.clamped_commands(simd, pack);
        if let Some([speed, turn]) = self.twist_limits {
            let mean = ((speeds.x + speeds.y) * 0.5).limit(-speed, speed);
            let half_difference = ((speeds.y - speeds.x) * 0.5).limit(-turn, turn);
            speeds = Points::new(mean - half_difference, mean + half_difference);
        }
        if let Some(motors) = &self.motors {
            speeds = motors.past_dead_band(simd, pack, speeds);
        }
        if let Some(column) = self.delay_column {
            // The mean command over the step: each of the two nearest past commands counts for the time that it holds.
            let delay = pack[column].get(simd);
            let mut newer = speeds;
            speeds = speeds * (delay.constant(1.0) - delay).limit(0.0, 1.0);
            for age in 1..=self.longest_delay {
                let past = get_point(simd, pack, column + 2 * age - 1);
                set_point(pack, column + 2 * age - 1, newer);
                speeds = speeds + past * (delay.constant(1.0) - (delay - age as f32).abs()).limit(0.0, 1.0);
                newer = past;
            }
        }
        speeds
    }

    /// The wheels' speeds over the floor, after noise and mismatch.
    #[inline(always)]
    fn slipped<S: Simd>(&self, simd: S, pack: &[Pack], mut speeds: Points<S>) -> Points<S> {
        if self.is_noisy() {
            let noise = noise(simd, pack);
            let mut deviation = Real::splat(simd, self.noise);
            if let Some(column) = self.slip_column {
                deviation += pack[column].get(simd);
            }
            speeds.x = self.clamp(speeds.x * (noise.bell(source::LEFT_WHEEL) * deviation + 1.0));
            speeds.y = self.clamp(speeds.y * (noise.bell(source::RIGHT_WHEEL) * deviation + 1.0));
        }
        if let Some(column) = self.gain_columns {
            let gains = get_point(simd, pack, column);
            speeds = Points::new(speeds.x * gains.x, speeds.y * gains.y);
        }
        speeds
    }

    fn is_noisy(&self) -> bool {
        self.noise > 0.0 || self.slip_column.is_some()
    }

    /// Whether the wheels do just what they are told.
    fn is_ideal(&self) -> bool {
        let columns = [self.gain_columns, self.delay_column, self.turn_column];
        columns == [None; 3] && self.twist_limits.is_none() && self.motors.is_none() && !self.is_noisy()
    }

    /// Leaves each robot's rotation at [`COURSE`], and after it the signed length of its move.
    #[inline(always)]
    fn steer<S: Simd>(&self, simd: S, body: Option<&Body>, columns: &mut Columns) {
        if self.is_ideal() && body.is_none() {
            // A copy, whose numbers can stay in registers.
            let drive = *self;
            for pack in columns.packs() {
                let speeds = drive.clamped_commands(simd, pack);
                drive.set_rotation(pack, (speeds.y - speeds.x) * drive.turn, speeds);
            }
        } else {
            out_of_line(
                simd,
                #[inline(always)]
                || self.steer_imperfectly(simd, body, columns),
            );
        }
    }

    #[inline(always)]
    fn steer_imperfectly<S: Simd>(self, simd: S, body: Option<&Body>, columns: &mut Columns) {
        for pack in columns.packs() {
            let targets = self.targets(simd, pack);
            set_point(pack, COURSE, targets);
        }
        if let Some(motors) = &self.motors {
            for pack in columns.packs() {
                let speeds = motors.respond(simd, pack, get_point(simd, pack, COURSE));
                set_point(pack, COURSE, speeds);
            }
        }
        for pack in columns.packs() {
            let speeds = self.slipped(simd, pack, get_point(simd, pack, COURSE));
            set_point(pack, COURSE, speeds);
        }
        let whole_turn = (1u64 << (self.doublings + u32::from(self.is_arc))) as f32;
        for pack in columns.packs() {
            let speeds = get_point(simd, pack, COURSE);
            let mut angle = (speeds.y - speeds.x) * self.turn;
            if let Some(column) = self.turn_column {
                angle *= pack[column].get(simd);
            }
            if let Some(&Body { turn_column, .. }) = body {
                pack[turn_column].set(angle * whole_turn);
                pack.copy_within(HEADING_X..=HEADING_Y, turn_column + 1);
            }
            self.set_rotation(pack, angle, speeds);
        }
    }

    /// `angle` is the one before the doublings.
    #[inline(always)]
    fn set_rotation<S: Simd>(&self, pack: &mut [Pack], angle: Real<S>, speeds: Points<S>) {
        let (cos, mut sinc) = math::cos_and_sinc(angle);
        let mut rotation = Points::new(cos, sinc * angle);
        for _ in 0..self.doublings {
            sinc *= rotation.x;
            rotation = rotation.turned(rotation);
        }
        let length = (speeds.x + speeds.y) * self.advance;
        set_point(pack, COURSE, rotation);
        pack[COURSE + 2].set(if self.is_arc { length * sinc } else { length });
    }

    /// Turns a robot by its rotation, and gives the direction of its move.
    #[inline(always)]
    fn rotate<S: Simd>(&self, simd: S, pack: &mut [Pack]) -> Points<S> {
        let before = get_point(simd, pack, HEADING_X);
        let rotation = get_point(simd, pack, COURSE);
        let course = before.turned(rotation);
        let heading = if self.is_arc { course.turned(rotation) } else { course };
        // One Newton step toward unit length keeps rounding from building up.
        set_point(pack, HEADING_X, heading * (before.square() * -0.5 + 1.5));
        course
    }

    /// Projects a step along the walls, by removing its component into each.
    #[inline(always)]
    fn slide<S: Simd>(&self, simd: S, nearby: &NearbyWalls, mut step: Points<S>) -> Points<S> {
        let reach = step.square().sqrt() + self.radius * (1.0 + SLIDE_GAP);
        // The second round settles corners, where leaving one wall leads into another.
        for _ in 0..2 {
            nearby.for_each_wall(
                simd,
                #[inline(always)]
                |toward, distance| {
                    let gap = (distance - self.radius * (1.0 + SLIDE_GAP)).greater(Real::splat(simd, 0.0));
                    let excess = step.dot(toward) - gap;
                    step = select(excess.simd_gt(0.0) & distance.simd_lt(reach), step - toward * excess, step);
                },
            );
        }
        step
    }
}

/// Whether a step would take the body out of the arena's bounds.
#[inline(always)]
fn leaves_bounds<S: Simd>(simd: S, pack: &[Pack], step: Points<S>) -> Mask<S> {
    let to = get_point(simd, pack, X) + step;
    let above = to - get_point(simd, pack, CENTRE_BOUNDS);
    let below = get_point(simd, pack, CENTRE_BOUNDS + 2) - to;
    above.x.lesser(above.y).lesser(below.x.lesser(below.y)).simd_lt(0.0)
}

/// Makes each robot's move, or the one that `contact` gives instead where it finds a wall.
#[inline(always)]
pub(super) fn advance<S: Simd>(
    simd: S,
    pack: &mut [Pack],
    course: Points<S>,
    contact: impl FnOnce(&[Pack], Points<S>) -> (Mask<S>, Points<S>),
) {
    let wanted = course * pack[COURSE + 2].get(simd);
    let (touching, instead) = contact(pack, wanted);
    let step = select(touching, instead, wanted);
    let position = get_point(simd, pack, X);
    let crashed = pack[CRASHED].get(simd);
    let touching = flag(simd, touching);
    set_point(pack, X, position + step);
    pack[MOVED].set(step.dot(course));
    pack[TOUCHING].set(touching);
    pack[CRASHED].set(crashed.greater(touching));
}

impl DifferentialDrive {
    /// Moves every robot by one step. Without `walls`, only the arena's bounds can stop it.
    #[inline(always)]
    pub fn drive<S: Simd>(
        &self,
        simd: S,
        contact: Contact,
        body: Option<&Body>,
        walls: Option<&[NearbyWalls]>,
        columns: &mut Columns,
    ) {
        let slides = contact == Contact::Slide;
        let still = splat(simd, [0.0; 2]);
        self.steer(simd, body, columns);
        let Some(walls) = walls else {
            for pack in columns.packs() {
                let course = self.rotate(simd, pack);
                advance(
                    simd,
                    pack,
                    course,
                    #[inline(always)]
                    |pack, step| (leaves_bounds(simd, pack, step), still),
                );
            }
            return;
        };
        if let Some(body) = body {
            return out_of_line(
                simd,
                #[inline(always)]
                || {
                    for (pack, nearby) in columns.packs().zip(walls) {
                        let course = self.rotate(simd, pack);
                        body.advance(simd, nearby, course, pack);
                    }
                },
            );
        }
        for (pack, nearby) in columns.packs().zip(walls) {
            pack[NEAREST_WALL].set(nearby.nearest_wall(simd));
        }
        for (pack, nearby) in columns.packs().zip(walls) {
            let reach = (pack[COURSE + 2].get(simd).abs() + self.radius) * 1.001;
            let is_near = pack[NEAREST_WALL].get(simd).simd_lt(reach).any_true();
            let course = self.rotate(simd, pack);
            advance(
                simd,
                pack,
                course,
                #[inline(always)]
                |pack, step| {
                    let mut touching = leaves_bounds(simd, pack, step);
                    if is_near {
                        touching |= nearby.blocks(simd, step, self.radius);
                    }
                    if !slides || touching.all_false() {
                        return (touching, still);
                    }
                    let along = self.slide(simd, nearby, step);
                    (
                        touching,
                        select(
                            leaves_bounds(simd, pack, along) | nearby.blocks(simd, along, self.radius),
                            still,
                            along,
                        ),
                    )
                },
            );
        }
    }
}
