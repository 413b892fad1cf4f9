//! Covers labelled regions with a short decision list: ordered rules, of which the first that holds wins.
//!
//! Finding the shortest list is NP-hard. This uses greedy set cover, then reduce and expand passes like those of the
//! Espresso logic minimiser. The list is always correct, but may not be the shortest.

use super::regions::{Bounds, Region, cut_out, joined, overlap};
use std::cmp::Reverse;

/// Each rule is chosen from as many seeds as make about this many pairs with the open regions.
const PAIRS_PER_RULE: usize = 30_000;
const AXES_PER_ROUND: usize = 4;
/// The limit on comparisons of intervals, which take a few seconds in all.
const EFFORT: usize = 3_000_000_000;

/// Builds decision lists, within one limit on the work for all of them.
pub struct Coverer {
    everything: Bounds,
    /// Once this is used up, lists stay as long as they are.
    effort_left: usize,
}

impl Coverer {
    /// `everything` is the whole space; see [`Bounds::everything`].
    pub fn new(everything: Bounds) -> Self {
        Self { everything, effort_left: EFFORT }
    }

    /// Counts comparisons of boxes, and says whether there was effort left for them.
    pub(super) fn spend(&mut self, comparisons: usize) -> bool {
        self.effort_left = self.effort_left.saturating_sub(comparisons * self.everything.ranges.len());
        self.effort_left > 0
    }

    /// A list that gives each region its value and ends in a rule that always holds. Outside the
    /// regions it may do anything. It is no longer than `known`, a list that is right already.
    pub fn shortest<T: Copy + PartialEq>(&mut self, regions: &[Region<T>], known: Vec<Region<T>>) -> Vec<Region<T>> {
        let regions = &joined(regions.to_vec())[..];
        // A full table is slow to tighten, and is no better a starting point than its regions.
        let mut best = if known.len() > 100 + 2 * regions.len() { known } else { self.tightened(regions, known) };
        // Greedy cover can waste the last rule, which covers any shape. So also try leaving the commonest value to it.
        let count = |value: T| regions.iter().filter(|(_, other)| *other == value).count();
        let commonest =
            regions.iter().step_by(regions.len() / 64 + 1).map(|&(_, value)| value).max_by_key(|&value| count(value));
        for saved_for_last in [None, commonest] {
            if best.len() > 2 {
                let greedy_cover = self.greedy_cover(regions, saved_for_last);
                best = std::cmp::min_by_key(best, self.tightened(regions, greedy_cover), Vec::len);
            }
        }
        let (last_bounds, _) = best.last_mut().expect("a list has a rule");
        *last_bounds = self.everything.clone();
        best
    }

    /// Greedy set cover: repeatedly takes the box of one value that contains the most uncovered regions.
    fn greedy_cover<T: Copy + PartialEq>(
        &mut self,
        regions: &[Region<T>],
        saved_for_last: Option<T>,
    ) -> Vec<Region<T>> {
        let mut open = regions.to_vec();
        let mut list = Vec::new();
        let inputs = self.everything.ranges.len() - 1;
        loop {
            // A rule has no upper bound on the timer. The region with the latest timer can therefore always be expanded.
            open.sort_by_key(|(bounds, _)| Reverse(bounds.timer()[0]));
            let stride = (open.len() * open.len() / PAIRS_PER_RULE).max(1);
            if open.is_empty() || !self.spend(open.len().div_ceil(stride) * open.len() * inputs * (inputs + 2)) {
                for (bounds, _) in &mut open {
                    bounds.timer_mut()[1] = u16::MAX;
                }
                list.append(&mut open);
                return list;
            }
            let seeds = open.iter().step_by(stride).flat_map(|seed| (0..inputs).map(move |axis| (seed, axis)));
            let boxes = seeds.filter_map(|(seed, axis)| self.expanded(seed, axis, &open));
            let covered = |bounds: &Bounds| open.iter().filter(|(region, _)| bounds.contains(region)).count();
            let best = boxes.min_by_key(|(bounds, value)| (Some(*value) == saved_for_last, Reverse(covered(bounds))));
            let (bounds, value) = best.expect("the latest region has a box");
            cut_out(&mut open, &bounds);
            list.push((bounds, value));
        }
    }

    /// Expands the seed along each axis in turn, as far as it can go without meeting a region of another value.
    fn expanded<T: Copy + PartialEq>(
        &self,
        seed: &Region<T>,
        first_axis: usize,
        open: &[Region<T>],
    ) -> Option<Region<T>> {
        let (mut bounds, value) = seed.clone();
        bounds.timer_mut()[1] = u16::MAX;
        let axes = bounds.ranges.len();
        // A rival can only limit the last axis, in the order of stretching, on which it is apart from the seed.
        let order = || (first_axis..axes).chain(0..first_axis);
        let mut rivals = Vec::new();
        for (other, _) in open.iter().filter(|(_, other)| *other != value) {
            let last_gap = order().rev().find(|&axis| !overlap(other.ranges[axis], bounds.ranges[axis]))?;
            rivals.push((last_gap, other));
        }
        for axis in order() {
            let mut range = self.everything.ranges[axis];
            let own = std::mem::replace(&mut bounds.ranges[axis], range);
            for (_, rival) in rivals.iter().filter(|(last_gap, rival)| *last_gap == axis && rival.meets(&bounds)) {
                let [low, high] = rival.ranges[axis];
                range =
                    if high < own[0] { [range[0].max(high + 1), range[1]] } else { [range[0], range[1].min(low - 1)] };
            }
            bounds.ranges[axis] = range;
        }
        Some((bounds, value))
    }

    /// Reshapes the rules along one axis after another, until a whole round removes none.
    fn tightened<T: Copy + PartialEq>(&mut self, regions: &[Region<T>], mut list: Vec<Region<T>>) -> Vec<Region<T>> {
        loop {
            let before = list.len();
            for axis in (0..self.everything.ranges.len() - 1).rev().take(AXES_PER_ROUND) {
                list = self.reshaped(regions, list, axis);
            }
            if list.len() == before {
                return list;
            }
        }
    }

    /// Drops each rule that later ones make redundant. Reduces each other rule to the regions that only it covers, and
    /// expands it again, along `axis` first, so that it may make later ones redundant.
    fn reshaped<T: Copy + PartialEq>(
        &mut self,
        regions: &[Region<T>],
        list: Vec<Region<T>>,
        axis: usize,
    ) -> Vec<Region<T>> {
        let mut open = regions.to_vec();
        let mut kept = Vec::new();
        for (place, (bounds, value)) in list.iter().enumerate() {
            if !self.spend(open.len() * (self.everything.ranges.len() + 3)) {
                kept.extend_from_slice(&list[place..]);
                break;
            }
            let own = cut_out(&mut open.iter().filter(|(region, _)| region.meets(bounds)).cloned().collect(), bounds);
            let needed = own.into_iter().filter(|region| !self.gives(&list[place + 1..], region));
            if let Some(core) = needed.map(|(region, _)| region).reduce(Bounds::around_both) {
                let (wider, _) = self.expanded(&(core, *value), axis, &open).expect("the list was right");
                cut_out(&mut open, &wider);
                kept.push((wider, *value));
            }
        }
        kept
    }

    /// Whether a list is sure to give a region its value.
    fn gives<T: Copy + PartialEq>(&mut self, list: &[Region<T>], region: &Region<T>) -> bool {
        let (target, _) = region;
        let mut open = vec![region.clone()];
        self.spend(list.len());
        for (bounds, value) in list.iter().filter(|(bounds, _)| bounds.meets(target)) {
            if open.is_empty() || !self.spend(open.len()) {
                break;
            }
            if cut_out(&mut open, bounds).iter().any(|(_, wanted)| wanted != value) {
                return false;
            }
        }
        open.is_empty()
    }
}
