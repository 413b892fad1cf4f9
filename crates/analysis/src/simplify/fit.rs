//! Fits a decision list to cost-weighted examples, by greedy insertion of rules and backfitting of the earlier ones.

/// Examples that have the same input levels.
pub struct ExampleGroup {
    pub levels: Vec<u8>,
    /// For each action, how far it is from what the teacher did, summed over the examples.
    pub costs: Vec<f64>,
}

#[derive(Clone)]
pub struct FittedRule {
    pub when: Vec<[u8; 2]>,
    pub action: usize,
}

#[derive(Clone)]
pub struct DecisionList<'a> {
    cells: &'a [ExampleGroup],
    /// The last always holds.
    pub rules: Vec<FittedRule>,
}

fn holds(when: &[[u8; 2]], cell: &ExampleGroup) -> bool {
    when.iter().zip(&cell.levels).all(|([low, high], level)| (low..=high).contains(&level))
}

impl<'a> DecisionList<'a> {
    /// The best single rule. `anywhere` is the condition that always holds.
    pub fn new(cells: &'a [ExampleGroup], anywhere: Vec<[u8; 2]>) -> Self {
        let mut list = Self { cells, rules: vec![FittedRule { when: anywhere, action: 0 }] };
        list.refit_otherwise();
        list
    }

    pub fn cost(&self) -> f64 {
        self.cells.iter().zip(self.owners()).map(|(cell, owner)| cell.costs[self.rules[owner].action]).sum()
    }

    /// The list with the rule that helps most, if any does. Each older rule is then fitted again around it.
    pub fn longer(&self) -> Option<Self> {
        let options = (0..self.rules.len()).filter_map(|place| Some((place, self.best_rule_at(place, None)?)));
        let (place, (_, rule)) = options.max_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b))?;
        let mut list = self.clone();
        list.rules.insert(place, rule);
        for place in (0..self.rules.len()).rev() {
            let old = list.rules.remove(place);
            let refitted = list.best_rule_at(place, Some(&old.when)).map_or(old, |(_, rule)| rule);
            list.rules.insert(place, refitted);
        }
        list.refit_otherwise();
        Some(list)
    }

    /// For each cell, the rule that fires.
    fn owners(&self) -> impl Iterator<Item = usize> {
        let owner = |cell| self.rules.iter().position(|rule| holds(&rule.when, cell)).expect("the last rule holds");
        self.cells.iter().map(owner)
    }

    fn actions(&self) -> std::ops::Range<usize> {
        0..self.cells.first().map_or(0, |cell| cell.costs.len())
    }

    fn refit_otherwise(&mut self) {
        let last = self.rules.len() - 1;
        let own: Vec<&ExampleGroup> =
            self.cells.iter().zip(self.owners()).filter(|&(_, owner)| owner == last).map(|(cell, _)| cell).collect();
        let cost = |action: usize| own.iter().map(|cell| cell.costs[action]).sum::<f64>();
        self.rules[last].action = self.actions().min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
    }

    /// The best rule to put before rule `place`, and the cost that it saves.
    fn best_rule_at(&self, place: usize, hint: Option<&[[u8; 2]]>) -> Option<(f64, FittedRule)> {
        let open: Vec<(&ExampleGroup, usize)> =
            self.cells.iter().zip(self.owners()).filter(|&(_, owner)| owner >= place).collect();
        let anywhere = &self.rules[self.rules.len() - 1].when;
        let of_input = |input: usize| open.iter().map(|(cell, _)| cell.levels[input]).collect();
        let levels: Vec<Vec<u8>> = (0..anywhere.len()).map(of_input).collect();
        let for_action = |action: usize| {
            let saving =
                |(cell, owner): &(&ExampleGroup, usize)| cell.costs[self.rules[*owner].action] - cell.costs[action];
            let savings: Vec<f64> = open.iter().map(saving).collect();
            let ((seed, _), _) = open
                .iter()
                .zip(&savings)
                .filter(|&(_, &saving)| saving > 0.0)
                .max_by(|(_, a), (_, b)| a.total_cmp(b))?;
            let starts = [seed.levels.iter().map(|&level| [level; 2]).collect(), hint.unwrap_or(anywhere).to_vec()];
            let boxes = starts.into_iter().map(|start| best_box(&levels, &savings, start, anywhere));
            boxes.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(saved, when)| (saved, FittedRule { when, action }))
        };
        self.actions().filter_map(for_action).max_by(|(a, _), (b, _)| a.total_cmp(b))
    }
}

/// Coordinate ascent from `when` toward the box with the greatest sum, by choosing the best range of each input in turn.
/// `levels` has each input's level in each cell, and `savings` what each cell adds to the sum.
fn best_box(levels: &[Vec<u8>], savings: &[f64], mut when: Vec<[u8; 2]>, anywhere: &[[u8; 2]]) -> (f64, Vec<[u8; 2]>) {
    // For each cell, how many inputs keep it out of the box. A change of one range then needs no look at the others.
    let mut misses = vec![0; savings.len()];
    let count_misses = |misses: &mut [i16], input: usize, range @ [low, high]: [u8; 2], sign: i16| {
        if range != anywhere[input] {
            let is_out = |level: u8| level < low || level > high;
            for (count, &level) in misses.iter_mut().zip(&levels[input]) {
                *count += sign * i16::from(is_out(level));
            }
        }
    };
    for (input, &range) in when.iter().enumerate() {
        count_misses(&mut misses, input, range, 1);
    }
    let mut best = 0.0;
    for input in (0..when.len()).cycle().take(2 * when.len()) {
        count_misses(&mut misses, input, when[input], -1);
        let mut by_level = vec![0.0; usize::from(anywhere[input][1]) + 1];
        for ((&level, saving), _) in levels[input].iter().zip(savings).zip(&misses).filter(|&(_, &count)| count == 0) {
            by_level[usize::from(level)] += saving;
        }
        // Kadane's algorithm. Ties go to the wider range, which is the simpler condition.
        let mut low = 0;
        let mut sum = 0.0;
        best = f64::MIN;
        for (saving, high) in by_level.into_iter().zip(0..=u8::MAX) {
            if sum < 0.0 {
                low = high;
                sum = 0.0;
            }
            sum += saving;
            if sum >= best {
                best = sum;
                when[input] = [low, high];
            }
        }
        count_misses(&mut misses, input, when[input], 1);
    }
    (best, when)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_more_rule_fits_a_box_exactly() {
        let mut cells = Vec::new();
        for first in 0..4 {
            for second in 0..4 {
                let is_inside = (1..=2).contains(&first) && second >= 2;
                cells.push(ExampleGroup {
                    levels: vec![first, second],
                    costs: vec![f64::from(is_inside), f64::from(!is_inside)],
                });
            }
        }
        let single = DecisionList::new(&cells, vec![[0, 3]; 2]);
        assert_eq!(single.cost(), 4.0);
        let longer = single.longer().unwrap();
        assert_eq!(longer.cost(), 0.0);
        assert_eq!(longer.rules[0].when, [[1, 2], [2, 3]]);
    }
}
