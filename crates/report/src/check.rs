//! A check's map, and its section of a report.

use crate::contact::world_until_contact;
use crate::plot::{ArenaPicture, Cells, Colour, Element, Figure};
use crate::run::{Found, NamedStart};
use crate::shown::Shown;
use crate::task_words::length_unit;
use crate::{Result, drawing, figures};
use glassbot_controllers::Controller;
use glassbot_simulation::World;
use glassbot_simulation::task::{Arena, Shape};
use glassbot_verification::{Checked, Stuck};
use std::sync::Arc;

/// Whether a page's controller has been checked in the page's task.
pub enum CheckStatus<'a> {
    /// It has not, and nothing asked for that.
    NotAsked,
    /// It has not, though the task asks for a proof.
    Missing,
    /// There is a check, but this part of its subject is another: "controller", "robot" or "arena".
    OfAnother(&'static str),
    /// It has.
    Checked {
        /// The check.
        checked: &'a Checked,
        /// Whether the check scored trials as the page does.
        has_same_scoring: bool,
    },
}

/// Where the proof stuck, as a map in text.
pub fn stuck_map(world: &World, checked: &Checked) -> Option<String> {
    let Stuck { layout, boxes } = checked.proof.stuck.as_ref()?;
    let Arena { bounds, walls, .. } = world.layouts[*layout].arena.clone();
    let patches = boxes.iter().copied().map(Shape::from_box).collect();
    Some(drawing::draw(&Arena { bounds, walls, patches, ..Arena::default() }).replace(':', "?"))
}

/// The counterexample's way to the wall, or where the proof stuck.
pub fn figure(world: &World, controller: &Controller, checked: &Checked) -> Result<Option<Figure>> {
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
fn starts_to_replay(world: &World, checked: &Checked, is_same_task: bool) -> Result<Vec<NamedStart>> {
    let mut starts = Vec::new();
    if let Some(crash) = &checked.counterexample {
        let world = Some(Arc::new(world_until_contact(world, crash)?));
        starts.push(NamedStart { found: Found::Counterexample, trials: crash.trials(), start: crash.start(), world });
    }
    if let Some(stuck) = &checked.searched.stuck {
        starts.push(NamedStart { found: Found::Stuck, trials: stuck.trials(), start: stuck.start(), world: None });
    }
    if is_same_task && let Some(worst) = &checked.searched.worst {
        starts.push(NamedStart { found: Found::Worst, trials: worst.trials(), start: worst.start(), world: None });
    }
    Ok(starts)
}

/// A page's section on the check, and the starts that its replay should begin with.
pub(crate) fn section(
    world: &World,
    controller: &Controller,
    status: &CheckStatus,
) -> Result<(Vec<Element>, Vec<NamedStart>)> {
    let verdict = |words: String| Element::Facts(vec![("verdict".into(), words)]);
    let not_checked = |why: String| Ok((vec![verdict("not checked".into()), Element::Text(why)], Vec::new()));
    let (checked, has_same_scoring) = match *status {
        CheckStatus::NotAsked => return Ok((Vec::new(), Vec::new())),
        CheckStatus::Missing => {
            return not_checked("The task asks for a proof, and this folder holds no check.".into());
        }
        CheckStatus::OfAnother(part) => {
            return not_checked(format!("The check in this folder is of another {part}. Check it again."));
        }
        CheckStatus::Checked { checked, has_same_scoring } => (checked, has_same_scoring),
    };
    let figure = figure(world, controller, checked)?;
    let mut blocks = vec![verdict(checked.verdict.to_string())];
    let mut sections = checked.sections();
    if let Some(worst) = &checked.searched.worst {
        // The page gives one worst score, with its trial: the lower of the search's and the test's.
        let worst_score = format!("was {:.4},", worst.score);
        sections.iter_mut().for_each(|(_, lines)| lines.retain(|line| !line.contains(&worst_score)));
    }
    blocks.push(Element::Text(checked.reason.clone()));
    // A verdict means little without its assumptions, so they come before the evidence.
    let (assumptions, evidence): (Vec<_>, Vec<_>) =
        sections.into_iter().partition(|(_, lines)| *lines == checked.assumptions);
    let list = |(heading, lines): (&str, Vec<String>)| Element::List(heading.into(), lines);
    blocks.extend(assumptions.into_iter().map(list));
    blocks.extend(figure.map(|figure| Element::Figures(vec![figure])));
    blocks.extend(evidence.into_iter().map(list));
    Ok((blocks, starts_to_replay(world, checked, has_same_scoring)?))
}
