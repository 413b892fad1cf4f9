//! The archive of a MAP-Elites run, as a controller file for each cell that is filled.

use super::layout::{ELITES, RESULT};
use super::run_result::RunResult;
use crate::disk::read_json;
use glassbot_formats::controller::toml_without_arena;
use glassbot_simulation::task::Robot;
use glassbot_training::{EliteMap, Trained};
use std::path::Path;

/// The name within a run's folder, and the text, of each elite's file.
pub fn files(trained: &Trained, robot: &Robot) -> impl Iterator<Item = (String, String)> {
    let cells = trained.archive.iter().flat_map(cell_names);
    cells.zip(&trained.elites).map(|(cell, elite)| (file_name(&cell), toml_without_arena(&cell, elite, robot)))
}

/// The names of the elites' files that a finished run's result lists. Any others in that folder are the user's.
pub fn listed_in(folder: &Path) -> Vec<String> {
    let archive = read_json::<RunResult>(&folder.join(RESULT)).ok().and_then(|result| result.archive);
    archive.iter().flat_map(cell_names).map(|cell| file_name(&cell)).collect()
}

/// Such as `3-12`: the place along each descriptor.
fn cell_names(archive: &EliteMap) -> impl Iterator<Item = String> {
    archive.elites.iter().map(|elite| elite.cell.iter().map(u64::to_string).collect::<Vec<_>>().join("-"))
}

fn file_name(cell: &str) -> String {
    format!("{ELITES}/{cell}.toml")
}
