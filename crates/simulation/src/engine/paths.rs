//! Records only where trials went, which is nearly as fast as running them.

use super::columns::{LAYOUT, STEPS, X, Y};
use super::outcome::{Outcome, Summary};
use super::run::Rollout;
use crate::validation::ValidationError;
use rayon::prelude::*;

/// The way that one trial took.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    /// Its place in [`crate::World::layouts`].
    pub layout: usize,
    /// The robot's centre, from its start to its end.
    pub points: Vec<[f32; 2]>,
    /// How it ended.
    pub outcome: Outcome,
}

/// What [`crate::summarise`] gives for `count` trials of a batch of one, and the path of each.
/// A path has a point for every `stride` steps.
pub fn paths(rollout: Rollout, count: u64, stride: u32) -> Result<(Summary, Vec<Path>), ValidationError> {
    let distinct = rollout.distinct_trials();
    let count = distinct.map_or(count, |distinct| distinct.min(count));
    let threads = rayon::current_num_threads() as u64;
    let share = |index: u64| {
        let range = count * index / threads..count * (index + 1) / threads;
        let mut paths = vec![Path::default(); (range.end - range.start) as usize];
        let outcomes = rollout.run_share(
            &range,
            0..paths.len(),
            Some(&mut |block, jobs| {
                for (lane, &job) in jobs.iter().enumerate() {
                    let value = |column| block.columns.get(column, lane);
                    let path = &mut paths[job];
                    if value(STEPS) as u32 == stride * path.points.len() as u32 {
                        path.layout = value(LAYOUT).to_bits() as usize;
                        path.points.push([value(X), value(Y)]);
                    }
                }
            }),
        )?;
        for (path, &outcome) in paths.iter_mut().zip(&outcomes.trials) {
            path.points.push(outcome.position);
            path.outcome = outcome;
        }
        Ok((outcomes, paths))
    };
    let shares: Vec<_> = (0..threads).into_par_iter().map(share).collect::<Result<_, ValidationError>>()?;

    let parts = rollout.world.part_names().map(|name| (name.to_string(), 0.0)).collect();
    let mut summary = Summary { is_sample: distinct.is_none(), parts, ..Summary::default() };
    let mut all = Vec::new();
    for (outcomes, paths) in shares {
        summary.add(&outcomes);
        all.extend(paths);
    }
    Ok((summary.into_means(), all))
}
