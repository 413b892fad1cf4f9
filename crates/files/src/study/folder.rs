//! A study's folder. Any number of processes may fill it, and a kill at any moment leaves it fit to resume.
//!
//! A run counts as done once its record is there. That is written in one step, after its champion.

use super::StudyOutcome;
use super::outcome::OUTPUTS;
use crate::run_folder::{EXPERIMENT, Numbered, read_json, write_json};
use crate::{Error, FORMAT, Result, SavedController, VERSION, experiment, text};
use glassbot_experiments::Experiment;
use glassbot_experiments::study::{FinishedRun, Job, Results, RunRecord, Shard, Study, StudyDesign, Variant, run_jobs};
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

pub const MANIFEST: &str = "study.json";
const VARIANTS: &str = "variants";
const START: &str = "start.toml";
const LOCK: &str = ".lock";

/// `study.json`, the first file that a study writes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    version: String,
    design: StudyDesign,
    /// For each of the design's variants.
    variants: Vec<Identity>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Identity {
    folder: String,
    /// Of everything that its runs depend on.
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    format: u32,
    /// Its variant's.
    checksum: u32,
    run: RunRecord,
}

/// What a folder holds, which is enough to show its results without the study's file.
pub struct StoredStudy {
    pub path: PathBuf,
    manifest: Manifest,
}

/// A folder that is open for a study's runs.
pub struct StudyFolder {
    pub stored: StoredStudy,
    study: Study,
}

impl Manifest {
    fn of(study: &Study) -> Self {
        let mut folders = HashSet::new();
        let identity = |(index, variant): (usize, &std::sync::Arc<Variant>)| {
            let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
            let mut folder = variant.name.chars().take(60).map(plain).collect::<String>().trim_matches('-').to_string();
            if folder.is_empty() || !folders.insert(folder.clone()) {
                folder += &format!("_{}", index + 1);
            }
            let checksum = crc32fast::hash(&serde_json::to_vec(variant).expect("a variant has only text keys"));
            Identity { folder, checksum }
        };
        let variants = study.variants.iter().enumerate().map(identity).collect();
        Self { format: FORMAT, version: VERSION.into(), design: study.design.clone(), variants }
    }

    /// A study may gain variants and seeds, and change what it compares. Its runs stay as they are.
    fn why_not_grown_from(&self, old: &Self) -> Option<String> {
        if (old.format, &old.version) != (self.format, &self.version) {
            return Some(format!("glassbot {} ran it, and another version may give other bits", old.version));
        }
        let now: HashMap<_, _> = self.design.variants.iter().zip(&self.variants).map(|it| (&it.0.name, it)).collect();
        old.design.variants.iter().zip(&old.variants).find_map(|(was, old_identity)| {
            let name = &was.name;
            let Some(&(listing, identity)) = now.get(name) else { return Some(format!("it has a variant `{name}`")) };
            if identity != old_identity {
                return Some(format!("its variant `{name}` has another task, budget or tests"));
            }
            let seeds: HashSet<&u64> = listing.seeds.iter().collect();
            was.seeds.iter().find(|seed| !seeds.contains(seed)).map(|seed| format!("its `{name}` has a seed {seed}"))
        })
    }
}

impl StoredStudy {
    pub fn read(path: &Path) -> Result<Self> {
        let manifest: Manifest = read_json(&path.join(MANIFEST))?;
        let is_plain = |it: &Identity| it.folder.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        let is_sound = manifest.variants.len() == manifest.design.variants.len()
            && manifest.variants.iter().all(is_plain)
            && manifest.design.check_by_itself().is_ok();
        match manifest.format == FORMAT && is_sound {
            true => Ok(Self { path: path.into(), manifest }),
            false => Err(Error::bad(path.join(MANIFEST).display(), "the file is damaged, or of another format")),
        }
    }

    pub fn design(&self) -> &StudyDesign {
        &self.manifest.design
    }

    fn file(&self, variant: usize, name: &str) -> PathBuf {
        self.path.join(VARIANTS).join(&self.manifest.variants[variant].folder).join(name)
    }

    /// A variant's experiment file, or that of one of the study's tests.
    pub fn task_file(&self, variant: usize, test: Option<&str>) -> PathBuf {
        self.file(variant, &test.map_or(EXPERIMENT.into(), |test| format!("test-{test}.toml")))
    }

    pub fn champion_file(&self, variant: usize, seed: u64) -> PathBuf {
        self.file(variant, &format!("seed-{seed}.toml"))
    }

    fn record_file(&self, variant: usize, seed: u64) -> PathBuf {
        self.champion_file(variant, seed).with_extension("json")
    }

    /// A record that is damaged or belongs elsewhere counts as missing, and its run is done again.
    fn record(&self, variant: usize, seed: u64) -> Option<RunRecord> {
        let StoredRecord { format, checksum, run } = read_json(&self.record_file(variant, seed)).ok()?;
        let is_whole = run.error.is_some() || self.champion_file(variant, seed).exists();
        let is_ours = (format, checksum, run.seed) == (FORMAT, self.manifest.variants[variant].checksum, seed);
        (is_whole && is_ours).then_some(run)
    }

    /// The results, or else the number of runs that are missing.
    pub fn results(&self) -> std::result::Result<Results, usize> {
        let variants = self.design().variants.iter().enumerate();
        let runs: Vec<Vec<RunRecord>> = variants
            .map(|(index, it)| it.seeds.iter().filter_map(|&seed| self.record(index, seed)).collect())
            .collect();
        match self.design().run_count() - runs.iter().map(Vec::len).sum::<usize>() {
            0 => Ok(Results::new(self.design(), runs)),
            missing => Err(missing),
        }
    }
}

/// Waits until no other process is changing the files that all share.
fn lock(folder: &Path) -> Result<File> {
    let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK)));
    lock.and_then(|file| file.lock().map(|()| file)).map_err(|cause| Error::cannot_write(folder, cause))
}

impl StudyFolder {
    /// As [`Self::open`]. With no path it takes a new numbered folder, or on `resume` the study's last.
    pub fn choose(path: Option<&Path>, resume: bool, study: Study) -> Result<Self> {
        let numbered = Numbered::new(&study.design.name);
        let none = || Error::bad("--resume", "this study has no folder in runs/; name its folder with --out");
        let path = match path {
            Some(path) => path.into(),
            None if resume => numbered.last().ok_or_else(none)?,
            None => numbered.create_next()?,
        };
        Self::open(&path, study)
    }

    /// Makes the folder this study's, or checks that it already is.
    pub fn open(path: &Path, study: Study) -> Result<Self> {
        let refuse = |why: String| Err(Error::bad(path.display(), format_args!("{why}; choose another folder")));
        // A run keeps its lock while it lasts, so this comes before waiting for that.
        if path.join(EXPERIMENT).exists() {
            return refuse("this folder holds a single run".into());
        }
        let (_lock, manifest) = (lock(path)?, Manifest::of(&study));
        if path.join(MANIFEST).exists() {
            if let Some(why) = manifest.why_not_grown_from(&StoredStudy::read(path)?.manifest) {
                return refuse(format!("this folder holds a different study: {why}"));
            }
        } else if let Some(name) = OUTPUTS.into_iter().chain([VARIANTS]).find(|name| path.join(name).exists()) {
            return refuse(format!("a study would overwrite the {name} in this folder"));
        }
        write_json(&path.join(MANIFEST), &manifest)?;
        let folder = Self { stored: StoredStudy { path: path.into(), manifest }, study };
        (0..folder.study.variants.len()).try_for_each(|variant| folder.write_tasks(variant))?;
        Ok(folder)
    }

    /// Files with which `train` and `eval` repeat any row.
    fn write_tasks(&self, index: usize) -> Result<()> {
        let Variant { experiment, tests, .. } = &*self.study.variants[index];
        let write = |path: PathBuf, text: String| if path.exists() { Ok(()) } else { text::write(&path, text) };
        if let Some(controller) = &experiment.start_from {
            let start = SavedController::new("start", controller.clone(), &experiment.task);
            write(self.stored.file(index, START), start.to_toml())?;
        }
        write(self.stored.task_file(index, None), experiment::to_toml(experiment, START))?;
        tests.iter().try_for_each(|(name, task)| {
            let test = Experiment { task: task.clone(), start_from: None, ..experiment.clone() };
            write(self.stored.task_file(index, Some(name)), experiment::to_toml(&test, START))
        })
    }

    /// The shard's runs that are missing or have failed, as jobs for this many workers.
    pub fn pending(&self, shard: Shard, workers: usize) -> Vec<Job> {
        self.study.jobs(shard, workers, |variant, seed| {
            self.stored.record(variant, seed).is_some_and(|it| it.error.is_none())
        })
    }

    pub fn store(&self, FinishedRun { record, champion }: FinishedRun) -> Result<()> {
        let stranger = || Error::bad(&record.variant, "the study in this folder has no such variant");
        let index = self.study.variants.iter().position(|it| it.name == record.variant).ok_or_else(stranger)?;
        let (Experiment { name, task, .. }, stored) = (&self.study.variants[index].experiment, &self.stored);
        if let Some(champion) = champion {
            SavedController::new(name, champion, task).save(&stored.champion_file(index, record.seed))?;
        }
        let path = stored.record_file(index, record.seed);
        let record = StoredRecord { format: FORMAT, checksum: stored.manifest.variants[index].checksum, run: record };
        text::write(&path, serde_json::to_string(&record).expect("a record has only text keys"))
    }

    /// Writes the tables and the report, if every run has a record.
    pub fn assemble(&self) -> Result<StudyOutcome> {
        let _lock = lock(&self.stored.path)?;
        StudyOutcome::write(&self.stored)
    }

    /// Runs what is pending on all threads, and assembles the results.
    ///
    /// `go_on` is told how many of how many runs are done. If it says no, finished runs are kept,
    /// and this gives an error.
    pub fn run(&self, shard: Shard, go_on: impl Fn(usize, usize) -> bool + Sync) -> Result<StudyOutcome> {
        let jobs = self.pending(shard, rayon::current_num_threads());
        let progress = |status: glassbot_simulation::Status| match status.stage {
            glassbot_simulation::Stage::Study { done, all } if !go_on(done, all) => Err(glassbot_simulation::Cancelled),
            _ => Ok(()),
        };
        run_jobs(&jobs, &progress, |run| self.store(run))?;
        self.assemble()
    }
}
