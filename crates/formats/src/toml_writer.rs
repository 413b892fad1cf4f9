//! Writes TOML the way a person would: short things on one line, and long lists an item a line.

use serde::Serialize;
use std::fmt::Write;
use toml::{Table, Value};

const LINE: usize = 100;

pub fn to_value(value: impl Serialize) -> Value {
    Value::try_from(value).expect("stored types have only text keys and numbers that fit")
}

/// As [`to_value`], for an enum: its variant becomes the key `kind`.
pub fn to_table_with_kind(value: impl Serialize) -> Table {
    let variant = if let Value::Table(table) = to_value(value) { table.into_iter().next() } else { None };
    let Some((kind, Value::Table(settings))) = variant else { unreachable!("each kind has a table of settings") };
    [("kind".to_string(), kind.into())].into_iter().chain(settings).collect()
}

/// Gives each single-precision number the fewest digits that read back as the same bits.
pub fn shorten(value: &mut Value) {
    match value {
        Value::Float(number) => {
            let single = *number as f32;
            *number = single.to_string().parse().ok().filter(|&short: &f64| short as f32 == single).unwrap_or(*number);
        }
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Table(table) => table.iter_mut().for_each(|(_, value)| shorten(value)),
        _ => {}
    }
}

pub fn to_text(table: &Table) -> String {
    let mut text = String::new();
    write_table(&mut text, "", table);
    text
}

fn write_table(text: &mut String, path: &str, table: &Table) {
    let mut sections = Vec::new();
    for (key, value) in table {
        let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let key = if is_bare { key.clone() } else { Value::from(key.as_str()).to_string() };
        let (line, header) = (format!("{key} = {value}"), format!("{path}{key}"));
        let holds_a_list = |item: &Value| {
            item.as_table().is_some_and(|table| table.values().any(Value::is_array) && item.to_string().len() > LINE)
        };
        match value {
            Value::Table(inner) if path.is_empty() || line.len() > LINE => {
                sections.push((format!("[{header}]"), header, inner))
            }
            Value::Array(items)
                if items.iter().any(holds_a_list) && path.is_empty()
                    || key == "states" && items.iter().any(|item| item.get("rules").is_some()) =>
            {
                sections.extend(
                    items
                        .iter()
                        .filter_map(Value::as_table)
                        .map(|inner| (format!("[[{header}]]"), header.clone(), inner)),
                );
            }
            Value::Array(items) if stands_an_item_a_line(&key, items, line.len()) => {
                let lines: String = items.iter().map(|item| format!("    {item},\n")).collect();
                _ = writeln!(text, "{key} = [\n{lines}]");
            }
            _ => _ = writeln!(text, "{line}"),
        }
    }
    for (heading, path, inner) in sections {
        _ = writeln!(text, "\n{heading}");
        write_table(text, &format!("{path}."), inner);
    }
}

fn stands_an_item_a_line(key: &str, items: &[Value], length: usize) -> bool {
    let are_rules = matches!(key, "rules" | "always") && !items.is_empty();
    are_rules || (length > LINE && items.iter().any(|item| item.is_array() || item.is_table()))
}
