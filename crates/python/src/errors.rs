//! The library's errors as Python's exceptions, with options spelt as keywords.

use glassbot::{Error, InputError, Place};
use pyo3::prelude::*;

pyo3::import_exception!(glassbot.errors, BadInput);
pyo3::import_exception!(glassbot.errors, Cancelled);
pyo3::import_exception!(glassbot.errors, Failed);

/// Lets `?` turn the library's errors into exceptions.
pub struct Exception(PyErr);

pub type Result<T> = std::result::Result<T, Exception>;

/// A fault of one argument.
pub fn bad_argument(name: &str, message: impl std::fmt::Display) -> Error {
    InputError::in_option(name, message).into()
}

fn keyword(option: &str) -> &str {
    if option == "claim" { "claims" } else { option }
}

/// An option as it is typed in a call.
fn spell(option: &str) -> String {
    match option {
        "force" | "resume" | "invert" | "test" => format!("{option}=True"),
        _ => format!("{}=", keyword(option)),
    }
}

impl From<Error> for Exception {
    fn from(mut error: Error) -> Self {
        // A message opens with the faulty argument's bare name, as in `trials: must be from 1`.
        if let Error::BadInput(InputError { place, .. }) = &mut error
            && let Place::Option { name, value } = place
        {
            *place = Place::Key(match value {
                Some(value) => format!("{} {value}", keyword(name)),
                None => keyword(name).into(),
            });
        }
        Self(match &error {
            Error::Cancelled { folder: Some(folder) } => {
                Cancelled::new_err(format!("interrupted; to go on, repeat it with resume=True, out={folder:?}"))
            }
            Error::Cancelled { folder: None } => Cancelled::new_err(error.describe(spell)),
            _ if error.is_bad_input() => BadInput::new_err(error.describe(spell)),
            _ => Failed::new_err(error.describe(spell)),
        })
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(Exception(error): Exception) -> Self {
        error
    }
}
