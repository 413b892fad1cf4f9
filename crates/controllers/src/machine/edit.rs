//! Removes rules, states and clauses from a machine. The result is well formed, but may behave differently.

use super::{Machine, Rule};

impl Machine {
    /// A copy with only the rules whose numbers pass `keep`, and each state's otherwise.
    pub fn with_rules_kept(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut smaller = self.clone();
        let mut numbers = 0..;
        let mut keep_next = || numbers.next().is_some_and(&keep);
        smaller.always.retain(|_| keep_next());
        for state in &mut smaller.states {
            state.rules.retain(|rule| keep_next() || rule.always_holds(&self.inputs));
        }
        smaller
    }

    /// A copy without one rule. A state's otherwise cannot be removed, so for that the copy is unchanged.
    pub fn without_rule(&self, number: usize) -> Self {
        self.with_rules_kept(|other| other != number)
    }

    /// A copy without the state `removed`. Its go-tos lead to `replacement`, which also takes over as the start.
    pub fn without_state(&self, removed: usize, replacement: usize) -> Self {
        let mut order: Vec<usize> = (0..self.states.len()).filter(|&state| state != removed).collect();
        if removed == 0 {
            order.swap(0, replacement - 1);
        }
        let new_index = |old: usize| {
            let target = if old == removed { replacement } else { old };
            order.iter().position(|&state| state == target)
        };
        let states = order.iter().map(|&state| self.states[state].clone()).collect();
        let mut smaller = Self { states, ..self.clone() };
        for rule in smaller.rules_mut() {
            rule.go_to = rule.go_to.and_then(|old| new_index(old.into())).map(|new| new as u8);
        }
        smaller
    }

    /// [`Self::without_rule`] for each rule, then [`Self::without_state`] for each pair of states.
    pub fn without_each_rule_or_state(&self) -> Vec<Self> {
        let mut smaller: Vec<Self> = (0..self.rule_count()).map(|number| self.without_rule(number)).collect();
        for removed in 0..self.states.len() {
            let others = (0..self.states.len()).filter(|&other| other != removed);
            smaller.extend(others.map(|replacement| self.without_state(removed, replacement)));
        }
        smaller
    }

    /// Every machine that lacks one rule, timer test, go-to or input bound of this one.
    pub fn without_each_rule_or_clause(&self) -> Vec<Self> {
        let mut smaller = Vec::new();
        for number in 0..self.rule_count() {
            let mut variants = vec![
                self.without_rule(number),
                self.with_rule_edited(number, |rule| rule.after = 0),
                self.with_rule_edited(number, |rule| rule.go_to = None),
            ];
            for (index, input) in self.inputs.iter().enumerate() {
                variants.push(self.with_rule_edited(number, |rule| rule.when[index][0] = 0));
                variants.push(self.with_rule_edited(number, |rule| rule.when[index][1] = input.top_level()));
            }
            smaller.extend(variants.into_iter().filter(|variant| variant != self));
        }
        smaller
    }

    fn with_rule_edited(&self, number: usize, edit: impl FnOnce(&mut Rule)) -> Self {
        let mut edited = self.clone();
        edit(edited.rules_mut().nth(number).expect("the machine has this rule"));
        edited
    }
}

#[cfg(test)]
mod tests {
    use crate::examples::random_machine;

    #[test]
    fn every_removal_leaves_a_valid_machine() {
        for machine in (0..50).map(random_machine) {
            for smaller in machine.without_each_rule_or_state() {
                smaller.check().unwrap();
            }
            for smaller in machine.without_each_rule_or_clause() {
                smaller.check().unwrap();
                assert!(smaller.rule_count() + smaller.clause_count() < machine.rule_count() + machine.clause_count());
            }
        }
    }

    #[test]
    fn the_replacement_of_the_start_becomes_the_start() {
        let machine = (0..).map(random_machine).find(|machine| machine.states.len() == 3).unwrap();
        let names: Vec<String> = machine.without_state(0, 2).states.into_iter().map(|state| state.name).collect();
        assert_eq!(names, ["s2", "s1"]);
    }
}
