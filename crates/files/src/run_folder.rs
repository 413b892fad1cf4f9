//! A run's folder: what it was asked, how far it has got, and what came of it.
//!
//! Every file is replaced in one step, and `result.json` comes last, so a kill at any moment leaves
//! a folder that can be resumed.

use crate::text::{self, NewFile, Source};
use crate::{Error, FORMAT, LoadedExperiment, Result, SavedController, VERSION, check, experiment};
use glassbot_analysis::baselines::Baselines;
use glassbot_experiments::Experiment;
use glassbot_experiments::{CompiledExperiment, RunState};
use glassbot_simulation::NoProgress;
use glassbot_simulation::Summary;
use glassbot_statistics::rate_interval;
use glassbot_training::{Budget, Cost, Generation, Run, Trained};
use glassbot_verification::{Checked, Verdict};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub const EXPERIMENT: &str = "experiment.toml";
pub const CONTROLLER: &str = "controller.toml";
pub const HISTORY: &str = "history.csv";
pub const RESULT: &str = "result.json";
const IDENTITY: &str = "run.json";
const START: &str = "start.toml";
const CHECKPOINT: &str = "checkpoint.json";
const LOCK: &str = ".lock";

const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);

/// `run.json`, the first file that a run writes.
#[derive(Serialize, Deserialize)]
struct Identity {
    format: u32,
    version: String,
    seed: u64,
    /// A checksum of the experiment as it was asked for.
    experiment: u32,
}

/// `result.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub format: u32,
    pub version: String,
    pub seed: u64,
    /// The path of the champion's file.
    pub controller: String,
    pub generations: u64,
    pub evaluations: u64,
    pub steps: u64,
    pub seconds: f64,
    pub fitness: f64,
    pub first_success: Option<Cost>,
    pub test: Summary,
    /// The 95% Clopper-Pearson interval of the test's success rate, if the test is a sample.
    pub success_interval: Option<[f64; 2]>,
    /// The same for its crash rate.
    pub crash_interval: Option<[f64; 2]>,
    /// The champion beside robots that sense nothing.
    pub baselines: Option<Baselines>,
    /// What the champion's check said, if the experiment has a `[proof]` table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint<'a> {
    format: u32,
    checksum: u32,
    #[serde(borrow)]
    run: &'a RawValue,
}

/// A folder that this process alone may write to.
pub struct RunFolder {
    pub path: PathBuf,
    _lock: File,
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let source = Source::read(path)?;
    serde_json::from_str(&source.text)
        .map_err(|error| source.error_on_line(error.line().max(1), format_args!("the file is damaged: {error}")))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    text::write(path, serde_json::to_string_pretty(value).expect("results have only text keys") + "\n")
}

/// The folders `runs/NAME-1`, `runs/NAME-2` and so on. This gives the last, and makes the next.
pub struct Numbered(String);

impl Numbered {
    const PARENT: &str = "runs";

    pub fn new(name: &str) -> Self {
        Self(name.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect::<String>() + "-")
    }

    fn highest(&self) -> Option<u32> {
        fs::read_dir(Self::PARENT)
            .ok()?
            .flatten()
            .filter_map(|entry| entry.file_name().to_str()?.strip_prefix(&self.0)?.parse().ok())
            .max()
    }

    fn path(&self, number: u64) -> PathBuf {
        Path::new(Self::PARENT).join(format!("{}{number}", self.0))
    }

    pub fn last(&self) -> Option<PathBuf> {
        self.highest().map(|number| self.path(number.into()))
    }

    pub fn create_next(&self) -> Result<PathBuf> {
        let mut number = self.highest().map_or(1, |highest| u64::from(highest) + 1);
        loop {
            let path = self.path(number);
            match fs::create_dir_all(Self::PARENT).and_then(|()| fs::create_dir(&path)) {
                Ok(()) => return Ok(path),
                Err(_) if path.exists() => number += 1,
                Err(cause) => return Err(Error::cannot_write(&path, cause)),
            }
        }
    }
}

impl RunFolder {
    /// Makes the folder if need be, and locks it.
    pub fn open(path: &Path) -> Result<Self> {
        let lock = fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(LOCK)))
            .map_err(|cause| Error::cannot_write(path, cause))?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                return Err(Error::bad(path.display(), "another run is writing to this folder"));
            }
            other => other.map_err(|cause| Error::cannot_write(path, cause))?,
        }
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// Trains to the end of the budget, and saves the champion.
    ///
    /// `seed` is 1 by default, or on `resume` the run's own. After each generation `go_on` is shown
    /// the run; if it returns false, the run is saved for later and this gives an error.
    pub fn train(
        &self,
        loaded: &LoadedExperiment,
        training: &CompiledExperiment,
        seed: Option<u64>,
        resume: bool,
        mut go_on: impl FnMut(&Run) -> bool,
    ) -> Result<RunResult> {
        let seed = self.claim(&loaded.experiment, seed, resume)?;
        if self.path.join(RESULT).exists() {
            return Ok(RunResult {
                controller: self.path.join(CONTROLLER).display().to_string(),
                ..read_json(&self.path.join(RESULT))?
            });
        }
        self.write_experiment(&loaded.experiment)?;
        let mut run = self.read_checkpoint()?.unwrap_or_else(|| training.start(seed));
        let mut saved_at = Instant::now();
        while !training.is_done(&run) {
            training.advance(std::slice::from_mut(&mut run), &NoProgress).map_err(|fault| loaded.locate(fault))?;
            let stops = !go_on(&run.run);
            if stops || saved_at.elapsed() >= CHECKPOINT_EVERY {
                self.write_checkpoint(&run)?;
                saved_at = Instant::now();
            }
            if stops {
                return Err(Error::Failed(format!(
                    "interrupted; to go on, repeat the command with --resume --out {}",
                    self.path.display()
                )));
            }
        }
        let trained = training.finish(&run).map_err(|fault| loaded.locate(fault))?;
        let checked = training.check(&run, &trained.controller, &NoProgress).map_err(|fault| loaded.locate(fault))?;
        if let Some(checked) = &checked {
            check::save(&self.path, &loaded.experiment, training.world(), &trained.controller, checked)?;
        }
        let baselines =
            Baselines::measure(training.world(), &trained.controller, seed).map_err(|fault| loaded.locate(fault))?;
        self.save(&loaded.experiment, seed, &trained, checked.as_ref(), baselines)
    }

    /// Makes the folder this run's, or checks that it already is. Returns the seed.
    fn claim(&self, experiment: &Experiment, seed: Option<u64>, resume: bool) -> Result<u64> {
        let refuse = |message: &str| Err(Error::bad(self.path.display(), message));
        let has = |name: &str| self.path.join(name).exists();
        let checksum = crc32fast::hash(&serde_json::to_vec(experiment).expect("an experiment has only text keys"));
        if has(crate::study::MANIFEST) {
            return refuse("this folder holds a study; choose another");
        }
        if !has(IDENTITY) {
            if let Some(name) =
                [EXPERIMENT, CONTROLLER, HISTORY, RESULT, START, CHECKPOINT].into_iter().find(|name| has(name))
            {
                return refuse(&format!("a run would overwrite the {name} in this folder; choose another"));
            }
            experiment.proof.iter().try_for_each(|_| check::check_room(&self.path, &[]))?;
            let identity =
                Identity { format: FORMAT, version: VERSION.into(), seed: seed.unwrap_or(1), experiment: checksum };
            return write_json(&self.path.join(IDENTITY), &identity).map(|()| identity.seed);
        }
        let identity: Identity = read_json(&self.path.join(IDENTITY))?;
        match (resume, has(RESULT)) {
            (false, true) => refuse("this folder holds a finished run, which is never overwritten; choose another"),
            (false, false) => {
                refuse("this folder holds an unfinished run; add --resume to go on with it, or choose another")
            }
            _ if identity.experiment != checksum => refuse(
                "the run in this folder is of a different experiment; resume it with the same task and --set values",
            ),
            _ if seed.is_some_and(|seed| seed != identity.seed) => {
                refuse(&format!("the run in this folder has seed {}", identity.seed))
            }
            (_, false) if identity.version != VERSION => refuse(&format!(
                "glassbot {} began this run, and only that version ends it with the same bits",
                identity.version
            )),
            _ => Ok(identity.seed),
        }
    }

    fn write_experiment(&self, experiment: &Experiment) -> Result<()> {
        if let Some(controller) = &experiment.start_from {
            SavedController::new("start", controller.clone(), &experiment.task).save(&self.path.join(START))?;
        }
        text::write(&self.path.join(EXPERIMENT), experiment::to_toml(experiment, START))
    }

    fn write_checkpoint(&self, run: &RunState) -> Result<()> {
        let state = serde_json::value::to_raw_value(run).expect("a run has only text keys");
        let checkpoint = Checkpoint { format: FORMAT, checksum: crc32fast::hash(state.get().as_bytes()), run: &state };
        text::write(&self.path.join(CHECKPOINT), serde_json::to_string(&checkpoint).expect("it is JSON already"))?;
        self.write_history(&run.run.history)
    }

    fn read_checkpoint(&self) -> Result<Option<RunState>> {
        let path = self.path.join(CHECKPOINT);
        if !path.exists() {
            return Ok(None);
        }
        // Not through `Source`, whose size limit is for what users write.
        let bytes = fs::read(&path).map_err(|cause| Error::bad(path.display(), cause))?;
        let intact = serde_json::from_slice(&bytes)
            .ok()
            .filter(|it: &Checkpoint| it.checksum == crc32fast::hash(it.run.get().as_bytes()));
        let run = intact.and_then(|checkpoint| serde_json::from_str(checkpoint.run.get()).ok());
        run.map(Some).ok_or_else(|| {
            Error::bad(
                path.display(),
                "the checkpoint is damaged; delete it and resume, and the run begins again to the same end",
            )
        })
    }

    fn write_history(&self, history: &[Generation]) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        history.iter().for_each(|row| writer.serialize(row).expect("a row is plain numbers"));
        text::write(&self.path.join(HISTORY), writer.into_inner().expect("it writes to memory"))
    }

    /// Writes the files of a finished run.
    pub fn save(
        &self,
        experiment: &Experiment,
        seed: u64,
        trained: &Trained,
        checked: Option<&Checked>,
        baselines: Option<Baselines>,
    ) -> Result<RunResult> {
        let Trained { controller, fitness, test, tally, history } = trained.clone();
        if experiment.budget.seconds.is_some() {
            // How far the clock let it get is what reproduces it.
            let budget = Budget { seconds: None, generations: Some(tally.generations), ..experiment.budget };
            self.write_experiment(&Experiment { budget, ..experiment.clone() })?;
        }
        let path = self.path.join(CONTROLLER);
        SavedController::new(&experiment.name, controller, &experiment.task).save(&path)?;
        self.write_history(&history)?;
        let result = RunResult {
            format: FORMAT,
            version: VERSION.into(),
            seed,
            controller: path.display().to_string(),
            generations: tally.generations,
            evaluations: tally.spent.evaluations,
            steps: tally.spent.steps,
            seconds: tally.seconds,
            fitness,
            first_success: tally.first_success,
            success_interval: test.is_sample.then(|| rate_interval(test.successes, test.trials, 0.95)),
            crash_interval: test.is_sample.then(|| rate_interval(test.crashes, test.trials, 0.95)),
            baselines,
            test,
            verdict: checked.map(|checked| checked.verdict),
        };
        write_json(&self.path.join(RESULT), &RunResult { controller: CONTROLLER.into(), ..result.clone() })?;
        // The run is safe now, so leftovers that will not go are no failure.
        let is_leftover = |name: &str| name == CHECKPOINT || name.starts_with(NewFile::PREFIX);
        let entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries
            .filter(|entry| is_leftover(&entry.file_name().to_string_lossy()))
            .for_each(|entry| _ = fs::remove_file(entry.path()));
        Ok(result)
    }
}

/// The learning curve of the run in a folder.
pub fn read_history(folder: &Path) -> Result<Vec<Generation>> {
    let source = Source::read(&folder.join(HISTORY))?;
    let rows = csv::Reader::from_reader(source.text.as_bytes()).deserialize().collect::<csv::Result<_>>();
    rows.map_err(|error| {
        source.error_on_line(error.position().map_or(1, |at| at.line() as usize), "the file is damaged")
    })
}
