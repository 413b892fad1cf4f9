//! Reads TOML into typed values, with errors in plain words.

use crate::{FORMAT, Result};
use crate::{Origins, Source};
use glassbot_simulation::task::Arena;
use glassbot_simulation::validation::{ValidationError, unknown, unknown_choice};
use serde::de::DeserializeOwned;

use toml::{Table, Value};

/// Parses a file, and checks and removes its `format`.
pub fn parse(source: &Source) -> Result<Table> {
    parse_with_format(source).map(|(table, _)| table)
}

/// As [`parse`], and gives the format too. A file that states none has the newest.
pub(crate) fn parse_with_format(source: &Source) -> Result<(Table, u32)> {
    check_corner_count(source)?;
    let syntax = |error: toml::de::Error| {
        if looks_like_rules(&source.text) {
            return source.error(
                "this looks like rules, and not like TOML. A rules file's name ends in `.rules`, and it comes before the task",
            );
        }
        let offset = error.span().map_or(0, |span| span.start);
        // It comes with text pasted from a page, and cannot be seen.
        let has_odd_space =
            source.text.get(offset..).and_then(|rest| rest.lines().next()).is_some_and(|line| line.contains('\u{a0}'));
        let hint = if has_odd_space { "; this line has a no-break space, so type its spaces again" } else { "" };
        source.error_at_byte(offset, format_args!("this is not valid TOML: {}{hint}", error.message()))
    };
    let mut table: Table = source.text.parse().map_err(syntax)?;
    let stated = table.remove("format").unwrap_or(FORMAT.into());
    let Some(format) = (1..=FORMAT).find(|&known| stated == Value::from(known)) else {
        let message = format!("is {stated}, and this version of glassbot reads formats 1 to {FORMAT}");
        return Err(Origins::of(source.clone()).locate(ValidationError::new("format", message)));
    };
    Ok((table, format))
}

/// Whether the first line that is no comment begins as a rule or a state does.
fn looks_like_rules(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let word = first.split([' ', ':']).next().unwrap_or_default().to_lowercase();
    ["if", "when", "otherwise", "in", "after", "every", "levels", "scale"].contains(&word.as_str())
        && first.contains(':')
}

/// Refuses a file with more corners than its arenas may have, since parsing it would take 850 bytes for each.
/// Whatever this count misses, the arena's own check finds.
fn check_corner_count(source: &Source) -> Result<()> {
    let text = &source.text;
    // Each piece is a value, and then the next key.
    let pieces = text.split('=');
    let mut corners = 0;
    for (before, value) in pieces.clone().zip(pieces.skip(1)) {
        if ["polygon", "holes"].iter().any(|key| before.trim_end().ends_with(key)) {
            corners += value.split(']').filter(|item| item.ends_with(|last: char| last.is_ascii_digit())).count();
        }
    }
    // An arena states its bounds, or takes them from a base.
    let arenas = text.matches("bounds").count().max(text.matches("base").count());
    if corners > Arena::MAX_POINTS * arenas.max(1) {
        let limit = Arena::MAX_POINTS;
        return Err(source.error(format_args!("its polygons have {corners} corners, and an arena's limit is {limit}")));
    }
    Ok(())
}

/// Reads the value that stands at `key`.
pub fn typed<T: DeserializeOwned>(key: &str, mut value: Value) -> std::result::Result<T, ValidationError> {
    make_whole(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let segments = error.path().iter().filter_map(|segment| match segment {
            serde_path_to_error::Segment::Seq { index } => Some(index.to_string()),
            serde_path_to_error::Segment::Map { key } => Some(key.clone()),
            _ => None,
        });
        let path: Vec<String> = [key.to_string()].into_iter().filter(|key| !key.is_empty()).chain(segments).collect();
        ValidationError::new(path.join("."), plain_words(error.inner().message()))
    })
}

/// Lets a count be written as `1e9`.
fn make_whole(value: &mut Value) {
    match value {
        Value::Float(number) if number.fract() == 0.0 && (1.0..1e18).contains(number) => {
            *value = Value::Integer(*number as i64)
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| make_whole(value)),
        _ => {}
    }
}

fn plain_words(message: &str) -> String {
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    match quoted.split_first() {
        Some((name, known)) if message.starts_with("unknown field") => unknown("key", name, known),
        Some((name, known)) if message.starts_with("unknown variant") => unknown_choice("choice", name, known),
        Some((name, _)) if message.starts_with("missing field") => format!("the key `{name}` is missing"),
        _ => {
            let types = [
                ("f64", "a number"),
                ("f32", "a number"),
                ("usize", "a whole number, 0 or more"),
                ("u64", "a whole number, 0 or more"),
                ("u32", "a whole number from 0 to 4 billion"),
            ];
            let types = types.into_iter().chain([
                ("u16", "a whole number from 0 to 65535"),
                ("i16", "a whole number from -32768 to 32767"),
                ("struct", "a table:"),
            ]);
            types.fold(message.into(), |message: String, (rust, words)| {
                message.replace(&format!("expected {rust}"), &format!("expected {words}"))
            })
        }
    }
}

/// Reads a table whose `kind` names a variant of `T`, and whose other keys are that variant's.
pub fn typed_by_kind<T: DeserializeOwned>(
    key: &str,
    value: Value,
    default_kind: &str,
) -> std::result::Result<T, ValidationError> {
    let mut table: Table = typed(key, value)?;
    let kind: String =
        table.remove("kind").map_or(Ok(default_kind.into()), |kind| typed(&format!("{key}.kind"), kind))?;
    typed(key, Value::Table(Table::from_iter([(kind, table.into())]))).map_err(|fault| {
        if fault.message.starts_with("unknown choice") && fault.key == key {
            ValidationError { key: format!("{key}.kind"), ..fault }
        } else {
            fault
        }
    })
}
