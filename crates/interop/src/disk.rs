//! Reads a user's file, within a limit of size.

use glassbot_formats::{InputError, Result, Source};
use std::fs::File;
use std::io::Read;
use std::path::Path;

const MAX_FILE_BYTES: u64 = 64 << 20;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    let length = read.map_err(|cause| InputError::in_file(path.display(), format_args!("cannot read it: {cause}")))?;
    if length as u64 > MAX_FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
        return Err(InputError::in_file(path.display(), message));
    }
    Ok(bytes)
}

/// Reads a text file.
pub fn read_source(path: &Path) -> Result<Source> {
    Source::decode(path.display(), &read_bytes(path)?)
}

/// A file's ending, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
