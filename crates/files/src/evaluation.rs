//! Evaluates a controller, reading starts from CSV and writing trials and traces to CSV.

use crate::csv_table::{CsvTable, Row};
use crate::text::{NewFile, Source};
use crate::{Error, Result};
use glassbot_controllers::Controller;
use glassbot_simulation::task::MAX_TRIALS;
use glassbot_simulation::validation::within;
use glassbot_simulation::{Outcome, Outcomes, Rollout, Start, Starts, Summary, Trials, World, summarise, trace};
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Traces are recorded in batches of about this many steps, so that memory stays flat.
const TRACED_STEPS: u64 = 20_000;

#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    pub seed: u64,
    /// By default the task's `test.trials`, or one for each row of `starts`.
    pub trials: Option<u64>,
    /// Start as the task's test does, not as the arena lists.
    pub test: bool,
    pub starts: Option<PathBuf>,
    pub per_trial: Option<PathBuf>,
    pub trace: Option<PathBuf>,
}

impl Evaluation {
    /// The trials that it runs, and how many of them.
    pub fn trials(&self, world: &World) -> Result<(Trials, u64)> {
        within("", self.trials.unwrap_or(1), 1..=MAX_TRIALS).map_err(|fault| Error::bad("trials", fault.message))?;
        let (trials, count) = match &self.starts {
            Some(path) => {
                let starts = read_starts(path, world)?;
                let count = starts.len() * if starts[0].layout.is_some() { 1 } else { world.layouts.len() };
                (Trials::fresh(self.seed, Starts::Given(starts.into())), count as u64)
            }
            None if self.test => (world.test_trials(self.seed), world.task.test.trials),
            None => (world.arena_trials(self.seed), world.task.test.trials),
        };
        Ok((trials, self.trials.unwrap_or(count)))
    }

    /// `progress` is told how many of how many trials are done, and may stop the work with an error.
    pub fn run(
        &self,
        world: &World,
        controller: &Controller,
        mut progress: impl FnMut(u64, u64) -> Result<()>,
    ) -> Result<Summary> {
        let (trials, count) = self.trials(world)?;
        let rollout = Rollout { world, batch: &*controller.batch(), trials: &trials };
        let mut per_trial = self.per_trial.as_deref().map(NewFile::create).transpose()?;
        let parts: String = world.part_names().map(|name| format!(",part_{name}")).collect();
        per_trial.iter_mut().try_for_each(|file| {
            file.write(format!("trial,steps,success,crashed,zones,score,x,y,heading_deg{parts}\n"))
        })?;
        let mut done = 0;
        let summary = summarise(rollout, count, |outcomes| {
            per_trial.iter_mut().try_for_each(|file| file.write(trial_rows(done, outcomes)))?;
            done += outcomes.trials.len() as u64;
            progress(done, count)
        })?;
        per_trial.map(NewFile::finish).transpose()?;
        self.trace.iter().try_for_each(|path| write_traces(path, rollout, controller, summary.trials))?;
        Ok(summary)
    }
}

/// Columns `x,y,heading_deg`, and perhaps `light_x,light_y` and `layout`.
pub fn read_starts(path: &Path, world: &World) -> Result<Vec<Start>> {
    let source = Source::read(path)?;
    let table = CsvTable::with_columns(&source, &["x", "y", "heading_deg"], &["light_x", "light_y", "layout"])?;
    if ["trial", "steps", "success", "crashed", "zones", "score"].iter().all(|name| table.column(name).is_some()) {
        return Err(table.header_error(
            "this is a --per-trial file, whose poses are where trials ended; \
             their starts are the rows of a --trace file with step 0",
        ));
    }
    let [x, y, heading, light_x, light_y, layout] =
        ["x", "y", "heading_deg", "light_x", "light_y", "layout"].map(|name| table.column(name));
    let names_a_light = table.columns.iter().any(|name| name.starts_with("light"));
    if names_a_light && (light_x.is_none() || light_y.is_none()) {
        return Err(source.error_on_line(table.header_line, "a light needs both the columns `light_x` and `light_y`"));
    }
    let start = |row: &Row| {
        let number = |column: Option<usize>| column.map(|column| table.number(row, column)).transpose();
        let pose = [number(x)?, number(y)?, number(heading)?].map(Option::unwrap_or_default);
        let layout = number(layout)?
            .map(|layout| if layout >= 0.0 && layout.fract() == 0.0 { layout as usize } else { usize::MAX });
        let start = Start { light: number(light_x)?.zip(number(light_y)?).map(Into::into), layout, ..Start::at(pose) };
        world.check_start(&start).map(|()| start).map_err(|fault| table.error(row, fault.message))
    };
    table.rows.iter().map(start).collect()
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

fn trial_rows(first: u64, outcomes: &Outcomes) -> String {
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

/// A row for each step, from 0: the pose after that many moves, and what was sensed and done there.
/// Names are single words, so none needs quoting or can be taken for a spreadsheet's formula.
fn write_traces(path: &Path, rollout: Rollout, controller: &Controller, count: u64) -> Result<()> {
    let mut file = NewFile::create(path)?;
    let inputs = controller.input_names();
    file.write(format!("trial,step,x,y,heading_deg,{},left_wheel,right_wheel,state,rule\n", inputs.join(",")))?;
    let longest = rollout.world.layouts.iter().map(|layout| u64::from(layout.arena.steps)).max().unwrap_or(1);
    let batch = TRACED_STEPS.div_ceil(longest);
    for first in (0..count).step_by(batch as usize) {
        let mut rows = String::new();
        for (trial, trace) in (first..).zip(trace(rollout, first..count.min(first + batch))?) {
            for (number, step) in trace.steps.iter().enumerate() {
                _ = write!(rows, "{trial},{number}");
                push_numbers(&mut rows, step.pose.map(|value| value as f32));
                push_numbers(&mut rows, step.inputs.iter().copied().chain(step.commands));
                _ = match (controller, step.state_and_rule) {
                    (Controller::Machine(machine), Some((state, rule))) => {
                        writeln!(rows, ",{},{}", machine.states[state as usize].name, rule + 1)
                    }
                    _ => writeln!(rows, ",,"),
                };
            }
            _ = write!(rows, "{trial},{}", trace.steps.len());
            push_numbers(&mut rows, trace.outcome.position.into_iter().chain([trace.outcome.heading_deg() as f32]));
            _ = writeln!(rows, "{}", ",".repeat(inputs.len() + 4));
        }
        file.write(rows)?;
    }
    file.finish()
}
