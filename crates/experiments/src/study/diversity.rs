//! Behavioural diversity: how differently controllers drive from the same starts.

use super::behaviour::{SEED, traced};
use super::footprint::Footprint;
use super::measures::{CHAMPION_DIVERSITY, Measure, Measures, POPULATION_DIVERSITY};
use super::record::RunRecord;
use glassbot_controllers::Controller;
use glassbot_simulation::{ValidationError, World};
use glassbot_statistics::mean;

/// A population is measured on about this many members, evenly spaced in rank, on this many trials.
const MEMBERS: usize = 10;
const MEMBER_TRIALS: u64 = 5;

/// Gives every second run the distance from its champion to that of the run before. Each champion
/// is in one pair only, so the distances are independent, as a rank test needs.
pub(super) fn add_of_champions(runs: &mut [RunRecord]) {
    for [first, second] in runs.as_chunks_mut().0 {
        if let Some(distance) = first.footprint.distance(&second.footprint) {
            second.measures.insert(CHAMPION_DIVERSITY.into(), Measure::Number(distance));
        }
    }
}

/// The mean distance between two members, if there are two.
pub(super) fn of_population(world: &World, population: &[Controller]) -> Result<Measures, ValidationError> {
    let mut footprints = Vec::new();
    let mut distances = Vec::new();
    for member in population.iter().step_by(population.len().div_ceil(MEMBERS).max(1)) {
        let footprint = Footprint::of(world, &traced(world, member, &world.test_trials(SEED), MEMBER_TRIALS)?);
        distances.extend(footprints.iter().filter_map(|other| footprint.distance(other)));
        footprints.push(footprint);
    }
    let mut measures = Measures::new();
    if !distances.is_empty() {
        measures.insert(POPULATION_DIVERSITY.into(), Measure::Number(mean(&distances)));
    }
    Ok(measures)
}
