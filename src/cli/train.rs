use super::progress::Progress;
use super::{Output, Settings, words};
use crate::files::run_folder::{EXPERIMENT, Numbered, RunFolder};
use crate::{Error, Result};
use clap::Args;
use glassbot_verification::Verdict;
use std::fmt::Write;
use std::path::PathBuf;

/// Train a controller, save it, and test it on trials that it never saw
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot train light-net --seed 7 --out my-run")]
pub struct Train {
    /// A preset's name, or an experiment file
    task: String,
    /// One seed always gives the same champion [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The run's folder [default: a new numbered folder in runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Go on with the run in --out, or else with the task's last numbered run
    #[arg(long)]
    resume: bool,
    /// Begin from a saved controller
    #[arg(long, value_name = "CONTROLLER")]
    from: Option<String>,
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    arena: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Train {
    pub(super) fn run(mut self) -> Result<Output> {
        self.settings.values.extend(self.from.map(|path| format!("start_from={}", serde_json::Value::from(path))));
        let loaded = self.settings.load(&self.task, self.arena.as_deref())?;
        let training = loaded.for_training()?;
        let numbered = Numbered::new(&loaded.experiment.name);
        let path = match self.out {
            Some(path) => path,
            None if self.resume => numbered
                .last()
                .ok_or_else(|| Error::bad("--resume", "this task has no run in runs/; name its folder with --out"))?,
            None => numbered.create_next()?,
        };
        let progress = Progress::catching_interrupts();
        let result = RunFolder::open(&path)?.train(&loaded, &training, self.seed, self.resume, |run| {
            let message = || {
                run.history
                    .last()
                    .map_or(String::new(), |row| format!("generation {}, best {:.3}", row.generation, row.best))
            };
            progress.show(loaded.experiment.budget.share_used(&run.tally), message)
        })?;

        let (evaluations, steps) = (words::count(result.evaluations), words::count(result.steps));
        let mut text = words::impossible_levels(&training.world().task.robot);
        _ = writeln!(
            text,
            "Trained in {:.2} s: {evaluations} evaluations, {steps} steps, fitness {:.4}.",
            result.seconds, result.fitness
        );
        if let Some(cost) = result.first_success {
            _ = writeln!(
                text,
                "A candidate first succeeded in all its trials at evaluation {}.",
                words::count(cost.evaluations)
            );
        }
        let trials = if result.test.is_sample { "trials that it never saw" } else { "the task's test" };
        _ = write!(text, "On {trials}:\n{}", words::summary(&result.test));
        for fault in result.baselines.iter().flat_map(|baselines| baselines.faults()) {
            _ = writeln!(text, "{fault}");
        }
        if let Some(verdict) = result.verdict {
            _ = writeln!(text, "Its check: {verdict}. {}", crate::files::check::read(&path)?.reason);
        }
        _ = writeln!(text, "Saved as {}. Next:", result.controller);
        _ = writeln!(
            text,
            "  glassbot explain {} {}\n  glassbot report {}",
            result.controller,
            path.join(EXPERIMENT).display(),
            path.display()
        );
        let passed = result.verdict.is_none_or(|verdict| verdict == Verdict::Proved);
        Ok(Output { passed, ..Output::new(result, text) })
    }
}
