//! A command's result, for a script and for a person.

use serde::Serialize;
use std::fmt::Display;

pub struct Output {
    pub json: serde_json::Value,
    pub text: String,
    /// False if it ran, but the answer is no: the exit status is then 1.
    pub passed: bool,
}

impl Output {
    pub fn new(json: impl Serialize, text: impl Display) -> Self {
        let json = serde_json::to_value(json).expect("results have only text keys");
        Self { json, text: text.to_string(), passed: true }
    }

    /// Adds a line to the text.
    pub fn line(mut self, line: impl Display) -> Self {
        self.text += &format!("{line}\n");
        self
    }

    /// Adds what the user might do next, a line each.
    pub fn next<T: Display>(self, hints: impl IntoIterator<Item = T>) -> Self {
        hints.into_iter().fold(self.line("\nNext:"), |output, hint| output.line(format_args!("  {hint}")))
    }

    pub fn passed_if(self, passed: bool) -> Self {
        Self { passed, ..self }
    }
}
