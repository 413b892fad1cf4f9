//! A check's map, and its section of a report.

use super::{CHECKED_CONTROLLER, CHECKED_TASK};
use crate::plot::{ArenaPicture, Block, Cells, Colour, Figure, Marker, Marks, Page, Paths, Svg};
use crate::report::{NamedStart, RunReport};
use crate::{Error, LoadedController, LoadedExperiment, Result};
use glassbot_analysis::check::{Checked, Verdict};
use glassbot_controllers::Controller;
use glassbot_simulation::{Pairing, World, trace_steps};
use std::path::Path;
use std::sync::Arc;

/// The most steps before a crash that are drawn.
const DRAWN_STEPS: u32 = 4000;

/// The counterexample's way to the wall, or where the proof stuck.
pub fn map(world: &World, controller: &Controller, checked: &Checked) -> Result<Option<Svg>> {
    if let Some(crash) = &checked.counterexample {
        world.check_start(&crash.start())?;
        let pairing = Pairing { world, crew: &*controller.crew(), trials: &crash.trials() };
        let trace = trace_steps(pairing, 0..1, crash.steps.saturating_sub(DRAWN_STEPS)..crash.steps)?.remove(0);
        let last = trace.steps.last().map(|step| step.pose);
        let lines = vec![trace.steps.iter().map(|step| [step.pose[0], step.pose[1]]).collect()];
        let body = last.iter().map(|&[x, y, _]| Paths::circle([x, y], world.task.robot.radius)).collect();
        let mut picture = ArenaPicture::new(&world.scenes[trace.scene].arena, "The counterexample");
        picture.paths = vec![
            Paths { name: String::new(), colour: Colour::BLUE, lines },
            Paths { name: "the body, a step before it touches".into(), colour: Colour::RED, lines: body },
        ];
        picture.marks = vec![Marks::new("start", Colour::SKY, Marker::Arrow, [[crash.x, crash.y, crash.heading_deg]])];
        return Ok(Some(picture.svg()));
    }
    Ok(checked.proof.stuck.as_ref().and_then(|stuck| {
        let mut picture = ArenaPicture::new(&world.scenes.get(stuck.layout)?.arena, "Where the proof stuck");
        let name = "where the proof stuck (the robot's centre)".into();
        picture.cells = vec![Cells { name, colour: Colour::ORANGE, boxes: stuck.boxes.clone() }];
        Some(picture.svg())
    }))
}

/// The page for a folder that holds a check: that of its `run` if it has one, and else of what was checked.
pub(crate) fn page(folder: &Path, run: Option<RunReport>) -> Result<Page> {
    let checked = super::read(folder)?;
    let task = LoadedExperiment::load(&folder.join(CHECKED_TASK).to_string_lossy(), &[])?;
    let world = Arc::new(task.world()?);
    let controller = LoadedController::load(&folder.join(CHECKED_CONTROLLER), Some(&world.task))?.saved.controller;
    let map =
        map(&world, &controller, &checked).map_err(|error| Error::bad(folder.join(super::CHECK).display(), error))?;

    let alone =
        RunReport { task, controller: controller.clone(), result: None, history: Vec::new(), starts: Vec::new() };
    let mut run = run.unwrap_or(alone);
    let differences = [
        (run.controller != controller, "another controller", CHECKED_CONTROLLER),
        (run.task.experiment.task != world.task, "another task or arena", CHECKED_TASK),
    ];
    let mut blocks = vec![Block::Facts(vec![("verdict".into(), checked.verdict.to_string())])];
    for (_, what, file) in differences.iter().filter(|it| it.0) {
        blocks.push(Block::Text(format!("This check is of {what} than the rest of this page: see {file}.")));
    }
    if run.controller == controller && run.task.experiment.task.robot == world.task.robot {
        let found = [("Counterexample", checked.counterexample), ("Stuck", checked.searched.stuck)];
        run.starts.extend(found.iter().filter_map(|(name, it)| {
            Some(NamedStart { name: (*name).into(), start: it.as_ref()?.start(), world: Some(world.clone()) })
        }));
    }
    blocks.push(Block::Text(checked.reason.clone()));
    let caption = if checked.verdict == Verdict::Refuted { "The counterexample." } else { "Where the proof stuck." };
    blocks.extend(map.map(|svg| Block::Figures(vec![Figure::new("check", caption, svg)])));
    blocks.extend(
        checked.sections().iter().map(|(heading, lines)| Block::Text(format!("{heading}: {}", lines.join(" ")))),
    );
    let mut page = run.page()?;
    page.section_first("Check", blocks);
    Ok(page)
}
