//! A state's rules as boxes that do not overlap, in the space of input levels and the timer.
//! Questions about every possible input are then questions about a few boxes.

use crate::{LevelledInput, Machine, Rule};

/// A machine that splits into more boxes than this, or takes more comparisons to split, is not analysed.
pub const MAX_REGIONS: usize = 200_000;
const MAX_COMPARISONS: usize = 50_000_000;

/// The lowest and highest value along each input, and last along the timer.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds(pub Vec<[u16; 2]>);

/// A box, and what happens in it.
pub type Region<T> = (Bounds, T);

impl Bounds {
    pub fn of(rule: &Rule) -> Self {
        Self(rule.when.iter().map(|range| range.map(u16::from)).chain([[rule.after, u16::MAX]]).collect())
    }

    pub fn everything(inputs: &[LevelledInput]) -> Self {
        Self::of(&Rule::otherwise(inputs, [0, 0], None))
    }

    /// A rule cannot stop holding as the timer runs, so only the timer's lower bound is kept.
    pub fn to_rule(&self, speeds: [i16; 2], go_to: Option<u8>) -> Rule {
        let when = self.0[..self.0.len() - 1].iter().map(|range| range.map(|level| level as u8)).collect();
        Rule { when, after: self.timer()[0], speeds, go_to }
    }

    pub fn timer(&self) -> [u16; 2] {
        self.0[self.0.len() - 1]
    }

    pub fn timer_mut(&mut self) -> &mut [u16; 2] {
        self.0.last_mut().expect("a box has a timer")
    }

    pub fn around_both(self, other: Self) -> Self {
        Self(self.0.iter().zip(other.0).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).collect())
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(&a, &b)| overlap(a, b))
    }

    pub fn contains(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a[0] <= b[0] && b[1] <= a[1])
    }
}

pub fn overlap(a: [u16; 2], b: [u16; 2]) -> bool {
    a[0] <= b[1] && b[0] <= a[1]
}

/// Takes whatever lies inside `cutter` out of `regions`, and returns it.
pub fn cut_out<T: Copy>(regions: &mut Vec<Region<T>>, cutter: &Bounds) -> Vec<Region<T>> {
    let mut inside: Vec<Region<T>> = regions.extract_if(.., |(bounds, _)| bounds.meets(cutter)).collect();
    for (bounds, value) in &mut inside {
        for (axis, &[low, high]) in cutter.0.iter().enumerate() {
            let [from, to] = bounds.0[axis];
            let below = (from < low).then(|| [from, low - 1]);
            let above = (high < to).then(|| [high + 1, to]);
            for outside in below.into_iter().chain(above) {
                bounds.0[axis] = outside;
                regions.push((bounds.clone(), *value));
            }
            bounds.0[axis] = [from.max(low), to.min(high)];
        }
    }
    inside
}

/// Joins neighbours that have the same value, along each axis in turn.
pub fn joined<T: PartialEq>(mut regions: Vec<Region<T>>) -> Vec<Region<T>> {
    for axis in (0..regions.first().map_or(0, |region| region.0.0.len())).rev() {
        let across = |a: &Bounds, b: &Bounds| (&a.0[..axis], &a.0[axis + 1..]).cmp(&(&b.0[..axis], &b.0[axis + 1..]));
        regions.sort_by(|(a, _), (b, _)| across(a, b).then(a.0[axis].cmp(&b.0[axis])));
        regions.dedup_by(|(next, value), (kept, own)| {
            let joins = value == own && across(kept, next).is_eq() && kept.0[axis][1] + 1 == next.0[axis][0];
            kept.0[axis][1] = if joins { next.0[axis][1] } else { kept.0[axis][1] };
            joins
        });
    }
    regions
}

/// For each state, where each rule fires, by the rule's number. What no input sequence leads to is left out,
/// so a state that is never reached has no regions. `None` if the machine is past the limits.
pub fn regions_of(machine: &Machine) -> Option<Vec<Vec<Region<usize>>>> {
    let rules: Vec<(Option<u8>, &Rule)> = machine.rules().collect();
    let mut regions: Vec<Vec<Region<usize>>> = vec![Vec::new(); machine.states.len()];
    let (mut waiting, mut count, mut comparisons) = (vec![0], 0, 0);
    while let Some(state) = waiting.pop() {
        let fired = &mut regions[usize::from(state)];
        if !fired.is_empty() {
            continue;
        }
        let mut undecided = vec![(Bounds::everything(&machine.inputs), ())];
        for (number, (_, rule)) in rules.iter().enumerate().filter(|(_, rule)| rule.0.is_none_or(|own| own == state)) {
            comparisons += undecided.len();
            fired.extend(cut_out(&mut undecided, &Bounds::of(rule)).into_iter().map(|(bounds, ())| (bounds, number)));
            if count + fired.len() + undecided.len() > MAX_REGIONS || comparisons > MAX_COMPARISONS {
                return None;
            }
        }
        count += fired.len();

        // The timer runs on only for as long as some input keeps the machine from a go-to.
        let stays = fired.iter().filter(|(_, number)| rules[*number].1.go_to.is_none());
        let mut stays: Vec<[u16; 2]> = stays.map(|(bounds, _)| bounds.timer()).collect();
        stays.sort_unstable();
        let longest = stays
            .iter()
            .fold(0, |timer, &[from, to]| if from <= timer { to.saturating_add(1).max(timer) } else { timer });
        fired.retain(|(bounds, _)| bounds.timer()[0] <= longest);
        fired.iter_mut().for_each(|(bounds, _)| bounds.timer_mut()[1] = bounds.timer()[1].min(longest));
        waiting.extend(fired.iter().filter_map(|(_, number)| rules[*number].1.go_to));
    }
    Some(regions)
}
