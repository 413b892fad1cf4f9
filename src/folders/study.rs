//! A study's folder. Any number of processes may fill it, and a kill at any moment leaves it fit to resume.
//!
//! A run counts as done once its record is there. That is written in one step, after its champion.
//! A study that is forced on another's folder changes nothing there until it has a champion.

use super::layout::{EXPERIMENT, START, STUDY};
use super::page::write_page;
use crate::disk::atomic::FileSet;
use crate::disk::{FolderLock, Mark, Outputs, atomic, read_json};
use crate::subject::fingerprint;
use crate::{Error, Existing, LoadedController, LoadedExperiment, Result, SavedController, VERSION};
use glassbot_controllers::Controller;
use glassbot_experiments::Experiment;
use glassbot_experiments::study::{FinishedRun, Job, Results, RunRecord, Shard, Study, StudyDesign, Variant};
use glassbot_formats::{FORMAT, experiment};
use glassbot_interop::read_source;
use glassbot_report::plot::Page;
use glassbot_report::study::OUTPUTS;
use glassbot_simulation::World;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

const VARIANTS: &str = "variants";
const RESULTS: &str = "results.json";

/// `results.json`.
#[derive(Serialize)]
struct StoredResults<'a> {
    format: u32,
    version: &'a str,
    #[serde(flatten)]
    results: &'a Results,
}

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
    /// The name and fingerprint of each of its task's files. Version 0.2 kept none.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    format: u32,
    /// Its variant's.
    checksum: u32,
    /// The fingerprint of its champion's file. Version 0.2 kept none.
    champion: Option<String>,
    run: RunRecord,
}

/// What a folder holds, which is enough to show its results without the study's file.
pub struct StoredStudy {
    path: PathBuf,
    manifest: Manifest,
}

/// A folder that is open for a study's runs.
pub struct StudyFolder {
    pub stored: StoredStudy,
    study: Study,
    force: bool,
    /// While the folder is still another study's, the runs that have failed so far.
    held_back: Mutex<Option<Vec<FinishedRun>>>,
}

/// The name of a variant's experiment file, or that of one of the study's tests.
fn task_name(test: Option<&str>) -> String {
    test.map_or(EXPERIMENT.into(), |test| format!("test-{test}.toml"))
}

/// The names and texts of the files with which `train` and `eval` repeat any of a variant's rows.
fn task_files(Variant { experiment, tests, .. }: &Variant) -> Vec<(String, String)> {
    let mut files = Vec::new();
    if let Some(controller) = &experiment.start_from {
        files.push((START.into(), SavedController::new("start", controller.clone(), &experiment.task).to_toml()));
    }
    files.push((task_name(None), experiment::to_toml(experiment, START)));
    for (name, task) in tests {
        let test = Experiment { task: task.clone(), start_from: None, ..experiment.clone() };
        files.push((task_name(Some(name)), experiment::to_toml(&test, START)));
    }
    files
}

/// It is of the values, so comments and layout do not count.
fn fingerprint_of_toml(text: &str) -> String {
    fingerprint(text.parse::<toml::Table>().ok())
}

/// Whether a file is there, and no longer has this fingerprint.
fn is_edited(path: &Path, as_written: &str) -> bool {
    path.exists() && !read_source(path).is_ok_and(|source| fingerprint_of_toml(&source.text) == as_written)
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
            let files = task_files(variant).into_iter().map(|(name, text)| (name, fingerprint_of_toml(&text)));
            Identity { folder, checksum, files: files.collect() }
        };
        let variants = study.variants.iter().enumerate().map(identity).collect();
        Self { format: FORMAT, version: VERSION.into(), design: study.design.clone(), variants }
    }

    /// A study may gain variants and seeds, and change what it compares. Its runs stay as they are.
    fn why_not_grown_from(&self, old: &Self) -> Option<String> {
        if (old.format, &old.version) != (self.format, &self.version) {
            return Some(format!("glassbot {} ran it, and another version may give other bits", old.version));
        }
        let now: HashMap<_, _> = self
            .design
            .variants
            .iter()
            .zip(&self.variants)
            .map(|(listing, identity)| (&listing.name, (listing, identity)))
            .collect();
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
        let manifest: Manifest = read_json(&path.join(STUDY))?;
        let is_plain =
            |identity: &Identity| identity.folder.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        let is_sound = manifest.variants.len() == manifest.design.variants.len()
            && manifest.variants.iter().all(is_plain)
            && manifest.design.check_by_itself().is_ok();
        if (1..=FORMAT).contains(&manifest.format) && is_sound {
            Ok(Self { path: path.into(), manifest })
        } else {
            Err(Error::bad_file(&path.join(STUDY), "the file is damaged, or of another format"))
        }
    }

    pub fn design(&self) -> &StudyDesign {
        &self.manifest.design
    }

    fn file(&self, variant: usize, name: &str) -> PathBuf {
        self.path.join(VARIANTS).join(&self.manifest.variants[variant].folder).join(name)
    }

    fn champion_file(&self, variant: usize, seed: u64) -> PathBuf {
        self.file(variant, &format!("seed-{seed}.toml"))
    }

    fn record_file(&self, variant: usize, seed: u64) -> PathBuf {
        self.champion_file(variant, seed).with_extension("json")
    }

    /// A variant's tasks, champions and records, also those of seeds that the study no longer lists.
    fn files_of(&self, variant: usize) -> Vec<PathBuf> {
        let is_of_study = |name: &str| {
            let seed =
                name.strip_suffix(".toml").or(name.strip_suffix(".json")).and_then(|stem| stem.strip_prefix("seed-"));
            seed.is_some_and(|seed| seed.parse::<u64>().is_ok())
                || self.manifest.variants[variant].files.contains_key(name)
        };
        let entries = std::fs::read_dir(self.file(variant, "")).into_iter().flatten().flatten();
        entries.filter(|entry| is_of_study(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
    }

    /// A record that is damaged or belongs elsewhere counts as missing, and its run is done again.
    fn record(&self, variant: usize, seed: u64) -> Option<StoredRecord> {
        let record: StoredRecord = read_json(&self.record_file(variant, seed)).ok()?;
        let StoredRecord { format, checksum, ref run, .. } = record;
        let is_whole = run.error.is_some() || self.champion_file(variant, seed).exists();
        let is_ours =
            (format, checksum, run.seed) == (self.manifest.format, self.manifest.variants[variant].checksum, seed);
        (is_whole && is_ours).then_some(record)
    }

    fn has_edited_champion(&self, variant: usize, seed: u64) -> bool {
        let as_written = self.record(variant, seed).and_then(|record| record.champion);
        as_written.is_some_and(|as_written| is_edited(&self.champion_file(variant, seed), &as_written))
    }

    /// Refuses a study with a task or a champion that its records are no longer about.
    pub fn check_unedited(&self) -> Result<()> {
        for (variant, (listing, identity)) in self.design().variants.iter().zip(&self.manifest.variants).enumerate() {
            let tasks = identity.files.iter().map(|(name, as_written)| (self.file(variant, name), as_written));
            let tasks = tasks.filter(|(path, as_written)| is_edited(path, as_written)).map(|(path, _)| path);
            let seeds = listing.seeds.iter().filter(|&&seed| self.has_edited_champion(variant, seed));
            if let Some(path) = tasks.chain(seeds.map(|&seed| self.champion_file(variant, seed))).next() {
                let message = "this file was edited, so the study's figures are not about it; move it elsewhere, and \
                               repeat the study's command to make it again";
                return Err(Error::bad_file(&path, message));
            }
        }
        Ok(())
    }

    /// The results, or else the number of runs that are missing.
    pub fn results(&self) -> std::result::Result<Results, usize> {
        let variants = self.design().variants.iter().enumerate();
        let runs: Vec<Vec<RunRecord>> = variants
            .map(|(index, listing)| {
                listing.seeds.iter().filter_map(|&seed| Some(self.record(index, seed)?.run)).collect()
            })
            .collect();
        match self.design().run_count() - runs.iter().map(Vec::len).sum::<usize>() {
            0 => Ok(Results::new(self.design(), runs)),
            missing => Err(missing),
        }
    }

    /// A run's champion, with its own task or that of a named test.
    pub fn load_champion(&self, variant: usize, seed: u64, test: Option<&str>) -> Result<(World, Controller)> {
        let world = LoadedExperiment::load_file(&self.file(variant, &task_name(test)))?.compile()?.world;
        let champion = LoadedController::load(&self.champion_file(variant, seed), None)?;
        champion.saved.controller.check_fits(&world.task.robot).map_err(|fault| champion.locate(fault))?;
        Ok((world, champion.saved.controller))
    }
}

impl StudyFolder {
    /// Makes the folder this study's, or checks that it already is.
    pub fn open(path: &Path, study: Study, force: bool) -> Result<Self> {
        // A run keeps its lock while it lasts, so this comes before waiting for that.
        if path.join(EXPERIMENT).exists() {
            return Err(Error::bad_file(path, "this folder holds a single run; choose another folder"));
        }
        let _lock = FolderLock::wait_for(path)?;
        let manifest = Manifest::of(&study);
        if !force {
            refuse_other_work(path, &manifest)?;
        }
        let is_another = StoredStudy::read(path).is_ok_and(|old| manifest.why_not_grown_from(&old.manifest).is_some());
        let held_back = Mutex::new(is_another.then(Vec::new));
        let folder = Self { stored: StoredStudy { path: path.into(), manifest }, study, force, held_back };
        if !is_another {
            folder.take_over()?;
        }
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.stored.path
    }

    /// Writes the manifest and the tasks, and deletes the runs of the tasks that those replace. It needs the lock.
    fn take_over(&self) -> Result<()> {
        let Self { stored, study, force, .. } = self;
        let mut set = FileSet::default();
        if let Ok(old) = StoredStudy::read(self.path()) {
            let checksums: HashMap<_, _> =
                stored.manifest.variants.iter().map(|new| (&new.folder, new.checksum)).collect();
            for (variant, identity) in old.manifest.variants.iter().enumerate() {
                if checksums.get(&identity.folder).is_some_and(|&checksum| checksum != identity.checksum) {
                    old.files_of(variant).into_iter().for_each(|path| set.remove(path));
                }
            }
        }
        set.write(&self.path().join(STUDY), atomic::json_text(&stored.manifest))?;
        for (index, variant) in study.variants.iter().enumerate() {
            for (name, text) in task_files(variant) {
                let path = stored.file(index, &name);
                if *force || !path.exists() {
                    set.write(&path, text)?;
                }
            }
        }
        set.commit()
    }

    /// Takes the folder from another study if need be. It is an error if only failures would replace that.
    pub fn settle(&self) -> Result<()> {
        let mut held_back = self.held_back.lock().expect("no holder panics");
        let Some(runs) = &*held_back else { return Ok(()) };
        let errors: Vec<&String> = runs.iter().filter_map(|run| run.record.error.as_ref()).collect();
        if let Some(error) = errors.first().filter(|_| errors.len() == runs.len()) {
            let message = format_args!("every run failed, so the folder keeps the study that it had: {error}");
            return Err(Error::bad_file(self.path(), message));
        }
        let _lock = FolderLock::wait_for(self.path())?;
        self.take_over()?;
        held_back.take().into_iter().flatten().try_for_each(|run| self.write_run(run))
    }

    /// The shard's runs that are missing or have failed, as jobs for this many workers. With `force`, so are
    /// those whose champion was edited.
    pub fn pending(&self, shard: Shard, workers: usize) -> Vec<Job> {
        self.study.jobs(shard, workers, |variant, seed| {
            let is_done = self.stored.record(variant, seed).is_some_and(|record| record.run.error.is_none());
            is_done && !(self.force && self.stored.has_edited_champion(variant, seed))
        })
    }

    pub fn store(&self, run: FinishedRun) -> Result<()> {
        let has_failed = run.record.error.is_some();
        let mut held_back = self.held_back.lock().expect("no holder panics");
        let Some(runs) = &mut *held_back else {
            drop(held_back);
            return self.write_run(run);
        };
        runs.push(run);
        drop(held_back);
        if has_failed { Ok(()) } else { self.settle() }
    }

    fn write_run(&self, FinishedRun { record, champion }: FinishedRun) -> Result<()> {
        let stranger = || Error::bad_file(self.path(), format_args!("this study has no variant `{}`", record.variant));
        let index =
            self.study.variants.iter().position(|variant| variant.name == record.variant).ok_or_else(stranger)?;
        let Experiment { name, task, .. } = &self.study.variants[index].experiment;
        let stored = &self.stored;
        let text = champion.map(|champion| SavedController::new(name, champion, task).to_toml());
        if let Some(text) = &text {
            Outputs::new("study", self.force).write(&stored.champion_file(index, record.seed), Mark::None, text)?;
        }
        let champion = text.as_deref().map(fingerprint_of_toml);
        let path = stored.record_file(index, record.seed);
        let record =
            StoredRecord { format: FORMAT, checksum: stored.manifest.variants[index].checksum, champion, run: record };
        atomic::write(&path, serde_json::to_string(&record).expect("a record has only text keys"))
    }

    /// Writes the results, with their page and their tables' `files`.
    pub fn write_results(&self, results: &Results, page: &Page, mut files: Vec<(String, String)>) -> Result<()> {
        let _lock = FolderLock::wait_for(self.path())?;
        files.push((RESULTS.into(), atomic::json_text(&StoredResults { format: FORMAT, version: VERSION, results })));
        Outputs::new("study", self.force).write_all(self.path(), &files)?;
        // `report` writes the same page, so either may replace the other's.
        write_page(self.path(), page, &Outputs::new("report", self.force)).map(drop)
    }
}

fn refuse_other_work(path: &Path, manifest: &Manifest) -> Result<()> {
    if path.join(STUDY).exists() {
        let difference = manifest.why_not_grown_from(&StoredStudy::read(path)?.manifest);
        return difference.map_or(Ok(()), |why| Err(Error::would_replace(path, Existing::OtherStudy(why))));
    }
    let taken = OUTPUTS.into_iter().chain([RESULTS, VARIANTS]).map(|name| path.join(name)).find(|file| file.exists());
    taken.map_or(Ok(()), |file| Err(Error::would_replace(&file, Existing::ForeignFile)))
}
