//! Writes a file so that it is either whole or untouched: under a temporary name, then renamed.

use crate::{Error, Result};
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
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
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

    pub fn finish(self) -> Result<()> {
        let finish = || {
            self.writer.into_inner()?.sync_all()?;
            self.unfinished.persist(&self.path).map_err(std::io::Error::from)
        };
        finish().map_err(|cause: std::io::Error| Error::cannot_write(&self.path, cause))
    }
}

/// Replaces whatever is at `path`. Any file that a user may own goes through [`super::Outputs`] instead.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write(contents)?;
    file.finish()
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
