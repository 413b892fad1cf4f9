//! A page's files. All that a report writes or deletes is written or deleted by [`Page::write`].

use super::{Figure, Page};
use crate::{Error, Result, text};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The page's name in its folder.
pub const PAGE: &str = "report.html";
/// The folder beside the page that holds its figures as files.
pub const PLOTS: &str = "plots";

impl Page {
    /// Writes [`PAGE`] in the folder and each figure under [`PLOTS`], and deletes the figures that only the
    /// page before had. Gives the page's path, then the figures'.
    pub fn write(&self, folder: &Path) -> Result<(PathBuf, Vec<PathBuf>)> {
        let html = self.html()?;
        for path in self.stale_figures(folder) {
            std::fs::remove_file(&path).map_err(|cause| Error::cannot_write(&path, cause))?;
        }
        let mut plots = Vec::new();
        for Figure { name, svg, .. } in self.figures() {
            let path = figure_file(folder, name);
            text::write(&path, svg.as_str())?;
            plots.push(path);
        }
        let page = folder.join(PAGE);
        text::write(&page, html)?;
        Ok((page, plots))
    }

    /// The figures of the folder's present page that this page lacks. A page holds each figure's file word for
    /// word, so a file that a user added or edited is not among them.
    fn stale_figures(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(old_page) = text::read_bytes(&folder.join(PAGE)) else { return Vec::new() };
        let current: HashSet<&str> = self.figures().map(|figure| figure.name.as_str()).collect();
        let stale_file = |markup: &str| {
            let (name, rest) = markup.split_once("\">\n")?;
            let (svg, _) = rest.split_once("\n<figcaption>")?;
            if current.contains(name) || name != Figure::file_stem(name) {
                return None;
            }
            let path = figure_file(folder, name);
            let is_untouched = !path.is_symlink() && text::read_bytes(&path).is_ok_and(|file| file == svg.as_bytes());
            is_untouched.then_some(path)
        };
        String::from_utf8_lossy(&old_page).split("<figure id=\"").skip(1).filter_map(stale_file).collect()
    }
}

fn figure_file(folder: &Path, name: &str) -> PathBuf {
    folder.join(PLOTS).join(format!("{name}.svg"))
}
