//! Reads lines of rules, and builds the machine that they describe.

use super::actions::{Action, ActionReader, MOVES, Next};
use super::conditions::{ConditionReader, too_many_cases};
use super::readings::{Clause, Condition, HIGHEST, LOWEST, NEVER};
use super::timers::{MoveStates, count_while_held, without_deadlines};
use super::tokens::{Parsed, RuleError, Tokens};
use super::vocabulary::{InputWords, Vocabulary};
use crate::machine::naming::unused_name;
use crate::{LevelledInput, Machine, Rule, State};
use std::collections::BTreeSet;

/// A line has no more words, numbers and signs than this: enough to test both ends of every input.
const MOST_TOKENS: usize = 4096;

/// A rule as it is written. It may stand for several rules of the machine.
#[derive(Clone)]
pub struct Line {
    pub number: usize,
    pub condition: Condition,
    /// The condition must have held for this many steps in a row.
    pub held_for: Option<u32>,
    pub action: Action,
    /// Whether it is written as an `otherwise`.
    pub is_otherwise: bool,
}

/// One rule of the machine, before thresholds are gathered into levels.
#[derive(Clone)]
pub struct PlainRule {
    /// The line that it comes from.
    pub line: usize,
    pub clause: Clause,
    pub speeds: [i16; 2],
    pub go_to: Option<usize>,
}

/// The lines that have been read so far.
pub struct Draft<'a> {
    pub vocabulary: Vocabulary<'a>,
    pub state_names: Vec<String>,
    /// The rules of every state, then those of each state.
    pub lists: Vec<Vec<Line>>,
    /// The inputs of which a level has been named.
    named: BTreeSet<usize>,
    rule_count: usize,
}

impl<'a> Draft<'a> {
    pub fn new(vocabulary: Vocabulary<'a>, state_names: Vec<String>) -> Self {
        let lists = vec![Vec::new(); state_names.len() + 1];
        Self { vocabulary, state_names, lists, named: BTreeSet::new(), rule_count: 0 }
    }

    /// Reads a rule, and adds it to a list.
    pub fn add(&mut self, list: usize, tokens: &mut Tokens) -> Parsed<()> {
        if tokens.len() > MOST_TOKENS {
            return Err(tokens.error(format_args!("a rule may have {MOST_TOKENS} words")));
        }
        let mut line = self.read_condition(tokens)?;
        tokens.skip_any(&[":", "->", "→"]);
        tokens.skip("then");
        if tokens.is_done() {
            return Err(tokens.error("write the action on the same line as its condition, after the colon"));
        }
        let restarts = line.action.next == Next::Restart;
        line.action = ActionReader { vocabulary: &self.vocabulary, states: &self.state_names, tokens }.read()?;
        if restarts && line.action.next == Next::Stay {
            line.action.next = Next::Restart;
        }
        self.rule_count += line.condition.0.len();
        if self.rule_count > Machine::MAX_RULES {
            return Err(too_many_rules(line.number));
        }
        self.lists[list].push(line);
        Ok(())
    }

    /// Reads a line up to its action.
    pub fn read_condition(&mut self, tokens: &mut Tokens) -> Parsed<Line> {
        let mut line = Line {
            number: tokens.line,
            condition: Condition::always(),
            held_for: None,
            action: Action { moves: Vec::new(), next: Next::Stay },
            is_otherwise: false,
        };
        let says_if = tokens.skip_any(&["if", "when", "while", "elif", "else if", "otherwise if"]);
        let is_input = self.vocabulary.input_named(tokens.peek(0)).is_some();
        let is_action = || !is_input && begins_action(tokens);
        if !says_if && (is_action() || tokens.skip_any(&["otherwise", "else", "always"])) {
            return Ok(Line { is_otherwise: true, ..line });
        }
        if !says_if && !is_input && tokens.skip("every") {
            line.condition = Condition::of_timer(self.vocabulary.steps(tokens)?.saturating_sub(1), NEVER);
            line.action.next = Next::Restart;
            if !tokens.skip("if") {
                return Ok(line);
            }
        }
        let start = tokens.position;
        let condition = ConditionReader::new(&self.vocabulary, tokens, &mut self.named).read()?;
        line.condition = line.condition.and(&condition).ok_or_else(|| tokens.error_since(start, too_many_cases()))?;
        if line.condition.is_never() {
            return Err(tokens.error_since(start, "no reading meets this condition"));
        }
        if tokens.skip("for") {
            line.held_for = Some(self.vocabulary.steps(tokens)?);
        }
        Ok(line)
    }

    /// The machine, and the line that each of its rules comes from. Each state must end with an otherwise.
    pub fn finish(mut self) -> Parsed<(Machine, Vec<usize>)> {
        self.share_out_common_rules()?;
        let mut move_states = MoveStates { first: self.state_names.len(), states: Vec::new() };
        let mut lists = Vec::new();
        for (list, lines) in std::mem::take(&mut self.lists).into_iter().enumerate() {
            let mut rules = Vec::new();
            for line in count_while_held(lines)? {
                rules.extend(plain_rules(&line, list.checked_sub(1), &mut move_states)?);
                if rules.len() > Machine::MAX_RULES {
                    return Err(too_many_rules(line.number));
                }
            }
            lists.push(without_deadlines(rules)?);
        }
        for rules in move_states.states {
            self.state_names.push(name_of_move(rules[0].speeds, &self.state_names));
            lists.push(rules);
        }
        let lines: Vec<usize> = lists.iter().flatten().map(|rule| rule.line).collect();
        if let Some(&line) = lines.get(Machine::MAX_RULES) {
            return Err(too_many_rules(line));
        }

        let inputs = self.vocabulary.inputs.iter().enumerate();
        let inputs = inputs.map(|(index, input)| levels_for(input, index, self.named.contains(&index), &lists));
        let inputs: Vec<LevelledInput> = inputs.collect::<Parsed<_>>()?;
        let mut lists = lists.iter().map(|rules| rules.iter().map(|rule| rule.over(&inputs)).collect());
        let always = lists.next().unwrap_or_default();
        let states = self.state_names.into_iter().zip(lists).map(|(name, rules)| State { name, rules }).collect();
        Ok((Machine { inputs, speed_unit: self.vocabulary.speed_unit, always, states }, lines))
    }

    /// Copies the rules of every state into each state, if a timed phrase needs to know which state it is in.
    fn share_out_common_rules(&mut self) -> Parsed<()> {
        let is_timed = |line: &Line| line.held_for.is_some() || line.action.is_timed();
        let needs_its_state = |line: &Line| {
            line.action.next == Next::Restart || line.condition.0.iter().any(|clause| clause.before < NEVER)
        };
        if !self.lists.iter().flatten().any(is_timed) && !self.lists[0].iter().any(needs_its_state) {
            return Ok(());
        }
        let common = std::mem::take(&mut self.lists[0]);
        if common.len() * self.state_names.len() > Machine::MAX_RULES {
            return Err(too_many_rules(common[0].number));
        }
        for lines in &mut self.lists[1..] {
            lines.splice(..0, common.iter().cloned());
        }
        Ok(())
    }
}

impl Action {
    fn is_timed(&self) -> bool {
        self.moves.len() > 1 || self.moves[0].steps > 1
    }
}

fn begins_action(tokens: &Tokens) -> bool {
    tokens.is_any(0, &["drive", "go", "move", "forward", "back", "reverse", "spin", "turn", "veer", "stop"])
}

fn too_many_rules(line: usize) -> RuleError {
    RuleError::on_line(line, format_args!("a machine may have {} rules", Machine::MAX_RULES))
}

/// The machine's rules for one line of a state, or of every state.
fn plain_rules(line: &Line, state: Option<usize>, move_states: &mut MoveStates) -> Parsed<Vec<PlainRule>> {
    let mut speeds = line.action.moves[0].speeds;
    let mut go_to = match line.action.next {
        Next::Stay => None,
        Next::Restart => state,
        Next::GoTo(target) => Some(target),
    };
    if line.action.is_timed() {
        let last = go_to.or(state).expect("common rules have been shared out");
        let (first_speeds, next) = move_states.begin(line.number, &line.action.moves, last);
        speeds = first_speeds;
        go_to = Some(next);
        if move_states.first + move_states.states.len() > Machine::MAX_STATES {
            let message = format!("a machine may have {} states, and each timed move takes one", Machine::MAX_STATES);
            return Err(RuleError::on_line(line.number, message));
        }
    }
    let cases = line.condition.with_single_ranges().ok_or_else(|| RuleError::on_line(line.number, too_many_cases()))?;
    Ok(cases.0.into_iter().map(|clause| PlainRule { line: line.number, clause, speeds, go_to }).collect())
}

/// A name for the state that finishes a move, such as `spin_left`, which is not yet taken.
fn name_of_move(speeds: [i16; 2], taken: &[String]) -> String {
    let fastest = f64::from(speeds[0]).abs().max(f64::from(speeds[1]).abs()).max(1.0);
    let gap = |shares: [f64; 2]| (0..2).map(|wheel| (shares[wheel] - f64::from(speeds[wheel]) / fastest).abs()).sum();
    let nearest = MOVES.iter().min_by(|a, b| f64::total_cmp(&gap(a.1), &gap(b.1)));
    unused_name(nearest.map_or("move", |(words, _)| words).replace(' ', "_"), taken)
}

/// An input with a level for each stretch between the thresholds that the rules use. It keeps named levels if they do.
fn levels_for(input: &InputWords, index: usize, is_named: bool, lists: &[Vec<PlainRule>]) -> Parsed<LevelledInput> {
    let keeps_names = input.is_declared || is_named;
    let mut thresholds = BTreeSet::new();
    for rule in lists.iter().flatten() {
        let edges = rule.clause.tests.get(&index).into_iter().flat_map(|readings| readings.0.as_flattened());
        thresholds.extend(edges.filter(|&&edge| edge != LOWEST && edge != HIGHEST).map(|&edge| edge as i16));
        if thresholds.len() >= LevelledInput::MAX_LEVELS {
            let message = format!("`{}` may be compared with {} values", input.name(), LevelledInput::MAX_LEVELS - 1);
            return Err(RuleError::on_line(rule.line, message));
        }
    }
    if keeps_names && thresholds.iter().all(|threshold| input.levelled.thresholds.contains(threshold)) {
        return Ok(input.levelled.clone());
    }
    Ok(LevelledInput::with_thresholds(input.name(), input.levelled.scale, thresholds.into_iter().collect()))
}

impl PlainRule {
    /// The rule for inputs that have a level for each of its thresholds.
    pub fn over(&self, inputs: &[LevelledInput]) -> Rule {
        let mut rule = Rule::otherwise(inputs, self.speeds, self.go_to.map(|target| target as u8));
        rule.after = self.clause.after as u16;
        for (&index, readings) in &self.clause.tests {
            rule.when[index] = inputs[index].levels_in_range(readings.0[0]);
        }
        rule
    }
}
