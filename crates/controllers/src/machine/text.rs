//! A rule as a line of text, which a person reads and edits:
//!
//! ```text
//! if left is FEEL to FAR and front <= FEEL and after 12 steps: drive 500, 300, go to turn
//! otherwise: drive 100, 500
//! ```

use super::{Machine, Rule};
use crate::levels::{LevelledInput, position_of_name};
use glassbot_simulation::validation::unknown;
use winnow::Parser;
use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::token::{any, one_of, take_while};

impl Machine {
    /// A rule as the line that [`Self::parse_rule`] reads.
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

    /// Reads a rule that uses this machine's names. Letter case and commas do not matter.
    pub fn parse_rule(&self, text: &str) -> Result<Rule, String> {
        let mut words = RuleTokens::new(text);
        let mut rule = self.read_condition(&mut words)?;
        words.skip(":");
        words.expect("drive")?;
        for speed in &mut rule.speeds {
            *speed = words.number("a whole speed from -32768 to 32767")?;
        }
        if words.skip("go") {
            words.expect("to")?;
            let name = words.next("a state")?;
            let names = || self.states.iter().map(|state| &state.name);
            rule.go_to = Some(position_of_name(names(), name).ok_or_else(|| unknown("state", name, names()))? as u8);
        }
        words.finish().map(|()| rule)
    }

    /// Reads a condition alone, as a rule that stands still. The `if` may be left out.
    pub fn parse_condition(&self, text: &str) -> Result<Rule, String> {
        let mut words = RuleTokens::new(text);
        let rule = self.read_condition(&mut words)?;
        words.finish().map(|()| rule)
    }

    fn read_condition(&self, words: &mut RuleTokens) -> Result<Rule, String> {
        let mut rule = Rule::otherwise(&self.inputs, [0, 0], None);
        if words.skip("otherwise") {
            return Ok(rule);
        }
        words.skip("if");
        loop {
            let name = words.next("an input, `after` or `otherwise`")?;
            let names = || self.inputs.iter().map(|input| &input.name);
            if name.eq_ignore_ascii_case("after")
                && words.rest.last().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()))
            {
                rule.after = rule.after.max(words.number("a number of steps up to 65535")?);
                let _ = words.skip("steps") || words.skip("step");
            } else {
                let index = position_of_name(names(), name).ok_or_else(|| unknown("input", name, names()))?;
                let [low, high] = read_range(&self.inputs[index], words)?;
                let [least, most] = rule.when[index].map(i32::from);
                if low.max(least) > high.min(most) {
                    return Err(format!("no level of `{name}` meets this condition"));
                }
                rule.when[index] = [low.max(least) as u8, high.min(most) as u8];
            }
            if !words.skip("and") {
                return Ok(rule);
            }
        }
    }
}

fn range_text(input: &LevelledInput, [low, high]: [u8; 2]) -> Option<String> {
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

fn read_range(input: &LevelledInput, words: &mut RuleTokens) -> Result<[i32; 2], String> {
    const COMPARISON: &str = "`is`, `<`, `<=`, `>` or `>=`";
    let level = |words: &mut RuleTokens| {
        let name = words.next("a level")?;
        input.level_named(name).map(i32::from).ok_or_else(|| unknown("level", name, &input.levels))
    };
    let top = i32::from(input.top_level());
    Ok(match words.next(COMPARISON)?.to_lowercase().as_str() {
        "is" => {
            let low = level(words)?;
            [low, if words.skip("to") { level(words)? } else { low }]
        }
        "<" => [0, level(words)? - 1],
        "<=" => [0, level(words)?],
        ">" => [level(words)? + 1, top],
        ">=" => [level(words)?, top],
        other => return Err(format!("expected {COMPARISON}, but found `{other}`")),
    })
}

/// The tokens of a rule that are still to be read, last first.
struct RuleTokens<'a> {
    rest: Vec<&'a str>,
}

impl<'a> RuleTokens<'a> {
    fn new(mut text: &'a str) -> Self {
        let gap = take_while(0.., |c: char| c.is_whitespace() || c == ',');
        let word =
            (opt(one_of(['-', '+'])), take_while(1.., |c: char| c.is_alphanumeric() || c == '_' || c == '.')).take();
        let words: Result<Vec<&str>, EmptyError> =
            repeat(0.., preceded(gap, alt((word, "<=", ">=", any.take())))).parse_next(&mut text);
        Self { rest: words.unwrap_or_default().into_iter().rev().collect() }
    }

    fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.rest.pop().ok_or_else(|| format!("the rule ends where {what} should follow"))
    }

    fn skip(&mut self, wanted: &str) -> bool {
        self.rest.pop_if(|word| word.eq_ignore_ascii_case(wanted)).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        let found = self.next(&format!("`{wanted}`"))?;
        if found.eq_ignore_ascii_case(wanted) {
            Ok(())
        } else {
            Err(format!("expected `{wanted}`, but found `{found}`"))
        }
    }

    fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T, String> {
        let found = self.next(what)?;
        found.parse().map_err(|_| format!("expected {what}, but found `{found}`"))
    }

    fn finish(&mut self) -> Result<(), String> {
        self.rest.pop().map_or(Ok(()), |extra| Err(format!("expected the end of the rule, but found `{extra}`")))
    }
}

#[cfg(test)]
mod tests {
    use crate::examples::random_machine;

    #[test]
    fn every_rule_reads_back_from_its_text() {
        for machine in (0..50).map(random_machine) {
            for (_, rule) in machine.rules() {
                assert_eq!(machine.parse_rule(&machine.rule_text(rule)).as_ref(), Ok(rule));
            }
        }
    }
}
