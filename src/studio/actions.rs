//! Everything that the page can ask for. `page/types.d.ts` has the same requests, and their replies.

use super::folder::{IMPORTED, RULES, TASK, version_of};
use super::opening::{self, Opening};
use super::project::{Project, Stamps};
use super::task_edits::{self, Edit};
use super::workshop::{Workshop, lock};
use super::{catalogue, checking, exporting, training, trials};
use crate::{CompiledTask, Error, Result};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;
use std::sync::Arc;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
enum Action {
    Catalogue,
    /// Makes a change, if there is one, and gives whatever is newer than what the page knows.
    Sync {
        known: Stamps,
        change: Option<Change>,
    },
    Paths {
        layout: Option<usize>,
    },
    Replay {
        trial: u64,
    },
    Probe {
        pose: [f64; 3],
        layout: usize,
        state: u8,
    },
    Leader {
        with_replay: bool,
    },
    Verdict,
    Crash,
    Formats,
    Export {
        to: String,
    },
}

#[derive(Deserialize)]
#[serde(tag = "change", rename_all = "snake_case", deny_unknown_fields)]
enum Change {
    Open {
        opening: Opening,
    },
    /// `version` is that of the text from which the new one was made.
    Write {
        file: TextFile,
        text: String,
        version: String,
    },
    Edit {
        edits: Vec<Edit>,
        version: String,
    },
    Train {
        from_present: bool,
        resume: bool,
    },
    Simplify,
    Check,
    Stop,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum TextFile {
    Task,
    Rules,
}

pub enum Reply {
    Json(String),
    Svg(String),
    Bytes(Vec<u8>),
}

/// What the page says of a change.
#[derive(Default, Serialize)]
pub struct Done {
    /// The command that does the same.
    pub command: Option<String>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Reply {
    fn json(value: impl Serialize) -> Self {
        Self::Json(serde_json::to_string(&value).expect("replies have only text keys"))
    }
}

/// A fault that is in no file.
pub fn refusal(words: impl std::fmt::Display) -> Error {
    glassbot_simulation::ValidationError::new("", words).into()
}

/// Carries out the action in a request's body.
pub fn perform(workshop: &Arc<Workshop>, body: &[u8]) -> Result<Reply> {
    let action = serde_json::from_slice(body).map_err(|cause| refusal(format_args!("bad request: {cause}")))?;
    if let Action::Sync { known, change } = action {
        return sync(workshop, &known, change);
    }
    let folder = &workshop.folder;
    let project = workshop.project();
    workshop.quickly(|| match action {
        Action::Sync { .. } => unreachable!("it was done above"),
        Action::Catalogue => Ok(Reply::json(catalogue::catalogue(folder))),
        Action::Paths { layout } => trials::paths(&*project.ready()?, layout).map(Reply::Bytes),
        Action::Replay { trial } => trials::replay(&*project.ready()?, trial).map(Reply::json),
        Action::Probe { pose, layout, state } => {
            trials::probe(&*project.ready()?, pose, layout, state).map(Reply::json)
        }
        Action::Leader { with_replay } => training::leader(workshop, with_replay).map(Reply::json),
        Action::Verdict => checking::verdict(workshop, &*project.ready()?).map(Reply::json),
        Action::Crash => checking::crash(folder, &*project.ready()?).map(Reply::json),
        Action::Formats => Ok(Reply::json(exporting::formats(&*project.ready()?))),
        Action::Export { to } => exporting::export(folder, &*project.ready()?, &to).map(Reply::json),
    })
}

fn sync(workshop: &Arc<Workshop>, known: &Stamps, change: Option<Change>) -> Result<Reply> {
    let done = change.map(|change| make(workshop, change)).transpose()?;
    // A job that has ended has written its files, so it is asked first.
    let job = lock(&workshop.job).as_ref().map(|job| job.status());
    let folder = &workshop.folder;
    let project = workshop.project();
    let (task, controller) = workshop.quickly(|| project.views(folder, known));
    let is_idle = job.as_ref().is_none_or(|job| !job.is_running);
    let has_run = |task: Arc<CompiledTask>| workshop.quickly(|| training::unfinished_run(folder, &task).is_some());
    let can_resume = is_idle && project.compiled().is_ok_and(has_run);
    Ok(Reply::json(
        json!({ "done": done, "job": job, "task": task, "controller": controller, "can_resume": can_resume }),
    ))
}

fn make(workshop: &Arc<Workshop>, change: Change) -> Result<Done> {
    let folder = &workshop.folder;
    match change {
        Change::Open { opening } => {
            // Its result would land in a task that it was not made for.
            lock(&workshop.job).iter().try_for_each(|job| job.check_has_ended())?;
            workshop.with_files(|project| opening::open(folder, project, opening))
        }
        Change::Write { file, text, version } => workshop.with_files(|_| {
            let name = match file {
                TextFile::Task => TASK,
                TextFile::Rules => RULES,
            };
            if version_of(folder.read(name)?) == version {
                return folder.write(name, text).map(|()| Done::default());
            }
            let note = |kept| format!("{name} was changed elsewhere too. That version is kept as {kept}.");
            Ok(Done { command: None, notes: folder.replace(name, text)?.map(note).into_iter().collect() })
        }),
        Change::Edit { edits, version } => workshop.with_files(|project: &mut Project| {
            if version_of(&project.task.text) != version {
                return Err(refusal(format_args!(
                    "{TASK} has just been changed elsewhere. Look at it, and try again."
                )));
            }
            task_edits::apply(folder, &project.task, edits)
        }),
        Change::Train { from_present, resume } => training::train(workshop, from_present, resume),
        Change::Simplify => training::simplify(workshop),
        Change::Check => checking::check(workshop),
        Change::Stop => {
            lock(&workshop.job).iter().for_each(|job| job.stop());
            Ok(Done::default())
        }
    }
}

/// Saves a file that was dropped on the page, and gives its name in the folder.
pub fn upload(workshop: &Workshop, encoded_name: &str, content: &[u8]) -> Result<Reply> {
    let name = percent_decode_str(encoded_name).decode_utf8_lossy();
    if name.is_empty() || name.starts_with('.') || name.contains(|c: char| c.is_control() || "/\\:".contains(c)) {
        return Err(Error::bad_file(Path::new(&format!("{name:?}")), "give the file a plain name"));
    }
    let name = format!("{IMPORTED}/{name}");
    workshop.with_files(|_| workshop.folder.replace(&name, content))?;
    Ok(Reply::json(name))
}

/// A preset's picture for the gallery.
pub fn picture(workshop: &Workshop, preset: &str) -> Result<Reply> {
    workshop.quickly(|| catalogue::picture(preset)).map(Reply::Svg)
}
