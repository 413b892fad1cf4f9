//! Reads a `.rules` file: its settings, its states and their rules.

use super::compile::Draft;
use super::readings::Clause;
use super::tokens::{Parsed, RuleError, Tokens};
use super::vocabulary::Vocabulary;
use crate::levels::position_of_name;
use crate::{LevelledInput, Machine};
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{check_name, within};
use std::collections::HashSet;

/// The name of the state of a machine that shows none.
pub const ONLY_STATE: &str = "drive";

/// A `.rules` file, as a machine for one robot.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleFile {
    /// The machine.
    pub machine: Machine,
    /// For each of the machine's rules, the line that it comes from, counted from 1.
    pub lines: Vec<usize>,
    /// The robot, with an input added for each sensor that the rules read by itself.
    pub robot: Robot,
}

/// A line that is not a rule.
enum Heading<'a> {
    AnyState,
    State(&'a str),
}

impl RuleFile {
    /// Reads rules for a robot that has passed its check.
    pub fn parse(text: &str, robot: &Robot) -> Result<Self, RuleError> {
        let mut lines = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let tokens = Tokens::new(index + 1, line);
            if !tokens.is_done() {
                lines.push(tokens);
            }
            if lines.len() > 2 * Machine::MAX_RULES {
                return Err(RuleError::on_line(index + 1, "the file has more rules than a machine may"));
            }
        }
        // Every sensor can be named, and those that no rule reads are dropped again below.
        let words: HashSet<String> = lines.iter().flat_map(words_of).collect();
        let full_robot = with_sensor_inputs(robot, |name| words.contains(&name.to_lowercase()));
        let mut vocabulary = Vocabulary::of_robot(&full_robot);
        let mut rest = Vec::new();
        for mut tokens in lines {
            if !read_setting(&mut tokens, &mut vocabulary)? {
                rest.push(tokens);
            }
        }
        let (mut machine, lines) = read_states(rest, vocabulary)?.finish()?;

        let own_inputs = robot.controller_inputs().len();
        for index in (own_inputs..machine.inputs.len()).rev() {
            if !machine.tests_input(index) {
                machine.inputs.remove(index);
                for rule in machine.rules_mut() {
                    rule.when.remove(index);
                }
            }
        }
        let robot = with_sensor_inputs(robot, |name| machine.inputs.iter().any(|input| input.name == name));
        machine.check().map_err(|fault| RuleError::on_line(1, fault))?;
        Ok(Self { machine, lines, robot })
    }
}

fn words_of<'a>(tokens: &'a Tokens) -> impl Iterator<Item = String> + 'a {
    (0..tokens.len()).map(|ahead| tokens.peek(ahead).to_lowercase())
}

/// The robot, with an input for each wanted sensor that is not one yet.
pub fn with_sensor_inputs(robot: &Robot, is_wanted: impl Fn(&str) -> bool) -> Robot {
    let mut full = robot.clone();
    if robot.inputs.is_empty() {
        // Each of its sensors is an input already.
        return full;
    }
    for sensor in robot.sensors.iter().filter(|sensor| is_wanted(&sensor.name)) {
        let is_taken = position_of_name(full.inputs.iter().map(|input| &input.name), &sensor.name).is_some();
        if !is_taken && full.inputs.len() < Robot::MAX_SENSORS {
            full.add_input_for(&sensor.name);
        }
    }
    full
}

/// Reads `speed unit: N`, `scale of INPUT: N` or `levels of INPUT: A, B from N`, if the line is one of those.
fn read_setting(tokens: &mut Tokens, vocabulary: &mut Vocabulary) -> Parsed<bool> {
    let positive = |tokens: &mut Tokens| {
        let start = tokens.position;
        let number = tokens.number("a number")? as f32;
        within("", number, 1e-9..=1e9).map_err(|fault| tokens.error_since(start, fault.message))?;
        tokens.finish().map(|()| number)
    };
    if tokens.skip("speed unit :") {
        vocabulary.speed_unit = positive(tokens)?;
        return Ok(true);
    }
    let Some(is_scale) = tokens.choose(&[("scale of", true), ("levels of", false)]) else { return Ok(false) };
    let index = vocabulary.input_named(tokens.peek(0));
    let index = index.ok_or_else(|| tokens.unknown("input", vocabulary.inputs.iter().map(|input| input.name())))?;
    tokens.advance();
    tokens.skip(":");
    let input = &mut vocabulary.inputs[index];
    if is_scale {
        if input.is_declared {
            return Err(tokens.error_since(0, "write an input's scale before its levels"));
        }
        input.levelled = LevelledInput::with_thresholds(input.name(), positive(tokens)?, Vec::new());
        input.calibrate(vocabulary.robot);
        return Ok(true);
    }
    let mut levelled = LevelledInput { levels: Vec::new(), thresholds: Vec::new(), ..input.levelled.clone() };
    while levelled.levels.is_empty() || !tokens.is_done() {
        levelled.levels.push(read_name(tokens)?.into());
        if levelled.levels.len() > 1 {
            if !tokens.skip("from") {
                return Err(tokens.expected("`from` and the raw reading at which this level begins"));
            }
            levelled.thresholds.push((tokens.number("a raw reading")? * input.scale() - 1e-2).ceil() as i16);
        }
    }
    levelled.check().map_err(|fault| tokens.error_since(0, fault.message))?;
    input.levelled = levelled;
    input.is_declared = true;
    Ok(true)
}

fn read_name<'a>(tokens: &mut Tokens<'a>) -> Parsed<&'a str> {
    check_name("", tokens.peek(0)).map_err(|_| tokens.expected("a name"))?;
    Ok(tokens.advance())
}

/// Reads `in any state:`, `in NAME:` or `state NAME:`, if the line is one of those.
fn read_heading<'a>(tokens: &mut Tokens<'a>) -> Parsed<Option<Heading<'a>>> {
    let words = tokens.len() - usize::from(tokens.peek(tokens.len() - 1) == ":");
    if words == 3 && tokens.skip_any(&["in any state", "in every state"]) {
        return Ok(Some(Heading::AnyState));
    }
    let is_heading = match words {
        1 => tokens.len() == 2 && !tokens.is_any(0, &["otherwise", "else", "always"]),
        2 => tokens.skip_any(&["in", "state"]),
        3 => tokens.skip("in state"),
        _ => false,
    };
    if is_heading { read_name(tokens).map(|name| Some(Heading::State(name))) } else { Ok(None) }
}

fn read_states<'a>(mut lines: Vec<Tokens>, vocabulary: Vocabulary<'a>) -> Parsed<Draft<'a>> {
    let mut headings = Vec::new();
    let mut names: Vec<String> = Vec::new();
    // The last line of each state.
    let mut ends = Vec::new();
    for tokens in &mut lines {
        let heading = read_heading(tokens)?;
        if let Some(Heading::State(name)) = heading {
            if position_of_name(names.iter(), name).is_some() {
                return Err(tokens.error_since(tokens.position - 1, "another state has this name"));
            }
            if names.len() == Machine::MAX_STATES {
                return Err(tokens.error_since(0, format_args!("a machine may have {} states", Machine::MAX_STATES)));
            }
            names.push(name.into());
            ends.push(tokens.line);
        }
        headings.push(heading);
    }
    let shows_states = !names.is_empty();
    if !shows_states {
        names.push(ONLY_STATE.into());
        ends.push(1);
    }

    let mut draft = Draft::new(vocabulary, names);
    let mut state = 0;
    let mut list = usize::from(!shows_states);
    for (tokens, heading) in lines.iter_mut().zip(headings) {
        match heading {
            Some(Heading::AnyState) => list = usize::from(!shows_states),
            Some(Heading::State(_)) => {
                state += 1;
                list = state;
            }
            None => {
                if let Some(last) = draft.lists[list].last().filter(|last| last.is_otherwise) {
                    let message = format!("this rule is never reached, since line {} always holds", last.number);
                    return Err(RuleError::on_line(tokens.line, message));
                }
                draft.add(list, tokens)?;
            }
        }
    }
    for (lines, end) in draft.lists[1..].iter().zip(ends) {
        let last = lines.last();
        if !last.is_some_and(|line| line.held_for.is_none() && line.condition.0 == [Clause::always()]) {
            let message =
                "say what the robot does when no rule holds: add a line such as `otherwise: forward` after this";
            return Err(RuleError::on_line(last.map_or(end, |line| line.number), message));
        }
    }
    Ok(draft)
}
