//! The author's own PROTOs: finding their files, and expanding an instance. Nothing is downloaded.

use super::budget::{NODE_WORK, spend};
use super::syntax::{self, Fields, File, Item, Node, Proto};
use crate::disk::{extension, read_source};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// How many entries of a project's `protos` folder are looked at.
const MAX_ENTRIES: usize = 10_000;

#[derive(Default)]
pub struct Protos {
    /// Where a PROTO would be read from.
    paths: HashMap<String, PathBuf>,
    /// Each PROTO that has been asked for, or why it could not be read.
    read: HashMap<Rc<str>, Result<Rc<Proto>, String>>,
    pub files: Vec<PathBuf>,
}

impl Protos {
    pub fn of_world(world: &File, path: &Path) -> Self {
        let mut protos = Self::default();
        // Before EXTERNPROTO, Webots looked through the folder `protos` beside `worlds`.
        let mut pending = vec![path.with_file_name("..").join("protos")];
        let mut seen = 0;
        while let Some(path) = pending.pop().filter(|_| seen < MAX_ENTRIES) {
            let mut entries: Vec<PathBuf> =
                path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
            entries.sort();
            pending.extend(entries);
            seen += 1;
            if extension(&path) == "proto" {
                protos.paths.insert(stem(&path), path);
            }
        }
        protos.add(world, path);
        protos
    }

    fn add(&mut self, file: &File, path: &Path) {
        self.read.extend(file.protos.iter().map(|(name, proto)| (name.clone(), Ok(proto.clone()))));
        for address in &file.external {
            let local = path.parent().unwrap_or(path).join(address.replace("\\\\", "/"));
            if address.contains("://") {
                self.paths.remove(&stem(&local))
            } else {
                self.paths.insert(stem(&local), local)
            };
        }
    }

    /// The project's own PROTO of this name, if it has one.
    pub fn find(&mut self, name: &Rc<str>) -> Option<Result<Rc<Proto>, String>> {
        if !self.read.contains_key(name) {
            let path = self.paths.get(&**name)?.clone();
            let file = if path.is_file() {
                read_source(&path)
                    .and_then(|source| syntax::parse(&source, true))
                    .map_err(|error| error.to_string().lines().next().unwrap_or_default().to_string())
            } else {
                Err(format!("{} is missing", path.display()))
            };
            let fault = file.map(|file| self.add(&file, &path)).err();
            let fault = fault.unwrap_or_else(|| format!("{} does not define it", path.display()));
            self.read.entry(name.clone()).or_insert(Err(fault));
            self.files.push(path);
        }
        self.read.get(name).cloned()
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The PROTO's body, with the instance's fields in place of its parameters. `work` counts what is copied.
pub fn instantiate(proto: &Proto, instance: &Node, work: &mut usize) -> Result<Rc<Node>, String> {
    *work += proto.defaults.len();
    let arguments = proto.defaults.iter().chain(&instance.fields).map(|(name, items)| (&**name, &items[..])).collect();
    substitute(&proto.body, &arguments, instance.line, work)
}

fn substitute(
    node: &Node,
    arguments: &HashMap<&str, &[Item]>,
    line: usize,
    work: &mut usize,
) -> Result<Rc<Node>, String> {
    let mut fields = Fields::new();
    for (name, items) in &node.fields {
        let mut value = Vec::new();
        for item in items {
            let before = value.len();
            match item {
                Item::Node(inner) => value.push(Item::Node(substitute(inner, arguments, line, work)?)),
                Item::Parameter(name, component) => {
                    let all = *arguments.get(&**name).ok_or_else(|| format!("its PROTO has no field `{name}`"))?;
                    value.extend_from_slice(component.map_or(all, |index| all.get(index..=index).unwrap_or_default()));
                }
                plain => value.push(plain.clone()),
            }
            spend(work, 1 + value.len() - before)?;
        }
        fields.push((name.clone(), value));
    }
    spend(work, NODE_WORK + fields.len())?;
    Node::new(node.kind.clone(), line, node.release, fields)
}
