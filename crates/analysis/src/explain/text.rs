//! Formats an explanation as about a screen of plain text.

use super::explanation::{ControllerReading, Explanation};
use super::learned::{NetReading, RbfUnit, Situation, SteadyResponse, TableReading};
use super::loops::Leg;
use super::machine::{ConstantInput, MachineReading, RuleReading, Threshold};
use super::motion::{Course, Figure};
use super::watch::{Firing, Watched};
use crate::text::{MOST_RULES, counted, write_first_rows, write_rules, write_table};
use glassbot_controllers::net::WHEELS;
use glassbot_controllers::units::Units;
use glassbot_statistics::{percent, rounded};
use std::fmt::{self, Formatter};

/// Lists of loops and firings are cut short after this many rows. JSON has them whole.
const MOST_ROWS: usize = 12;

/// The opening paragraph's lines are no longer than this.
const LINE_WIDTH: usize = 100;

impl fmt::Display for Course {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let side = if self.degrees_per_step > 0.0 { "left" } else { "right" };
        let way = if self.distance_per_step < 0.0 { "backwards, " } else { "" };
        let length = |length: f64| self.units.length(length);
        match (self.figure, self.radius.zip(self.radius_range)) {
            (Figure::Spin, _) => write!(out, "spins {side}, {}", self.units.turn_rate(self.degrees_per_step.abs())),
            (Figure::Circle, Some((radius, [low, high]))) if high - low <= 0.2 * radius => {
                write!(out, "circles {side}, {way}radius {}", length(radius))
            }
            (Figure::Circle, Some((_, [low, high]))) => {
                write!(out, "loops {side}, {way}from {} to {} around a point", length(low), length(high))
            }
            (Figure::Still, _) => write!(out, "gets nowhere"),
            _ => write!(out, "goes straight, {way}{}", self.units.speed(self.distance_per_step.abs())),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Some(summary) = &self.summary {
            writeln!(out, "{}\n", textwrap::fill(summary, LINE_WIDTH))?;
        }
        match &self.reading {
            ControllerReading::Machine(reading) => write_machine(out, reading, self.watched.as_ref(), self.units)?,
            ControllerReading::Net(reading) => self.write_net(out, reading)?,
            ControllerReading::QTable(reading) => self.write_q_table(out, reading)?,
            ControllerReading::Policy(reading) => {
                let memory = if reading.memory == 0 {
                    "no memory".into()
                } else {
                    format!("a memory of {}", counted(reading.memory, "number"))
                };
                writeln!(out, "A policy with {memory}. While its input stays the same, it settles on:")?;
                self.write_responses(out, &reading.responses)?;
            }
        }
        // A machine's rules and their legend say where its levels begin.
        if !matches!(self.reading, ControllerReading::Machine(_)) {
            self.write_thresholds(out)?;
        }
        if let Some(watched) = &self.watched {
            self.write_watched(out, watched)?;
        }
        Ok(())
    }
}

fn write_machine(
    out: &mut Formatter,
    reading: &MachineReading,
    watched: Option<&Watched>,
    units: Units,
) -> fmt::Result {
    let MachineReading { machine, rules, legend, never_reached, never_fire, loops } = reading;
    let states = counted(machine.states.len(), "state");
    let count = counted(rules.len(), "rule");
    let size = if machine.states.len() == 1 { count } else { format!("{states} and {count}") };
    let shown = if watched.is_some() { ", each with the share of steps in which it fires" } else { "" };
    writeln!(out, "A machine of {size}{shown}:")?;
    // In a plain rule table, the loop for a constant input is just the rule that holds.
    let is_table = machine.states.len() == 1 && machine.rules().all(|(_, rule)| rule.after == 0);
    write_rules(out, machine, |index| {
        let RuleReading { text, meaning, course, .. } = &rules[index];
        let share_in = |watched: &Watched| {
            let firing = watched.firings.iter().find(|firing| firing.rule.number == index + 1);
            format!("{:>6}", percent(firing.map_or(0.0, |firing| firing.share)))
        };
        let remark = if is_table { course.to_string() } else { meaning.to_string() };
        [text.clone()].into_iter().chain(watched.map(share_in)).chain([remark]).collect()
    })?;
    writeln!(out)?;
    legend.iter().take(MOST_RULES).try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    match never_reached.as_deref() {
        None => writeln!(out, "The rules overlap in too many ways to tell which states can be reached.")?,
        Some([]) if machine.states.len() > 1 => writeln!(out, "Every state can be reached.")?,
        Some([]) => {}
        Some(states) => writeln!(out, "States never reached: {}.", some_of(states))?,
    }
    if let Some(numbers @ [_, ..]) = never_fire.as_deref() {
        writeln!(out, "Rules that can never fire: {}.", some_of(numbers))?;
    }
    if is_table {
        return Ok(());
    }
    if loops.is_empty() {
        return writeln!(out, "\nLoops are not listed: the rules tell too many different inputs apart.");
    }
    writeln!(out, "\nThe loop that it settles in while its input stays the same (the first line that holds):")?;
    let row = |ConstantInput { when, states, settled, .. }: &ConstantInput| {
        let steps = |legs: &[Leg]| legs.iter().map(|leg| leg.steps as usize).sum::<usize>();
        let cycle = match (&states[..], steps(&settled.cycle)) {
            ([state], 1) => format!("stays in {state}"),
            (_, steps) => format!("{} ({})", states.join(" > "), units.time(steps as f64)),
        };
        vec![
            when.clone(),
            format!("after {}", units.time(steps(&settled.lead_in) as f64)),
            cycle,
            settled.course.to_string(),
        ]
    };
    write_first_rows(out, &[], loops.iter().map(row), MOST_ROWS)
}

fn some_of(items: &[impl ToString]) -> String {
    let first: Vec<String> = items.iter().take(MOST_RULES).map(ToString::to_string).collect();
    first.join(", ") + if items.len() > MOST_RULES { " and more" } else { "" }
}

impl Explanation {
    fn headings<'a>(&'a self, after_inputs: &[&'a str]) -> Vec<&'a str> {
        self.inputs.iter().map(String::as_str).chain(after_inputs.iter().copied()).collect()
    }

    fn pair(&self, commands: [f32; 2]) -> String {
        commands.map(|command| self.units.command(command)).join(", ")
    }

    fn write_net(&self, out: &mut Formatter, reading: &NetReading) -> fmt::Result {
        if let Some(formulas) = &reading.formulas {
            writeln!(out, "A linear controller, from raw readings to commands, which the robot's limit then bounds:")?;
            return WHEELS
                .iter()
                .zip(formulas)
                .try_for_each(|(wheel, formula)| writeln!(out, "  {wheel:11} = {formula}"));
        }
        if reading.units.is_empty() {
            writeln!(
                out,
                "A {} net of {} parameters. While its input stays the same, it settles on:",
                self.kind, reading.parameters
            )?;
            return self.write_responses(out, &reading.responses);
        }
        writeln!(
            out,
            "An RBF net of {}. They act together: each adds its commands near its centre.",
            counted(reading.units.len(), "unit")
        )?;
        let row = |unit: &RbfUnit| {
            let rest = [
                format!("{:.2}", unit.width),
                format!("{:.2}", unit.peak),
                self.pair(unit.commands),
                unit.meaning.into(),
            ];
            unit.centre.iter().cloned().chain(rest).collect()
        };
        write_first_rows(
            out,
            &self.headings(&["width", "peak", "wheels", ""]),
            reading.units.iter().map(row),
            MOST_RULES,
        )
    }

    fn write_responses(&self, out: &mut Formatter, responses: &[SteadyResponse]) -> fmt::Result {
        let row = |response: &SteadyResponse| {
            let meaning = format!("{}{}", response.meaning, if response.is_steady { "" } else { " on average" });
            response
                .readings
                .iter()
                .map(|&reading| rounded(reading.into()))
                .chain([self.pair(response.commands), meaning])
                .collect()
        };
        write_first_rows(out, &self.headings(&["wheels", ""]), responses.iter().map(row), MOST_RULES)
    }

    fn write_q_table(&self, out: &mut Formatter, reading: &TableReading) -> fmt::Result {
        let TableReading { situations, never_visited, highest, lowest } = reading;
        writeln!(out, "A Q-table of {situations} states, of which learning never visited {never_visited}.")?;
        writeln!(out, "The visited states with the highest and lowest values, and their best actions:")?;
        let row = |situation: &Situation| {
            let rest = [
                format!("{:.3}", situation.value),
                situation.visits.to_string(),
                self.pair(situation.commands),
                situation.meaning.into(),
            ];
            situation.levels.iter().cloned().chain(rest).collect()
        };
        let gap = (situations - never_visited > highest.len() + lowest.len()).then(|| vec!["...".to_string()]);
        let rows = highest.iter().map(row).chain(gap).chain(lowest.iter().map(row));
        write_table(out, &self.headings(&["value", "visits", "wheels", ""]), rows)?;
        if highest.iter().chain(lowest).any(|situation| situation.value == 0.0) {
            writeln!(out, "Learning starts from 0, so a best action of that value was most likely never tried.")?;
        }
        Ok(())
    }

    fn write_thresholds(&self, out: &mut Formatter) -> fmt::Result {
        // Inputs that have the same levels share their lines.
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for of_input in self.thresholds.chunk_by(|a, b| a.input == b.input) {
            let text = |Threshold { level, reading, distance, folded_distance, .. }: &Threshold| {
                let fold =
                    folded_distance.map_or(String::new(), |near| format!(", and again at {}", self.units.length(near)));
                let distance =
                    distance.map_or(String::new(), |distance| format!(" ({}{fold})", self.units.length(distance)));
                format!("{level} {}{distance}", *reading as f32)
            };
            let name = &of_input[0].input;
            let levels = of_input.iter().map(text).collect::<Vec<_>>();
            match groups.iter_mut().find(|(_, shared_levels)| *shared_levels == levels) {
                Some((names, _)) => *names += &format!(", {name}"),
                None => groups.push((name.clone(), levels)),
            }
        }
        if groups.is_empty() {
            return Ok(());
        }
        writeln!(out, "\nEach level begins at a raw reading (and at this distance from the sensor):")?;
        let rows = groups.iter().flat_map(|(names, levels)| {
            let label = move |line: usize| if line == 0 { names.clone() } else { String::new() };
            levels.chunks(3).enumerate().map(move |(line, levels)| [&[label(line)], levels].concat())
        });
        write_first_rows(out, &[], rows.collect::<Vec<_>>().into_iter(), MOST_RULES)?;
        if self.levels_of_nothing.is_empty() {
            return Ok(());
        }
        writeln!(out, "With nothing in range, {}.", some_of(&self.levels_of_nothing))
    }

    fn write_watched(&self, out: &mut Formatter, watched: &Watched) -> fmt::Result {
        let Watched { trials, successes, crashes, behaviour, behaviours, motions, firings, states_unseen, .. } =
            watched;
        writeln!(
            out,
            "\nIn {} of the task, {successes} succeeded and {crashes} {}.",
            counted(*trials, "trial"),
            if watched.can_fall { "fell or touched a wall" } else { "touched a wall" }
        )?;
        let list = |shares: Vec<(&str, f64)>| {
            let common = shares
                .iter()
                .filter(|&&(_, share)| share >= 0.02)
                .map(|(name, share)| format!("{name} {:.0}%", 100.0 * share));
            common.collect::<Vec<_>>().join("; ")
        };
        writeln!(out, "  Behaviour  {}", behaviour.name())?;
        writeln!(
            out,
            "  By trial   {}",
            list(behaviours.iter().map(|entry| (entry.name.name(), entry.share)).collect())
        )?;
        writeln!(out, "  By step    {}", list(motions.iter().map(|entry| (entry.name, entry.share)).collect()))?;
        if !states_unseen.is_empty() {
            writeln!(out, "  States not entered: {}.", some_of(states_unseen))?;
        }
        let are_listed = matches!(self.reading, ControllerReading::Machine(_)) && self.rules <= MOST_RULES;
        if firings.is_empty() || are_listed {
            return Ok(());
        }
        let title = match self.reading {
            ControllerReading::QTable(_) => {
                "States by how often they occur, with their best actions (it draws others too)"
            }
            _ => "Rules by how often they fire",
        };
        writeln!(out, "\n{title}:")?;
        let row = |Firing { share, rule }: &Firing| {
            let mut row = vec![format!("{:>6}", percent(*share))];
            if matches!(self.reading, ControllerReading::Machine(_)) {
                row.push(format!("rule {}", rule.number));
            }
            if self.states > 1 {
                row.push(rule.state.clone().unwrap_or("(any)".into()));
            }
            row.extend([rule.text.clone(), rule.meaning.into()]);
            row
        };
        write_first_rows(out, &[], firings.iter().map(row), MOST_ROWS)
    }
}
