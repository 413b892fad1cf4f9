//! The `study` command: in this process, or with its jobs as text that any executor can carry.

use crate::errors::{Result, bad_argument};
use crate::packing::{pack, unpack};
use crate::shown::Shown;
use crate::threads::{self, Execution};
use glassbot::commands::{self, OpenStudy, StudyOutcome, StudyRequest};
use glassbot::data::{FinishedRun, Job};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct StudyOptions {
    seeds: Option<u64>,
    settings: Vec<String>,
    out: Option<PathBuf>,
    resume: bool,
    shard: Option<String>,
    force: bool,
}

impl StudyOptions {
    fn into_request(self) -> Result<StudyRequest> {
        let Self { seeds, settings, out, resume, shard, force } = self;
        let shard = shard.map(|text| text.parse()).transpose().map_err(|message| bad_argument("shard", message))?;
        Ok(StudyRequest { seeds, settings, out, resume, shard, force })
    }
}

fn shown(outcome: StudyOutcome) -> Shown {
    let runs = outcome.results.iter().flat_map(|results| results.runs.iter().flatten());
    let rows: Vec<_> = runs
        .map(|run| json!({ "variant": run.variant, "seed": run.seed, "error": run.error, "measures": run.measures }))
        .collect();
    let shown = Shown::new(&outcome, &outcome).with_fields(json!({ "rows": rows }));
    let pictures = outcome.pictures;
    shown.with_pictures(move || Ok(pictures.clone()))
}

#[pyfunction]
pub fn study(py: Python, name: &str, options: StudyOptions, execution: Execution) -> Result<Shown> {
    let request = options.into_request()?;
    threads::run(py, execution, |progress| commands::study(name, &request, progress).map(shown))
}

#[pyclass(frozen, name = "OpenStudy", module = "glassbot._native")]
pub struct PyOpenStudy(OpenStudy);

#[pymethods]
impl PyOpenStudy {
    #[new]
    fn new(py: Python, name: &str, options: StudyOptions) -> Result<Self> {
        let request = options.into_request()?;
        threads::run(py, Execution::default(), |_| OpenStudy::new(name, &request).map(Self))
    }

    /// Each job for `run_job`, with the number of runs in it.
    fn pending(&self, py: Python) -> Vec<(String, usize)> {
        py.detach(|| self.0.pending(1).iter().map(|job| (pack(job), job.seeds.len())).collect())
    }

    /// Takes what `run_job` gave.
    fn store(&self, py: Python, runs: &str) -> Result<()> {
        py.detach(|| {
            for run in unpack::<Vec<FinishedRun>>("a result", runs)? {
                self.0.store(run)?;
            }
            Ok(())
        })
    }

    fn assemble(&self, py: Python) -> Result<Shown> {
        threads::run(py, Execution::default(), |_| self.0.assemble().map(shown))
    }
}

#[pyfunction]
pub fn run_job(py: Python, job: &str, threads: Option<usize>) -> Result<String> {
    let job: Job = unpack("the job", job)?;
    threads::run(py, Execution { threads, callback: None }, |progress| commands::run_job(&job, progress).map(pack))
}
