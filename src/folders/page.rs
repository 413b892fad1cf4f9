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
    let mut written = outputs.write_all(folder, &files)?;
    for entry in std::fs::read_dir(folder.join(PLOTS)).into_iter().flatten().flatten() {
        if !written.contains(&entry.path()) {
            outputs.remove_if_own(&entry.path())?;
        }
    }
    let page = written.pop().expect("the page is written last");
    Ok((page, written))
}
