//! A state's rules as boxes that do not overlap, in the space of input levels and the timer.
//! Questions about every possible input are then questions about a few boxes.

use super::{Machine, Rule, reachable_states};
use crate::levels::LevelledInput;

/// A machine that splits into more boxes than this, or takes more comparisons to split, is not analysed.
const MAX_REGIONS: usize = 200_000;
const MAX_COMPARISONS: usize = 50_000_000;

/// The lowest and highest value along each input, and last along the timer.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    pub(super) ranges: Vec<[u16; 2]>,
}

/// A box, and what happens in it.
pub type Region<T> = (Bounds, T);

impl Bounds {
    /// The box in which a rule's condition holds.
    pub fn of(rule: &Rule) -> Self {
        Self { ranges: rule.when.iter().map(|range| range.map(u16::from)).chain([[rule.after, u16::MAX]]).collect() }
    }

    /// The box of all input levels and timer values.
    pub fn everything(inputs: &[LevelledInput]) -> Self {
        Self::of(&Rule::otherwise(inputs, [0, 0], None))
    }

    /// The rule that holds in this box. Rules have no upper bound on the timer, so that is dropped.
    pub fn to_rule(&self, speeds: [i16; 2], go_to: Option<u8>) -> Rule {
        let when = self.ranges[..self.ranges.len() - 1].iter().map(|range| range.map(|level| level as u8)).collect();
        Rule { when, after: self.timer()[0], speeds, go_to }
    }

    pub(super) fn timer(&self) -> [u16; 2] {
        self.ranges[self.ranges.len() - 1]
    }

    pub(super) fn timer_mut(&mut self) -> &mut [u16; 2] {
        self.ranges.last_mut().expect("a box has a timer")
    }

    /// The smallest box that contains both.
    pub(super) fn around_both(self, other: Self) -> Self {
        Self { ranges: self.ranges.iter().zip(other.ranges).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).collect() }
    }

    /// Whether the boxes intersect.
    pub(super) fn meets(&self, other: &Self) -> bool {
        self.ranges.iter().zip(&other.ranges).all(|(&a, &b)| overlap(a, b))
    }

    pub(super) fn contains(&self, other: &Self) -> bool {
        self.ranges.iter().zip(&other.ranges).all(|(a, b)| a[0] <= b[0] && b[1] <= a[1])
    }
}

pub(super) fn overlap(a: [u16; 2], b: [u16; 2]) -> bool {
    a[0] <= b[1] && b[0] <= a[1]
}

/// Takes whatever lies inside `cutter` out of `regions`, and returns it.
pub(super) fn cut_out<T: Copy>(regions: &mut Vec<Region<T>>, cutter: &Bounds) -> Vec<Region<T>> {
    let mut inside: Vec<Region<T>> = regions.extract_if(.., |(bounds, _)| bounds.meets(cutter)).collect();
    for (bounds, value) in &mut inside {
        for (axis, &[low, high]) in cutter.ranges.iter().enumerate() {
            let [from, to] = bounds.ranges[axis];
            let below = (from < low).then(|| [from, low - 1]);
            let above = (high < to).then(|| [high + 1, to]);
            for outside in below.into_iter().chain(above) {
                bounds.ranges[axis] = outside;
                regions.push((bounds.clone(), *value));
            }
            bounds.ranges[axis] = [from.max(low), to.min(high)];
        }
    }
    inside
}

/// Joins neighbours that have the same value, along each axis in turn.
pub(super) fn joined<T: PartialEq>(mut regions: Vec<Region<T>>) -> Vec<Region<T>> {
    for axis in (0..regions.first().map_or(0, |(bounds, _)| bounds.ranges.len())).rev() {
        let across = |a: &Bounds, b: &Bounds| {
            (&a.ranges[..axis], &a.ranges[axis + 1..]).cmp(&(&b.ranges[..axis], &b.ranges[axis + 1..]))
        };
        regions.sort_by(|(a, _), (b, _)| across(a, b).then(a.ranges[axis].cmp(&b.ranges[axis])));
        regions.dedup_by(|(next, value), (kept, own)| {
            let joins = value == own && across(kept, next).is_eq() && kept.ranges[axis][1] + 1 == next.ranges[axis][0];
            if joins {
                kept.ranges[axis][1] = next.ranges[axis][1];
            }
            joins
        });
    }
    regions
}

/// For each state, where each rule fires, by the rule's number. What no input sequence leads to is left out,
/// so a state that is never reached has no regions. `None` if the machine is past the limits.
pub fn regions_of(machine: &Machine) -> Option<Vec<Vec<Region<usize>>>> {
    let mut regions = vec![Vec::new(); machine.states.len()];
    let mut work = SplitWork::default();
    let mut is_within_limits = true;
    let rules: Vec<&Rule> = machine.rules().map(|(_, rule)| rule).collect();
    reachable_states(machine.states.len(), |state, successors| {
        let Some(mut fired) = split_state(machine, state as u8, &mut work) else {
            is_within_limits = false;
            successors.clear();
            return;
        };
        drop_unreachable_times(&mut fired, &rules);
        successors.extend(fired.iter().filter_map(|&(_, number)| rules[number].go_to).map(usize::from));
        regions[state] = fired;
    });
    is_within_limits.then_some(regions)
}

/// What splitting a machine's states has cost so far.
#[derive(Default)]
struct SplitWork {
    regions: usize,
    comparisons: usize,
}

/// The boxes in which each rule is the first of a state's to hold. `None` if that takes too much work.
fn split_state(machine: &Machine, state: u8, work: &mut SplitWork) -> Option<Vec<Region<usize>>> {
    let mut fired = Vec::new();
    let mut undecided = vec![(Bounds::everything(&machine.inputs), ())];
    for (number, rule) in machine.rules_in(state) {
        work.comparisons += undecided.len();
        fired.extend(cut_out(&mut undecided, &Bounds::of(rule)).into_iter().map(|(bounds, ())| (bounds, number)));
        if work.regions + fired.len() + undecided.len() > MAX_REGIONS || work.comparisons > MAX_COMPARISONS {
            return None;
        }
    }
    work.regions += fired.len();
    Some(fired)
}

/// Clips a state's regions to the timer values that occur. The timer advances only while a rule without a go-to fires.
fn drop_unreachable_times(fired: &mut Vec<Region<usize>>, rules: &[&Rule]) {
    let staying = fired.iter().filter(|&&(_, number)| rules[number].go_to.is_none());
    let mut intervals: Vec<[u16; 2]> = staying.map(|(bounds, _)| bounds.timer()).collect();
    intervals.sort_unstable();
    let mut longest = 0;
    for [from, to] in intervals {
        if from <= longest {
            longest = to.saturating_add(1).max(longest);
        }
    }
    fired.retain(|(bounds, _)| bounds.timer()[0] <= longest);
    for (bounds, _) in fired {
        bounds.timer_mut()[1] = bounds.timer()[1].min(longest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examples::{random_levels, random_machine};

    #[test]
    fn each_step_lies_in_exactly_one_region_which_is_that_of_its_rule() {
        for seed in 0..100 {
            let machine = random_machine(seed);
            let regions = regions_of(&machine).unwrap();
            let mut state = 0;
            let mut timer = 0;
            for levels in random_levels(seed) {
                let point = Bounds { ranges: vec![[levels[0].into(); 2], [levels[1].into(); 2], [timer; 2]] };
                let around = regions[usize::from(state)].iter().filter(|(bounds, _)| bounds.contains(&point));
                let (number, rule) = machine.fire(state, timer, &levels);
                assert_eq!(around.map(|&(_, number)| number).collect::<Vec<_>>(), [number], "seed {seed}");
                (state, timer) = rule.next(state, timer);
            }
        }
    }
}
