//! The light paper's Mealy machine, a full table over one threshold per input, and its string form:
//!
//! ```text
//! start,threshold,threshold,next(left,right),next(left,right)-next(left,right),...
//! ```
//!
//! Rows are joined by `-`, one for each combination of input bits, with an entry for each state.

use super::{Machine, Rule, State};
use crate::levels::LevelledInput;
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, require};
use serde::{Deserialize, Serialize};
use std::fmt;
use winnow::Parser;
use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, not, opt, repeat, separated, terminated};
use winnow::error::ContextError;

/// A Mealy machine: a complete transition table over one bit for each input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mealy {
    /// In whole units of the reading. An input's bit is 1 from its threshold up.
    pub thresholds: Vec<u16>,
    /// The number of states.
    pub states: usize,
    /// An output of 0 is full reverse, and one of `units` is full speed ahead.
    pub units: u16,
    /// Entry `row * states + state`. The first input is the row's highest bit. State 0 is the start.
    pub table: Vec<Transition>,
}

/// One entry of a Mealy machine's table.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    /// The next state.
    pub next: u8,
    /// Left and right, from 0 to [`Mealy::units`].
    pub outputs: [u16; 2],
}

impl Mealy {
    /// The most inputs. The table doubles with each.
    pub const MAX_INPUTS: usize = 8;
    /// The largest value of `units`.
    pub const MAX_UNITS: u16 = 10_000;

    /// The number of combinations of input bits.
    pub fn rows(&self) -> usize {
        1 << self.thresholds.len()
    }

    /// Makes `state` the start, by swapping its name with that of state 0.
    pub fn rename_to_start(&mut self, state: u8) {
        for row in self.table.chunks_mut(self.states) {
            row.swap(0, state.into());
        }
        for Transition { next, .. } in &mut self.table {
            *next = if *next == state {
                0
            } else if *next == 0 {
                state
            } else {
                *next
            };
        }
    }

    /// The same controller as a machine, for a robot with as many inputs.
    pub fn to_machine(&self, robot: &Robot) -> Result<Machine, ValidationError> {
        let inputs = robot.controller_inputs();
        let wanted = self.thresholds.len();
        let given = inputs.len();
        require(
            wanted == given,
            "",
            format_args!(
                "the controller does not fit the robot: it reads {wanted} inputs, and the robot gives {given}"
            ),
        )?;
        let scales: Vec<(String, f32)> =
            inputs.iter().map(|input| (input.name.clone(), LevelledInput::scale_for(robot, input))).collect();
        Ok(self.to_machine_with(&scales, robot.max_command))
    }

    /// As [`Self::to_machine`], given each input's name and scale.
    pub fn to_machine_with(&self, scales: &[(String, f32)], max_command: f64) -> Machine {
        let input = |((name, scale), &threshold): (&(String, f32), &u16)| {
            LevelledInput::with_thresholds(name, *scale, vec![(f32::from(threshold) * scale).ceil() as i16])
        };
        let inputs: Vec<LevelledInput> = scales.iter().zip(&self.thresholds).map(input).collect();
        let rule = |state: usize, row: usize| {
            let Transition { next, outputs } = self.table[row * self.states + state];
            // The last row is whatever the others leave.
            let range = |bit: usize| {
                if row + 1 == self.rows() { [0, 1] } else { [(row >> bit & 1) as u8; 2] }
            };
            let speeds = outputs.map(|output| 2 * output as i16 - self.units as i16);
            Rule { when: (0..inputs.len()).rev().map(range).collect(), after: 0, speeds, go_to: Some(next) }
        };
        let state = |state: usize| State {
            name: format!("s{state}"),
            rules: (0..self.rows()).map(|row| rule(state, row)).collect(),
        };
        let states = (0..self.states).map(state).collect();
        Machine { inputs, speed_unit: (max_command / f64::from(self.units)) as f32, always: Vec::new(), states }
    }

    /// The machine as a Mealy machine, if it is one: one whole threshold per input, and no timers.
    pub fn from_machine(machine: &Machine, max_command: f64) -> Option<Self> {
        let whole = |value: f64| {
            ((value - value.round()).abs() < 1e-3)
                .then_some(value.round() as i64)
                .and_then(|value| u16::try_from(value).ok())
        };
        let threshold = |input: &LevelledInput| (input.thresholds.len() == 1).then(|| whole(input.begins_at(1)))?;
        let thresholds: Vec<u16> = machine.inputs.iter().map(threshold).collect::<Option<_>>()?;
        let units =
            whole(max_command / f64::from(machine.speed_unit)).filter(|units| (1..=Self::MAX_UNITS).contains(units))?;
        if thresholds.len() > Self::MAX_INPUTS || machine.rules().any(|(_, rule)| rule.after > 0) {
            return None;
        }
        let states = machine.states.len();
        let transition = |entry: usize| {
            let state = (entry % states) as u8;
            let (_, rule) = machine.fire(state, 0, &crate::levels::combination(&machine.inputs, entry / states));
            let [left, right] = rule.speeds.map(|speed| whole((f64::from(speed) + f64::from(units)) / 2.0));
            let (next, _) = rule.next(state, 0);
            Some(Transition { next, outputs: [left?, right?] })
        };
        let table = (0..states << thresholds.len()).map(transition).collect::<Option<_>>()?;
        Some(Self { thresholds, states, units, table })
    }

    /// Reads the string form. An error gives the byte at which it was found.
    ///
    /// Outputs are padded to the width of `units`, so three digits mean 100 and four mean 1000.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mark = |mark: char| delimited(multispace0::<_, ContextError>, mark, multispace0);
        let number = || delimited(multispace0, digit1.parse_to::<u16>(), multispace0);
        let threshold = terminated(alt((delimited(mark('['), number(), mark(']')), number())), (not('('), mark(',')));
        let output = || delimited(multispace0, digit1.parse_to::<u16>().with_taken(), multispace0);
        let entry = (number(), mark('('), output(), mark(','), output(), mark(')'))
            .map(|(next, _, left, _, right, _)| (next, [left, right]));
        let row = separated::<_, _, ParsedRow, _, _, _, _>(1.., entry, mark(','));
        type ParsedRow<'a> = Vec<(u16, [(u16, &'a str); 2])>;
        let (start, thresholds, rows): (u16, Vec<u16>, Vec<ParsedRow>) = (
            terminated(number(), mark(',')),
            repeat(1.., threshold),
            terminated(separated(1.., row, mark('-')), opt(mark(','))),
        )
            .parse(text)
            .map_err(|error| (error.offset(), "expected the form `000,06,28,1(072,020),4(053,066)-...`".to_string()))?;

        let states = rows[0].len();
        let inputs = thresholds.len();
        let outputs = || rows.iter().flatten().flat_map(|&(_, outputs)| outputs);
        let digits = outputs().map(|(_, text)| text.len()).max().unwrap_or(0);
        let units = 10u16.pow(digits.clamp(3, 5) as u32 - 1);
        let fault = if inputs > Self::MAX_INPUTS || states > Machine::MAX_STATES {
            format!("the limits are {} inputs and {} states", Self::MAX_INPUTS, Machine::MAX_STATES)
        } else if rows.len() != 1 << inputs || rows.iter().any(|row| row.len() != states) {
            format!("{inputs} thresholds need {} rows joined by `-`, each with an entry for every state", 1 << inputs)
        } else if let Some(state) =
            rows.iter().flatten().map(|&(next, _)| next).chain([start]).find(|&state| usize::from(state) >= states)
        {
            format!("there is no state {state}: the states are 0 to {}", states - 1)
        } else if let Some((output, _)) = outputs().find(|&(output, _)| output > units) {
            format!("the output {output} is above {units}")
        } else {
            let table = rows
                .iter()
                .flatten()
                .map(|&(next, outputs)| Transition { next: next as u8, outputs: outputs.map(|(output, _)| output) })
                .collect();
            let mut mealy = Self { thresholds, states, units, table };
            mealy.rename_to_start(start as u8);
            return Ok(mealy);
        };
        Err((text.len() - text.trim_start().len(), fault))
    }
}

impl fmt::Display for Mealy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = self.units.ilog10() as usize + 1;
        write!(out, "000")?;
        self.thresholds.iter().try_for_each(|threshold| write!(out, ",{threshold:02}"))?;
        self.table.iter().enumerate().try_for_each(|(entry, Transition { next, outputs: [left, right] })| {
            let joint = if entry > 0 && entry % self.states == 0 { '-' } else { ',' };
            write!(out, "{joint}{next}({left:0width$},{right:0width$})")
        })
    }
}
