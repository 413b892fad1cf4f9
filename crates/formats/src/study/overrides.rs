//! The `set` and `grid` tables of a study, as lists of overrides that know where they were written.

use glassbot_simulation::validation::{ValidationError, require};
use toml::{Table, Value};

#[derive(Clone, Debug)]
pub struct StudyOverride {
    /// Its key in the task.
    pub key: String,
    pub value: Value,
    /// Its key in the study file.
    pub written_at: String,
}

impl StudyOverride {
    pub fn new(key: &str, value: impl Into<Value>, written_at: String) -> Self {
        Self { key: key.into(), value: value.into(), written_at }
    }

    /// The value as a table's cell shows it.
    pub fn value_text(&self) -> String {
        self.value.as_str().map_or_else(|| self.value.to_string(), String::from)
    }

    /// What it adds to a variant's name: a string alone, or else `key=value`.
    pub fn label(&self) -> String {
        let key = self.key.rsplit('.').next().unwrap_or_default();
        if self.value.is_str() { self.value_text() } else { format!("{key}={}", self.value) }
    }
}

/// An override for each leaf of a table, by its dotted key.
///
/// `"trainer.elite" = 2` and `trainer.elite = 2` are different TOML, and both override that one key.
pub fn flatten(table: &Table, written_at: &str) -> Vec<StudyOverride> {
    let mut overrides = Vec::new();
    for (key, value) in table {
        let written_at = format!("{written_at}.{key}");
        let is_whole = |inner: &Table| {
            inner.is_empty() || key.ends_with("levels") || inner.contains_key("base") || inner.contains_key("bounds")
        };
        match value {
            Value::Table(inner) if !is_whole(inner) => {
                let nested = |entry: StudyOverride| StudyOverride { key: format!("{key}.{}", entry.key), ..entry };
                overrides.extend(flatten(inner, &written_at).into_iter().map(nested));
            }
            _ => overrides.push(StudyOverride::new(key, value.clone(), written_at)),
        }
    }
    overrides
}

/// Puts first what replaces a whole section, so that it cannot undo the others.
pub fn in_order(overrides: impl IntoIterator<Item = StudyOverride>) -> Vec<StudyOverride> {
    let mut overrides: Vec<StudyOverride> = overrides.into_iter().collect();
    overrides
        .sort_by_key(|entry| entry.key.contains('.') && !["controller.kind", "trainer.kind"].contains(&&*entry.key));
    overrides
}

/// The Cartesian product of a grid's values. The first key changes most slowly.
pub fn combinations(grid: Vec<StudyOverride>, limit: usize) -> Result<Vec<Vec<StudyOverride>>, ValidationError> {
    let mut chosen = vec![Vec::new()];
    for StudyOverride { key, value, written_at } in grid {
        let values = value.as_array().filter(|values| !values.is_empty());
        let values =
            values.ok_or_else(|| ValidationError::new(&written_at, "a grid needs a list of values for each key"))?;
        let message = format_args!("the grid makes more variants than the limit of {limit}");
        require(chosen.len() * values.len() <= limit, &written_at, message)?;
        let longer = |so_far: &Vec<StudyOverride>| {
            let with =
                |value: &Value| [so_far.clone(), vec![StudyOverride::new(&key, value.clone(), written_at.clone())]];
            values.iter().map(|value| with(value).concat()).collect::<Vec<_>>()
        };
        chosen = chosen.iter().flat_map(longer).collect();
    }
    Ok(chosen)
}
