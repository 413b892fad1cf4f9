//! Writes regions as a short list of rules, of which the first that holds wins.
//!
//! The shortest list is NP-hard to find, so this is greedy. It is always right, and seldom far off.

use super::regions::{Bounds, Region, cut_out, joined, overlap};
use std::cmp::Reverse;

/// Each rule is chosen from as many seeds as make about this many pairs with the open regions.
const PAIRS_PER_RULE: usize = 30_000;
const AXES_PER_ROUND: usize = 4;
/// A few seconds of comparing bounds.
const EFFORT: usize = 3_000_000_000;

pub struct Coverer {
    everything: Bounds,
    /// Once this is used up, lists stay as long as they are.
    effort_left: usize,
}

impl Coverer {
    pub fn new(everything: Bounds) -> Self {
        Self { everything, effort_left: EFFORT }
    }

    /// Counts comparisons of boxes, and says whether there was effort left for them.
    pub fn spend(&mut self, comparisons: usize) -> bool {
        self.effort_left = self.effort_left.saturating_sub(comparisons * self.everything.0.len());
        self.effort_left > 0
    }

    /// A list that gives each region its value and ends in a rule that always holds. Outside the
    /// regions it may do anything. It is no longer than `known`, a list that is right already.
    pub fn shortest<T: Copy + PartialEq>(&mut self, regions: &[Region<T>], known: Vec<Region<T>>) -> Vec<Region<T>> {
        let regions = &joined(regions.to_vec())[..];
        // A full table is slow to tighten, and no better a beginning than its regions.
        let mut best = if known.len() > 100 + 2 * regions.len() { known } else { self.tightened(regions, known) };
        // Boxes come first that settle most. That can waste the last rule, which settles any shape for free.
        let count = |value: T| regions.iter().filter(|region| region.1 == value).count();
        let commonest =
            regions.iter().step_by(regions.len() / 64 + 1).map(|region| region.1).max_by_key(|&it| count(it));
        for saved_for_last in [None, commonest] {
            if best.len() > 2 {
                let grown = self.grown(regions, saved_for_last);
                best = std::cmp::min_by_key(best, self.tightened(regions, grown), Vec::len);
            }
        }
        best.last_mut().expect("a list has a rule").0 = self.everything.clone();
        best
    }

    /// Takes, again and again, the box of one value that settles the most open regions.
    fn grown<T: Copy + PartialEq>(&mut self, regions: &[Region<T>], saved_for_last: Option<T>) -> Vec<Region<T>> {
        let (mut open, mut list) = (regions.to_vec(), Vec::new());
        let inputs = self.everything.0.len() - 1;
        loop {
            // A rule also holds at all later times. For the latest region that is no harm, so it always has a box.
            open.sort_by_key(|(bounds, _)| Reverse(bounds.timer()[0]));
            let stride = (open.len() * open.len() / PAIRS_PER_RULE).max(1);
            if open.is_empty() || !self.spend(open.len().div_ceil(stride) * open.len() * inputs * (inputs + 2)) {
                open.iter_mut().for_each(|(bounds, _)| bounds.timer_mut()[1] = u16::MAX);
                list.append(&mut open);
                return list;
            }
            let seeds = open.iter().step_by(stride).flat_map(|seed| (0..inputs).map(move |axis| (seed, axis)));
            let boxes = seeds.filter_map(|(seed, axis)| self.widened(seed, axis, &open));
            let settled = |bounds: &Bounds| open.iter().filter(|region| bounds.contains(&region.0)).count();
            let best = boxes.min_by_key(|(bounds, value)| (Some(*value) == saved_for_last, Reverse(settled(bounds))));
            let best = best.expect("the latest region has a box");
            cut_out(&mut open, &best.0);
            list.push(best);
        }
    }

    /// The seed as a rule, stretched along each axis in turn until it would meet another value.
    fn widened<T: Copy + PartialEq>(
        &self,
        seed: &Region<T>,
        first_axis: usize,
        open: &[Region<T>],
    ) -> Option<Region<T>> {
        let (mut bounds, value) = seed.clone();
        bounds.timer_mut()[1] = u16::MAX;
        let axes = bounds.0.len();
        // A rival can only limit the last axis, in the order of stretching, on which it is apart from the seed.
        let order = || (first_axis..axes).chain(0..first_axis);
        let mut rivals = Vec::new();
        for (other, _) in open.iter().filter(|region| region.1 != value) {
            let last_gap = order().rev().find(|&axis| !overlap(other.0[axis], bounds.0[axis]))?;
            rivals.push((last_gap, other));
        }
        for axis in order() {
            let mut range = self.everything.0[axis];
            let own = std::mem::replace(&mut bounds.0[axis], range);
            for [low, high] in rivals.iter().filter(|it| it.0 == axis && it.1.meets(&bounds)).map(|it| it.1.0[axis]) {
                range =
                    if high < own[0] { [range[0].max(high + 1), range[1]] } else { [range[0], range[1].min(low - 1)] };
            }
            bounds.0[axis] = range;
        }
        Some((bounds, value))
    }

    /// Reshapes the rules along one axis after another, until a whole round frees none.
    fn tightened<T: Copy + PartialEq>(&mut self, regions: &[Region<T>], mut list: Vec<Region<T>>) -> Vec<Region<T>> {
        loop {
            let before = list.len();
            for axis in (0..self.everything.0.len() - 1).rev().take(AXES_PER_ROUND) {
                list = self.reshaped(regions, list, axis);
            }
            if list.len() == before {
                return list;
            }
        }
    }

    /// Drops each rule whose work the later ones would do. Shrinks the others to the work that is theirs alone,
    /// and stretches them again, along `axis` first, so that they may take over that of later ones.
    fn reshaped<T: Copy + PartialEq>(
        &mut self,
        regions: &[Region<T>],
        list: Vec<Region<T>>,
        axis: usize,
    ) -> Vec<Region<T>> {
        let (mut open, mut kept) = (regions.to_vec(), Vec::new());
        for (place, rule) in list.iter().enumerate() {
            if !self.spend(open.len() * (self.everything.0.len() + 3)) {
                kept.extend_from_slice(&list[place..]);
                break;
            }
            let own = cut_out(&mut open.iter().filter(|it| it.0.meets(&rule.0)).cloned().collect(), &rule.0);
            let needed = own.into_iter().filter(|region| !self.gives(&list[place + 1..], region));
            if let Some(core) = needed.map(|region| region.0).reduce(Bounds::around_both) {
                let wider = self.widened(&(core, rule.1), axis, &open).expect("the list was right");
                cut_out(&mut open, &wider.0);
                kept.push(wider);
            }
        }
        kept
    }

    /// Whether a list is sure to give a region its value.
    fn gives<T: Copy + PartialEq>(&mut self, list: &[Region<T>], region: &Region<T>) -> bool {
        let mut open = vec![region.clone()];
        self.spend(list.len());
        for (bounds, value) in list.iter().filter(|rule| rule.0.meets(&region.0)) {
            if open.is_empty() || !self.spend(open.len()) {
                break;
            }
            if cut_out(&mut open, bounds).iter().any(|region| region.1 != *value) {
                return false;
            }
        }
        open.is_empty()
    }
}
