//! A study's folder, and its jobs as text that any executor can carry.

use crate::convert::{Result, Shown, pack, shown, unpack};
use crate::threads;
use glassbot::files::study::{Changes, StudyFolder, StudyOutcome, load};
use glassbot_experiments::study::{FinishedRun, Job, Shard};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

#[pyclass(frozen, module = "glassbot._native")]
pub struct Study(StudyFolder);

impl Study {
    fn shown(&self, outcome: StudyOutcome) -> glassbot::Result<Shown> {
        let runs = outcome.results.iter().flat_map(|results| results.runs.iter().flatten());
        let rows: Vec<_> = runs
            .map(
                |run| json!({ "variant": run.variant, "seed": run.seed, "error": run.error, "measures": run.measures }),
            )
            .collect();
        let figures = self.0.stored.page()?.figures().cloned().collect::<Vec<_>>();
        Ok(shown(json!({ "outcome": outcome, "rows": rows }), outcome.text.clone(), figures))
    }
}

#[pymethods]
impl Study {
    #[new]
    fn new(
        py: Python,
        name: &str,
        seeds: Option<u64>,
        settings: Vec<String>,
        out: Option<PathBuf>,
        resume: bool,
    ) -> Result<Self> {
        py.detach(|| Ok(Self(StudyFolder::choose(out.as_deref(), resume, load(name, &Changes { seeds, settings })?)?)))
    }

    /// Runs what is pending in this process.
    fn run(&self, py: Python, threads: Option<usize>) -> Result<Shown> {
        threads::run(py, threads, |interrupt| self.shown(self.0.run(Shard::WHOLE, |_, _| interrupt.go_on())?))
    }

    /// For `run_job`.
    fn pending(&self, py: Python) -> Vec<String> {
        py.detach(|| self.0.pending(Shard::WHOLE, 1).iter().map(pack).collect())
    }

    /// Takes what `run_job` gave.
    fn store(&self, py: Python, runs: &str) -> Result<()> {
        py.detach(|| {
            Ok(unpack::<Vec<FinishedRun>>("a result", runs)?.into_iter().try_for_each(|it| self.0.store(it))?)
        })
    }

    fn assemble(&self, py: Python, threads: Option<usize>) -> Result<Shown> {
        threads::run(py, threads, |_| self.shown(self.0.assemble()?))
    }
}

#[pyfunction]
pub fn run_job(py: Python, job: &str, threads: Option<usize>) -> Result<String> {
    threads::run(py, threads, |interrupt| Ok(pack(unpack::<Job>("the job", job)?.run(interrupt)?)))
}
