//! Advisory locks, which keep two processes from writing one folder at once.

use crate::{Error, Result};
use std::fs::{self, File, TryLockError};
use std::path::Path;

/// Holds a folder until it is dropped.
///
/// Some network file systems have no locks. The work then goes on without one, and each file is still written whole.
pub struct FolderLock {
    _file: File,
}

impl FolderLock {
    /// Makes the folder if need be. It is an error if another process holds it.
    pub fn take(folder: &Path) -> Result<Self> {
        let file = open(folder)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::bad_file(folder, "another run is writing to this folder")),
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { _file: file }),
        }
    }

    /// As [`Self::take`], but waits for the other process.
    pub fn wait_for(folder: &Path) -> Result<Self> {
        let file = open(folder)?;
        _ = file.lock();
        Ok(Self { _file: file })
    }
}

fn open(folder: &Path) -> Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(".lock")));
    file.map_err(|cause| Error::cannot_write(folder, cause))
}
