//! A check's result as text, and as files that `eval` replays and `report` shows.

mod report;

pub use report::map;
pub(crate) use report::page;

use crate::run_folder::{RunFolder, read_json, write_json};
use crate::text::{self, check_not_an_input};
use crate::{Error, FORMAT, Result, SavedController, drawing, experiment};
use glassbot_controllers::Controller;
use glassbot_experiments::Experiment;
use glassbot_simulation::World;
use glassbot_simulation::task::{Arena, Shape};
use glassbot_verification::{Checked, FoundStart, Stop, Stuck, Verdict};
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::path::Path;

pub const CHECK: &str = "check.json";
pub const COUNTEREXAMPLE: &str = "counterexample.csv";
pub const MAP: &str = "check.svg";
/// Copies of what was checked, since the originals may change or have been altered by `--set`.
pub const CHECKED_CONTROLLER: &str = "checked-controller.toml";
pub const CHECKED_TASK: &str = "checked-task.toml";
const FILES: [&str; 5] = [CHECK, COUNTEREXAMPLE, MAP, CHECKED_CONTROLLER, CHECKED_TASK];

/// `check.json`.
#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    #[serde(flatten)]
    checked: Checked,
}

/// Makes and locks the folder for a check of these files.
pub fn open_folder(path: &Path, inputs: &[&Path]) -> Result<RunFolder> {
    check_room(path, inputs).and_then(|()| RunFolder::open(path))
}

/// Refuses a folder in which [`save`] would replace anything but an earlier check.
pub(crate) fn check_room(path: &Path, inputs: &[&Path]) -> Result<()> {
    for file in FILES.map(|name| path.join(name)) {
        check_not_an_input(&file, inputs.iter().copied())?;
        if file.exists() && !path.join(CHECKED_TASK).exists() {
            return Err(Error::bad(file.display(), "the check would overwrite this file; choose another folder"));
        }
    }
    Ok(())
}

/// Writes a check's files. `check.json` comes last, so it never speaks of another check's.
pub fn save(
    folder: &Path,
    experiment: &Experiment,
    world: &World,
    controller: &Controller,
    checked: &Checked,
) -> Result<()> {
    for stale in [CHECK, COUNTEREXAMPLE, MAP].map(|name| folder.join(name)).iter().filter(|path| path.exists()) {
        std::fs::remove_file(stale).map_err(|cause| Error::cannot_write(stale, cause))?;
    }
    let mut alone = Experiment { start_from: None, ..experiment.clone() };
    if let Some(crash) = &checked.counterexample {
        alone.task = crash.replay_task(&alone.task);
    }
    text::write(&folder.join(CHECKED_TASK), experiment::to_toml(&alone, ""))?;
    SavedController::new(&experiment.name, controller.clone(), &world.task).save(&folder.join(CHECKED_CONTROLLER))?;
    if let Some(crash) = &checked.counterexample {
        text::write(&folder.join(COUNTEREXAMPLE), starts_csv(crash))?;
    }
    if let Some(map) = report::map(world, controller, checked)? {
        text::write(&folder.join(MAP), map.as_str())?;
    }
    write_json(&folder.join(CHECK), &Stored { format: FORMAT, checked: checked.clone() })
}

pub fn read(folder: &Path) -> Result<Checked> {
    match read_json(&folder.join(CHECK))? {
        Stored { format: FORMAT, checked } => Ok(checked),
        _ => Err(Error::bad(folder.join(CHECK).display(), format_args!("this glassbot reads only format {FORMAT}"))),
    }
}

/// A file for `eval --starts`.
pub fn starts_csv(found: &FoundStart) -> String {
    let columns = [
        ("x", Some(found.x)),
        ("y", Some(found.y)),
        ("heading_deg", Some(found.heading_deg)),
        ("light_x", found.light_x),
        ("light_y", found.light_y),
        ("layout", found.layout.map(|layout| layout as f64)),
    ];
    let (names, values): (Vec<&str>, Vec<String>) =
        columns.iter().filter_map(|&(name, value)| Some((name, value?.to_string()))).unzip();
    format!("{}\n{}\n", names.join(","), values.join(","))
}

/// What could turn an unknown verdict into a known one.
fn advice(stop: Stop) -> &'static str {
    match stop {
        Stop::Time => "allow more --time, or make the controller turn away sooner where it stuck",
        Stop::Memory => "allow more --memory, or make the controller turn away sooner where it stuck",
        Stop::Precision => "make the controller turn away sooner where it stuck",
        Stop::Clearance(_) => "raise `test.clearance`, or make the controller drive more slowly",
        Stop::ListedStart(_) => "move that start away from the wall, or lower `arena.jitter`",
        Stop::StatedErrors => "state smaller errors, or train under them with a [proof] table",
        Stop::NoRules => "`glassbot simplify` makes a machine of it, which can be proved",
        Stop::TooManyRules => "`glassbot simplify` makes a smaller machine of it",
    }
}

/// The result for a person. `folder` is where it was saved, if it was.
pub fn text(checked: &Checked, world: &World, folder: Option<&Path>) -> String {
    let mut text = format!("{}. {}\n", checked.verdict.to_string().to_uppercase(), checked.reason);
    for (heading, lines) in checked.sections() {
        _ = writeln!(text, "\n{heading}\n  {}", lines.join("\n  "));
    }
    if let Some(Stuck { layout, boxes }) = &checked.proof.stuck {
        let Arena { bounds, walls, .. } = world.layouts[*layout].arena.clone();
        let patches = boxes.iter().copied().map(Shape::from_box).collect();
        let map = drawing::draw(&Arena { bounds, walls, patches, ..Arena::default() }).replace(':', "?");
        _ = write!(text, "\nWhere the proof stuck (?)\n{map}");
    }
    let next = match (folder.map(Path::display), &checked.counterexample) {
        (Some(folder), Some(crash)) => {
            let seed = crash.seed.map_or(String::new(), |seed| format!(" --seed {seed}"));
            let files = format!("{folder}/{CHECKED_CONTROLLER} {folder}/{CHECKED_TASK}");
            format!("  glassbot eval {files} --starts {folder}/{COUNTEREXAMPLE}{seed}\n  glassbot report {folder}")
        }
        (None, Some(_)) => "  add --out DIR, to save the crash for `glassbot eval` and `glassbot report`".into(),
        _ if checked.verdict == Verdict::Proved => {
            "  add --sensor-error 0.1 to see how much it can take, or `glassbot export` it".into()
        }
        _ => format!("  {}", advice(checked.proof.stopped_by.unwrap_or(Stop::Precision))),
    };
    format!("{text}\nNext:\n{next}\n")
}
