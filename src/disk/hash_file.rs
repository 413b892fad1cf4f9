//! The hash of a file that can hold no comment. That of `runs.csv` is kept beside it, in `.runs.csv.hash`.

use super::atomic::{AtomicFile, FileSet};
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::Xxh3;

/// Whether `command` wrote the file as it is now.
pub fn matches(path: &Path, command: &str) -> bool {
    let kept = kept_lines(path);
    !kept.is_empty() && line_for(path, command).is_ok_and(|line| kept.contains(&line))
}

/// Adds a file's hash to a set, and then the file.
pub fn add(mut file: AtomicFile, command: &str, files: &mut FileSet) -> Result<()> {
    let path = file.path().to_path_buf();
    let line = line_for(file.written_so_far()?, command).map_err(|cause| Error::cannot_write(&path, cause))?;
    // The hash before it stays, since a kill may leave the old file in place.
    let earlier = kept_lines(&path).pop().filter(|earlier| *earlier != line);
    let text: String = earlier.into_iter().chain([line]).map(|line| line + "\n").collect();
    files.write(&hash_path(&path), text)?;
    files.add(file)
}

fn hash_path(path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    path.with_file_name(format!(".{}.hash", path.file_name().unwrap_or_default().display()))
}

fn kept_lines(path: &Path) -> Vec<String> {
    std::fs::read_to_string(hash_path(path)).unwrap_or_default().lines().map(String::from).collect()
}

/// It reads a line at a time, since a trace can be larger than memory.
fn line_for(path: &Path, command: &str) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    for line in BufReader::new(File::open(path)?).split(b'\n') {
        let line = line?;
        // Line ends do not count, since an editor or git may change them.
        hasher.update(line.strip_suffix(b"\r").unwrap_or(&line));
        hasher.update(b"\n");
    }
    Ok(format!("Written by glassbot {command}. Hash: {:016x}", hasher.digest()))
}
