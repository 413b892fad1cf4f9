//! The claims of a study file: statements about measures, which the study's runs test.

use super::measures::{Measure, Measures};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// A hypothesis. It either ranks some variants against others, or sets conditions that each run meets or does not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct StudyClaim {
    /// The claim in words.
    pub says: String,
    /// Where it was made, such as a paper's section.
    pub source: String,
    /// A pattern of variants' names.
    pub of: String,
    /// The name of the measure that it is about.
    pub measure: String,
    /// A pattern of the variants whose measure is claimed to be lower.
    pub higher_than: Option<String>,
    /// A pattern of the variants whose measure is claimed to be higher.
    pub lower_than: Option<String>,
    /// How many runs must meet the conditions.
    pub runs: Quantifier,
    /// The measure must be greater than this.
    pub above: Option<Bound>,
    /// The measure must be less than this.
    pub below: Option<Bound>,
    /// The measure must be this or greater.
    pub at_least: Option<Bound>,
    /// The measure must be this or less.
    pub at_most: Option<Bound>,
    /// The measure must be one of these labels, if any are given.
    pub is: Vec<String>,
    /// The measure must be none of these labels.
    pub is_not: Vec<String>,
}

/// How many runs must meet the conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quantifier {
    /// More than half, by a sign test over seeds.
    #[default]
    Most,
    /// All of them.
    Every,
    /// At least one.
    Some,
}

/// What a measure is compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or the name of another measure")]
pub enum Bound {
    /// A constant.
    Number(f64),
    /// Another measure of the same run.
    Measure(String),
}

/// Whether a value that compares so with a bound meets it.
pub(super) type Accepts = fn(Ordering) -> bool;

impl StudyClaim {
    pub(super) fn limits(&self) -> impl Iterator<Item = (&'static str, &Bound, Accepts)> {
        let kinds: [(_, _, Accepts); 4] = [
            ("above", &self.above, Ordering::is_gt),
            ("at_least", &self.at_least, Ordering::is_ge),
            ("below", &self.below, Ordering::is_lt),
            ("at_most", &self.at_most, Ordering::is_le),
        ];
        kinds.into_iter().filter_map(|(key, bound, accepts)| Some((key, bound.as_ref()?, accepts)))
    }

    pub(super) fn rivals(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let rivals = [("higher_than", &self.higher_than), ("lower_than", &self.lower_than)];
        rivals.into_iter().filter_map(|(key, pattern)| Some((key, pattern.as_ref()?)))
    }

    pub(super) fn word_lists(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        [("is", &self.is), ("is_not", &self.is_not)].into_iter().filter(|(_, words)| !words.is_empty())
    }

    /// Whether a run meets the conditions. None if it lacks a measure that they need.
    pub(super) fn is_met_by(&self, measures: &Measures) -> Option<bool> {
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

    pub(super) fn test_in_words(&self) -> String {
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
}
