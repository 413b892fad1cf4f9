//! Finds lines of rules that are valid, but most likely not what their writer meant.

use super::file::RuleFile;
use super::measure::Measure;
use super::tokens::Tokens;
use super::vocabulary::Vocabulary;
use crate::Machine;
use crate::machine::regions::regions_of;
use crate::units::Units;
use glassbot_simulation::task::Robot;
use std::collections::BTreeSet;

/// Raw commands under this share of the robot's top speed were most likely meant in a unit.
const CRAWL: f64 = 0.2;
/// A note lists no more lines than this.
const MOST_LINES: usize = 10;

/// A sentence for each kind of likely slip in rules. Rules that cannot be read get none.
pub fn likely_slips(text: &str, robot: &Robot) -> Vec<String> {
    let Ok(file) = RuleFile::parse(text, robot) else { return Vec::new() };
    [never_firing(&file), crawling(text, robot)].into_iter().flatten().collect()
}

/// A sentence about the first rule in a controller file's text that compares a distance with a bare number.
pub fn bare_distance(text: &str, machine: &Machine, robot: &Robot) -> Option<String> {
    let mut vocabulary = None;
    let rules = text.lines().enumerate().filter(|(_, line)| line.contains(['<', '>']));
    for mut tokens in rules.map(|(index, line)| Tokens::new(index + 1, line)) {
        while !tokens.is_done() {
            let name = tokens.advance();
            tokens.skip("is");
            if !tokens.is_any(0, &["<", "<=", ">", ">="]) || tokens.peek_number(1).is_none() {
                continue;
            }
            let test = [name, tokens.advance(), tokens.advance()].join(" ");
            let vocabulary = vocabulary.get_or_insert_with(|| Vocabulary::of_machine(machine, Some(robot)));
            let measure = vocabulary.input_named(name).map(|index| &vocabulary.inputs[index].measure);
            if matches!(measure, Some(Measure::Distance(_))) && vocabulary.length_unit(&mut tokens) == Ok(None) {
                return Some(format!(
                    "On line {}, `{test}` tests a raw reading, which may be greater for a nearer wall. For a distance, add its unit.",
                    tokens.line
                ));
            }
        }
    }
    None
}

/// Names the lines of which no rule fires, whatever the inputs do.
fn never_firing(RuleFile { machine, lines, .. }: &RuleFile) -> Option<String> {
    let regions = regions_of(machine)?;
    let firing: BTreeSet<usize> = regions.iter().flatten().map(|&(_, number)| lines[number]).collect();
    let mut dead = BTreeSet::new();
    for ((state, rule), line) in machine.rules().zip(lines) {
        let is_reached = state.is_none_or(|state| !regions[usize::from(state)].is_empty());
        // Each state must have an `otherwise`, also where the rules above it leave nothing over.
        let is_required = is_reached && rule.always_holds(&machine.inputs);
        if !is_required && !firing.contains(line) {
            dead.insert(*line);
        }
    }
    let listed: Vec<String> = dead.iter().take(MOST_LINES).map(usize::to_string).collect();
    let which = match &listed[..] {
        [] => return None,
        [only] => format!("The rule on line {only}"),
        _ => format!(
            "The rules on lines {}{}",
            listed.join(", "),
            if dead.len() > MOST_LINES { " and more" } else { "" }
        ),
    };
    let states = if machine.states.len() > 1 { ", and that a `go to` leads to each state" } else { "" };
    Some(format!("{which} can never fire. The first rule that holds wins, so check their order{states}."))
}

/// Names the first `drive` whose speeds have no unit, and hardly move the robot.
fn crawling(text: &str, robot: &Robot) -> Option<String> {
    let vocabulary = Vocabulary::of_robot(robot);
    text.lines().enumerate().find_map(|(index, line)| {
        let [left, right] = raw_commands(&mut Tokens::new(index + 1, line), &vocabulary)?;
        let fastest = left.abs().max(right.abs());
        (fastest > 0.0 && fastest < CRAWL * robot.top_speed()).then(|| {
            let units = Units::of(robot);
            format!(
                "On line {}, `drive {left}, {right}` gives raw commands, and {fastest} is at most {}. For speeds, add `{}`.",
                index + 1,
                units.speed(fastest * robot.travel_per_command()),
                units.speed_unit().0
            )
        })
    })
}

/// The numbers of a line's first `drive`, if they have no unit.
fn raw_commands(tokens: &mut Tokens, vocabulary: &Vocabulary) -> Option<[f64; 2]> {
    while !tokens.is_done() && !tokens.skip("drive") {
        tokens.advance();
    }
    let commands = [tokens.peek_number(0)?, tokens.peek_number(1)?];
    tokens.position += 2;
    (!tokens.skip("%") && vocabulary.speed_unit_of(tokens) == Ok(None)).then_some(commands)
}
