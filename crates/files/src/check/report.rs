//! A check's map, and its section of a report.

use super::{CHECKED_CONTROLLER, CHECKED_TASK};
use crate::plot::{ArenaPicture, Cells, Colour, Element, Figure, Page, Svg};
use crate::report::contact::world_until_contact;
use crate::report::shown::Shown;
use crate::report::task_words::length_unit;
use crate::report::{Found, NamedStart, RunReport, figures};
use crate::{Error, LoadedController, LoadedExperiment, Result};
use glassbot_controllers::Controller;
use glassbot_simulation::World;
use glassbot_verification::Checked;
use std::path::Path;
use std::sync::Arc;

/// The counterexample's way to the wall, or where the proof stuck.
pub fn map(world: &World, controller: &Controller, checked: &Checked) -> Result<Option<Svg>> {
    Ok(figure(world, controller, checked)?.map(|figure| figure.svg))
}

fn figure(world: &World, controller: &Controller, checked: &Checked) -> Result<Option<Figure>> {
    if let Some(crash) = &checked.counterexample {
        world.check_start(&crash.start())?;
        let world = world_until_contact(world, crash)?;
        let shown =
            Shown { score: None, ..Shown::record("Counterexample".into(), &world, controller, &crash.trials(), 0)? };
        return Ok(Some(Figure::new("check", &figures::caption_of(&shown), figures::path_of(&shown))));
    }
    Ok(checked.proof.stuck.as_ref().and_then(|stuck| {
        let mut picture = ArenaPicture::new(&world.layouts.get(stuck.layout)?.arena, "Where the proof stuck");
        picture.unit = length_unit(&world.task.robot);
        let name = "where the proof stuck (the robot's centre)".into();
        picture.cells = vec![Cells { name, colour: Colour::ORANGE, boxes: stuck.boxes.clone() }];
        let layout = if world.layouts.len() > 1 { format!(" in layout {}", stuck.layout) } else { String::new() };
        Some(Figure::new("check", &format!("Where the proof stuck{layout}."), picture.svg()))
    }))
}

/// The starts that a check found, for the replay.
fn starts_to_replay(world: &Arc<World>, checked: &Checked, is_same_task: bool) -> Result<Vec<NamedStart>> {
    let mut starts = Vec::new();
    if let Some(crash) = &checked.counterexample {
        let world = Some(Arc::new(world_until_contact(world, crash)?));
        starts.push(NamedStart { found: Found::Counterexample, trials: crash.trials(), start: crash.start(), world });
    }
    if let Some(stuck) = &checked.searched.stuck {
        starts.push(NamedStart {
            found: Found::Stuck,
            trials: stuck.trials(),
            start: stuck.start(),
            world: Some(world.clone()),
        });
    }
    if is_same_task && let Some(worst) = &checked.searched.worst {
        starts.push(NamedStart { found: Found::Worst, trials: worst.trials(), start: worst.start(), world: None });
    }
    Ok(starts)
}

/// The page for a folder that holds a check: that of its `run` if it has one, and else of what was checked.
pub(crate) fn page(folder: &Path, run: Option<RunReport>) -> Result<Page> {
    let checked = super::read(folder)?;
    let task = LoadedExperiment::load(&folder.join(CHECKED_TASK).to_string_lossy(), &[])?;
    let world = Arc::new(task.world()?);
    let controller = LoadedController::load(&folder.join(CHECKED_CONTROLLER), Some(&world.task))?.saved.controller;
    let figure = figure(&world, &controller, &checked)
        .map_err(|error| Error::bad(folder.join(super::CHECK).display(), error))?;

    let alone =
        RunReport { task, controller: controller.clone(), result: None, history: Vec::new(), starts: Vec::new() };
    let mut run = run.unwrap_or(alone);
    let differences = [
        (run.controller != controller, "another controller", CHECKED_CONTROLLER),
        (run.task.experiment.task != world.task, "another task or arena", CHECKED_TASK),
    ];
    let mut blocks = vec![Element::Facts(vec![("verdict".into(), checked.verdict.to_string())])];
    for (_, what, file) in differences.iter().filter(|it| it.0) {
        blocks.push(Element::Text(format!("This check is of {what} than the rest of this page: see {file}.")));
    }
    let mut sections = checked.sections();
    if run.controller == controller && run.task.experiment.task.robot == world.task.robot {
        let is_same_task = run.task.experiment.task == world.task;
        run.starts.extend(starts_to_replay(&world, &checked, is_same_task)?);
        if is_same_task && let Some(worst) = &checked.searched.worst {
            // The page gives one worst score, with its trial: the lower of the search's and the test's.
            let worst_score = format!("was {:.4},", worst.score);
            sections.iter_mut().for_each(|(_, lines)| lines.retain(|line| !line.contains(&worst_score)));
        }
    }
    blocks.push(Element::Text(checked.reason.clone()));
    // A verdict means little without its assumptions, so they come before the evidence.
    let (assumptions, evidence): (Vec<_>, Vec<_>) =
        sections.into_iter().partition(|(_, lines)| *lines == checked.assumptions);
    let list = |(heading, lines): (&str, Vec<String>)| Element::List(heading.into(), lines);
    blocks.extend(assumptions.into_iter().map(list));
    blocks.extend(figure.map(|figure| Element::Figures(vec![figure])));
    blocks.extend(evidence.into_iter().map(list));
    let mut page = run.page()?;
    page.section_first("Check", blocks);
    Ok(page)
}
