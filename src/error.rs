//! What can go wrong, as types. Each front end chooses how the names of options are spelt.

use glassbot_formats::{InputError, OptionSpelling};
use glassbot_simulation::{Cancelled, Stopped, ValidationError};
use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this library.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command gave no result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A file or an argument is at fault.
    BadInput(InputError),
    /// The command would have replaced something that it replaces only with `force`.
    WouldReplace {
        /// The file or folder.
        path: PathBuf,
        /// What is there.
        found: Existing,
    },
    /// A file or folder could not be written.
    CannotWrite {
        /// The file or folder.
        path: PathBuf,
        /// The operating system's words.
        cause: String,
    },
    /// The [`Progress`](crate::Progress) asked the work to stop.
    Cancelled {
        /// Where the work so far is saved, if it can be resumed.
        folder: Option<PathBuf>,
    },
    /// The operating system refused to start threads.
    NoThreads(String),
}

/// What a command found where it wanted to write.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Existing {
    /// One of the command's own inputs.
    Input,
    /// A file that was edited, or that this command did not write.
    ForeignFile,
    /// A finished run.
    FinishedRun,
    /// A run that can be resumed.
    UnfinishedRun,
    /// A finished run's proof, where a check of something else was to go.
    ProofOfRun,
    /// A study, where something else was to go.
    Study,
    /// Another study than the one that was asked for, and how it differs.
    OtherStudy(String),
}

impl Error {
    /// Whether the user can mend it by changing a file or an argument.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::BadInput(_) | Self::WouldReplace { .. })
    }

    /// The error in words. `spell` gives an option's name as the user types it, such as `--force` for `force`.
    pub fn describe(&self, spell: OptionSpelling) -> String {
        match self {
            Self::BadInput(error) => error.describe(spell),
            Self::WouldReplace { path, found } => {
                let what = match found {
                    Existing::Input => "this file is also an input".into(),
                    Existing::ForeignFile => "this file was edited, or this command did not write it".into(),
                    Existing::FinishedRun => "this folder holds a finished run".into(),
                    Existing::UnfinishedRun => {
                        format!("this folder holds an unfinished run, which {} goes on with", spell("resume"))
                    }
                    Existing::ProofOfRun => {
                        "this folder holds a run's proof, and this check is of another controller, robot, arena or \
                         property, or allows for smaller errors"
                            .into()
                    }
                    Existing::Study => "this folder holds a study".into(),
                    Existing::OtherStudy(difference) => format!("this folder holds a different study: {difference}"),
                };
                format!("{}: {what}; write elsewhere, or overwrite it with {}", path.display(), spell("force"))
            }
            Self::CannotWrite { path, cause } => format!("cannot write {}: {cause}", path.display()),
            Self::Cancelled { folder: None } => "interrupted".into(),
            Self::Cancelled { folder: Some(folder) } => {
                format!(
                    "interrupted; to go on, repeat it with {} {} {}",
                    spell("resume"),
                    spell("out"),
                    folder.display()
                )
            }
            Self::NoThreads(cause) => format!("cannot start threads: {cause}"),
        }
    }

    pub(crate) fn cannot_write(path: &Path, cause: impl fmt::Display) -> Self {
        Self::CannotWrite { path: path.into(), cause: cause.to_string() }
    }

    pub(crate) fn would_replace(path: &Path, found: Existing) -> Self {
        Self::WouldReplace { path: path.into(), found }
    }

    /// A fault of a whole file or folder.
    pub(crate) fn bad_file(path: &Path, message: impl fmt::Display) -> Self {
        InputError::in_file(path.display(), message).into()
    }

    /// A fault whose key is the name of one of a request's options.
    pub(crate) fn of_option(fault: ValidationError) -> Self {
        Self::bad_option(&fault.key, fault.message)
    }

    /// A fault of one of a request's options.
    pub(crate) fn bad_option(option: &str, message: impl fmt::Display) -> Self {
        InputError::in_option(option, message).into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.describe(|option| format!("`{option}`")))
    }
}

impl std::error::Error for Error {}

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self::BadInput(error)
    }
}

impl From<ValidationError> for Error {
    fn from(fault: ValidationError) -> Self {
        Self::BadInput(fault.into())
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled { folder: None }
    }
}

impl From<Stopped> for Error {
    fn from(stopped: Stopped) -> Self {
        match stopped {
            Stopped::Invalid(fault) => fault.into(),
            Stopped::Cancelled => Cancelled.into(),
        }
    }
}
