//! Studies: runs several variants of an experiment over many seeds, and compares them statistically.
//!
//! A [`Study`] splits into [`Job`]s that can run anywhere and in any order. Each run leaves a
//! [`RunRecord`], and [`Results`] is a function of the [`StudyDesign`] and those records alone.

mod behaviour;
mod claim_tests;
mod claims;
mod curves;
mod design;
mod diversity;
mod footprint;
mod job;
mod measures;
mod record;
mod results;
mod scale;
mod variant;
mod workers;

pub use claim_tests::{ClaimOutcome, ClaimResult};
pub use claims::{Bound, Quantifier, StudyClaim};
pub use curves::{Axis, CurvePoint};
pub use design::{FigurePlan, Listing, Show, StudyDesign};
pub use footprint::Footprint;
pub use job::Job;
pub use measures::{Measure, Measures};
pub use record::{FinishedRun, RunRecord};
pub use results::{Comparison, Results, VariantSummary};
pub use scale::scaled;
pub use variant::{ChampionSource, Variant};
pub use workers::run_jobs;

use glassbot_simulation::validation::{ValidationError, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Variants to run, and how to compare them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Study {
    /// What is compared and shown.
    pub design: StudyDesign,
    /// What to run for each of the design's variants, in the same order.
    pub variants: Vec<Arc<Variant>>,
}

/// One of `count` equal parts of a study's runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// All of the runs.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Shard `index` of `count`. Job arrays count from 0 or from 1, so shard `count` is shard 0.
    pub fn new(index: usize, count: usize) -> Result<Self, ValidationError> {
        require(count > 0 && index <= count, "shard", "must be I/N, with I from 1 to N")?;
        Ok(Self { index: index % count, count })
    }
}

impl std::str::FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let (index, count) = numbers.unwrap_or_default();
        Self::new(index, count).map_err(|fault| fault.message)
    }
}

impl Study {
    /// Refuses a design that names an unknown measure, variant or test.
    pub fn check(&self) -> Result<(), ValidationError> {
        let mut measures = indexmap::IndexSet::new();
        measures.extend(self.variants.iter().flat_map(|variant| variant.measure_names()));
        let tests: Vec<&str> =
            self.variants.iter().take(1).flat_map(|variant| variant.tests.keys()).map(String::as_str).collect();
        self.design.check(&measures, &tests)
    }

    /// The shard's runs for which `is_done(variant, seed)` is false, as jobs for this many workers.
    pub fn jobs(&self, shard: Shard, workers: usize, is_done: impl Fn(usize, u64) -> bool) -> Vec<Job> {
        let mut jobs = Vec::new();
        let mut number = 0;
        for (index, (listing, variant)) in self.design.variants.iter().zip(&self.variants).enumerate() {
            let is_pending = |&seed: &u64| {
                number += 1;
                number % shard.count == shard.index && !is_done(index, seed)
            };
            let seeds: Vec<u64> = listing.seeds.iter().copied().filter(is_pending).collect();
            let groups = seeds.len().div_ceil(variant.runs_side_by_side()).max(workers).max(1);
            let job = |seeds: &[u64]| Job { variant: variant.clone(), seeds: seeds.into() };
            jobs.extend(seeds.chunks(seeds.len().div_ceil(groups).max(1)).map(job));
        }
        // The largest first, so that no worker is left with one of them at the end.
        jobs.sort_by_key(|job| std::cmp::Reverse(job.seeds.len()));
        jobs
    }
}
