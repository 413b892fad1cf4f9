//! Claims: statements about measures, written in the study file, and judged by its runs.

use super::measures::{check_known, check_number, is_label};
use super::{Measure, RunRecord, StudyDesign};
use glassbot_simulation::validation::{ValidationError, require};
use glassbot_statistics::{holm, mann_whitney, mean, median, sign_test};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

/// It either ranks some variants against others, or sets conditions that a run meets or does not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StudyClaim {
    pub says: String,
    /// Where it was made, such as a paper's section.
    pub source: String,
    /// A pattern of variants' names.
    pub of: String,
    pub measure: String,
    pub higher_than: Option<String>,
    pub lower_than: Option<String>,
    pub runs: Quantifier,
    pub above: Option<Bound>,
    pub below: Option<Bound>,
    pub at_least: Option<Bound>,
    pub at_most: Option<Bound>,
    pub is: Vec<String>,
    pub is_not: Vec<String>,
}

/// How many runs must meet the conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantifier {
    #[default]
    Most,
    Every,
    Some,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or the name of another measure")]
pub enum Bound {
    Number(f64),
    /// Another measure of the same run.
    Measure(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ClaimOutcome {
    #[serde(rename = "held")]
    Held,
    #[serde(rename = "not held")]
    NotHeld,
    #[serde(rename = "undecided")]
    Undecided,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClaimResult {
    pub claim: String,
    pub source: String,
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

/// `runs` holds each variant's records.
pub(super) fn judge(design: &StudyDesign, runs: &[Vec<RunRecord>]) -> Vec<ClaimResult> {
    let mut findings: Vec<ClaimResult> = design.claims.iter().map(|claim| claim.weigh(design, runs)).collect();
    let adjusted = holm(&findings.iter().filter_map(|finding| finding.p).collect::<Vec<_>>());
    for (finding, p) in findings.iter_mut().filter(|finding| finding.p.is_some()).zip(adjusted) {
        finding.p = Some(p);
        if p > design.level {
            finding.verdict = ClaimOutcome::Undecided;
        }
    }
    findings
}

/// One mean for each seed. Runs with one seed share their trials, so they do not count as independent.
fn by_seed(values: impl Iterator<Item = (u64, f64)>) -> Vec<f64> {
    let mut seeds: BTreeMap<u64, Vec<f64>> = BTreeMap::new();
    values.for_each(|(seed, value)| seeds.entry(seed).or_default().push(value));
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

/// Whether a value that compares so with a bound meets it.
type Accepts = fn(Ordering) -> bool;

impl StudyClaim {
    fn limits(&self) -> impl Iterator<Item = (&'static str, &Bound, Accepts)> {
        let kinds: [(_, _, Accepts); 4] = [
            ("above", &self.above, Ordering::is_gt),
            ("at_least", &self.at_least, Ordering::is_ge),
            ("below", &self.below, Ordering::is_lt),
            ("at_most", &self.at_most, Ordering::is_le),
        ];
        kinds.into_iter().filter_map(|(key, bound, accepts)| Some((key, bound.as_ref()?, accepts)))
    }

    fn rivals(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let rivals = [("higher_than", &self.higher_than), ("lower_than", &self.lower_than)];
        rivals.into_iter().filter_map(|(key, pattern)| Some((key, pattern.as_ref()?)))
    }

    fn word_lists(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        [("is", &self.is), ("is_not", &self.is_not)].into_iter().filter(|(_, words)| !words.is_empty())
    }

    fn is_met_by(&self, measures: &IndexMap<String, Measure>) -> Option<bool> {
        let value = measures.get(&self.measure)?;
        if let Measure::Label(label) = value {
            let is_in = |words: &[String]| words.iter().any(|word| word.eq_ignore_ascii_case(label));
            return Some((self.is.is_empty() || is_in(&self.is)) && !is_in(&self.is_not));
        }
        self.limits().try_fold(true, |so_far, (_, bound, accepts)| {
            let bound = match bound {
                Bound::Number(number) => *number,
                Bound::Measure(name) => measures.get(name)?.number()?,
            };
            Some(so_far & accepts(value.number()?.partial_cmp(&bound)?))
        })
    }

    /// The verdict that the runs lean toward, with a p-value that is not yet corrected.
    fn weigh(&self, design: &StudyDesign, runs: &[Vec<RunRecord>]) -> ClaimResult {
        let runs_of = |pattern: &str| design.matching(pattern).into_iter().flat_map(|index| &runs[index]);
        let sample = |pattern: &str| {
            by_seed(runs_of(pattern).filter_map(|run| Some((run.seed, run.measures.get(&self.measure)?.number()?))))
        };
        let (own, rivals) = (sample(&self.of), self.rivals().next().map(|(_, pattern)| sample(pattern)));
        let medians = [&own].into_iter().chain(&rivals).take_while(|it| !it.is_empty()).map(|it| median(it)).collect();
        let commonest = commonest_label(runs_of(&self.of).filter_map(|run| run.measures.get(&self.measure)));
        let (claim, source, test) = (self.says.clone(), self.source.clone(), self.test_in_words());
        let shares_a_seed = |pattern: &str| {
            let mut seeds = BTreeSet::new();
            runs_of(pattern).filter(|run| run.measures.contains_key(&self.measure)).any(|run| !seeds.insert(run.seed))
        };
        let averaged_by_seed = shares_a_seed(&self.of) || self.rivals().any(|(_, pattern)| shares_a_seed(pattern));
        let verdict = ClaimOutcome::Undecided;
        let unknown =
            ClaimResult { claim, source, verdict, test, medians, averaged_by_seed, commonest, met: None, p: None };
        if let Some(rivals) = rivals {
            if own.is_empty() || rivals.is_empty() {
                return unknown;
            }
            let ranks = mann_whitney(&own, &rivals);
            let verdict = ClaimOutcome::of((ranks.effect > 0.5) == self.higher_than.is_some());
            return ClaimResult { verdict, p: Some(ranks.p), ..unknown };
        }

        let answers: Vec<(u64, bool)> =
            runs_of(&self.of).filter_map(|run| Some((run.seed, self.is_met_by(&run.measures)?))).collect();
        let met = answers.iter().filter(|answer| answer.1).count();
        // A run that failed might have gone either way.
        let is_whole = !answers.is_empty() && runs_of(&self.of).all(|run| run.error.is_none());
        let (verdict, p) = match self.runs {
            Quantifier::Every if met < answers.len() || is_whole => (ClaimOutcome::of(met == answers.len()), None),
            Quantifier::Some if met > 0 || is_whole => (ClaimOutcome::of(met > 0), None),
            Quantifier::Most if !answers.is_empty() => {
                let shares = by_seed(answers.iter().map(|&(seed, is_met)| (seed, f64::from(is_met))));
                let count = |side| shares.iter().filter(|share| share.total_cmp(&0.5) == side).count() as u64;
                let (ayes, noes) = (count(Ordering::Greater), count(Ordering::Less));
                (ClaimOutcome::of(ayes > noes), Some(sign_test(ayes, noes)))
            }
            _ => (ClaimOutcome::Undecided, None),
        };
        ClaimResult { verdict, p, met: Some([met, answers.len()]), ..unknown }
    }

    fn test_in_words(&self) -> String {
        let Self { of, measure, .. } = self;
        if let Some((key, rivals)) = self.rivals().next() {
            return format!("{measure}: {of} {} {rivals}", key.replace('_', " "));
        }
        let limits = self.limits().map(|(key, bound, _)| match bound {
            Bound::Number(number) => (key, number.to_string()),
            Bound::Measure(name) => (key, name.clone()),
        });
        let conditions = limits.chain(self.word_lists().map(|(key, words)| (key, words.join(" or "))));
        let conditions: Vec<String> =
            conditions.map(|(key, what)| format!("{} {what}", key.replace('_', " "))).collect();
        let runs = match self.runs {
            Quantifier::Most => "most runs",
            Quantifier::Every => "every run",
            Quantifier::Some => "some runs",
        };
        format!("{measure} {}, in {runs} of {of}", conditions.join(" and "))
    }

    pub(super) fn check(&self, design: &StudyDesign, measures: &IndexSet<String>) -> Result<(), ValidationError> {
        for (key, text) in [("says", &self.says), ("of", &self.of), ("measure", &self.measure)] {
            require(!text.is_empty(), "", format_args!("the key `{key}` is missing"))?;
        }
        design.check_pattern("of", &self.of)?;
        let kinds = self.rivals().count() + self.limits().take(1).count() + self.word_lists().take(1).count();
        let choices = "a claim has one of `higher_than`; `lower_than`; limits (`above`, `below`, `at_least`, `at_most`); or words (`is`, `is_not`)";
        require(kinds == 1, "", choices)?;
        if let Some((key, _)) = self.word_lists().next() {
            check_known("measure", &self.measure, measures)?;
            return require(is_label(&self.measure), key, format_args!("`{}` is a number, not a word", self.measure));
        }
        check_number("measure", &self.measure, measures)?;
        for (key, pattern) in self.rivals() {
            design.check_pattern(key, pattern)?;
            let own = design.matching(&self.of);
            require(design.matching(pattern).iter().all(|it| !own.contains(it)), key, "a variant is on both sides")?;
            require(self.runs == Quantifier::Most, "runs", format_args!("does not go with `{key}`"))?;
        }
        self.limits().try_for_each(|(key, bound, _)| match bound {
            Bound::Number(number) => require(number.is_finite(), key, "must be a finite number"),
            Bound::Measure(name) => check_number(key, name, measures),
        })
    }
}
