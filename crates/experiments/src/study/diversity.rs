//! Behavioural diversity: how differently controllers drive from the same starts.

use super::behaviour::{SEED, traced};
use super::{Measure, Measures, RunRecord};
use glassbot_controllers::Controller;
use glassbot_simulation::{Trace, ValidationError, World};
use glassbot_statistics::mean;
use serde::{Deserialize, Serialize};

pub(super) const OF_CHAMPIONS: &str = "champion_diversity";
pub(super) const OF_POPULATION: &str = "population_diversity";

/// A population is judged by about this many members, evenly spaced in rank, on this many trials.
const MEMBERS: usize = 10;
const MEMBER_TRIALS: u64 = 5;

/// Gives every second run the distance from its champion to that of the run before. Each champion
/// is in one pair only, so the distances are independent, as a rank test needs.
pub(super) fn add_of_champions(runs: &mut [RunRecord]) {
    for [first, second] in runs.as_chunks_mut().0 {
        let distance = first.footprint.distance(&second.footprint);
        second.measures.extend(distance.map(|distance| (OF_CHAMPIONS.into(), Measure::Number(distance))));
    }
}

/// The mean distance between two members, if there are two.
pub(super) fn of_population(world: &World, population: &[Controller]) -> Result<Measures, ValidationError> {
    let (mut footprints, mut distances) = (Vec::new(), Vec::new());
    for member in population.iter().step_by(population.len().div_ceil(MEMBERS).max(1)) {
        let footprint = Footprint::of(world, &traced(world, member, &world.test_trials(SEED), MEMBER_TRIALS)?);
        distances.extend(footprints.iter().filter_map(|other| footprint.distance(other)));
        footprints.push(footprint);
    }
    Ok((!distances.is_empty()).then(|| (OF_POPULATION.into(), Measure::Number(mean(&distances)))).into_iter().collect())
}

/// Where a controller spends its steps: a count for each of 8 x 8 parts of the arena and 4 headings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint(Vec<u32>);

impl Footprint {
    const SIDE: usize = 8;
    const HEADINGS: usize = 4;

    pub(super) fn of(world: &World, traces: &[Trace]) -> Self {
        let mut counts = vec![0; Self::SIDE * Self::SIDE * Self::HEADINGS];
        for trace in traces {
            let [x0, y0, x1, y1] = world.layouts[trace.layout].arena.bounds;
            let part = |share: f64| ((share * Self::SIDE as f64) as usize).min(Self::SIDE - 1);
            for [x, y, heading] in trace.steps.iter().map(|step| step.pose) {
                let place = part((x - x0) / (x1 - x0)) * Self::SIDE + part((y - y0) / (y1 - y0));
                // Each quarter is centred on an axis, along which walls tend to run.
                counts[place * Self::HEADINGS + ((heading + 405.0) / 90.0) as usize % Self::HEADINGS] += 1;
            }
        }
        Self(counts)
    }

    /// The share of its steps that one would have to spend elsewhere to match the other: 0 to 1.
    fn distance(&self, other: &Self) -> Option<f64> {
        let [own, others] = [self, other].map(|it| it.0.iter().copied().map(f64::from).sum::<f64>());
        let gaps = self.0.iter().zip(&other.0).map(|(&a, &b)| (f64::from(a) / own - f64::from(b) / others).abs());
        (own > 0.0 && others > 0.0).then(|| gaps.sum::<f64>() / 2.0)
    }
}
