//! Rules as a controller file stores them: with the machine's own level names and whole speeds, and no robot.
//!
//! ```text
//! if left is FEEL to FAR and front <= FEEL and after 12 steps: drive 500, 300, go to turn
//! ```

use super::compile::{Draft, PlainRule};
use super::conditions::too_many_cases;
use super::readings::Clause;
use super::tokens::{RuleError, Tokens};
use super::vocabulary::Vocabulary;
use crate::{LevelledInput, Machine, Rule};
use glassbot_simulation::task::Robot;

/// Reads the rules of a machine that has its inputs and its states' names. They may use the world's units.
///
/// `lists` holds the `always` rules, then each state's. An error's line counts through them all, from 1.
pub fn parse_lists(machine: &Machine, robot: &Robot, lists: &[&[String]]) -> Result<Machine, RuleError> {
    let mut draft = machine.draft(Some(robot));
    let texts = lists.iter().enumerate().flat_map(|(list, texts)| texts.iter().map(move |text| (list, text)));
    for (index, (list, text)) in texts.enumerate() {
        draft.add(list, &mut Tokens::new(index + 1, text))?;
    }
    draft.finish().map(|(machine, _)| machine)
}

impl Machine {
    fn draft<'a>(&self, robot: Option<&'a Robot>) -> Draft<'a> {
        Draft::new(Vocabulary::of_machine(self, robot), self.states.iter().map(|state| state.name.clone()).collect())
    }

    /// A rule as a controller file stores it. [`super::PrintedRules`] has it in the world's units.
    pub fn rule_text(&self, rule: &Rule) -> String {
        let [left, right] = rule.speeds;
        let go_to =
            rule.go_to.map_or(String::new(), |target| format!(", go to {}", self.states[usize::from(target)].name));
        format!("{}: drive {left}, {right}{go_to}", self.condition_text(rule))
    }

    /// "if front is NEAR", or "otherwise".
    pub fn condition_text(&self, rule: &Rule) -> String {
        let mut tests: Vec<String> =
            self.inputs.iter().zip(&rule.when).filter_map(|(input, &range)| range_text(input, range)).collect();
        match rule.after {
            0 => {}
            1 => tests.push("after 1 step".into()),
            steps => tests.push(format!("after {steps} steps")),
        }
        if tests.is_empty() { "otherwise".into() } else { format!("if {}", tests.join(" and ")) }
    }
}

/// Reads a condition on inputs alone, in which levels are those of `words`. The `if` may be left out.
///
/// For each of its cases, it gives the first and last level of each of `inputs` that has a reading in that case.
pub fn parse_condition(
    text: &str,
    words: &[LevelledInput],
    inputs: &[LevelledInput],
    robot: &Robot,
) -> Result<Vec<Vec<[u8; 2]>>, String> {
    let mut tokens = Tokens::new(1, text);
    let mut draft = Machine::table(words.to_vec(), 1.0, Vec::new()).draft(Some(robot));
    // As in a `.rules` file, a distance needs its unit.
    draft.vocabulary.is_stored = false;
    let line = draft.read_condition(&mut tokens).map_err(|error| error.message)?;
    tokens.finish().map_err(|error| error.message)?;
    let cases = line.condition.with_single_ranges().ok_or_else(too_many_cases)?.0;
    if line.held_for.is_some() || cases.iter().any(Clause::is_timed) {
        return Err("this condition is about inputs, and cannot use `after` or another time".into());
    }
    let levels = |clause| PlainRule { line: 1, clause, speeds: [0, 0], go_to: None }.over(inputs).when;
    Ok(cases.into_iter().map(levels).collect())
}

/// A test that an input is in a range of its levels, unless that is all of them.
pub(super) fn range_text(input: &LevelledInput, [low, high]: [u8; 2]) -> Option<String> {
    let name = &input.name;
    let level = |level: u8| &input.levels[usize::from(level)];
    match (low == 0, high == input.top_level()) {
        (true, true) => None,
        _ if low == high => Some(format!("{name} is {}", level(low))),
        (true, false) => Some(format!("{name} <= {}", level(high))),
        (false, true) => Some(format!("{name} >= {}", level(low))),
        (false, false) => Some(format!("{name} is {} to {}", level(low), level(high))),
    }
}
