//! What can go wrong, in words for the user.

use glassbot_simulation::ValidationError;
use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The user's files or arguments are at fault.
    #[error("{}", describe(place, message))]
    BadInput { place: Place, message: String },
    /// A value is at fault, and [`crate::document::Origins::locate`] has yet to find its line.
    #[error(transparent)]
    Invalid(#[from] ValidationError),
    /// The input was good, but the work could not be done.
    #[error("{0}")]
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// A file, a preset or a command-line argument.
    pub name: String,
    /// The line's number and its text.
    pub line: Option<(usize, String)>,
}

impl Error {
    pub fn bad(name: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self::BadInput { place: Place { name: name.to_string(), line: None }, message: message.to_string() }
    }

    pub fn cannot_write(path: &Path, cause: impl fmt::Display) -> Self {
        Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }

    pub fn is_bad_input(&self) -> bool {
        !matches!(self, Self::Failed(_))
    }
}

fn describe(Place { name, line }: &Place, message: &str) -> String {
    // A file's bytes must not reach the terminal as control codes.
    let plain = |text: &str, limit: usize| -> String {
        text.chars().take(limit).map(|c| if c.is_control() { ' ' } else { c }).collect()
    };
    let message = plain(message, 1000);
    match line {
        Some((number, text)) => format!("{name}:{number}: {message}\n{number:>5} | {}", plain(text.trim_end(), 160)),
        None => format!("{name}: {message}"),
    }
}

impl From<glassbot_simulation::Cancelled> for Error {
    fn from(_: glassbot_simulation::Cancelled) -> Self {
        Self::Failed("interrupted".into())
    }
}

impl From<glassbot_simulation::Stopped> for Error {
    fn from(stopped: glassbot_simulation::Stopped) -> Self {
        match stopped {
            glassbot_simulation::Stopped::Invalid(fault) => fault.into(),
            glassbot_simulation::Stopped::Cancelled => glassbot_simulation::Cancelled.into(),
        }
    }
}
