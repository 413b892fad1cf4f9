//! Runs the real binary in a scratch folder.

pub mod machines;

use glassbot::commands::{self, RunLocation, TrainRequest};
use glassbot::{Cancelled, LoadedExperiment, SavedController, Stage, Status};
use glassbot_formats::controller::ControllerFile;
use glassbot_interop::export::{Format, Rendered};
use glassbot_simulation::{ValidationError, World};
use glassbot_training::{Training, TrainingPlan};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The full path of a file in `tests/data`.
pub fn data(name: &str) -> String {
    format!("{}/tests/data/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn copy_folder(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        std::fs::create_dir_all(self.path(&to)).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = to.as_ref().join(entry.file_name());
            match entry.path().is_dir() {
                true => self.copy_folder(entry.path(), to),
                false => _ = std::fs::copy(entry.path(), self.path(to)).unwrap(),
            }
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_glassbot"));
        command.current_dir(self.0.path()).args(arguments);
        command
    }

    /// Runs a command that must end with `status`.
    pub fn expect(&self, status: i32, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    pub fn text(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.expect(0, arguments).stdout).unwrap()
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Runs a command that must be refused as bad input, with each of `words` in its message.
    pub fn refuses(&self, arguments: &[&str], words: &[&str]) {
        let message = String::from_utf8(self.expect(2, arguments).stderr).unwrap();
        for word in words {
            assert!(message.contains(word), "{arguments:?} should say {word:?}, but said: {message}");
        }
    }
}

/// The inner crates' forms of a task or a controller, for tests of laws that the library does not expose.
pub trait Inner {
    fn plan(&self) -> TrainingPlan;

    fn world(&self) -> Result<World, ValidationError> {
        World::new(self.plan().task)
    }

    fn training(&self) -> Result<Training, ValidationError> {
        Training::new(self.plan())
    }
}

impl Inner for LoadedExperiment {
    fn plan(&self) -> TrainingPlan {
        self.experiment.training_plan()
    }
}

impl Inner for SavedController {
    fn plan(&self) -> TrainingPlan {
        TrainingPlan {
            task: file_of(self).bare_task(),
            controller: Default::default(),
            trainer: Default::default(),
            budget: Default::default(),
            start_from: None,
        }
    }
}

fn file_of(saved: &SavedController) -> ControllerFile {
    let SavedController { name, controller, robot, arena } = saved.clone();
    ControllerFile { name, controller, robot, arena }
}

/// An export that is not written to the disk.
pub fn render(saved: &SavedController, to: Format, name: &str) -> glassbot_formats::Result<Rendered> {
    glassbot_interop::export::render(&file_of(saved), to, name)
}

/// Trains in a folder, and cancels the run once it has had this many generations. Says whether it was cancelled.
pub fn interrupt(task: &LoadedExperiment, folder: PathBuf, seed: u64, generations: u64) -> bool {
    let request =
        TrainRequest { seed: Some(seed), out: RunLocation::Folder(folder), resume: true, ..Default::default() };
    let progress = |status: Status| match status.stage {
        Stage::Training { generation, .. } if generation >= generations => Err(Cancelled),
        _ => Ok(()),
    };
    match commands::train(task, &request, &progress) {
        Ok(_) => false,
        Err(glassbot::Error::Cancelled { .. }) => true,
        Err(other) => panic!("{other}"),
    }
}
