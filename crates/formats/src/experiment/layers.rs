//! Builds one document from a file, what it is based on, the parts that it names, and overrides.

use crate::Source;
use crate::{Files, Origins, Place, document, presets};
use crate::{InputError, Result};
use glassbot_simulation::validation::{ValidationError, require, unknown};
use std::path::Path;
use toml::{Table, Value};

/// A chain of `base` files longer than this is taken for a loop.
const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 2000;
const PARTS: [&str; 2] = ["arena", "robot"];
const LIMITS: [&str; 4] = ["generations", "evaluations", "steps", "seconds"];

/// An experiment as one merged TOML table, before its values are checked, and where each was written.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    pub(crate) table: Table,
    pub(crate) origins: Origins,
    has_own_budget: bool,
    /// The overrides so far of keys inside the arena and robot, to lay over a `base` that is set later.
    part_overrides: Vec<Override>,
}

#[derive(Clone, Debug)]
struct Override {
    key: String,
    value: Option<Value>,
    /// Where errors point.
    place: Place,
}

/// Where relative paths begin, and how far the reading has gone.
#[derive(Clone, Copy)]
struct Reading<'a> {
    folder: &'a Path,
    depth: usize,
    /// How many files have been read.
    count: &'a std::cell::Cell<usize>,
    files: &'a dyn Files,
}

impl Layers {
    /// Reads a preset by its name, or a file by its path from `folder`.
    pub fn read(name: &str, folder: &Path, files: &dyn Files) -> Result<Self> {
        Self::read_named(name, Reading { folder, depth: 0, count: &Default::default(), files }).map_err(|error| {
            match error.place {
                Place::Key(_) => InputError::in_file(name, error.message),
                _ => error,
            }
        })
    }

    /// Reads a text, whose paths begin at `folder`.
    pub fn parse(source: Source, folder: &Path, files: &dyn Files) -> Result<Self> {
        Self::read_source(source, Reading { folder, depth: 0, count: &Default::default(), files })
    }

    fn read_named(name: &str, reading: Reading) -> Result<Self> {
        reading.count.set(reading.count.get() + 1);
        let preset = presets::text(name);
        if preset.is_none() && (reading.depth > MAX_DEPTH || reading.count.get() > MAX_FILES) {
            return Err(ValidationError::new(
                "",
                format_args!(
                    "files name one another in a loop, or past the limits of {MAX_DEPTH} deep and {MAX_FILES} in all"
                ),
            )
            .into());
        }
        let (path, depth) = (reading.folder.join(name), reading.depth + 1);
        if let Some(text) = preset {
            return Self::read_source(Source::new(format_args!("preset {name}"), &text), Reading { depth, ..reading });
        }
        let Some(source) = reading.files.text(&path) else {
            let message = format!("there is no such file, and it is an {}", unknown("preset", name, presets::names()));
            return Err(ValidationError::new("", message).into());
        };
        Self::read_source(source?, Reading { folder: path.parent().unwrap_or(reading.folder), depth, ..reading })
    }

    fn read_source(source: Source, reading: Reading) -> Result<Self> {
        let (mut table, format) = document::parse_with_format(&source)?;
        // A robot that is written out in format 1 is ideal.
        if let Some(Value::Table(robot)) = table.get_mut("robot")
            && format == 1
            && robot.contains_key("sensors")
            && robot.contains_key("sensor_models")
            && !robot.contains_key("base")
        {
            robot.entry("imperfections").or_insert(false.into());
        }
        let own = Origins::of(source);
        let build = || -> Result<Self> {
            let mut layers = match table.remove("base") {
                Some(base) => Self::read_named(&document::typed::<String>("base", base)?, reading)
                    .map_err(|error| error.under("base"))?,
                None => Self::default(),
            };
            layers.table.remove("name");
            if table.get("arena").is_some_and(is_whole_arena) {
                layers.drop_test_arena();
            }
            for (key, value) in table {
                layers.overlay(key, value, reading)?;
            }
            Ok(layers)
        };
        let mut layers = build().map_err(|error| own.locate(error))?;
        layers.origins.add(own);
        Ok(layers)
    }

    /// Lays a file's top-level value over what its base has there.
    fn overlay(&mut self, key: String, mut value: Value, reading: Reading) -> Result<()> {
        if key == "test"
            && let Some(arena) = value.get_mut("arena")
        {
            if is_whole_arena(arena) {
                self.drop_test_arena();
            }
            (*arena, _) = self.expand("test.arena", arena.clone(), reading)?;
        }
        let has = |name: &str| value.get(name).is_some();
        // A whole arena, robot or budget replaces the old one, and so does another kind of controller or trainer.
        let is_whole = match key.as_str() {
            "arena" => is_whole_arena(&value),
            "robot" => has("base") || (has("sensors") && has("sensor_models")),
            "budget" => LIMITS.iter().any(|limit| has(limit)),
            _ => has("kind") && value.get("kind") != self.table.get(&key).and_then(|old| old.get("kind")),
        };
        let value = self.expand(&key, value, reading)?;
        match self.table.get_mut(&key) {
            Some(old) if !is_whole => merge(old, value.0, value.1),
            _ => _ = self.table.insert(key, value.0),
        }
        Ok(())
    }

    /// Replaces the names of other files with what they hold, and says whether the value was such a name.
    fn expand(&mut self, key: &str, value: Value, reading: Reading) -> Result<(Value, bool)> {
        Ok(match value {
            Value::String(path) if key == "start_from" => {
                (reading.folder.join(path).to_string_lossy().as_ref().into(), true)
            }
            Value::String(name) if is_arena_list(key) && names_in_range(&name).is_some() => {
                self.expand(key, Value::Array(vec![name.into()]), reading)?
            }
            Value::Array(items) if is_arena_list(key) => {
                let mut arenas = Vec::new();
                for item in items {
                    let range = item.as_str().and_then(names_in_range).transpose().map_err(|fault| fault.under(key))?;
                    for item in range.unwrap_or(vec![item]) {
                        arenas.push(self.part("arena", &format!("{key}.{}", arenas.len()), item, reading)?);
                    }
                }
                (Value::Array(arenas), true)
            }
            value if is_arena_list(key) || key == "robot" => {
                let is_name = value.is_str();
                (self.part(key.trim_start_matches("test."), key, value, reading)?, is_name)
            }
            value => (value, false),
        })
    }

    /// A test arena belongs with the arena that it was written beside.
    fn drop_test_arena(&mut self) {
        if let Some(Value::Table(test)) = self.table.get_mut("test") {
            test.remove("arena");
        }
    }

    /// An arena or robot: a name, or a table that may name its `base`.
    fn part(&mut self, part: &str, key: &str, mut value: Value, reading: Reading) -> Result<Value> {
        let name = match &mut value {
            Value::String(name) => name.clone(),
            Value::Table(table) if table.contains_key("base") => {
                document::typed(&format!("{key}.base"), table.remove("base").expect("it is there"))?
            }
            _ => return Ok(value),
        };
        let mut other = Self::read_named(&name, reading).map_err(|error| error.under(key))?;
        let mut found = other
            .table
            .remove(part)
            .ok_or_else(|| ValidationError::new(key, format_args!("`{name}` holds no {part}")))?;
        self.origins.add(other.origins.moved(part, key));
        if value.is_table() {
            merge(&mut found, value, false);
        }
        Ok(found)
    }

    /// Applies `key=value`. The value is TOML, or else plain text; an empty one removes the key.
    pub fn set(&mut self, setting: &str, files: &dyn Files) -> Result<()> {
        let place = Place::Option { name: "set".into(), value: Some(setting.into()) };
        let (key, text) =
            setting.split_once('=').ok_or_else(|| InputError::at(place.clone(), "write it as key=value"))?;
        let value = (!text.trim().is_empty()).then(|| text.trim().parse().unwrap_or_else(|_| text.trim().into()));
        self.set_value(key.trim(), value, Path::new(""), place, files)
    }

    /// Replaces the arena with that of a preset or file.
    pub fn set_arena(&mut self, arena: &str, files: &dyn Files) -> Result<()> {
        let place = Place::Option { name: "arena".into(), value: Some(arena.into()) };
        self.set_value("arena", Some(arena.into()), Path::new(""), place, files)
    }

    /// The path of the controller that the experiment begins from.
    pub fn start_from(&self) -> Option<&str> {
        self.table.get("start_from")?.as_str()
    }

    /// Sets a dotted key. Errors point at `place`, and paths in it begin at `folder`.
    pub(crate) fn set_value(
        &mut self,
        key: &str,
        value: Option<Value>,
        folder: &Path,
        place: Place,
        files: &dyn Files,
    ) -> Result<()> {
        let path: Vec<&str> = key.split('.').collect();
        if let Some(part_key) = key.strip_suffix(".base").filter(|part_key| is_part(part_key)) {
            return self.set_base(part_key, value, folder, place, files);
        }
        if key == "arena" {
            self.drop_test_arena();
        }
        if PARTS.contains(&path[0]) {
            self.part_overrides.retain(|earlier| !is_inside(&earlier.key, key));
            self.part_overrides.push(Override { key: key.into(), value: value.clone(), place: place.clone() });
        }
        let own = Origins::of_override(place.clone(), key);
        let reading = Reading { folder, depth: 0, count: &Default::default(), files };
        let names_a_file = value.as_ref().is_some_and(Value::is_str) && (PARTS.contains(&key) || is_arena_list(key));
        let value = value
            .map(|value| self.expand(key, value, reading))
            .transpose()
            .map_err(|error| own.locate(error))?
            .map(|value| value.0);
        match (&path[..], &value) {
            // The first limit that is set replaces the task's own, or those would end the run first.
            (["budget", limit], Some(_))
                if LIMITS.contains(limit) && !std::mem::replace(&mut self.has_own_budget, true) =>
            {
                self.table
                    .get_mut("budget")
                    .and_then(Value::as_table_mut)
                    .into_iter()
                    .for_each(|budget| budget.retain(|key, _| !LIMITS.contains(&key)));
            }
            ([section @ ("controller" | "trainer"), "kind"], Some(kind))
                if self.table.get(*section).and_then(|old| old.get("kind")) != Some(kind) =>
            {
                self.table.remove(*section);
            }
            _ => {}
        }
        let mut root = Value::Table(std::mem::take(&mut self.table));
        let placed = if path.len() > MAX_DEPTH { None } else { put(&mut root, &path, value) };
        self.table = if let Value::Table(table) = root { table } else { unreachable!("the root stays a table") };
        placed.ok_or_else(|| own.locate(ValidationError::new(key, "there is no such key or list position")))?;
        if !names_a_file {
            self.origins.add(own);
        }
        Ok(())
    }

    /// As in a file, a `base` replaces the arena or robot at `key`, and the other overrides are laid over it.
    fn set_base(
        &mut self,
        key: &str,
        base: Option<Value>,
        folder: &Path,
        place: Place,
        files: &dyn Files,
    ) -> Result<()> {
        let own = Origins::of_override(place.clone(), key);
        let Some(base @ Value::String(_)) = base else {
            return Err(InputError::at(place, "a `base` is the name of a preset or file"));
        };
        let inner: Vec<Override> =
            self.part_overrides.iter().filter(|earlier| is_inside(&earlier.key, key)).cloned().collect();
        if PARTS.contains(&key) {
            self.set_value(key, Some(base), folder, place.clone(), files)?;
        } else {
            let reading = Reading { folder, depth: 0, count: &Default::default(), files };
            let arena = self.part("arena", key, base, reading).map_err(|error| own.locate(error))?;
            self.set_value(key, Some(arena), folder, place.clone(), files)?;
        }
        inner
            .into_iter()
            .try_for_each(|Override { key, value, place }| self.set_value(&key, value, folder, place, files))
    }
}

/// Whether a key is that of the robot, the arena, or one arena of a list.
fn is_part(key: &str) -> bool {
    PARTS.contains(&key) || key.strip_prefix("arena.").is_some_and(|position| position.parse::<usize>().is_ok())
}

fn is_arena_list(key: &str) -> bool {
    key == "arena" || key == "test.arena"
}

/// Whether a value replaces the arena, and does not just change some of its keys.
fn is_whole_arena(value: &Value) -> bool {
    !value.is_table() || ["base", "bounds", "generate"].iter().any(|key| value.get(key).is_some())
}

/// The names that a range such as `random-maze-1..60` stands for, if this is one.
fn names_in_range(name: &str) -> Option<std::result::Result<Vec<Value>, ValidationError>> {
    let (first, last) = name.strip_prefix("random-maze-")?.split_once("..")?;
    let first: u64 = first.parse().ok()?;
    let last: u64 = last.parse().ok()?;
    let names = || (first..=last).map(|number| format!("random-maze-{number}").into()).collect();
    let message = "a range goes from a lower number to a higher one, and holds at most 1000 arenas";
    Some(require(first <= last && last - first < 1000, "", message).map(|()| names()))
}

fn is_inside(key: &str, outer: &str) -> bool {
    key.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
}

/// Tables merge key by key, apart from levels, which only make sense together.
/// A table laid over a list of arenas changes each of them.
fn merge(old: &mut Value, new: Value, replaces: bool) {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) if !replaces => {
            for (key, value) in new {
                match old.get_mut(&key) {
                    Some(inner) => merge(inner, value, key == "levels"),
                    None => _ = old.insert(key, value),
                }
            }
        }
        (Value::Array(items), new @ Value::Table(_))
            if !replaces && items.iter().all(|item| item.get("bounds").is_some()) && !items.is_empty() =>
        {
            items.iter_mut().for_each(|item| merge(item, new.clone(), false));
        }
        (old, new) => *old = new,
    }
}

/// Puts a value at a path, or removes what is there. In a list, a key that is no position means every item.
fn put(at: &mut Value, path: &[&str], value: Option<Value>) -> Option<()> {
    let (&segment, rest) = path.split_first()?;
    // `false` stands for an empty table, as in `imperfections = false`.
    if at.as_bool() == Some(false) {
        *at = Table::new().into();
    }
    match (at, segment.parse::<usize>(), value) {
        (Value::Table(table), _, None) if rest.is_empty() => table.remove(segment).map(drop),
        (Value::Table(table), _, Some(value)) if rest.is_empty() => {
            table.insert(segment.into(), value);
            Some(())
        }
        (Value::Table(table), _, value) => {
            put(table.entry(segment).or_insert_with(|| Table::new().into()), rest, value)
        }
        (Value::Array(items), Ok(index), value) if rest.is_empty() => {
            (index < items.len()).then(|| _ = items.splice(index..=index, value))
        }
        (Value::Array(items), Ok(index), value) => put(items.get_mut(index)?, rest, value),
        (Value::Array(items), Err(_), value) => items.iter_mut().try_for_each(|item| put(item, path, value.clone())),
        _ => None,
    }
}
