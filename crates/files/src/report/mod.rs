//! `report.html`: what a run's champion does, how it was learnt, and where it fails.

pub(crate) mod contact;
pub(crate) mod figures;
mod layouts;
pub mod pictures;
pub(crate) mod reading;
mod replay;
mod rule_list;
mod run;
pub(crate) mod shown;
mod survey;
pub(crate) mod task_words;

pub use run::{Found, NamedStart, RunReport};

use crate::check::{self, CHECK};
use crate::plot::Page;
use crate::run_folder::{CONTROLLER, EXPERIMENT};
use crate::{Error, Result, study};
use serde::Serialize;
use std::path::Path;

/// The files of a report.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Written {
    pub report: String,
    pub plots: Vec<String>,
}

/// Writes `report.html` in a folder, and its figures under `plots/`.
pub fn write(folder: &Path) -> Result<Written> {
    let (report, plots) = page(folder)?.write(folder)?;
    let name = |path: &Path| path.display().to_string();
    Ok(Written { report: name(&report), plots: plots.iter().map(|path| name(path)).collect() })
}

/// The page for whatever the folder holds.
pub fn page(folder: &Path) -> Result<Page> {
    let (has, refuse) = (|name: &str| folder.join(name).exists(), |why: &str| Err(Error::bad(folder.display(), why)));
    match (has(EXPERIMENT), has(CONTROLLER)) {
        (true, true) if has(CHECK) => check::page(folder, Some(RunReport::read(folder)?)),
        _ if has(CHECK) => check::page(folder, None),
        _ if has(study::MANIFEST) => study::StoredStudy::read(folder)?.page(),
        (true, true) => RunReport::read(folder)?.page(),
        (true, false) => refuse("the run in this folder has no controller yet; finish it with `train --resume`"),
        _ if folder.is_dir() => refuse("this folder holds no run or study; name one that `train` or `study` wrote"),
        _ => refuse("this is not a folder; name one that `train` or `study` wrote"),
    }
}

impl Written {
    pub fn text(&self) -> String {
        let count = self.plots.len();
        format!(
            "Wrote {}, and its {count} figures as SVG files in plots/ beside it.\nNext: open it in a browser.\n",
            self.report
        )
    }
}
