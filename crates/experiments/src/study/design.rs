//! What a study compares and shows. None of it changes a run.

use super::measures::{check_known, check_number};
use super::{Axis, StudyClaim};
use glassbot_simulation::validation::{ValidationError, at_most, each, require, unknown, within};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

const MAX_COMPARISONS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyDesign {
    pub name: String,
    pub about: String,
    pub variants: Vec<Listing>,
    /// Whether every trained variant has the same budget, and that of evaluations or steps.
    pub has_equal_budgets: bool,
    /// Whether the variants of each group are scored by the same formulas.
    pub has_equal_scores: bool,
    /// The measures that are summarised and compared.
    pub measures: Vec<String>,
    /// The chance of a false finding that is accepted. Intervals have a confidence of 1 minus this.
    pub level: f64,
    /// Patterns of names. Variants are compared only within a group.
    pub groups: Vec<String>,
    /// A pattern. If it is given, only pairs with one such variant are compared.
    pub baseline: Option<String>,
    pub claims: Vec<StudyClaim>,
    pub figures: Vec<FigurePlan>,
    /// What learning curves run along, unless a figure says otherwise.
    pub axis: Axis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub name: String,
    /// Its value for each key of the grid that it came from.
    pub grid: IndexMap<String, String>,
    pub seeds: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FigurePlan {
    pub title: String,
    pub show: Show,
    /// A pattern of names.
    pub of: String,
    /// For curves.
    pub along: Option<Axis>,
    /// For paths: one of the study's tests, in place of the task's own.
    pub test: Option<String>,
    /// How many paths or runs to show for each variant.
    pub count: usize,
    /// For runs: the columns, in place of the study's measures.
    pub measures: Vec<String>,
    /// For paths: draw only trials that failed.
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Show {
    Curves,
    /// Trials of each variant's median champion.
    Paths,
    /// The explanation of the best champion.
    Best,
    /// A row for each of the first runs.
    Runs,
}

impl Default for FigurePlan {
    fn default() -> Self {
        let (title, of, measures) = (String::new(), "*".into(), Vec::new());
        Self { title, show: Show::Curves, of, along: None, test: None, count: 1, measures, failed: false }
    }
}

/// Whether a name fits a pattern, in which `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let pieces: Vec<&str> = pattern.split('*').collect();
    let [first, middle @ .., last] = &pieces[..] else { return pattern == name };
    let between = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.iter().fold(between, |rest, piece| Some(rest?.split_once(piece)?.1)).is_some()
}

impl StudyDesign {
    /// The positions of the variants that a pattern names.
    pub fn matching(&self, pattern: &str) -> Vec<usize> {
        (0..self.variants.len()).filter(|&index| fits(pattern, &self.variants[index].name)).collect()
    }

    pub fn run_count(&self) -> usize {
        self.variants.iter().map(|variant| variant.seeds.len()).sum()
    }

    /// The pairs of variants to compare. A baseline stands second.
    pub(super) fn pairs(&self) -> IndexSet<[usize; 2]> {
        let is_baseline = |variant: &Listing| Some(fits(self.baseline.as_ref()?, &variant.name));
        let is_baseline: Vec<Option<bool>> = self.variants.iter().map(is_baseline).collect();
        let is_pair = |&[a, b]: &[usize; 2]| match (is_baseline[a], is_baseline[b]) {
            (Some(first), Some(second)) => second && !first,
            _ => a < b,
        };
        let mut pairs = IndexSet::new();
        for group in self.groups.iter().map(|pattern| self.matching(pattern)) {
            pairs.extend(group.iter().flat_map(|&a| group.iter().map(move |&b| [a, b])).filter(is_pair));
        }
        pairs
    }

    pub(super) fn check_pattern(&self, key: &str, pattern: &str) -> Result<(), ValidationError> {
        let names = self.variants.iter().map(|variant| &variant.name);
        match self.matching(pattern).is_empty() {
            true => Err(ValidationError::new(key, unknown("variant", pattern, names))),
            false => Ok(()),
        }
    }

    /// The checks that need no knowledge of the variants' tasks.
    pub fn check_by_itself(&self) -> Result<(), ValidationError> {
        within("level", self.level, 0.001..=0.5)?;
        let lists = [self.measures.len(), self.groups.len(), self.claims.len(), self.figures.len()];
        let mut lists = ["measures", "groups", "claims", "figures"].into_iter().zip(lists);
        lists.try_for_each(|(key, count)| at_most(key, count, 100))?;
        require(!self.measures.is_empty(), "measures", "name at least one")?;
        require(
            self.measures.iter().collect::<IndexSet<_>>().len() == self.measures.len(),
            "measures",
            "one is named twice",
        )?;
        each("groups", &self.groups, |pattern| self.check_pattern("", pattern))?;
        self.baseline.iter().try_for_each(|pattern| self.check_pattern("baseline", pattern))?;
        each("figures", &self.figures, |it| self.check_pattern("of", &it.of).and(within("count", it.count, 1..=100)))?;
        let count = self.pairs().len() * self.measures.len();
        let advice = "name a `baseline` or smaller `groups`";
        let message = format_args!("the study has {count} comparisons, and the limit is {MAX_COMPARISONS}; {advice}");
        require(count <= MAX_COMPARISONS, "groups", message)
    }

    pub(super) fn check(&self, measures: &IndexSet<String>, tests: &[&str]) -> Result<(), ValidationError> {
        self.check_by_itself()?;
        each("measures", &self.measures, |name| check_number("", name, measures))?;
        each("claims", &self.claims, |claim| claim.check(self, measures))?;
        each("figures", &self.figures, |figure| {
            each("measures", &figure.measures, |name| check_known("", name, measures))?;
            let stranger = figure.test.as_deref().filter(|test| !tests.contains(test));
            stranger.map_or(Ok(()), |test| Err(ValidationError::new("test", unknown("test", test, tests))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["X1 Rand F1", "*", "X* F1", "*Rand*", "X*R*F*", "X1 Rand F1*"] {
            assert!(fits(pattern, "X1 Rand F1"), "{pattern}");
        }
        for pattern in ["", "X1", "* F2", "*F*R*", "X1 Rand F1*1"] {
            assert!(!fits(pattern, "X1 Rand F1"), "{pattern}");
        }
    }
}
