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
    remove_figures(folder, &old_page, &written, outputs)?;
    let page = written.pop().expect("the page is written last");
    Ok((page, written))
}

/// Deletes a page that is out of date and its figures, unless the page was edited.
pub fn remove_page(folder: &Path) -> Result<()> {
    let outputs = Outputs::new("report", false);
    let page = folder.join(PAGE);
    let old_page = std::fs::read_to_string(&page).unwrap_or_default();
    outputs.remove_if_own(&page)?;
    if page.exists() { Ok(()) } else { remove_figures(folder, &old_page, &[], &outputs) }
}

fn remove_figures(folder: &Path, old_page: &str, kept: &[PathBuf], outputs: &Outputs) -> Result<()> {
    for entry in std::fs::read_dir(folder.join(PLOTS)).into_iter().flatten().flatten() {
        let path = entry.path();
        // A copy that a user made has the same hash, but the old page did not show it.
        let was_shown =
            old_page.contains(&format!("<figure id=\"{}\"", path.file_stem().unwrap_or_default().display()));
        if was_shown && !kept.contains(&path) {
            outputs.remove_if_own(&path)?;
        }
    }
    Ok(())
}
