//! Lays out TOML for people to read: short things on one line, and long lists an item a line.

use serde::Serialize;
use std::fmt::Display;
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, Key};

/// The most bytes in a line that holds nested lists or tables.
const LINE: usize = 100;

/// A stored type as a tree of TOML values.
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
        Value::Array(items) => {
            for item in items {
                shorten(item);
            }
        }
        Value::Table(table) => {
            for (_, value) in table {
                shorten(value);
            }
        }
        _ => {}
    }
}

/// A whole document. Each section has an empty line before it.
pub fn to_text(table: &Table) -> String {
    DocumentMut::from(laid_out(table, true)).to_string()
}

/// Chooses for each entry between one line, an item a line, a `[section]` and `[[sections]]`.
fn laid_out(table: &Table, is_root: bool) -> toml_edit::Table {
    let mut entries = toml_edit::Table::new();
    for (key, value) in table {
        // Counting first saves formatting a large arena only to measure it.
        let is_long = || leaf_count(value) > LINE || is_longer_than_line(format_args!("{} = {value}", Key::new(key)));
        let item = match value {
            Value::Table(inner) if is_root || is_long() => Item::Table(section(inner)),
            Value::Array(items) if needs_sections(key, items, is_root) => {
                Item::ArrayOfTables(items.iter().filter_map(Value::as_table).map(section).collect())
            }
            Value::Array(items) if are_rules(key, items) || (items.iter().any(is_nested) && is_long()) => {
                toml_edit::value(an_item_a_line(items))
            }
            _ => Item::Value(inline(value)),
        };
        entries.insert(key, item);
    }
    entries
}

fn section(table: &Table) -> toml_edit::Table {
    let mut section = laid_out(table, false);
    section.decor_mut().set_prefix("\n");
    section
}

/// Whether each table of a list gets a `[[section]]`: a machine's states, or long top-level tables that hold lists.
fn needs_sections(key: &str, items: &[Value], is_root: bool) -> bool {
    let holds_long_list = |item: &Value| {
        item.as_table().is_some_and(|table| table.values().any(Value::is_array)) && is_longer_than_line(item)
    };
    let are_states = key == "states" && items.iter().any(|item| item.get("rules").is_some());
    are_states || (is_root && items.iter().any(holds_long_list))
}

fn are_rules(key: &str, items: &[Value]) -> bool {
    matches!(key, "rules" | "always") && !items.is_empty()
}

fn is_nested(item: &Value) -> bool {
    item.is_array() || item.is_table()
}

fn an_item_a_line(items: &[Value]) -> toml_edit::Array {
    let mut array: toml_edit::Array = items.iter().map(|item| inline(item).decorated("\n    ", "")).collect();
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::String(text) => text.into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(flag) => (*flag).into(),
        Value::Datetime(time) => (*time).into(),
        Value::Array(items) => items.iter().map(inline).collect(),
        Value::Table(table) => table.iter().map(|(key, value)| (key, inline(value))).collect(),
    }
}

fn is_longer_than_line(text: impl Display) -> bool {
    text.to_string().len() > LINE
}

/// How many numbers, strings and flags a value holds.
fn leaf_count(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(leaf_count).sum(),
        Value::Table(table) => table.values().map(leaf_count).sum(),
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::to_text;

    #[test]
    fn a_document_in_this_layout_is_written_as_it_was_read() {
        let wall = "    { box = [0.125, 0.25, 0.5, 1.0] },\n".repeat(4);
        let text = format!(
            "format = 1\n\"two words\" = [1, 2]\n\n[arena]\nlight = {{ at = [0.0, 1.5] }}\nwalls = [\n{wall}]\n\n\
             [[states]]\nname = \"a\"\nrules = [\n    {{ drive = [1, 1] }},\n]\n"
        );
        assert_eq!(to_text(&text.parse().unwrap()), text);
    }
}
