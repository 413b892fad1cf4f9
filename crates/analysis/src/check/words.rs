//! A check's result in plain words.

use super::proof::Ending;
use super::search::Hunter;
use super::{Check, Checked, Claim, Errors, Finding, Sampled, Stop, Verdict, Witness};
use crate::explain::text::rounded;
use glassbot_controllers::Controller;
use glassbot_simulation::World;
use glassbot_simulation::geometry::Point;
use glassbot_simulation::lanes::noise::BELL_LIMIT;
use glassbot_simulation::task::{Motion, SensorKind};
use std::fmt::{self, Display};

/// Bounds and errors can be tiny, so these keep their digits however small they are.
fn fine_percent(share: f64) -> String {
    format!("{}%", rounded(100.0 * share))
}

/// A bound in percent, rounded by `outward` so that it still holds.
fn bound(share: f64, outward: fn(f64) -> f64) -> String {
    let last_digit = libm::exp10(libm::log10(share.max(1e-20)).floor() - 2.0);
    fine_percent((outward(share / last_digit) * last_digit).min(1.0))
}

pub(super) fn reason(ending: &Ending, check: &Check, hunter: &Hunter) -> String {
    let why = match ending {
        Ending::Proved => {
            return format!("No crash, ever, from any pose at least {} clear of the walls.", hunter.clearance);
        }
        Ending::Refuted(crash) => return format!("It crashes from {crash}."),
        Ending::Impossible => {
            let how = "for a crash that replays, give them as `robot.spread.sensor_gain` and `wheel_mismatch`";
            return format!("A robot within the stated errors crashes, so no proof can allow for them; {how}.");
        }
        Ending::Unknown(Stop::Time, _) => format!("The proof ran out of its {} s", check.seconds),
        Ending::Unknown(Stop::Memory, _) => format!("The proof ran out of its {} MB", check.megabytes),
        Ending::Unknown(Stop::Precision, _) => "Even the finest cells leave a way to a wall".into(),
        Ending::Unknown(Stop::Clearance(needed), _) => {
            format!("With steps this long a proof needs `test.clearance` to be {} or more", rounded(needed * 1.01))
        }
        Ending::Unknown(Stop::NoRules, _) => "This net is not exactly a rule table, so it has no proof".into(),
        Ending::Unknown(Stop::TooManyRules, _) => "The rules, timers and delays have too many cases for a proof".into(),
    };
    format!("{why}, and no crash that replays was found.")
}

pub(super) fn assumptions(world: &World, controller: &Controller, errors: Errors) -> Vec<String> {
    let (robot, clearance) = (&world.task.robot, world.task.test.clearance);
    let arena = &world.scenes[0].arena;
    let [x0, y0, x1, y1] = arena.bounds;
    let motion = match robot.motion {
        Motion::TurnThenMove => "turns, then moves straight",
        Motion::Arc => "moves along the chord of its arc",
    };
    let mut lines = vec![
        match world.scenes.len() {
            1 => format!("This arena, {} by {}, in which nothing else moves.", rounded(x1 - x0), rounded(y1 - y0)),
            count => format!("The task's {count} arenas or layouts, in which nothing else moves."),
        },
        format!("This robot model: a disc of radius {} that {motion}, every {} s.", robot.radius, robot.time_step),
        format!("It starts with its body at least {clearance} from every wall, facing anywhere, its memory clear."),
    ];
    let mut add = |holds: bool, line: String| lines.extend(holds.then_some(line));
    let is_listed_outside = world.scenes.iter().any(|scene| {
        let needed = robot.radius + clearance + scene.arena.jitter * std::f64::consts::SQRT_2;
        scene.arena.starts.iter().any(|&[x, y, _]| !scene.solids.has_room(Point::new(x, y), needed))
    });
    add(is_listed_outside, "The arena lists a start that may be nearer a wall than that; it is not covered.".into());
    let has_barred = world.scenes.iter().any(|scene| !scene.arena.no_start.is_empty());
    add(has_barred, "It does not start in the arena's `no_start` areas.".into());

    let has_sensor_noise = robot.sensors.iter().any(|sensor| robot.model_of(sensor).is_noisy());
    let bell = format!("stays within {BELL_LIMIT} standard deviations, as the simulator's does");
    let (gain, mismatch, delay) = (robot.spread.sensor_gain, robot.spread.wheel_mismatch, robot.spread.delay);
    add(has_sensor_noise, format!("Sensor noise {bell}."));
    add(gain > 0.0, format!("Each sensor's gain is off by at most {}.", fine_percent(gain)));
    add(
        errors.sensor > 0.0,
        format!("A stated error changes each reading by at most {}.", fine_percent(errors.sensor)),
    );
    add(!has_sensor_noise && gain + errors.sensor == 0.0, "Sensors read exactly what their tables say.".into());
    add(
        robot.wheel_noise > 0.0,
        format!("Wheel noise {bell}: {} of a speed.", fine_percent(robot.wheel_noise * f64::from(BELL_LIMIT))),
    );
    add(mismatch > 0.0, format!("Each wheel's gain is off by at most {}.", fine_percent(mismatch)));
    add(
        errors.wheel > 0.0,
        format!("A stated error changes each wheel's speed by at most {}.", fine_percent(errors.wheel)),
    );
    add(robot.wheel_noise + mismatch + errors.wheel == 0.0, "Wheels turn exactly as commanded, and never slip.".into());
    add(delay > 0, format!("Commands reach the wheels late by a fixed number of steps, at most {delay}."));
    let is_free = |kind| matches!(kind, SensorKind::Light | SensorKind::Floor);
    let has_free = robot.sensors.iter().any(|sensor| is_free(robot.model_of(sensor).kind));
    add(has_free, "A proof lets lights and floor patches give any reading at any moment.".into());
    add(matches!(controller, Controller::QTable(_)), "The table may take any action whose weight is not 0.".into());
    lines
}

impl Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["proved", "refuted", "unknown"][*self as usize])
    }
}

impl Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "x {}, y {}, heading {}", self.x, self.y, self.heading_deg)?;
        self.light_x.zip(self.light_y).map_or(Ok(()), |(x, y)| write!(out, ", with the light at {x}, {y}"))?;
        self.layout.map_or(Ok(()), |layout| write!(out, ", in layout {layout}"))
    }
}

impl Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} is {}", self.claim, self.verdict)?;
        let Some(Witness { levels, timer, commands: [left, right], state, rule }) = &self.witness else {
            let has_no_rules = self.verdict == Verdict::Unknown;
            return out.write_str(if has_no_rules { ": the controller has no rules, or too many." } else { "." });
        };
        let levels: Vec<String> = levels.iter().map(|(input, level)| format!("{input} is {level}")).collect();
        write!(out, ": when {}", levels.join(", "))?;
        if *timer > 0 {
            write!(out, ", after {timer} steps")?;
        }
        match state.as_ref().zip(*rule) {
            Some((state, rule)) => write!(out, ", in state {state}, rule {rule} drives {left}, {right}."),
            None => write!(out, ", it may drive {left}, {right}."),
        }
    }
}

impl Checked {
    /// Each kind of evidence under its own heading, and what it all assumes.
    pub fn sections(&self) -> Vec<(&'static str, Vec<String>)> {
        let Sampled { trials, successes, crashes, success_interval, crash_interval, crash_rate_at_most, .. } =
            self.sampled;
        let between =
            |[low, high]: [f64; 2]| format!("between {} and {}", bound(low, f64::floor), bound(high, f64::ceil));
        let sampled = vec![
            format!("{successes} of {trials} random trials succeeded: the rate is {}.", between(success_interval)),
            match crashes {
                0 => format!("None crashed: the rate is at most {}.", bound(crash_rate_at_most, f64::ceil)),
                _ => format!("{crashes} crashed: the rate is {}.", between(crash_interval)),
            },
            format!("Each bound is exact, at {} confidence.", fine_percent(self.sampled.confidence)),
        ];

        let worst = &self.searched.worst;
        let searched = vec![
            match &self.counterexample {
                Some(crash) => format!("It crashes from {crash}."),
                None => format!("No crash that replays was found in {} chosen trials.", self.searched.trials),
            },
            match &self.searched.stuck {
                Some(stuck) => format!("It gets stuck from {stuck}."),
                None => "No start was found from which it gets stuck.".into(),
            },
            format!("Its worst score was {:.4}, from {worst}.", worst.score),
        ];

        let has_layouts = self.proof.passes.iter().any(|pass| pass.layout > 0);
        let mut proof: Vec<String> = Vec::new();
        for pass in &self.proof.passes {
            let layout = if has_layouts { format!(" in layout {}", pass.layout) } else { String::new() };
            let result = match pass.starts_in_doubt {
                0 => "no start leads to a wall".into(),
                count => format!("{count} cells of starts are in doubt"),
            };
            proof.push(format!(
                "With cells of {} and {} degrees{layout}, {result}.",
                rounded(pass.cell_size),
                rounded(pass.cell_degrees)
            ));
        }
        proof.extend((self.verdict != Verdict::Proved).then(|| "Nothing is proved about crashes.".into()));

        let claims = self.claims.iter().map(Claim::to_string).collect();
        let sections = [
            ("Sampled", sampled),
            ("Searched", searched),
            ("Proof", proof),
            ("Claims about the rules", claims),
            ("Assumptions", self.assumptions.clone()),
        ];
        sections.into_iter().filter(|(_, lines)| !lines.is_empty()).collect()
    }
}
