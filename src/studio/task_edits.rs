//! What drawing in the arena and choosing from the lists do to the task's file.

use super::actions::{Done, refusal};
use super::catalogue::robot_of;
use super::folder::{Folder, TASK};
use super::project::{OpenTask, load_task};
use super::toml_edits::{push, set, set_section, splice, table_at, value_of, with_lost_comments};
use crate::Result;
use crate::goal::Goal;
use glassbot_formats::experiment::preset_robot;
use glassbot_formats::presets;
use glassbot_formats::toml_writer::to_value;
use glassbot_simulation::Task;
use glassbot_simulation::task::{Arena, Robot, StartRule};
use serde::Deserialize;
use toml_edit::{DocumentMut, Item, TableLike};

/// The keys that a goal's preset supplies.
const KEYS_OF_A_GOAL: [&str; 5] = ["start_from", "score", "controller", "trainer", "proof"];

#[derive(Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case", deny_unknown_fields)]
pub enum Edit {
    /// Adds to one of the arena's lists, such as `walls`.
    Add {
        key: String,
        value: toml::Value,
    },
    /// Replaces one of the arena's keys, or with an `index` an item of that list. With no `value` it is removed.
    Put {
        key: String,
        index: Option<usize>,
        value: Option<toml::Value>,
    },
    Goal {
        name: String,
    },
    Robot {
        name: String,
    },
    /// A robot that was measured.
    #[serde(skip)]
    WholeRobot(Box<Robot>),
    Starts {
        rule: StartRule,
    },
    Formula {
        name: Formula,
        text: String,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Formula {
    Success,
    Stop,
    Total,
}

/// Makes all the edits, or none if the file would no longer load.
pub fn apply(folder: &Folder, open: &OpenTask, edits: Vec<Edit>) -> Result<Done> {
    let task = &open.loaded.as_ref().ok_or_else(|| open.why_not())?.experiment.task;
    let document = open.text.parse().map_err(refusal)?;
    let mut editor = Editor { document, task, notes: Vec::new(), drops_a_table: false };
    for edit in edits {
        editor.apply(edit)?;
    }
    // A preset's comments describe what was removed with them.
    let is_users = |comment: &str| !presets::TASKS.iter().any(|(_, text)| text.contains(comment));
    let text = with_lost_comments(&open.text, &editor.document.to_string(), is_users);
    load_task(folder, &text)?;
    if editor.drops_a_table {
        editor.notes.extend(folder.keep(TASK)?.map(|kept| format!("The task before this is kept as {kept}.")));
    }
    folder.write(TASK, text)?;
    Ok(Done { command: None, notes: editor.notes })
}

struct Editor<'a> {
    document: DocumentMut,
    /// As it was before the edits.
    task: &'a Task,
    notes: Vec<String>,
    drops_a_table: bool,
}

impl Editor<'_> {
    fn apply(&mut self, edit: Edit) -> Result<()> {
        match edit {
            Edit::Add { key, value } => push(self.arena()?, &key, value_of(&value))?,
            Edit::Put { key, index: Some(index), value } => {
                splice(self.arena()?, &key, index, value.as_ref().map(value_of))?;
            }
            Edit::Put { key, index: None, value: Some(value) } => set(self.arena()?, &key, value_of(&value)),
            Edit::Put { key, index: None, value: None } => _ = self.arena()?.remove(&key),
            Edit::Goal { name } => self.set_goal(&name)?,
            Edit::Robot { name } => self.set_robot(&name)?,
            Edit::WholeRobot(robot) => {
                self.drops_a_table = true;
                set_section(&mut self.document, "robot", to_value(robot));
            }
            Edit::Starts { rule } => self.set_starts(rule)?,
            Edit::Formula { name, text } => {
                let (table, key) = match name {
                    Formula::Success => ("trial", "success"),
                    Formula::Stop => ("trial", "stop"),
                    Formula::Total => ("score", "total"),
                };
                set(table_at(&mut self.document, table)?, key, text);
            }
        }
        Ok(())
    }

    fn has_own_arena(&self) -> bool {
        let has = |table: &str, key: &str| self.document.get(table).and_then(|table| table.get(key)).is_some();
        has("arena", "bounds") && !has("arena", "base") && !has("arena", "generate") && !has("test", "arena")
    }

    /// The file's own arena. If it only names or generates arenas, the first of those is written out in their place.
    fn arena(&mut self) -> Result<&mut dyn TableLike> {
        if !self.has_own_arena() {
            let count = self.task.arenas.len() + self.task.training_arenas.len();
            if count > 1 {
                self.notes
                    .push(format!("The task had {count} arenas, and now has this one alone. Undo brings them back."));
            }
            self.drops_a_table = true;
            if let Some(test) = self.document.get_mut("test").and_then(Item::as_table_like_mut) {
                test.remove("arena");
            }
            set_section(&mut self.document, "arena", to_value(&self.task.arenas[0]));
        }
        table_at(&mut self.document, "arena")
    }

    fn set_starts(&mut self, rule: StartRule) -> Result<()> {
        for table in ["trial", "test"] {
            set(table_at(&mut self.document, table)?, "starts", value_of(&to_value(rule)));
        }
        Ok(())
    }

    /// The arena, the starts and the budget stay, and so does the robot if it can sense what the goal needs.
    fn set_goal(&mut self, name: &str) -> Result<()> {
        let found = Goal::ALL.into_iter().find(|goal| goal.preset() == name).zip(presets::text(name));
        let (goal, text) = found.ok_or_else(|| refusal(format_args!("there is no goal `{name}`")))?;
        self.arena()?;
        match robot_of(&text).filter(|_| !goal.suits(&self.task.robot)) {
            Some(robot) => {
                self.notes.push(format!("The robot is now {robot}, which has the sensors for this goal."));
                self.set_robot(&robot)?;
            }
            None => self.pin_robot(),
        }
        // A budget counts the work of its own trainer.
        if self.document.contains_key("trainer") {
            self.document.remove("budget");
        }
        for key in KEYS_OF_A_GOAL {
            self.drops_a_table |= self.document.remove(key).is_some();
        }
        for table in ["trial", "test"] {
            self.keep_what_suits_any_goal(table);
        }
        // A copy of a preset has that preset's name.
        self.document.retain(|key, item| key != "name" || item.as_str().and_then(presets::text).is_none());
        set(self.document.as_table_mut(), "base", name);
        if self.task.arenas[0].starts.is_empty() { Ok(()) } else { self.set_starts(self.task.test.starts) }
    }

    /// Removes the keys of `[trial]` or `[test]` that belong to a goal, and the table if it has no others.
    fn keep_what_suits_any_goal(&mut self, name: &str) {
        let Some(table) = self.document.get_mut(name).and_then(Item::as_table_like_mut) else { return };
        // Starts from anywhere would leave a line's own starts unused.
        let stays = |key: &str, item: &Item| {
            ["trials", "clearance"].contains(&key) || (key == "starts" && item.as_str() == Some("arena"))
        };
        let gone: Vec<String> =
            table.iter().filter(|(key, item)| !stays(key, item)).map(|(key, _)| key.into()).collect();
        for key in &gone {
            table.remove(key);
        }
        self.drops_a_table |= gone.iter().any(|key| key != "starts");
        if table.is_empty() {
            self.document.remove(name);
        }
    }

    /// Makes the robot independent of the file's `base`.
    fn pin_robot(&mut self) {
        let is_whole = |robot: &Item| robot.is_str() || ["base", "sensors"].iter().any(|key| robot.get(key).is_some());
        match (self.document.get("robot"), robot_of(&self.document.to_string())) {
            (Some(robot), _) if is_whole(robot) => {}
            (None, Some(name)) => set(self.document.as_table_mut(), "robot", name),
            _ => set_section(&mut self.document, "robot", to_value(&self.task.robot)),
        }
    }

    fn set_robot(&mut self, name: &str) -> Result<()> {
        let robot = preset_robot(name)?;
        self.drops_a_table |= self.document.get("robot").is_some_and(|robot| !robot.is_str());
        set(self.document.as_table_mut(), "robot", name);
        // The limit is in steps, and should stay as many seconds.
        if self.has_own_arena() {
            let steps = f64::from(self.task.arenas[0].steps) * self.task.robot.time_step / robot.time_step;
            set(self.arena()?, "steps", steps.round().clamp(1.0, Arena::MAX_STEPS.into()) as i64);
        }
        Ok(())
    }
}
