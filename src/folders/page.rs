//! A report's files: its page, and each of its figures.

use crate::Result;
use crate::disk::Outputs;
use glassbot_report::plot::Page;
use glassbot_report::{PAGE, PLOTS};
use std::path::{Path, PathBuf};

/// Writes a page and its figures, and deletes the untouched figures of an earlier page.
/// Gives the page's path, then the figures'.
pub fn write_page(folder: &Path, page: &Page, outputs: &Outputs) -> Result<(PathBuf, Vec<PathBuf>)> {
    let mut files: Vec<(String, String)> =
        page.figures().map(|figure| (format!("{PLOTS}/{}.svg", figure.name), figure.svg.as_str().into())).collect();
    files.push((PAGE.into(), page.html()));
    let old_page = std::fs::read_to_string(folder.join(PAGE)).unwrap_or_default();
    let mut written = outputs.write_all(folder, &files)?;
    for entry in std::fs::read_dir(folder.join(PLOTS)).into_iter().flatten().flatten() {
        let path = entry.path();
        // A copy that a user made has the same hash, but the old page did not show it.
        let was_shown =
            old_page.contains(&format!("<figure id=\"{}\"", path.file_stem().unwrap_or_default().display()));
        if was_shown && !written.contains(&path) {
            outputs.remove_if_own(&path)?;
        }
    }
    let page = written.pop().expect("the page is written last");
    Ok((page, written))
}
