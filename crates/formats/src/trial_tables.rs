//! CSV files with a row for each trial, or for each step of each trial.
//!
//! Names in them are single words, so none needs quoting or can be taken for a spreadsheet's formula.

use glassbot_controllers::Controller;
use glassbot_simulation::task::Robot;
use glassbot_simulation::{Outcome, Outcomes, Trace};
use std::fmt::Write;

/// A column `part_NAME` for each part of the score follows these.
const PER_TRIAL_COLUMNS: &str = "trial,steps,success,crashed,zones,score,x,y,heading_deg";
/// A column for each input stands between these.
const TRACE_COLUMNS: [&str; 2] = ["trial,step,x,y,heading_deg,", ",left_wheel,right_wheel,state,rule"];

/// The first line of a table of trials.
pub fn per_trial_header<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let parts: String = parts.map(|name| format!(",part_{name}")).collect();
    format!("{PER_TRIAL_COLUMNS}{parts}\n")
}

/// A row for each outcome. The first is of trial number `first`.
pub fn per_trial_rows(first: u64, outcomes: &Outcomes) -> String {
    let mut rows = String::new();
    for (index, outcome) in outcomes.trials.iter().enumerate() {
        let Outcome { steps, success, crashed, zones, score, position: [x, y], .. } = *outcome;
        _ = write!(rows, "{},{steps},{},{},{zones}", first + index as u64, u8::from(success), u8::from(crashed));
        push_numbers(&mut rows, [score, x, y, outcome.heading_deg() as f32]);
        push_numbers(&mut rows, outcomes.parts_of(index).iter().copied());
        rows.push('\n');
    }
    rows
}

/// The first line of a trace.
pub fn trace_header(robot: &Robot) -> String {
    let inputs: Vec<String> = robot.controller_inputs().into_iter().map(|input| input.name).collect();
    let [before, after] = TRACE_COLUMNS;
    format!("{before}{}{after}\n", inputs.join(","))
}

/// A row for each step, from 0: the pose after that many moves, and what was sensed and done there.
pub fn trace_rows(first: u64, traces: &[Trace], robot: &Robot, controller: Option<&Controller>) -> String {
    let inputs = robot.controller_inputs();
    let mut rows = String::new();
    for (trial, trace) in (first..).zip(traces) {
        for (number, step) in trace.steps.iter().enumerate() {
            _ = write!(rows, "{trial},{number}");
            push_numbers(&mut rows, step.pose.map(|value| value as f32));
            push_numbers(&mut rows, step.inputs.iter().copied().chain(step.commands));
            _ = match (controller, step.state_and_rule) {
                (Some(Controller::Machine(machine)), Some((state, rule))) => {
                    writeln!(rows, ",{},{}", machine.states[state as usize].name, rule + 1)
                }
                _ => writeln!(rows, ",,"),
            };
        }
        _ = write!(rows, "{trial},{}", trace.steps.len());
        push_numbers(&mut rows, trace.outcome.position.into_iter().chain([trace.outcome.heading_deg() as f32]));
        _ = writeln!(rows, "{}", ",".repeat(inputs.len() + 4));
    }
    rows
}

/// Adds a comma and each number, in the fewest digits that give it back.
fn push_numbers(row: &mut String, numbers: impl IntoIterator<Item = f32>) {
    let mut buffer = ryu::Buffer::new();
    for number in numbers {
        row.push(',');
        let digits = buffer.format(number);
        row.push_str(digits.strip_suffix(".0").unwrap_or(digits));
    }
}
