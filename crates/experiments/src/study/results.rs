//! From the records of runs to medians, comparisons and verdicts.

use super::{ClaimResult, Measure, RunRecord, StudyDesign, claims, diversity};
use glassbot_statistics::{Estimate, bootstrap, holm, mann_whitney, median};
use indexmap::IndexMap;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Results {
    pub variants: Vec<VariantSummary>,
    pub comparisons: Vec<Comparison>,
    pub claims: Vec<ClaimResult>,
    /// Each variant's records, in the order of its seeds.
    #[serde(skip)]
    pub runs: Vec<Vec<RunRecord>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VariantSummary {
    pub name: String,
    /// Those that did not fail.
    pub runs: usize,
    pub failed: usize,
    /// The medians of what training spent.
    pub evaluations: Option<f64>,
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

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    pub measure: String,
    pub first: String,
    pub second: String,
    pub u: f64,
    /// The chance that a run of `first` has a higher value than a run of `second`. A tie counts half.
    pub effect: f64,
    pub p: f64,
    /// After Holm's correction over all of the study's comparisons.
    pub p_holm: f64,
    pub differs: bool,
}

fn sample(runs: &[RunRecord], measure: &str) -> Vec<f64> {
    runs.iter().filter_map(|run| run.measures.get(measure)?.number()).collect()
}

impl Results {
    /// `runs` holds each variant's records, in the order of its seeds.
    pub fn new(design: &StudyDesign, mut runs: Vec<Vec<RunRecord>>) -> Self {
        runs.iter_mut().for_each(|runs| diversity::add_of_champions(runs));
        let variants = design.variants.iter().zip(&runs).map(|(it, runs)| summarise(design, &it.name, runs)).collect();
        Self { variants, comparisons: compare(design, &runs), claims: claims::judge(design, &runs), runs }
    }

    pub fn failures(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.iter().flatten().filter(|run| run.error.is_some())
    }

    /// The finished runs of some variants, each with its variant's position, from the lowest test score to the highest.
    pub fn ranked(&self, variants: &[usize]) -> Vec<(usize, &RunRecord)> {
        let score = |run: &RunRecord| run.measures.get("score").and_then(Measure::number);
        let runs = variants.iter().flat_map(|&index| self.runs[index].iter().map(move |run| (index, run)));
        let mut scored: Vec<_> = runs.filter_map(|(index, run)| Some((score(run)?, (index, run)))).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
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
    let (pairs, mut comparisons) = (design.pairs(), Vec::new());
    for measure in &design.measures {
        let samples: Vec<Vec<f64>> = runs.iter().map(|runs| sample(runs, measure)).collect();
        for &[a, b] in pairs.iter().filter(|pair| pair.iter().all(|&index| !samples[index].is_empty())) {
            let (test, [first, second]) =
                (mann_whitney(&samples[a], &samples[b]), [a, b].map(|index| design.variants[index].name.clone()));
            let (u, effect, p) = (test.u, test.effect, test.p);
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
        (comparison.p_holm, comparison.differs) = (p_holm, p_holm <= design.level);
    }
    comparisons
}
