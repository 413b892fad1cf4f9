//! Reading and writing files.

pub mod atomic;
mod hash_file;
mod lock;
mod outputs;

pub use lock::FolderLock;
pub use outputs::{Mark, Outputs};

use crate::{LoadedController, Result};
use glassbot_controllers::Controller;
use glassbot_formats::{Files, Source};
use glassbot_interop::read_source;
use glassbot_simulation::Task;
use serde::de::DeserializeOwned;
use std::path::Path;

/// The file system, for the files that a task or a study names.
pub struct Disk;

impl Files for Disk {
    fn text(&self, path: &Path) -> Option<glassbot_formats::Result<Source>> {
        path.exists().then(|| read_source(path))
    }

    fn controller(&self, path: &Path, task: &Task) -> glassbot_formats::Result<Controller> {
        LoadedController::read(path, Some(task)).map(|loaded| loaded.saved.controller)
    }
}

/// Reads a record that glassbot wrote.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let source = read_source(path)?;
    let damaged = |error: serde_json::Error| {
        source.error_on_line(error.line().max(1), format_args!("the file is damaged: {error}"))
    };
    Ok(serde_json::from_str(&source.text).map_err(damaged)?)
}
