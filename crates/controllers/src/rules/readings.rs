//! Sets of an input's scaled readings, and conditions as unions of clauses over such sets.

pub use crate::levels::{HIGHEST, LOWEST};
use std::collections::BTreeMap;

/// A timer never gets to this many steps.
pub const NEVER: u32 = u16::MAX as u32 + 1;

/// Ranges of scaled readings, each from its first number up to but not including its second. They rise, and are apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readings(pub Vec<[i32; 2]>);

impl Readings {
    pub fn all() -> Self {
        Self::between(LOWEST, HIGHEST)
    }

    pub fn between(from: i32, until: i32) -> Self {
        let range = [from.max(LOWEST), until.min(HIGHEST)];
        Self(if range[0] < range[1] { vec![range] } else { Vec::new() })
    }

    pub fn below(threshold: i32) -> Self {
        Self::between(LOWEST, threshold)
    }

    pub fn at_least(threshold: i32) -> Self {
        Self::between(threshold, HIGHEST)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, reading: i32) -> bool {
        self.0.iter().any(|&[from, until]| (from..until).contains(&reading))
    }

    pub fn complement(&self) -> Self {
        let edges: Vec<i32> = [&[LOWEST], self.0.as_flattened(), &[HIGHEST]].concat();
        Self(edges.chunks(2).map(|pair| [pair[0], pair[1]]).filter(|[from, until]| from < until).collect())
    }

    pub fn and(&self, other: &Self) -> Self {
        let overlaps = self.0.iter().flat_map(|a| other.0.iter().map(|b| [a[0].max(b[0]), a[1].min(b[1])]));
        Self(overlaps.filter(|[from, until]| from < until).collect())
    }

    pub fn or(&self, other: &Self) -> Self {
        self.complement().and(&other.complement()).complement()
    }

    pub fn without(&self, other: &Self) -> Self {
        self.and(&other.complement())
    }
}

/// Tests that must all hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// For the position of each tested input, the readings that pass. None is empty or holds every reading.
    pub tests: BTreeMap<usize, Readings>,
    /// The timer must be at least this.
    pub after: u32,
    /// The timer must be less than this.
    pub before: u32,
}

impl Clause {
    pub fn always() -> Self {
        Self { tests: BTreeMap::new(), after: 0, before: NEVER }
    }

    pub fn is_timed(&self) -> bool {
        self.after > 0 || self.before < NEVER
    }

    /// The clause that holds where both do, unless there is no such place.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let mut both = self.clone();
        both.after = self.after.max(other.after);
        both.before = self.before.min(other.before);
        for (&input, readings) in &other.tests {
            let shared = both.tests.get(&input).map_or(readings.clone(), |own| own.and(readings));
            both.tests.insert(input, shared);
        }
        (both.after < both.before && !both.tests.values().any(Readings::is_empty)).then_some(both)
    }

    /// The one input that it tests, if it tests nothing else.
    fn only_test(&self) -> Option<(usize, &Readings)> {
        let first = self.tests.first_key_value().map(|(&input, readings)| (input, readings));
        first.filter(|_| self.tests.len() == 1 && !self.is_timed())
    }
}

/// It holds if any of its clauses does (disjunctive normal form).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition(pub Vec<Clause>);

impl Condition {
    /// A condition stands for at most this many rules.
    pub const MOST_CLAUSES: usize = 256;

    pub fn always() -> Self {
        Self(vec![Clause::always()])
    }

    pub fn of_input(input: usize, readings: Readings) -> Self {
        if readings.is_empty() {
            Self::default()
        } else if readings == Readings::all() {
            Self::always()
        } else {
            Self(vec![Clause { tests: [(input, readings)].into(), ..Clause::always() }])
        }
    }

    pub fn of_timer(after: u32, before: u32) -> Self {
        if after < before { Self(vec![Clause { after, before, ..Clause::always() }]) } else { Self::default() }
    }

    pub fn is_never(&self) -> bool {
        self.0.is_empty()
    }

    /// None if it has too many clauses. Tests of one input alone merge.
    pub fn or(mut self, other: Self) -> Option<Self> {
        for clause in other.0 {
            let merged = self.0.iter().enumerate().find_map(|(index, own)| {
                let ((input, readings), (other_input, other_readings)) = own.only_test().zip(clause.only_test())?;
                (input == other_input).then(|| (index, Self::of_input(input, readings.or(other_readings))))
            });
            match merged {
                // Neither test is empty, so their union has one clause.
                Some((index, mut union)) => self.0[index] = union.0.remove(0),
                None if self.0.contains(&clause) => {}
                None => self.0.push(clause),
            }
        }
        (self.0.len() <= Self::MOST_CLAUSES).then_some(self)
    }

    /// None if it has too many clauses.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let pairs = self.0.iter().flat_map(|own| other.0.iter().filter_map(|clause| own.and(clause)));
        let clauses: Vec<Clause> = pairs.take(Self::MOST_CLAUSES + 1).collect();
        (clauses.len() <= Self::MOST_CLAUSES).then_some(Self(clauses))
    }

    /// The opposite, by De Morgan's laws. None if it has too many clauses.
    pub fn not(&self) -> Option<Self> {
        let mut opposite = Self::always();
        for clause in &self.0 {
            let mut fails = Self::default();
            for (&input, readings) in &clause.tests {
                fails.0.extend(Self::of_input(input, readings.complement()).0);
            }
            fails.0.extend(Self::of_timer(0, clause.after).0);
            fails.0.extend(Self::of_timer(clause.before, NEVER).0);
            opposite = opposite.and(&fails)?;
        }
        Some(opposite)
    }

    /// The same condition with one range in each test, as a machine's rules have. None if that takes too many clauses.
    pub fn with_single_ranges(&self) -> Option<Self> {
        let mut all = Self::default();
        for clause in &self.0 {
            let mut parts = Self::of_timer(clause.after, clause.before);
            for (&input, readings) in &clause.tests {
                let ranges = readings.0.iter().flat_map(|&range| Self::of_input(input, Readings(vec![range])).0);
                parts = parts.and(&Self(ranges.collect()))?;
            }
            all.0.extend(parts.0);
        }
        (all.0.len() <= Self::MOST_CLAUSES).then_some(all)
    }
}
