//! Compares a controller with robots that sense nothing, and measures how often it goes nowhere.
//!
//! A high score means little if standing still gets it too.

use glassbot_controllers::{Controller, LevelledInput, Machine, Rule, evaluate};
use glassbot_simulation::geometry::{FloorRegions, Point, Solids};
use glassbot_simulation::task::Robot;
use glassbot_simulation::{Outcome, Outcomes, Trials, ValidationError, World};
use glassbot_statistics::mean;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Each robot runs at most this many of the test's trials, and fewer if they would take more steps than this.
const MOST_TRIALS: u64 = 256;
const MOST_STEPS: u64 = 2_000_000;
const FEWEST_TRIALS: u64 = 16;
/// The left and right wheel of each blind driver, as shares of the top speed: ahead, back, and in circles.
const BLIND_DRIVERS: [[f64; 2]; 6] = [[1.0, 1.0], [-1.0, -1.0], [0.8, 1.0], [1.0, 0.8], [0.3, 1.0], [1.0, 0.3]];
/// A robot is stuck if its centre stays in a box whose diagonal is this many radii.
const STUCK_WITHIN: f64 = 4.0;

/// How a controller does beside robots that ignore their sensors, on the same trials of the task's test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baselines {
    /// How many trials each of them ran.
    pub trials: u64,
    /// The controller's own mean score on those trials.
    pub score: f64,
    /// A robot that never moves.
    pub standing_still: Baseline,
    /// The best of a few robots that hold one command.
    pub driving_blindly: Baseline,
    /// The share of trials in which the controller stood, rocked or spun on one spot until time ran out.
    pub stuck_rate: f64,
    /// Whether walls shut every zone off from the starts of all these trials.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub zones_are_shut_off: bool,
}

/// How one such robot did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// Its mean score.
    pub score: f64,
    /// The share of trials in which it succeeded.
    pub success_rate: f64,
    /// Whether the controller's mean score is higher, by more than two standard errors of the difference.
    pub is_beaten: bool,
}

impl Baselines {
    /// Runs the comparison on the test's trials for `seed`.
    ///
    /// It gives nothing if the task's score is not a finite number for such robots, as when it divides by the
    /// distance driven.
    pub fn measure(world: &World, controller: &Controller, seed: u64) -> Result<Option<Self>, ValidationError> {
        let trials = world.test_trials(seed);
        let affordable = (MOST_STEPS / u64::from(world.longest_trial())).clamp(FEWEST_TRIALS, MOST_TRIALS);
        let distinct = world.distinct_trials(&trials).filter(|_| !controller.batch().is_random());
        let count = affordable.min(world.task.test.trials).min(distinct.unwrap_or(u64::MAX));

        let watched = with_spans(world)?;
        let own = evaluate(&watched, std::slice::from_ref(controller), &trials, 0..count)?;
        let is_exact = distinct == Some(count);
        let run = |wheels: [f64; 2]| {
            let outcomes = evaluate(world, &[constant_driver(&world.task.robot, wheels)], &trials, 0..count).ok()?;
            Some(Baseline::of(&outcomes.trials, &own.trials, is_exact))
        };
        let driving_blindly = BLIND_DRIVERS.into_iter().filter_map(run).max_by(|a, b| a.score.total_cmp(&b.score));
        let (Some(standing_still), Some(driving_blindly)) = (run([0.0; 2]), driving_blindly) else { return Ok(None) };
        Ok(Some(Self {
            trials: count,
            score: mean(&scores(&own.trials)),
            standing_still,
            driving_blindly,
            stuck_rate: stuck_rate(&watched, &own),
            zones_are_shut_off: zones_are_shut_off(world, &trials, &own.trials),
        }))
    }

    /// What is wrong with the controller, a sentence each.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = Vec::new();
        if self.zones_are_shut_off {
            faults.push("No controller can reach a zone here: walls shut them all off from where trials start.".into());
        }
        let baselines = [("standing still", &self.standing_still), ("driving blindly", &self.driving_blindly)];
        for (name, baseline) in baselines {
            if !baseline.is_beaten {
                faults.push(format!("It is no better than {name}."));
            }
            if baseline.success_rate >= 0.5 {
                let percent = 100.0 * baseline.success_rate;
                faults.push(format!("Success says little here: {name} succeeds in {percent:.0}% of trials."));
            }
        }
        if self.stuck_rate >= 0.1 {
            let percent = 100.0 * self.stuck_rate;
            faults.push(format!("It is stuck in {percent:.0}% of trials: it stands, rocks or circles on one spot."));
        }
        faults
    }
}

impl Baseline {
    /// Compares a baseline's `outcomes` with the controller's, as paired samples. `is_exact` says that the trials are
    /// all that there are, so that there is no sampling error.
    fn of(outcomes: &[Outcome], of_controller: &[Outcome], is_exact: bool) -> Self {
        let own_scores = scores(outcomes);
        let leads: Vec<f64> =
            scores(of_controller).iter().zip(&own_scores).map(|(controller, own)| controller - own).collect();
        let lead = mean(&leads);
        let variance = mean(&leads.iter().map(|value| (value - lead) * (value - lead)).collect::<Vec<_>>());
        let standard_error = if is_exact { 0.0 } else { (variance / leads.len() as f64).sqrt() };
        let successes = outcomes.iter().filter(|outcome| outcome.success).count();
        Self {
            score: mean(&own_scores),
            success_rate: successes as f64 / outcomes.len() as f64,
            is_beaten: lead > 2.0 * standard_error,
        }
    }
}

fn scores(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes.iter().map(|outcome| f64::from(outcome.score)).collect()
}

/// A machine that always gives one command: these shares of the robot's top speed.
fn constant_driver(robot: &Robot, wheels: [f64; 2]) -> Controller {
    let unread = |name: &str| LevelledInput::with_thresholds(name, 1.0, Vec::new());
    let inputs: Vec<LevelledInput> = robot.controller_inputs().iter().map(|input| unread(&input.name)).collect();
    let rule = Rule::otherwise(&inputs, wheels.map(|share| (1000.0 * share) as i16), None);
    Controller::Machine(Machine::table(inputs, (robot.top_speed() / 1000.0) as f32, vec![rule]))
}

/// The same world with two more parts, which come last: the diagonal of the box around the robot's path, and
/// the same for the second half of the step limit.
fn with_spans(world: &World) -> Result<World, ValidationError> {
    let span = |counts: &str| {
        let side = |axis: &str| format!("highest(if({counts}, {axis}, -1e7)) - lowest(if({counts}, {axis}, 1e7))");
        format!("hypot({}, {})", side("x"), side("y"))
    };
    let mut task = world.task.clone();
    task.score.parts.insert("_span_of_path".into(), span("true"));
    task.score.parts.insert("_span_of_second_half".into(), span("2 * steps > max_steps"));
    World::new(task)
}

fn stuck_rate(watched: &World, outcomes: &Outcomes) -> f64 {
    let robot = &watched.task.robot;
    let spot = STUCK_WITHIN * robot.radius;
    let is_stuck = |&trial: &usize| {
        let outcome = &outcomes.trials[trial];
        let &[.., whole, second_half] = outcomes.parts_of(trial) else { unreachable!("`with_spans` adds two parts") };
        // A robot may rest once it has succeeded, and a very short trial leaves no time to go anywhere.
        let span = if outcome.success { whole } else { second_half };
        let could_leave = f64::from(outcome.max_steps) * robot.longest_step() > 4.0 * spot;
        outcome.steps == outcome.max_steps && could_leave && f64::from(span) < spot
    };
    (0..outcomes.trials.len()).filter(is_stuck).count() as f64 / outcomes.trials.len() as f64
}

/// Whether no trial visited a zone, and each began in a part of the floor that no zone's outline comes near.
fn zones_are_shut_off(world: &World, trials: &Trials, outcomes: &[Outcome]) -> bool {
    let robot = &world.task.robot;
    // A body that is not round may pass where the disc around it cannot.
    let radius = robot.body.iter().map(|[_, y]| y.abs()).fold(robot.radius, f64::min);
    let mut regions_by_layout = BTreeMap::new();
    let mut is_shut_off = |trial: u64| {
        let start = world.start_of(trials, trial).ok()?;
        let number = start.layout.unwrap_or(0);
        let layout = Some(&world.layouts[number]).filter(|layout| layout.zone_count() > 0)?;
        let regions = regions_by_layout.entry(number).or_insert_with(|| FloorRegions::new(&layout.solids, radius));
        let own = regions.region_at(Point::new(start.x, start.y))?;
        let zones = Solids::new(layout.arena.bounds, &layout.arena.zones);
        let edges = zones.edges.iter().map(|edge| (edge.from, edge.to, 0.0));
        let circles = zones.circles.iter().map(|circle| (circle.centre, circle.centre, circle.radius));
        let is_near = |(a, b, rounding): (Point, Point, f64)| {
            let margin = rounding + radius / 4.0;
            let around = [a.x.min(b.x) - margin, a.y.min(b.y) - margin, a.x.max(b.x) + margin, a.y.max(b.y) + margin];
            regions.within(around).any(|region| region == own)
        };
        Some(!edges.chain(circles).any(is_near))
    };
    outcomes.iter().all(|outcome| outcome.zones == 0 && !outcome.success)
        && (0..outcomes.len() as u64).all(|trial| is_shut_off(trial) == Some(true))
}
