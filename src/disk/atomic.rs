//! Writes a file, or a set of files, so that it is either whole or untouched: under temporary names, then renamed.

use crate::{Error, Result};
use indexmap::IndexSet;
use serde::Serialize;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// The start of the name that a file has while it is being written.
pub const UNFINISHED: &str = ".unfinished-";

/// A file that takes its name only when it is complete and on the disk.
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    unfinished: TempPath,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        // Through a link, it is the file behind it that is replaced.
        Self::named(path.canonicalize().unwrap_or_else(|_| path.into()))
    }

    fn named(path: PathBuf) -> Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let create = || {
            std::fs::create_dir_all(folder)?;
            tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, |path| File::create_new(path))
        };
        let (file, unfinished) = create().map_err(|cause| Error::cannot_write(&path, cause))?.into_parts();
        Ok(Self { path, writer: BufWriter::with_capacity(1 << 16, file), unfinished })
    }

    pub fn write(&mut self, contents: impl AsRef<[u8]>) -> Result<()> {
        self.writer.write_all(contents.as_ref()).map_err(|cause| Error::cannot_write(&self.path, cause))
    }

    /// The name that it will take.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where all that has been written can be read.
    pub fn written_so_far(&mut self) -> Result<&Path> {
        self.writer.flush().map_err(|cause| Error::cannot_write(&self.path, cause))?;
        Ok(&self.unfinished)
    }
}

/// Changes to several files. None is made until all the new files are on the disk, so a full disk changes nothing.
#[derive(Default)]
pub struct FileSet {
    stale: IndexSet<PathBuf>,
    /// Each new file, and the name that it will take.
    ready: Vec<(TempPath, PathBuf)>,
}

impl FileSet {
    /// Has a file deleted, before any new one takes its name.
    pub fn remove(&mut self, path: PathBuf) {
        self.stale.insert(path);
    }

    /// Begins a file for [`Self::add`]. A link that is to be deleted is not followed.
    pub fn create(&self, path: &Path) -> Result<AtomicFile> {
        if self.stale.contains(path) { AtomicFile::named(path.into()) } else { AtomicFile::create(path) }
    }

    pub fn add(&mut self, AtomicFile { path, writer, unfinished }: AtomicFile) -> Result<()> {
        let close = || writer.into_inner()?.sync_all();
        close().map_err(|cause| Error::cannot_write(&path, cause))?;
        self.ready.push((unfinished, path));
        Ok(())
    }

    pub fn write(&mut self, path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
        let mut file = self.create(path)?;
        file.write(contents)?;
        self.add(file)
    }

    /// Deletes the stale files and names the new ones, each in the order given.
    pub fn commit(self) -> Result<()> {
        self.stale.iter().try_for_each(|path| remove(path))?;
        self.ready.into_iter().try_for_each(|(unfinished, path)| {
            unfinished.persist(&path).map_err(|failure| Error::cannot_write(&path, failure.error))
        })
    }
}

/// Replaces whatever is at `path`. Any file that a user may own goes through [`super::Outputs`] instead.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut files = FileSet::default();
    files.write(path, contents)?;
    files.commit()
}

/// Deletes a file, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::cannot_write(path, cause)),
        _ => Ok(()),
    }
}

/// A record as the text of a JSON file.
pub fn json_text(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results have only text keys") + "\n"
}
