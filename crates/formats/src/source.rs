//! The text of a file, and the way to the other files that it names.

use crate::{InputError, Place, Result};
use glassbot_controllers::Controller;
use glassbot_simulation::Task;
use std::fmt::Display;
use std::path::Path;

/// A text, with the name that errors call it by.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// A path, or a description such as "preset maze-best".
    pub name: String,
    /// Its lines end in `\n`.
    pub text: String,
}

impl Source {
    /// Takes a text with any line ends.
    pub fn new(name: impl Display, text: &str) -> Self {
        Self { name: name.to_string(), text: text.replace("\r\n", "\n").replace('\r', "\n") }
    }

    /// Takes UTF-8, or UTF-16 with a byte order mark.
    pub fn decode(name: impl Display, bytes: &[u8]) -> Result<Self> {
        let source = Self::new(name, &encoding_rs::UTF_8.decode(bytes).0);
        if source.text.contains('\0') { Err(source.error("this is not a text file")) } else { Ok(source) }
    }

    /// A fault of the whole text.
    pub fn error(&self, message: impl Display) -> InputError {
        InputError::in_file(&self.name, message)
    }

    /// A fault on a line, counted from 1.
    pub fn error_on_line(&self, number: usize, message: impl Display) -> InputError {
        let text = self.text.lines().nth(number - 1).unwrap_or_default().chars().take(200).collect();
        InputError::at(Place::File { name: self.name.clone(), line: Some((number, text)) }, message)
    }

    /// A fault on the line that holds this byte.
    pub fn error_at_byte(&self, offset: usize, message: impl Display) -> InputError {
        self.error_on_line(self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1, message)
    }
}

/// How a reader gets the files that a task or a study names. This crate opens none itself.
pub trait Files {
    /// The text at a path, or nothing if there is no such file.
    fn text(&self, path: &Path) -> Option<Result<Source>>;

    /// The controller at a path, which must fit the task's robot.
    fn controller(&self, path: &Path, task: &Task) -> Result<Controller>;
}

/// For texts that name only presets.
pub struct NoFiles;

impl Files for NoFiles {
    fn text(&self, _path: &Path) -> Option<Result<Source>> {
        None
    }

    fn controller(&self, path: &Path, _task: &Task) -> Result<Controller> {
        Err(InputError::in_file(path.display(), "there is no such file"))
    }
}
