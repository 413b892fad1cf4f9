//! How trials ended, one by one and in sum.

use super::columns::*;
use super::world::World;
use crate::geometry::Point;
use crate::validation::ValidationError;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// How one trial ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The steps taken.
    pub steps: u32,
    /// The arena's step limit.
    pub max_steps: u32,
    /// Whether `trial.success` held at the end.
    pub success: bool,
    /// Whether any step met a wall, whatever the task then does about it.
    pub crashed: bool,
    /// The number of zones visited.
    pub zones: u8,
    /// The value of `score.total`.
    pub score: f32,
    /// The final position of the robot's centre.
    pub position: [f32; 2],
    /// A unit vector.
    pub heading: [f32; 2],
}

impl Outcome {
    /// The final heading, in degrees anticlockwise from +x.
    pub fn heading_deg(&self) -> f64 {
        Point::from(self.heading.map(f64::from)).degrees()
    }
}

/// The outcomes of several trials, with the parts of their scores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcomes {
    /// One for each trial, in order.
    pub trials: Vec<Outcome>,
    /// For each trial in turn, the value of each of [`World::part_names`].
    pub parts: Vec<f32>,
}

impl Outcomes {
    /// The parts of one trial's score.
    pub fn parts_of(&self, trial: usize) -> &[f32] {
        let count = self.parts.len() / self.trials.len();
        &self.parts[trial * count..][..count]
    }

    /// The steps of all trials together.
    pub fn steps(&self) -> u64 {
        self.trials.iter().map(|outcome| u64::from(outcome.steps)).sum()
    }

    /// Adds more trials after these.
    pub fn append(&mut self, mut more: Self) {
        self.trials.append(&mut more.trials);
        self.parts.append(&mut more.parts);
    }
}

/// Means over trials, which are summed in order so that the bits never vary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The number of trials run.
    pub trials: u64,
    /// False if nothing is random: these are then all the trials that there are, each run once.
    pub is_sample: bool,
    /// Robot-steps really simulated.
    pub steps: u64,
    /// The mean score.
    pub score: f64,
    /// The number of trials that succeeded.
    pub successes: u64,
    /// The number of trials that met a wall.
    pub crashes: u64,
    /// The share of trials that succeeded.
    pub success_rate: f64,
    /// The share of trials that met a wall.
    pub crash_rate: f64,
    /// A failed trial counts as the step limit.
    pub mean_steps: f64,
    /// The mean number of zones visited.
    pub mean_zones: f64,
    /// The mean of each part of the score.
    pub parts: IndexMap<String, f64>,
}

impl Summary {
    /// Adds to the totals. They are means only after [`Self::into_means`].
    pub(super) fn add(&mut self, outcomes: &Outcomes) {
        for (trial, outcome) in outcomes.trials.iter().enumerate() {
            self.trials += 1;
            self.steps += u64::from(outcome.steps);
            self.score += f64::from(outcome.score);
            self.successes += u64::from(outcome.success);
            self.crashes += u64::from(outcome.crashed);
            self.mean_steps += f64::from(if outcome.success { outcome.steps } else { outcome.max_steps });
            self.mean_zones += f64::from(outcome.zones);
            for (total, &part) in self.parts.values_mut().zip(outcomes.parts_of(trial)) {
                *total += f64::from(part);
            }
        }
    }

    pub(super) fn into_means(mut self) -> Self {
        self.success_rate = self.successes as f64;
        self.crash_rate = self.crashes as f64;
        let totals =
            [&mut self.score, &mut self.success_rate, &mut self.crash_rate, &mut self.mean_steps, &mut self.mean_zones];
        for total in totals.into_iter().chain(self.parts.values_mut()) {
            *total /= self.trials as f64;
        }
        self
    }
}

pub(super) fn not_finite(key: &str, value: f32) -> ValidationError {
    ValidationError::new(
        key,
        format_args!(
            "the formula gave {value}, not a finite number; look for a division by 0, or the root or logarithm of a negative"
        ),
    )
}

const OUTCOME_COLUMNS: [usize; 8] = [X, Y, HEADING_X, HEADING_Y, STEPS, MAX_STEPS, CRASHED, ZONES];

/// Collects ended trials, so that their final formulas also run on full lanes.
pub(super) struct OutcomeCollector<'w> {
    world: &'w World,
    waiting: Columns,
    /// Where each waiting trial goes in `outcomes`.
    places: Vec<usize>,
    copied: Vec<usize>,
    outcomes: Outcomes,
}

impl<'w> OutcomeCollector<'w> {
    const BATCH: usize = 64;

    pub fn new(world: &'w World, count: usize) -> Self {
        let formulas = &world.formulas;
        let extra = formulas.read_at_end.iter().filter(|column| !OUTCOME_COLUMNS.contains(column));
        Self {
            world,
            waiting: Columns::new(world.plan.initial.iter().copied(), count.min(Self::BATCH)),
            places: Vec::with_capacity(Self::BATCH),
            copied: OUTCOME_COLUMNS.iter().chain(extra).copied().collect(),
            outcomes: Outcomes {
                trials: vec![Outcome::default(); count],
                parts: vec![0.0; count * formulas.parts.len()],
            },
        }
    }

    pub fn add(&mut self, columns: &Columns, lane: usize, place: usize) -> Result<(), ValidationError> {
        for &column in &self.copied {
            self.waiting.set(column, self.places.len(), columns.get(column, lane));
        }
        self.places.push(place);
        if self.places.len() == Self::BATCH { self.flush() } else { Ok(()) }
    }

    pub fn into_outcomes(mut self) -> Result<Outcomes, ValidationError> {
        self.flush().map(|()| self.outcomes)
    }

    fn flush(&mut self) -> Result<(), ValidationError> {
        let formulas = &self.world.formulas;
        let score = &self.world.task.score;
        formulas.end.run(self.world.level, &mut self.waiting);
        for (lane, place) in self.places.drain(..).enumerate() {
            let value = |column| self.waiting.get(column, lane);
            for ((name, &column), part) in
                formulas.parts.iter().zip(&mut self.outcomes.parts[place * formulas.parts.len()..])
            {
                *part = value(column);
                if !part.is_finite() {
                    let table = if score.parts.contains_key(name) { "parts" } else { "each_step" };
                    return Err(not_finite(&format!("score.{table}.{name}"), *part));
                }
            }
            for (key, column) in [("trial.success", formulas.success), ("score.total", formulas.total)] {
                if !value(column).is_finite() {
                    return Err(not_finite(key, value(column)));
                }
            }
            self.outcomes.trials[place] = Outcome {
                steps: value(STEPS) as u32,
                max_steps: value(MAX_STEPS) as u32,
                success: value(formulas.success) != 0.0,
                crashed: value(CRASHED) != 0.0,
                zones: value(ZONES) as u8,
                score: value(formulas.total),
                position: [value(X), value(Y)],
                heading: [value(HEADING_X), value(HEADING_Y)],
            };
        }
        Ok(())
    }
}
