//! Each command's outcome as text for a person. What to do next is left to the front end.

use super::{
    CheckOutcome, EvalOutcome, ExplainOutcome, ExportFormat, ExportOutcome, ImportOutcome, ReportOutcome, Resumed,
    ShowOutcome, SimplifyOutcome, StudyOutcome, TrainOutcome,
};
use crate::folders::layout::ELITES;
use glassbot_controllers::Controller;
use glassbot_controllers::rules::PrintedRules;
use glassbot_report::text::{self, count};
use glassbot_simulation::formula::FUNCTIONS;
use std::fmt::{Display, Formatter, Result};

/// `train` prints a champion of up to this many rules.
const MOST_RULES_SHOWN: usize = 20;

fn write_note(out: &mut Formatter, note: Option<&str>) -> Result {
    note.map_or(Ok(()), |note| writeln!(out, "{note}"))
}

impl Display for ShowOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}{}", text::task(&self.task), text::impossible_levels(&self.task.robot))?;
        writeln!(out, "\nA formula can use + - * / ^, comparisons, and, or, not, success, and these:")?;
        let quantities: Vec<(&String, &String)> = self.quantities.iter().collect();
        for group in quantities.chunk_by(|(_, first), (_, second)| first == second) {
            let names: Vec<&str> = group.iter().map(|(name, _)| name.as_str()).collect();
            let (_, meaning) = group[0];
            writeln!(out, "  {:20}  {meaning}", names.join(", "))?;
        }
        FUNCTIONS.iter().try_for_each(|(form, meaning)| writeln!(out, "  {form:20}  {meaning}"))
    }
}

impl Display for Resumed {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (version, how) = match self {
            Self::AfterEdit => {
                return write!(out, "The controller or the task has changed since training. It was tested again.");
            }
            Self::FromOlderCheckpoint(version) => (version, "resumed from its checkpoint"),
            Self::FromBestController(version) => (version, "resumed from its best controller so far"),
            Self::FromTheBeginning(version) => (version, "began again, since it had saved no controller that fits"),
        };
        write!(out, "glassbot {version} began this run. It keeps its own experiment.toml, and {how}.")
    }
}

impl Display for TrainOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_note(out, self.note.as_deref())?;
        let result = &self.result;
        if let Some(resumed) = &self.resumed {
            writeln!(out, "{resumed}")?;
        }
        write!(out, "{}", text::impossible_levels(&self.champion.saved.robot))?;
        let (evaluations, steps) = (count(result.evaluations), count(result.steps));
        write!(out, "Trained in {:.2} s: {evaluations} evaluations, {steps} steps", result.seconds)?;
        if self.resumed == Some(Resumed::AfterEdit) {
            writeln!(out, ".")?;
        } else {
            writeln!(out, ", fitness {:.4}.", result.fitness)?;
        }
        if let Some(last) = self.history.last().filter(|last| last.steps < result.steps / 2) {
            let choosing = count(result.steps - last.steps);
            writeln!(out, "Choosing the champion took {choosing} of those steps, and the budget does not limit that.")?;
        }
        if let Some(cost) = result.first_success {
            writeln!(out, "A candidate first succeeded in all its trials at evaluation {}.", count(cost.evaluations))?;
            if self.until_success {
                writeln!(out, "That ended the run, since the task has `budget.until_success = true`.")?;
            }
        }
        if let Some(archive) = &result.archive {
            let cells = archive.descriptors.iter().map(|descriptor| descriptor.cells).fold(1, u64::saturating_mul);
            writeln!(out, "Its archive fills {} of {} cells.", count(archive.elites.len() as u64), count(cells))?;
            if let Some(elites) = self.folder.as_ref().map(|folder| folder.join(ELITES)).filter(|path| path.is_dir()) {
                writeln!(out, "Each cell's controller is in {}.", elites.display())?;
            }
        }
        if let Controller::Machine(machine) = &self.champion.saved.controller
            && machine.rule_count() <= MOST_RULES_SHOWN
        {
            let rules = PrintedRules::new(machine, &self.champion.saved.robot).file();
            writeln!(out)?;
            rules.lines().try_for_each(|line| writeln!(out, "{}", format!("    {line}").trim_end()))?;
            writeln!(out)?;
        }
        let trials = if result.test.is_sample { "trials that it never saw" } else { "the task's test" };
        let arenas = text::test_arenas(self.test_arenas, result.unseen_arenas);
        write!(out, "On {trials}, {arenas}:\n{}", text::summary(&result.test))?;
        write!(out, "{}", text::falls(&self.champion.saved.arena))?;
        if let Some(baselines) = &result.baselines {
            let (still, blind) = (baselines.standing_still.score, baselines.driving_blindly.score);
            writeln!(out, "Standing still scores {still:.4}, and driving blindly {blind:.4}.")?;
            baselines.faults().iter().try_for_each(|fault| writeln!(out, "{fault}"))?;
        }
        result.tolerances.iter().try_for_each(|tolerances| writeln!(out, "{}", tolerances.headline()))?;
        match &self.check {
            Some(checked) if self.asks_for_proof => writeln!(out, "Its check: {}. {}", checked.verdict, checked.reason),
            None if self.asks_for_proof => {
                writeln!(
                    out,
                    "It is not checked: this folder has no check of this controller, robot and arena for all that [proof] asks."
                )
            }
            _ => Ok(()),
        }
    }
}

impl Display for EvalOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_note(out, self.note.as_deref())?;
        let summary = &self.summary;
        write!(
            out,
            "{}{} {}, {} steps:\n{}",
            self.remarks,
            count(summary.trials),
            if summary.trials == 1 { "trial" } else { "trials" },
            count(summary.steps),
            text::summary(summary)
        )
    }
}

impl Display for ExplainOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_note(out, self.note.as_deref())?;
        self.explanation.fmt(out)
    }
}

impl Display for SimplifyOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_note(out, self.note.as_deref())?;
        self.simplified.fmt(out)
    }
}

impl Display for CheckOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_note(out, self.note.as_deref())?;
        writeln!(out, "{}. {}", self.checked.verdict.to_string().to_uppercase(), self.checked.reason)?;
        write_note(out, self.advice)?;
        if self.is_of_another_robot {
            writeln!(
                out,
                "This is about the task's robot. The controller's file holds another, so export it with the task."
            )?;
        }
        for (heading, lines) in self.checked.sections() {
            writeln!(out, "\n{heading}\n  {}", lines.join("\n  "))?;
        }
        write!(out, "\nTolerances (sampled, not proved)\n{}", self.tolerances)?;
        self.stuck_map.iter().try_for_each(|map| write!(out, "\nWhere the proof stuck (?)\n{map}"))
    }
}

impl Display for ExportOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        if let Some(string) = &self.string {
            // Alone, so that it can be piped.
            return writeln!(out, "{string}");
        }
        self.files.iter().try_for_each(|file| writeln!(out, "Wrote {}", file.display()))?;
        if matches!(self.to, ExportFormat::C | ExportFormat::Python) {
            writeln!(out, "Every {} s, give it the readings of {}.", self.time_step, self.sensors.join(", "))?;
        }
        if let Some(footprint) = self.footprint {
            let place = if self.to == ExportFormat::C { " on an 8-bit AVR" } else { "" };
            writeln!(out, "It takes at most {} bytes of flash and {} of RAM{place}.", footprint.flash, footprint.ram)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "Note: {note}"))
    }
}

impl Display for ImportOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Arena { file, task, bounds, starts, steps, walls, imported, .. } => {
                let ([x0, y0, x1, y1], units) = (bounds, imported.units);
                let start = |[x, y, heading]: &[f64; 3]| format!("({x}, {y}) m facing {heading} degrees");
                let starts = match &starts[..] {
                    [] => "on the line".into(),
                    [only] => start(only),
                    [first, rest @ ..] => format!("{}, and {} more", start(first), rest.len()),
                };
                writeln!(out, "{}", text::arena(&imported.arena))?;
                writeln!(out, "Size    {} by {}, from ({x0}, {y0}) m", units.length(x1 - x0), units.length(y1 - y0))?;
                writeln!(out, "Shapes  {walls} of wall\nStarts  {starts}")?;
                writeln!(out, "Steps   {steps}, which is {}", units.time((*steps).into()))?;
                writeln!(out, "Robot   {}\nTask    {task}", imported.robot)?;
                write!(out, "{}", text::remarks(&imported.skipped, &imported.notes))?;
                writeln!(out, "Wrote an arena to {}.", file.display())
            }
            Self::Robot { file, imported, .. } => {
                write!(out, "{}", text::responses(&imported.robot, &imported.models))?;
                write!(out, "{}", text::remarks(&imported.skipped, &imported.notes))?;
                writeln!(out, "Wrote a robot to {}.", file.display())
            }
            Self::Controller { kind, controller, task, .. } => {
                writeln!(out, "Wrote a {kind} to {}, with the robot of {task}.", controller.display())
            }
        }
    }
}

impl Display for ReportOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let (page, count) = (self.report.display(), self.plots.len());
        write_note(out, self.note.as_deref())?;
        if count == 0 {
            return writeln!(out, "Wrote {page}.");
        }
        writeln!(out, "Wrote {page}, and its {count} figures as SVG files in plots/ beside it.")
    }
}

impl Display for StudyOutcome {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match &self.results {
            Some(results) => write!(out, "{}", glassbot_report::study::for_terminal(&self.design, results)),
            None => writeln!(
                out,
                "{} of the {} runs in {} are still to do.",
                self.missing,
                self.runs,
                self.folder.display()
            ),
        }
    }
}
