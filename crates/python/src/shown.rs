//! A command's outcome on its way to Python: as JSON, as text, and as pictures that are drawn on demand.

use crate::errors::Result;
use crate::threads::{self, Execution};
use glassbot::Picture;
use pyo3::prelude::*;
use serde::Serialize;
use std::fmt::Display;

/// A picture's caption and its SVG.
pub type CaptionAndSvg = (String, String);

pub fn caption_and_svg(picture: Picture) -> CaptionAndSvg {
    (picture.caption, picture.svg)
}

/// Draws an outcome's pictures when it is called.
#[pyclass(frozen, module = "glassbot._native")]
pub struct Drawing(Box<dyn Fn() -> glassbot::Result<Vec<Picture>> + Send + Sync>);

#[pymethods]
impl Drawing {
    fn draw(&self, py: Python) -> Result<Vec<CaptionAndSvg>> {
        let pictures = threads::run(py, Execution::default(), |_| (self.0)())?;
        Ok(pictures.into_iter().map(caption_and_svg).collect())
    }
}

/// Python receives this as a dict.
#[derive(IntoPyObject)]
pub struct Shown {
    /// What the command line prints with `--json`.
    details: String,
    text: String,
    /// A JSON object of the result's fields that `details` lacks.
    more: String,
    drawing: Option<Drawing>,
}

impl Shown {
    pub fn new(details: impl Serialize, text: impl Display) -> Self {
        // By way of a value, as on the command line, so that single-precision numbers get the same digits.
        let details = serde_json::to_value(details).expect("results have only text keys").to_string();
        Self { details, text: text.to_string(), more: "{}".into(), drawing: None }
    }

    pub fn with_fields(self, more: serde_json::Value) -> Self {
        Self { more: more.to_string(), ..self }
    }

    pub fn with_pictures(self, draw: impl Fn() -> glassbot::Result<Vec<Picture>> + Send + Sync + 'static) -> Self {
        Self { drawing: Some(Drawing(Box::new(draw))), ..self }
    }
}
