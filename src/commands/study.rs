//! `study`: trains variants on many seeds, and compares them.

use crate::disk::Disk;
use crate::folders::numbered;
use crate::folders::study::{StoredStudy, StudyFolder};
use crate::{Error, Picture, Progress, Result};
use glassbot_analysis::survey::{ControllerProfile, RecordedTrial};
use glassbot_controllers::Controller;
use glassbot_experiments::study::{FigurePlan, FinishedRun, Job, Results, RunRecord, Shard, StudyDesign, run_jobs};
use glassbot_formats::study::{self, Changes};
use glassbot_report::PAGE;
use glassbot_report::plot::Page;
use glassbot_report::study::{ChampionTrials, RUNS, render};
use glassbot_simulation::World;
use serde::Serialize;
use std::path::{Path, PathBuf};

/// The options of [`study()`].
#[derive(Clone, Debug, Default)]
pub struct StudyRequest {
    /// Give each variant this many seeds, counted from its first.
    pub seeds: Option<u64>,
    /// `key=value` overrides of every variant's task, applied last.
    pub settings: Vec<String>,
    /// The study's folder. Runs that are there already are kept. By default it is a new one in `runs/`.
    pub out: Option<PathBuf>,
    /// Without `out`, go on in the study's last folder in `runs/`.
    pub resume: bool,
    /// Do only this part of the runs. The last part to finish writes the tables.
    pub shard: Option<Shard>,
    /// Replace another study's files, and tables that were edited.
    pub force: bool,
}

/// The result of [`study()`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StudyOutcome {
    /// The study's folder.
    pub folder: PathBuf,
    /// How many runs the study has.
    pub runs: usize,
    /// Runs that other shards have yet to finish. There are no results until this is 0.
    pub missing: usize,
    /// Runs that ended in an error.
    pub failed: usize,
    /// The CSV file with a row for each run.
    pub table: Option<PathBuf>,
    /// The page.
    pub report: Option<PathBuf>,
    /// Medians, comparisons and claims.
    #[serde(flatten)]
    pub results: Option<Results>,
    /// The page's figures.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
    #[serde(skip)]
    pub(crate) design: StudyDesign,
}

/// Runs a built-in study or a study file on this computer. If it is cancelled, the finished runs are kept.
pub fn study(name: &str, request: &StudyRequest, progress: &dyn Progress) -> Result<StudyOutcome> {
    let open = OpenStudy::new(name, request)?;
    run_jobs(&open.pending(rayon::current_num_threads()), progress, |run| open.store(run)).map_err(
        |error| match error {
            Error::Cancelled { .. } => Error::Cancelled { folder: Some(open.folder.path().into()) },
            other => other,
        },
    )?;
    open.assemble()
}

/// Runs one of [`OpenStudy::pending`]'s jobs, on any computer. A run that fails says so in its record.
pub fn run_job(job: &Job, progress: &dyn Progress) -> Result<Vec<FinishedRun>> {
    Ok(job.run(progress)?)
}

/// The steps of [`study()`], for runs that are done elsewhere: take the [`pending`](Self::pending) jobs,
/// [`store`](Self::store) what [`run_job`] gives for each, and [`assemble`](Self::assemble) the results.
pub struct OpenStudy {
    folder: StudyFolder,
    shard: Shard,
}

impl OpenStudy {
    /// Reads and checks a study, and makes its folder.
    pub fn new(name: &str, request: &StudyRequest) -> Result<Self> {
        let study = study::load(name, &Changes { seeds: request.seeds, settings: request.settings.clone() }, &Disk)?;
        let path = numbered::choose(request.out.as_deref(), request.resume, &study.design.name)?;
        Ok(Self {
            folder: StudyFolder::open(&path, study, request.force)?,
            shard: request.shard.unwrap_or(Shard::WHOLE),
        })
    }

    /// The runs that are missing or have failed, as jobs for this many workers.
    pub fn pending(&self, workers: usize) -> Vec<Job> {
        self.folder.pending(self.shard, workers)
    }

    /// Saves a run's record and champion.
    pub fn store(&self, run: FinishedRun) -> Result<()> {
        self.folder.store(run)
    }

    /// Writes the tables and the page, if every run has a record.
    pub fn assemble(&self) -> Result<StudyOutcome> {
        self.folder.settle()?;
        let design = self.folder.stored.design().clone();
        let folder = self.folder.path();
        let mut outcome = StudyOutcome {
            folder: folder.into(),
            runs: design.run_count(),
            missing: 0,
            failed: 0,
            table: None,
            report: None,
            results: None,
            pictures: Vec::new(),
            design,
        };
        match self.folder.stored.results() {
            Err(missing) => outcome.missing = missing,
            Ok(results) => {
                let (page, tables) = page_and_tables(&self.folder.stored, &results)?;
                self.folder.write_results(&results, &page, tables)?;
                outcome.pictures = Picture::all(page.figures().cloned());
                outcome.failed = results.failures().count();
                outcome.table = Some(folder.join(RUNS));
                outcome.report = Some(folder.join(PAGE));
                outcome.results = Some(results);
            }
        }
        Ok(outcome)
    }
}

/// The page of the finished study in a folder.
pub(super) fn stored_page(folder: &Path) -> Result<Page> {
    let stored = StoredStudy::read(folder)?;
    let unfinished = |missing: usize| {
        let message = format!("{missing} runs of this study are still to do; repeat its command to finish it");
        Error::bad_file(folder, message)
    };
    let (page, _) = page_and_tables(&stored, &stored.results().map_err(unfinished)?)?;
    Ok(page)
}

/// Each table comes as its file's name and text.
fn page_and_tables(stored: &StoredStudy, results: &Results) -> Result<(Page, Vec<(String, String)>)> {
    stored.check_unedited()?;
    render(stored.design(), results, stored)
}

impl ChampionTrials for StoredStudy {
    type Error = Error;

    fn paths(
        &self,
        variant: usize,
        run: &RunRecord,
        plan: &FigurePlan,
        count: usize,
        name_of: impl Fn(u64) -> String,
    ) -> Result<(World, Vec<RecordedTrial>)> {
        let (world, champion) = self.load_champion(variant, run.seed, plan.test.as_deref())?;
        let trials = RecordedTrial::first_of_test(&world, &champion, run.seed, count, plan.failed, name_of)?;
        Ok((world, trials))
    }

    fn profile(&self, variant: usize, run: &RunRecord, plan: &FigurePlan) -> Result<(Controller, ControllerProfile)> {
        let (world, champion) = self.load_champion(variant, run.seed, plan.test.as_deref())?;
        let profile = ControllerProfile::new(&world, &champion, &world.test_trials(run.seed))?;
        Ok((champion, profile))
    }
}
