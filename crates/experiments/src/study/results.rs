//! A study's statistics: medians with bootstrap intervals, and pairwise Mann-Whitney tests with Holm's correction.

use super::claim_tests::{ClaimResult, test_claims};
use super::design::StudyDesign;
use super::diversity;
use super::measures::Measure;
use super::record::RunRecord;
use glassbot_statistics::{Estimate, RankTest, bootstrap, holm, mann_whitney, median};
use indexmap::IndexMap;
use serde::Serialize;

/// The statistics of a study.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Results {
    /// A summary of each variant, in the design's order.
    pub variants: Vec<VariantSummary>,
    /// One for each measure and each pair of variants that the design compares.
    pub comparisons: Vec<Comparison>,
    /// The test of each of the design's claims.
    pub claims: Vec<ClaimResult>,
    /// Each variant's records, in the order of its seeds.
    #[serde(skip)]
    pub runs: Vec<Vec<RunRecord>>,
}

/// The medians of one variant's runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VariantSummary {
    /// The variant's name.
    pub name: String,
    /// The number of runs that did not fail.
    pub runs: usize,
    /// The number that failed.
    pub failed: usize,
    /// The median number of evaluations that training took.
    pub evaluations: Option<f64>,
    /// The median number of simulated steps that it took.
    pub steps: Option<f64>,
    /// Each measure's median, with its bootstrap interval. Infinity, or null in JSON, means never.
    pub medians: IndexMap<String, Estimate>,
    /// For each of the study's named tests, the medians of [`Self::TEST_MEASURES`].
    pub tests: IndexMap<String, IndexMap<String, Estimate>>,
}

impl VariantSummary {
    /// What is summarised of every named test, whatever the study's `measures` are.
    pub const TEST_MEASURES: [&str; 3] = ["score", "success_rate", "crash_rate"];
}

/// A Mann-Whitney U test of two variants on one measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The measure's name.
    pub measure: String,
    /// The first variant's name.
    pub first: String,
    /// The second's, which is the baseline if there is one.
    pub second: String,
    /// The U statistic of `first`.
    pub u: f64,
    /// The chance that a run of `first` has a higher value than a run of `second`. A tie counts half.
    pub effect: f64,
    /// The two-sided p-value, before correction.
    pub p: f64,
    /// After Holm's correction over all of the study's comparisons.
    pub p_holm: f64,
    /// Whether `p_holm` is at most the significance level.
    pub differs: bool,
}

fn sample(runs: &[RunRecord], measure: &str) -> Vec<f64> {
    runs.iter().filter_map(|run| run.measures.get(measure)?.number()).collect()
}

impl Results {
    /// `runs` holds each variant's records, in the order of its seeds.
    pub fn new(design: &StudyDesign, mut runs: Vec<Vec<RunRecord>>) -> Self {
        for of_variant in &mut runs {
            diversity::add_of_champions(of_variant);
        }
        let variants =
            design.variants.iter().zip(&runs).map(|(listing, runs)| summarise(design, &listing.name, runs)).collect();
        Self { variants, comparisons: compare(design, &runs), claims: test_claims(design, &runs), runs }
    }

    /// The runs that ended in an error.
    pub fn failures(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.iter().flatten().filter(|run| run.error.is_some())
    }

    /// The finished runs of some variants, each with its variant's position, from the lowest test score to the highest.
    pub fn ranked(&self, variants: &[usize]) -> Vec<(usize, &RunRecord)> {
        let score = |run: &RunRecord| run.measures.get("score").and_then(Measure::number);
        let runs = variants.iter().flat_map(|&index| self.runs[index].iter().map(move |run| (index, run)));
        let mut scored: Vec<_> = runs.filter_map(|(index, run)| Some((score(run)?, (index, run)))).collect();
        scored.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        scored.into_iter().map(|(_, run)| run).collect()
    }
}

fn summarise(design: &StudyDesign, name: &str, runs: &[RunRecord]) -> VariantSummary {
    let sample = |measure: &str| Some(sample(runs, measure)).filter(|sample| !sample.is_empty());
    let median_of = |measure: &str| Some(bootstrap(&sample(measure)?, median, 1.0 - design.level));
    let estimate = |measure: &String| Some((measure.clone(), median_of(measure)?));
    let measured = runs.iter().find(|run| run.error.is_none()).into_iter().flat_map(|run| run.measures.keys());
    let tests = measured.filter_map(|measure| measure.strip_suffix(".success_rate")).map(|test| {
        let estimate = |measure: &&str| Some((measure.to_string(), median_of(&format!("{test}.{measure}"))?));
        (test.to_string(), VariantSummary::TEST_MEASURES.iter().filter_map(estimate).collect())
    });
    let failed = runs.iter().filter(|run| run.error.is_some()).count();
    VariantSummary {
        name: name.into(),
        runs: runs.len() - failed,
        failed,
        evaluations: sample("evaluations").map(|sample| median(&sample)),
        steps: sample("steps").map(|sample| median(&sample)),
        medians: design.measures.iter().filter_map(estimate).collect(),
        tests: tests.collect(),
    }
}

fn compare(design: &StudyDesign, runs: &[Vec<RunRecord>]) -> Vec<Comparison> {
    let pairs = design.pairs();
    let mut comparisons = Vec::new();
    for measure in &design.measures {
        let samples: Vec<Vec<f64>> = runs.iter().map(|runs| sample(runs, measure)).collect();
        let has_samples = |pair: &&[usize; 2]| pair.iter().all(|&index| !samples[index].is_empty());
        for &[a, b] in pairs.iter().filter(has_samples).filter(|&&pair| design.are_comparable(pair, measure)) {
            let RankTest { u, effect, p } = mann_whitney(&samples[a], &samples[b]);
            let [first, second] = [a, b].map(|index| design.variants[index].name.clone());
            comparisons.push(Comparison {
                measure: measure.clone(),
                first,
                second,
                u,
                effect,
                p,
                p_holm: p,
                differs: false,
            });
        }
    }
    let adjusted = holm(&comparisons.iter().map(|comparison| comparison.p).collect::<Vec<_>>());
    for (comparison, p_holm) in comparisons.iter_mut().zip(adjusted) {
        comparison.p_holm = p_holm;
        comparison.differs = p_holm <= design.level;
    }
    comparisons
}
