use super::{Output, Settings, words};
use crate::Result;
use crate::files::plot::ArenaPicture;
use crate::files::{drawing, text};
use clap::Args;
use glassbot_simulation::formula::FUNCTIONS;
use serde_json::{Map, json};
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// Draw a task, and list what its formulas can use
#[derive(Args)]
#[command(after_help = "Example:\n  glassbot show maze-rbf --arena maze-test")]
pub struct Show {
    /// A preset's name, or an experiment file
    task: String,
    /// Replace the task's arena with a preset or file
    #[arg(long)]
    arena: Option<String>,
    /// Also save the arena as a picture
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

impl Show {
    pub(super) fn run(self) -> Result<Output> {
        let loaded = self.settings.load(&self.task, self.arena.as_deref())?;
        let training = loaded.for_training()?;
        let (world, task) = (training.world(), &training.world().task);
        let (robot, arena) = (&task.robot, &task.arenas[0]);
        if let Some(path) = &self.svg {
            text::check_not_an_input(path, loaded.origins.names().map(Path::new))?;
            text::write(
                path,
                ArenaPicture::described(&world.layouts[0].arena, &loaded.experiment.name).svg().as_str(),
            )?;
        }
        let mut text = format!("{}{}\n\n", drawing::draw(arena), drawing::LEGEND);
        _ = writeln!(text, "Arena    {:?}, at most {} steps of {} s", arena.bounds, arena.steps, robot.time_step);
        if world.layouts.len() > 1 {
            _ = writeln!(text, "         the first of {} layouts, which trials take in turn", world.layouts.len());
        }
        _ = writeln!(
            text,
            "Robot    radius {}, commands up to {}, at most {:.4} a step",
            robot.radius,
            robot.max_command,
            robot.longest_step()
        );
        for input in robot.controller_inputs() {
            let levels: String = input.levels.iter().map(|(name, from)| format!(" {name} {from}")).collect();
            _ = writeln!(
                text,
                "Input    {} from {}{}{levels}",
                input.name,
                input.sensors.join(", "),
                if levels.is_empty() { "" } else { ":" }
            );
        }
        _ = writeln!(text, "Success  {}\nScore    {}", task.trial.success, task.score.total);
        task.score
            .each_step
            .iter()
            .chain(&task.score.parts)
            .for_each(|(name, formula)| _ = writeln!(text, "         {name} = {formula}"));
        text += &words::impossible_levels(robot);

        text += "\nA formula can use + - * / ^, comparisons, and, or, not, success, and these:\n";
        for group in world.quantities.chunk_by(|a, b| a.meaning == b.meaning) {
            let names: Vec<&str> = group.iter().map(|quantity| quantity.name.as_str()).collect();
            _ = writeln!(text, "  {:20}  {}", names.join(", "), group[0].meaning);
        }
        FUNCTIONS.iter().for_each(|(form, meaning)| _ = writeln!(text, "  {form:20}  {meaning}"));
        self.svg.iter().for_each(|path| _ = writeln!(text, "\nSaved the picture as {}.", path.display()));
        _ = writeln!(text, "\nNext:\n  glassbot train {}", self.task);

        let quantities: Map<_, _> =
            world.quantities.iter().map(|quantity| (quantity.name.clone(), json!(quantity.meaning))).collect();
        let functions = FUNCTIONS.map(|function| function.0);
        let json = json!({ "name": loaded.experiment.name, "task": task, "quantities": quantities, "functions": functions, "impossible_levels": robot.impossible_levels() });
        Ok(Output::new(json, text))
    }
}
