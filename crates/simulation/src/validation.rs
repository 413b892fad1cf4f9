//! A value that cannot be used. It names its key, so that whoever read the file can find the line.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// No length, coordinate, reading or speed may be larger, so that squares of them stay finite.
pub(crate) const LARGEST: f64 = 1e6;

/// A value that cannot be used, and where it is.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{key}: {message}")]
pub struct ValidationError {
    /// A dotted path, with list positions as numbers: `arena.walls.2.box`.
    pub key: String,
    /// What is wrong with the value.
    pub message: String,
}

impl ValidationError {
    /// An error about the value at `key`.
    pub fn new(key: impl Display, message: impl Display) -> Self {
        Self { key: key.to_string(), message: message.to_string() }
    }

    /// The same fault, as seen from the table that holds `parent`.
    pub fn under(self, parent: impl Display) -> Self {
        let dot = if self.key.is_empty() { "" } else { "." };
        Self { key: format!("{parent}{dot}{}", self.key), ..self }
    }
}

/// Gives this error unless the condition holds.
pub fn require(holds: bool, key: impl Display, message: impl Display) -> Result<(), ValidationError> {
    if holds { Ok(()) } else { Err(ValidationError::new(key, message)) }
}

/// Refuses a value outside `range`, and NaN.
pub fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ValidationError> {
    let low = range.start();
    let high = range.end();
    require(range.contains(&value), key, format_args!("must be from {low} to {high}, but is {value}"))
}

/// Refuses a value that is not positive, or is too small or large to compute with.
pub(crate) fn positive(key: &str, value: f64) -> Result<(), ValidationError> {
    within(key, value, 1.0 / LARGEST..=LARGEST)
}

/// Refuses NaN, and values beyond [`LARGEST`].
pub(crate) fn finite(key: &str, values: &[f64]) -> Result<(), ValidationError> {
    values.iter().try_for_each(|&value| within(key, value, -LARGEST..=LARGEST))
}

/// Refuses a list that is longer than `limit`.
pub fn at_most(key: impl Display, count: usize, limit: usize) -> Result<(), ValidationError> {
    require(count <= limit, key, format_args!("has {count} entries, and the limit is {limit}"))
}

/// Checks each item of the list at `key`.
pub fn each<T>(
    key: &str,
    items: &[T],
    mut check: impl FnMut(&T) -> Result<(), ValidationError>,
) -> Result<(), ValidationError> {
    items.iter().enumerate().try_for_each(|(index, item)| check(item).map_err(|fault| fault.under(index).under(key)))
}

/// "unknown sensor `pz0`; did you mean `ps0`?" A name that is like no known one gets the choices.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_string()).collect();
    match most_alike(name, &known) {
        Some(nearest) => format!("unknown {what} `{name}`; did you mean `{nearest}`?"),
        None if known.is_empty() => format!("unknown {what} `{name}`; there is none here"),
        None => format!("unknown {what} `{name}`. {}", choices(&known)),
    }
}

/// As [`unknown`], for a short list that is worth showing even with a suggestion.
pub fn unknown_choice(what: &str, name: &str, known: &[impl AsRef<str>]) -> String {
    let message = unknown(what, name, known);
    if most_alike(name, known).is_some() { format!("{message} {}", choices(known)) } else { message }
}

/// The known name that `name` may be a misspelling of, by Jaro-Winkler similarity.
fn most_alike<'a>(name: &str, known: &'a [impl AsRef<str>]) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.79;
    let typed: String = name.to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&typed, &candidate.to_lowercase());
    let nearest = known.iter().map(AsRef::as_ref).max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    (likeness(nearest) >= LEAST_LIKENESS).then_some(nearest)
}

fn choices(known: &[impl AsRef<str>]) -> String {
    const MOST_SHOWN: usize = 50;
    let shown: Vec<&str> = known.iter().take(MOST_SHOWN).map(AsRef::as_ref).collect();
    format!("The choices are: {}{}", shown.join(", "), if known.len() > MOST_SHOWN { " and more" } else { "" })
}

/// Names appear in formulas and rules, so they are single words.
pub fn check_name(key: impl Display, name: &str) -> Result<(), ValidationError> {
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && name.len() <= 64;
    let rule = "a name is up to 64 letters, digits and _, and does not begin with a digit";
    require(is_word, key, format_args!("{name:?} is not a name: {rule}"))
}
