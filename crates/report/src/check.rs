//! A check's map, and its section of a report.

use crate::plot::{ArenaPicture, CaptionedSvg, Colour, Element, ShadedBoxes};
use crate::task_words::length_unit;
use crate::{drawing, figures};
use glassbot_analysis::survey::RecordedTrial;
use glassbot_simulation::World;
use glassbot_simulation::task::{Arena, Shape};
use glassbot_verification::{Checked, Stuck, Verdict};

/// Whether a page's controller has been checked in the page's task.
pub enum CheckStatus<'a> {
    /// It has not, and nothing asked for that.
    NotAsked,
    /// It has not, though the task asks for a proof.
    Missing,
    /// There is a check, but this part of its subject is another: "controller", "robot" or "arena".
    OfAnother(&'static str),
    /// It has, with this result.
    Checked(&'a Checked),
}

/// What to check instead, if a check for crashes alone did not pass in a task with a line.
pub fn advice(world: &World, checked: &Checked) -> Option<&'static str> {
    let has_track = world.layouts.iter().all(|layout| layout.arena.track.is_some());
    (has_track && checked.property.is_no_crash() && checked.verdict != Verdict::Proved).then_some(
        "This check also starts the robot off the line, and takes the arena's edge for a wall. \
         To check that it keeps to the line, run `glassbot check` with `--stay-in track`.",
    )
}

/// Where the proof stuck, as a map in text.
pub fn stuck_map(world: &World, checked: &Checked) -> Option<String> {
    let Stuck { layout, boxes, .. } = checked.proof.stuck.as_ref()?;
    let Arena { bounds, walls, .. } = world.layouts[*layout].arena.clone();
    let patches = boxes.iter().copied().map(Shape::from_box).collect();
    Some(drawing::draw(&Arena { bounds, walls, patches, ..Arena::default() }).replace(':', "?"))
}

/// The path of the check's `counterexample` to the wall, or else where the proof stuck.
pub fn figure(world: &World, checked: &Checked, counterexample: Option<&RecordedTrial>) -> Option<CaptionedSvg> {
    if let Some(trial) = counterexample {
        return Some(CaptionedSvg::new("check", &figures::caption_of(world, trial), figures::path_of(world, trial)));
    }
    let stuck = checked.proof.stuck.as_ref()?;
    let mut picture = ArenaPicture::new(&world.layouts.get(stuck.layout)?.arena, "Where the proof stuck");
    picture.unit = length_unit(&world.task.robot);
    let name = "where the proof stuck (the robot's centre)".into();
    picture.cells = vec![ShadedBoxes { name, colour: Colour::ORANGE, boxes: stuck.boxes.clone() }];
    let layout = if world.layouts.len() > 1 { format!(" in layout {}", stuck.layout) } else { String::new() };
    Some(CaptionedSvg::new("check", &format!("Where the proof stuck{layout}."), picture.svg()))
}

/// A page's section on the check. `recorded` begins with the counterexample, if there is one.
pub(crate) fn section(world: &World, status: &CheckStatus, recorded: &[RecordedTrial]) -> Vec<Element> {
    let verdict = |words: String| Element::Facts(vec![("verdict".into(), words)]);
    let not_checked = |why: String| vec![verdict("not checked".into()), Element::Text(why)];
    let checked = match *status {
        CheckStatus::NotAsked => return Vec::new(),
        CheckStatus::Missing => {
            return not_checked("The task asks for a proof, and this folder holds no check.".into());
        }
        CheckStatus::OfAnother(part) => {
            return not_checked(format!("The check in this folder is of another {part}. Check it again."));
        }
        CheckStatus::Checked(checked) => checked,
    };
    let mut elements = vec![verdict(checked.verdict.to_string()), Element::Text(checked.reason.clone())];
    elements.extend(advice(world, checked).map(|advice| Element::Text(advice.into())));
    // A verdict means little without its assumptions, so they come before the evidence.
    if !checked.assumptions.is_empty() {
        elements.push(Element::List("Assumptions".into(), checked.assumptions.clone()));
    }
    let counterexample = checked.counterexample.as_ref().and(recorded.first());
    if let Some(figure) = figure(world, checked, counterexample) {
        elements.push(Element::Figures(vec![figure]));
    }
    // The page gives one worst score, with its trial: the lower of the search's and the test's.
    let with_lowest_score = false;
    for (heading, lines) in checked.evidence(with_lowest_score) {
        elements.push(Element::List(heading.into(), lines));
    }
    elements
}
