//! An explanation, for a person to read in a screen or so.

use super::*;
use glassbot_statistics::{percent, rounded};
use std::fmt::{self, Formatter};

/// Longer lists are cut short here. JSON has them whole.
const MOST_RULES: usize = 40;
const MOST_ROWS: usize = 12;

/// "1 rule", or "2 rules".
pub(crate) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

fn pair(commands: [f32; 2]) -> String {
    commands.map(|command| rounded(command.into())).join(", ")
}

/// Indented columns. With no headings, there is no line for them.
pub(crate) fn write_table(
    out: &mut Formatter,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let headings = (!headings.is_empty()).then(|| headings.iter().map(|heading| heading.to_string()).collect());
    let rows: Vec<Vec<String>> = headings.into_iter().chain(rows).collect();
    // A row's last cell needs no padding, so it may be as long as it likes.
    let width =
        |column: usize| rows.iter().filter(|row| column + 1 < row.len()).map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).chain([0]).collect();
    rows.iter().try_for_each(|row| {
        let cells: Vec<String> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        writeln!(out, "  {}", cells.join("  ").trim_end())
    })
}

/// As [`write_table`], with only the first `most` rows.
fn write_some(
    out: &mut Formatter,
    headings: &[&str],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
    most: usize,
) -> fmt::Result {
    let left_out = rows.len().saturating_sub(most);
    write_table(out, headings, rows.take(most))?;
    if left_out > 0 { writeln!(out, "  and {left_out} more") } else { Ok(()) }
}

/// The numbered rules under their states, each with the `notes` for its index.
pub(crate) fn write_rules(out: &mut Formatter, machine: &Machine, notes: impl Fn(usize) -> Vec<String>) -> fmt::Result {
    let mut previous = None;
    let row = |(index, (state, rule)): (usize, (Option<u8>, &glassbot_controllers::Rule))| {
        let name = state.map_or("(any)", |state| &machine.states[usize::from(state)].name);
        let name = if previous.replace(state) == Some(state) { "" } else { name };
        let cells = [format!("{:>2}", index + 1), machine.rule_text(rule)];
        (machine.states.len() > 1).then(|| name.to_string()).into_iter().chain(cells).chain(notes(index)).collect()
    };
    write_some(out, &[], machine.rules().enumerate().map(row).collect::<Vec<_>>().into_iter(), MOST_RULES)
}

impl fmt::Display for Course {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let side = if self.degrees_per_step > 0.0 { "left" } else { "right" };
        let way = if self.distance_per_step < 0.0 { "backwards, " } else { "" };
        match (self.figure, self.radius.zip(self.radius_range)) {
            (Figure::Spin, _) => write!(out, "spins {side}, {} degrees a step", rounded(self.degrees_per_step.abs())),
            (Figure::Circle, Some((radius, [low, high]))) if high - low <= 0.2 * radius => {
                write!(out, "circles {side}, {way}radius {}", rounded(radius))
            }
            (Figure::Circle, Some((_, [low, high]))) => {
                write!(out, "loops {side}, {way}from {} to {} around a point", rounded(low), rounded(high))
            }
            (Figure::Still, _) => write!(out, "gets nowhere"),
            _ => write!(out, "goes straight, {way}{} a step", rounded(self.distance_per_step.abs())),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match &self.reading {
            Reading::Machine(reading) => write_machine(out, reading)?,
            Reading::Net(reading) => self.write_net(out, reading)?,
            Reading::QTable(reading) => self.write_q_table(out, reading)?,
        }
        self.write_thresholds(out)?;
        self.watched.iter().try_for_each(|watched| self.write_watched(out, watched))
    }
}

fn write_machine(out: &mut Formatter, reading: &MachineReading) -> fmt::Result {
    let MachineReading { machine, rules, never_reached, never_fire, loops } = reading;
    let (states, count) = (counted(machine.states.len(), "state"), counted(rules.len(), "rule"));
    writeln!(out, "A machine of {states} and {count}. The first rule that holds wins.")?;
    // In a plain rule table, the loop for a constant input is just the rule that holds.
    let is_table = machine.states.len() == 1 && machine.rules().all(|(_, rule)| rule.after == 0);
    write_rules(out, machine, |index| {
        let mut notes = vec![rules[index].meaning.to_string()];
        if is_table {
            notes.push(format!("({})", rules[index].course));
        }
        notes
    })?;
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
    let row = |ConstantInput { when, states, settled }: &ConstantInput| {
        let steps = |legs: &[Leg]| legs.iter().map(|leg| leg.steps as usize).sum::<usize>();
        let cycle = match (&states[..], steps(&settled.cycle)) {
            ([state], 1) => format!("stays in {state}"),
            (_, steps) => format!("{} ({})", states.join(" > "), counted(steps, "step")),
        };
        vec![when.clone(), format!("from step {}", steps(&settled.lead_in)), cycle, settled.course.to_string()]
    };
    write_some(out, &[], loops.iter().map(row), MOST_ROWS)
}

fn some_of(items: &[impl ToString]) -> String {
    let first: Vec<String> = items.iter().take(MOST_RULES).map(ToString::to_string).collect();
    first.join(", ") + if items.len() > MOST_RULES { " and more" } else { "" }
}

impl Explanation {
    fn headings<'a>(&'a self, after_inputs: &[&'a str]) -> Vec<&'a str> {
        self.inputs.iter().map(String::as_str).chain(after_inputs.iter().copied()).collect()
    }

    fn write_net(&self, out: &mut Formatter, reading: &NetReading) -> fmt::Result {
        if reading.units.is_empty() {
            writeln!(
                out,
                "A {} net of {} parameters. While its input stays the same, it settles on:",
                self.kind, reading.parameters
            )?;
            let row = |response: &Response| {
                let meaning = format!("{}{}", response.meaning, if response.is_steady { "" } else { " on average" });
                response
                    .readings
                    .iter()
                    .map(|&it| rounded(it.into()))
                    .chain([pair(response.commands), meaning])
                    .collect()
            };
            return write_some(out, &self.headings(&["wheels", ""]), reading.responses.iter().map(row), MOST_RULES);
        }
        writeln!(
            out,
            "An RBF net of {}. They act together: each adds its commands near its centre.",
            counted(reading.units.len(), "unit")
        )?;
        let row = |unit: &Unit| {
            let rest =
                [format!("{:.2}", unit.width), format!("{:.2}", unit.peak), pair(unit.commands), unit.meaning.into()];
            unit.centre.iter().cloned().chain(rest).collect()
        };
        write_some(out, &self.headings(&["width", "peak", "wheels", ""]), reading.units.iter().map(row), MOST_RULES)
    }

    fn write_q_table(&self, out: &mut Formatter, reading: &TableReading) -> fmt::Result {
        let TableReading { situations, never_visited, highest, lowest } = reading;
        writeln!(out, "A Q-table of {situations} states, of which learning never visited {never_visited}.")?;
        writeln!(out, "The visited states with the highest and lowest values, and their best actions:")?;
        let row = |it: &Situation| {
            let rest = [format!("{:.3}", it.value), it.visits.to_string(), pair(it.commands), it.meaning.into()];
            it.levels.iter().cloned().chain(rest).collect()
        };
        let gap = (situations - never_visited > highest.len() + lowest.len()).then(|| vec!["...".to_string()]);
        let rows = highest.iter().map(row).chain(gap).chain(lowest.iter().map(row));
        write_table(out, &self.headings(&["value", "visits", "wheels", ""]), rows)?;
        if highest.iter().chain(lowest).any(|it| it.value == 0.0) {
            writeln!(out, "Learning starts from 0, so a best action of that value was most likely never tried.")?;
        }
        Ok(())
    }

    fn write_thresholds(&self, out: &mut Formatter) -> fmt::Result {
        // Inputs that have the same levels share their lines.
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for of_input in self.thresholds.chunk_by(|a, b| a.input == b.input) {
            let text = |Threshold { level, reading, distance, folded_distance, .. }: &Threshold| {
                let fold = folded_distance.map_or(String::new(), |near| format!(", and again at {}", rounded(near)));
                let distance = distance.map_or(String::new(), |distance| format!(" ({}{fold})", rounded(distance)));
                format!("{level} {}{distance}", *reading as f32)
            };
            let (name, levels) = (&of_input[0].input, of_input.iter().map(text).collect::<Vec<_>>());
            match groups.iter_mut().find(|group| group.1 == levels) {
                Some(group) => group.0 += &format!(", {name}"),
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
        write_some(out, &[], rows.collect::<Vec<_>>().into_iter(), MOST_RULES)?;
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
            "\nIn {} of the task, {successes} succeeded and {crashes} touched a wall.",
            counted(*trials, "trial")
        )?;
        let list = |shares: Vec<(&str, f64)>| {
            let common =
                shares.iter().filter(|it| it.1 >= 0.02).map(|(name, share)| format!("{name} {:.0}%", 100.0 * share));
            common.collect::<Vec<_>>().join("; ")
        };
        writeln!(out, "  Behaviour  {}", behaviour.name())?;
        writeln!(out, "  By trial   {}", list(behaviours.iter().map(|it| (it.name.name(), it.share)).collect()))?;
        writeln!(out, "  By step    {}", list(motions.iter().map(|it| (it.name, it.share)).collect()))?;
        if !states_unseen.is_empty() {
            writeln!(out, "  States not entered: {}.", some_of(states_unseen))?;
        }
        if firings.is_empty() {
            return Ok(());
        }
        let title = match self.reading {
            Reading::QTable(_) => "States by how often they occur, with their best actions (it draws others too)",
            _ => "Rules by how often they fire",
        };
        writeln!(out, "\n{title}:")?;
        let row = |Firing { share, rule }: &Firing| {
            let number = matches!(self.reading, Reading::Machine(_)).then(|| format!("rule {}", rule.number));
            let state = (self.states > 1).then(|| rule.state.clone().unwrap_or("(any)".into()));
            let rest = [rule.text.clone(), rule.meaning.into()];
            [format!("{:>6}", percent(*share))].into_iter().chain(number).chain(state).chain(rest).collect()
        };
        write_some(out, &[], firings.iter().map(row), MOST_ROWS)
    }
}
