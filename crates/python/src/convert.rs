//! Errors, records and pictures on their way to Python, and values on their way to another process.

use glassbot::Error;
use glassbot::files::VERSION;
use glassbot::files::plot::Figure;
use glassbot_simulation::ValidationError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pyo3::import_exception!(glassbot.errors, BadInput);
pyo3::import_exception!(glassbot.errors, Failed);

/// Lets `?` turn the library's errors into exceptions.
pub struct Exception(PyErr);

pub type Result<T> = std::result::Result<T, Exception>;

impl From<Error> for Exception {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(if error.is_bad_input() { BadInput::new_err(message) } else { Failed::new_err(message) })
    }
}

impl From<ValidationError> for Exception {
    fn from(fault: ValidationError) -> Self {
        Error::from(fault).into()
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

/// A picture's caption and its SVG.
pub type Picture = (String, String);

pub fn picture(figure: Figure) -> Picture {
    (figure.caption, figure.svg.as_str().into())
}

/// A result as JSON, as text for a person, and as pictures.
pub type Shown = (String, String, Vec<Picture>);

pub fn shown(record: impl Serialize, text: String, figures: impl IntoIterator<Item = Figure>) -> Shown {
    (json(record), text, figures.into_iter().map(picture).collect())
}

pub fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("results have only text keys")
}

/// A value as text that [`unpack`] reads in any process.
pub fn pack(value: impl Serialize) -> String {
    format!("{VERSION}\n{}", json(value))
}

/// Another version may give other bits, so what it packed is refused.
pub fn unpack<T: DeserializeOwned>(what: &str, packed: &str) -> glassbot::Result<T> {
    match packed.split_once('\n').unwrap_or_default() {
        (VERSION, value) => serde_json::from_str(value).map_err(|cause| Error::bad(what, cause)),
        (other, _) => Err(Error::bad(what, format_args!("it comes from glassbot {other}, and this is {VERSION}"))),
    }
}
