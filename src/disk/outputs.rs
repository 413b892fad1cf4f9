//! The one rule for writing files: without `force`, a command replaces only its own untouched output.
//!
//! It knows its output by a last line that holds a hash of the rest. A CSV or JSON file has no comments, so its
//! hash is kept in a file beside it.

use super::atomic::{self, AtomicFile, FileSet};
use super::hash_file;
use crate::{Error, Existing, Result};
use glassbot_formats::Source;
use glassbot_interop::read_source;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

/// How a file shows that a command wrote it.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// A last line with a hash, between these marks of a comment.
    Comment(&'static str, &'static str),
    /// A hash in a file beside it.
    HashFile,
    /// Nothing: the file is known only if the new one is the same.
    None,
}

impl Mark {
    pub const TOML: Self = Self::Comment("# ", "");
    pub const XML: Self = Self::Comment("<!-- ", " -->");

    /// For a file whose name glassbot chose.
    fn of(path: &Path) -> Self {
        match path.extension().and_then(|ending| ending.to_str()).unwrap_or_default() {
            "toml" | "rules" | "py" | "wbt" | "cfg" => Self::TOML,
            "svg" | "html" | "md" | "xml" | "aesl" => Self::XML,
            "c" | "h" | "ino" | "dot" => Self::Comment("/* ", " */"),
            "tex" => Self::Comment("% ", ""),
            "csv" | "json" | "fsm" => Self::HashFile,
            _ => Self::None,
        }
    }
}

/// Where one command may write.
pub struct Outputs {
    command: &'static str,
    force: bool,
    inputs: Vec<PathBuf>,
}

impl Outputs {
    pub fn new(command: &'static str, force: bool) -> Self {
        Self { command, force, inputs: Vec::new() }
    }

    /// Also protects the files that the command reads.
    pub fn reading<'a>(mut self, inputs: impl IntoIterator<Item = &'a Path>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|input| input.canonicalize().ok()));
        self
    }

    /// Refuses a path that [`Self::write`] would refuse, before any long work is done for it.
    pub fn check(&self, path: &Path, mark: Mark) -> Result<()> {
        self.check_with(path, || self.is_own(path, mark, None))
    }

    /// Writes one file, with its mark.
    pub fn write(&self, path: &Path, mark: Mark, text: &str) -> Result<()> {
        let mut set = FileSet::default();
        self.add(&mut set, path, mark, text)?;
        set.commit()
    }

    /// As [`Self::write`], once the set is committed.
    pub fn add(&self, set: &mut FileSet, path: &Path, mark: Mark, text: &str) -> Result<()> {
        self.check_with(path, || self.is_own(path, mark, Some(text)))?;
        self.add_unchecked(set, path, mark, text)
    }

    /// Ends a file that was written in pieces, and that has been checked with [`Mark::HashFile`].
    pub fn finish(&self, file: AtomicFile) -> Result<()> {
        let mut set = FileSet::default();
        hash_file::add(file, self.command, &mut set)?;
        set.commit()
    }

    fn add_unchecked(&self, set: &mut FileSet, path: &Path, mark: Mark, text: &str) -> Result<()> {
        let mut file = set.create(path)?;
        file.write(self.marked(mark, text))?;
        if mark == Mark::HashFile { hash_file::add(file, self.command, set) } else { set.add(file) }
    }

    /// Refuses a set of files that [`Self::write_all`] would refuse.
    pub fn check_all(&self, folder: &Path, files: &[(String, String)]) -> Result<()> {
        if folder.exists() && !folder.is_dir() {
            return Err(Error::bad_file(folder, "this is a file; name a folder to write into"));
        }
        files.iter().try_for_each(|(name, text)| {
            let path = folder.join(name);
            self.check_with(&path, || self.is_own(&path, Mark::of(&path), Some(text)))
        })
    }

    /// Writes each name and text into a folder, in order; or none, if one of them is refused or cannot be written.
    pub fn write_all(&self, folder: &Path, files: &[(String, String)]) -> Result<Vec<PathBuf>> {
        let mut set = FileSet::default();
        let paths = self.add_all(&mut set, folder, files)?;
        set.commit().map(|()| paths)
    }

    /// As [`Self::write_all`], once the set is committed.
    pub fn add_all(&self, set: &mut FileSet, folder: &Path, files: &[(String, String)]) -> Result<Vec<PathBuf>> {
        self.check_all(folder, files)?;
        let add = |(name, text): &(String, String)| {
            let path = folder.join(name);
            self.add_unchecked(set, &path, Mark::of(&path), text).map(|()| path)
        };
        files.iter().map(add).collect()
    }

    /// Deletes a file that is out of date, if it has this command's hash and is untouched.
    pub fn remove_if_own(&self, path: &Path) -> Result<()> {
        let mark = Mark::of(path);
        if matches!(mark, Mark::Comment(..)) && self.is_own(path, mark, None) { atomic::remove(path) } else { Ok(()) }
    }

    fn check_with(&self, path: &Path, is_own: impl FnOnce() -> bool) -> Result<()> {
        let Ok(existing) = path.metadata() else { return Ok(()) };
        if !existing.is_file() {
            return Err(Error::bad_file(path, "this is a folder or a device; name a file to write"));
        }
        if self.force || existing.len() == 0 {
            return Ok(());
        }
        if path.canonicalize().is_ok_and(|path| self.inputs.contains(&path)) {
            return Err(Error::would_replace(path, Existing::Input));
        }
        if is_own() { Ok(()) } else { Err(Error::would_replace(path, Existing::ForeignFile)) }
    }

    /// Whether the file is this command's untouched output. `new_text` is what would replace it, if that is known.
    fn is_own(&self, path: &Path, mark: Mark, new_text: Option<&str>) -> bool {
        let old_text = || read_source(path).ok().map(|Source { text, .. }| text);
        let is_same = || new_text.is_some() && old_text().as_deref() == new_text;
        match mark {
            Mark::Comment(..) => old_text().is_some_and(|old| {
                let above_last_line = old.trim_end().rfind('\n').map_or("", |end| &old[..=end]);
                old == self.marked(mark, above_last_line)
            }),
            Mark::HashFile => hash_file::matches(path, self.command) || is_same(),
            Mark::None => is_same(),
        }
    }

    fn marked(&self, mark: Mark, text: &str) -> String {
        let Mark::Comment(opening, closing) = mark else { return text.into() };
        // Line ends do not count, since an editor or git may change them.
        let text = Source::new("", text).text;
        let text = text.trim_end_matches('\n');
        let hash = xxh3_64(text.as_bytes());
        format!("{text}\n{opening}Written by glassbot {}. Hash of the text above: {hash:016x}{closing}\n", self.command)
    }
}
