//! Hypothesis tests of a study's claims: Mann-Whitney for rankings and the sign test for "most runs", with Holm's
//! correction over all claims.

use super::claims::{Quantifier, StudyClaim};
use super::design::StudyDesign;
use super::measures::Measure;
use super::record::RunRecord;
use glassbot_statistics::{holm, mann_whitney, mean, median, sign_test};
use serde::Serialize;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// Whether the runs bear a claim out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ClaimOutcome {
    /// They support it.
    #[serde(rename = "held")]
    Held,
    /// They contradict it.
    #[serde(rename = "not held")]
    NotHeld,
    /// The test is not significant, or runs are missing.
    #[serde(rename = "undecided")]
    Undecided,
}

/// The test of one claim.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClaimResult {
    /// The claim in words.
    pub claim: String,
    /// Where it was made.
    pub source: String,
    /// Whether it held.
    pub verdict: ClaimOutcome,
    /// What was tested, in words.
    pub test: String,
    /// The measure's median in the claim's variants, then in their rivals if there are any.
    pub medians: Vec<f64>,
    /// Whether several variants share a seed. Their runs are then averaged, and `medians` are of those means.
    pub averaged_by_seed: bool,
    /// If the measure is a word, the one that most runs have.
    pub commonest: Option<String>,
    /// How many runs met the conditions, and how many had the measure.
    pub met: Option<[usize; 2]>,
    /// After Holm's correction over the study's claims. `every` and `some` need no test.
    pub p: Option<f64>,
}

impl ClaimOutcome {
    /// Its name in tables and JSON.
    pub fn words(self) -> &'static str {
        match self {
            Self::Held => "held",
            Self::NotHeld => "not held",
            Self::Undecided => "undecided",
        }
    }

    fn of(holds: bool) -> Self {
        if holds { Self::Held } else { Self::NotHeld }
    }
}

/// Tests each of the design's claims. `runs` holds each variant's records.
pub(super) fn test_claims(design: &StudyDesign, runs: &[Vec<RunRecord>]) -> Vec<ClaimResult> {
    let mut results: Vec<ClaimResult> = design.claims.iter().map(|claim| claim.test(design, runs)).collect();
    let adjusted = holm(&results.iter().filter_map(|result| result.p).collect::<Vec<_>>());
    for (result, p) in results.iter_mut().filter(|result| result.p.is_some()).zip(adjusted) {
        result.p = Some(p);
        if p > design.level {
            result.verdict = ClaimOutcome::Undecided;
        }
    }
    results
}

/// One mean for each seed. Runs with one seed share their trials, so they do not count as independent.
fn means_by_seed(values: impl Iterator<Item = (u64, f64)>) -> Vec<f64> {
    let mut seeds: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
    for (seed, value) in values {
        seeds.entry(seed).or_default().push(value);
    }
    seeds.values().map(|values| mean(values)).collect()
}

fn commonest_label<'a>(measures: impl Iterator<Item = &'a Measure>) -> Option<String> {
    let mut counts: BTreeMap<&String, usize> = BTreeMap::new();
    for measure in measures {
        if let Measure::Label(label) = measure {
            *counts.entry(label).or_default() += 1;
        }
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(label, _)| label.clone())
}

impl StudyClaim {
    /// The claim's result before Holm's correction, with the verdict that the runs lean toward.
    fn test(&self, design: &StudyDesign, runs: &[Vec<RunRecord>]) -> ClaimResult {
        let runs_of = |pattern: &str| design.matching(pattern).into_iter().flat_map(|index| &runs[index]);
        let sample = |pattern: &str| {
            means_by_seed(
                runs_of(pattern).filter_map(|run| Some((run.seed, run.measures.get(&self.measure)?.number()?))),
            )
        };
        let own = sample(&self.of);
        let rivals = self.rivals().next().map(|(_, pattern)| sample(pattern));
        let medians = [&own]
            .into_iter()
            .chain(&rivals)
            .take_while(|sample| !sample.is_empty())
            .map(|sample| median(sample))
            .collect();
        let commonest = commonest_label(runs_of(&self.of).filter_map(|run| run.measures.get(&self.measure)));
        let claim = self.says.clone();
        let source = self.source.clone();
        let test = self.test_in_words();
        let shares_a_seed = |pattern: &str| {
            let mut seeds = BTreeSet::new();
            runs_of(pattern).filter(|run| run.measures.contains_key(&self.measure)).any(|run| !seeds.insert(run.seed))
        };
        let averaged_by_seed = shares_a_seed(&self.of) || self.rivals().any(|(_, pattern)| shares_a_seed(pattern));
        let verdict = ClaimOutcome::Undecided;
        let undecided =
            ClaimResult { claim, source, verdict, test, medians, averaged_by_seed, commonest, met: None, p: None };
        if let Some(rivals) = rivals {
            if own.is_empty() || rivals.is_empty() {
                return undecided;
            }
            let ranks = mann_whitney(&own, &rivals);
            let verdict = ClaimOutcome::of((ranks.effect > 0.5) == self.higher_than.is_some());
            return ClaimResult { verdict, p: Some(ranks.p), ..undecided };
        }

        let answers: Vec<(u64, bool)> =
            runs_of(&self.of).filter_map(|run| Some((run.seed, self.is_met_by(&run.measures)?))).collect();
        let met = answers.iter().filter(|&&(_, is_met)| is_met).count();
        // A run that failed might have gone either way.
        let is_complete = !answers.is_empty() && runs_of(&self.of).all(|run| run.error.is_none());
        let (verdict, p) = match self.runs {
            Quantifier::Every if met < answers.len() || is_complete => (ClaimOutcome::of(met == answers.len()), None),
            Quantifier::Some if met > 0 || is_complete => (ClaimOutcome::of(met > 0), None),
            Quantifier::Most if !answers.is_empty() => {
                let shares = means_by_seed(answers.iter().map(|&(seed, is_met)| (seed, f64::from(is_met))));
                let count = |side| shares.iter().filter(|share| share.total_cmp(&0.5) == side).count() as u64;
                let seeds_for = count(Ordering::Greater);
                let seeds_against = count(Ordering::Less);
                (ClaimOutcome::of(seeds_for > seeds_against), Some(sign_test(seeds_for, seeds_against)))
            }
            _ => (ClaimOutcome::Undecided, None),
        };
        ClaimResult { verdict, p, met: Some([met, answers.len()]), ..undecided }
    }
}
