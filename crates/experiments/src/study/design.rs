//! What a study compares and shows. None of it changes a run.

use super::claims::{Bound, Quantifier, StudyClaim};
use super::curves::Axis;
use super::measures::{check_known, check_number, is_label};
use glassbot_simulation::validation::{ValidationError, at_most, each, require, unknown, within};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

const MAX_COMPARISONS: usize = 20_000;

/// The analysis plan of a study: its variants, measures, comparisons, claims and figures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudyDesign {
    /// The study's name.
    pub name: String,
    /// A description for its report.
    pub about: String,
    /// Each variant's name and seeds.
    pub variants: Vec<Listing>,
    /// Whether every trained variant has the same budget, and that of evaluations or steps.
    pub has_equal_budgets: bool,
    /// Whether the variants of each group are scored by the same formulas.
    pub has_equal_scores: bool,
    /// The measures that are summarised and compared.
    pub measures: Vec<String>,
    /// The significance level. Intervals have a confidence of 1 minus this.
    pub level: f64,
    /// Patterns of names. Variants are compared only within a group.
    pub groups: Vec<String>,
    /// A pattern. If it is given, only pairs with one such variant are compared.
    pub baseline: Option<String>,
    /// The hypotheses to test.
    pub claims: Vec<StudyClaim>,
    /// The figures of its report.
    pub figures: Vec<FigurePlan>,
    /// What learning curves run along, unless a figure says otherwise.
    pub axis: Axis,
}

/// A variant as the design lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// The variant's name.
    pub name: String,
    /// Its value for each key of the grid that it came from.
    pub grid: IndexMap<String, String>,
    /// One run for each.
    pub seeds: Vec<u64>,
    /// For each measure that is a score, the position of the first variant with the same formulas for it.
    #[serde(default)]
    pub scored_like: IndexMap<String, usize>,
}

/// One figure of a study's report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct FigurePlan {
    /// Its heading.
    pub title: String,
    /// What it shows.
    pub show: Show,
    /// A pattern of names.
    pub of: String,
    /// For curves: the axis, in place of the study's.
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

/// The kinds of figure.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Show {
    /// Learning curves.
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
        Self {
            title: String::new(),
            show: Show::Curves,
            of: "*".into(),
            along: None,
            test: None,
            count: 1,
            measures: Vec::new(),
            failed: false,
        }
    }
}

/// A pattern of names, in which `*` stands for any text. NUL takes the place of the wildcard for one character,
/// so that `?` stays literal.
type NamePattern = WildMatchPattern<'*', '\0'>;

impl StudyDesign {
    /// The positions of the variants that a pattern names.
    pub fn matching(&self, pattern: &str) -> Vec<usize> {
        let pattern = NamePattern::new(pattern);
        (0..self.variants.len()).filter(|&index| pattern.matches(&self.variants[index].name)).collect()
    }

    /// The number of runs, over all variants.
    pub fn run_count(&self) -> usize {
        self.variants.iter().map(|variant| variant.seeds.len()).sum()
    }

    /// The pairs of variants to compare. A baseline stands second.
    pub(super) fn pairs(&self) -> IndexSet<[usize; 2]> {
        let baseline = self.baseline.as_deref().map(NamePattern::new);
        let is_baseline = |variant: &Listing| Some(baseline.as_ref()?.matches(&variant.name));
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

    /// Whether two variants' values of a measure mean the same. Scores from different formulas do not.
    pub(super) fn are_comparable(&self, [a, b]: [usize; 2], measure: &str) -> bool {
        self.variants[a].scored_like.get(measure) == self.variants[b].scored_like.get(measure)
    }

    /// The names of the pairs of variants that are not compared on one of the study's measures.
    pub fn incomparable_pairs(&self) -> Vec<[&str; 2]> {
        let differs = |&pair: &[usize; 2]| self.measures.iter().any(|measure| !self.are_comparable(pair, measure));
        self.pairs()
            .into_iter()
            .filter(differs)
            .map(|pair| pair.map(|index| self.variants[index].name.as_str()))
            .collect()
    }

    pub(super) fn check_pattern(&self, key: &str, pattern: &str) -> Result<(), ValidationError> {
        let names = self.variants.iter().map(|variant| &variant.name);
        if self.matching(pattern).is_empty() {
            return Err(ValidationError::new(key, unknown("variant", pattern, names)));
        }
        Ok(())
    }

    /// The checks that need no knowledge of the variants' tasks.
    pub fn check_by_itself(&self) -> Result<(), ValidationError> {
        within("level", self.level, 0.001..=0.5)?;
        let lists = [self.measures.len(), self.groups.len(), self.claims.len(), self.figures.len()];
        for (key, count) in ["measures", "groups", "claims", "figures"].into_iter().zip(lists) {
            at_most(key, count, 100)?;
        }
        require(!self.measures.is_empty(), "measures", "name at least one")?;
        require(
            self.measures.iter().collect::<IndexSet<_>>().len() == self.measures.len(),
            "measures",
            "one is named twice",
        )?;
        each("groups", &self.groups, |pattern| self.check_pattern("", pattern))?;
        if let Some(pattern) = &self.baseline {
            self.check_pattern("baseline", pattern)?;
        }
        each("figures", &self.figures, |figure| {
            self.check_pattern("of", &figure.of).and(within("count", figure.count, 1..=100))
        })?;
        let count = self.pairs().len() * self.measures.len();
        let advice = "name a `baseline` or smaller `groups`";
        let message = format_args!("the study has {count} comparisons, and the limit is {MAX_COMPARISONS}; {advice}");
        require(count <= MAX_COMPARISONS, "groups", message)
    }

    pub(super) fn check(&self, measures: &IndexSet<String>, tests: &[&str]) -> Result<(), ValidationError> {
        self.check_by_itself()?;
        each("measures", &self.measures, |name| check_number("", name, measures))?;
        each("claims", &self.claims, |claim| self.check_claim(claim, measures))?;
        each("figures", &self.figures, |figure| {
            each("measures", &figure.measures, |name| check_known("", name, measures))?;
            let unknown_test = figure.test.as_deref().filter(|test| !tests.contains(test));
            unknown_test.map_or(Ok(()), |test| Err(ValidationError::new("test", unknown("test", test, tests))))
        })
    }

    fn check_claim(&self, claim: &StudyClaim, measures: &IndexSet<String>) -> Result<(), ValidationError> {
        for (key, text) in [("says", &claim.says), ("of", &claim.of), ("measure", &claim.measure)] {
            require(!text.is_empty(), "", format_args!("the key `{key}` is missing"))?;
        }
        self.check_pattern("of", &claim.of)?;
        let kinds = claim.rivals().count() + claim.limits().take(1).count() + claim.word_lists().take(1).count();
        let choices = "a claim has one of `higher_than`; `lower_than`; limits (`above`, `below`, `at_least`, `at_most`); or words (`is`, `is_not`)";
        require(kinds == 1, "", choices)?;
        if let Some((key, _)) = claim.word_lists().next() {
            check_known("measure", &claim.measure, measures)?;
            return require(is_label(&claim.measure), key, format_args!("`{}` is a number, not a word", claim.measure));
        }
        check_number("measure", &claim.measure, measures)?;
        for (key, pattern) in claim.rivals() {
            self.check_pattern(key, pattern)?;
            let own = self.matching(&claim.of);
            require(
                self.matching(pattern).iter().all(|variant| !own.contains(variant)),
                key,
                "a variant is on both sides",
            )?;
            require(claim.runs == Quantifier::Most, "runs", format_args!("does not go with `{key}`"))?;
        }
        claim.limits().try_for_each(|(key, bound, _)| match bound {
            Bound::Number(number) => require(number.is_finite(), key, "must be a finite number"),
            Bound::Measure(name) => check_number(key, name, measures),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::NamePattern;

    fn fits(pattern: &str, name: &str) -> bool {
        NamePattern::new(pattern).matches(name)
    }

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["X1 Rand F1", "*", "X* F1", "*Rand*", "X*R*F*", "X1 Rand F1*"] {
            assert!(fits(pattern, "X1 Rand F1"), "{pattern}");
        }
        assert!(fits("why?*", "why? no"));
        for pattern in ["", "X1", "* F2", "*F*R*", "X1 Rand F1*1", "X? Rand F1"] {
            assert!(!fits(pattern, "X1 Rand F1"), "{pattern}");
        }
    }
}
