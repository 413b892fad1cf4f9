//! The folders `runs/NAME-1`, `runs/NAME-2` and so on, for work that names no folder of its own.

use crate::{Error, Result};
use glassbot_formats::InputError;
use std::fs;
use std::path::{Path, PathBuf};

const PARENT: &str = "runs";

/// The folder `out` if it is given. Otherwise a new numbered one for `name`, or on `resume` the last.
pub fn choose(out: Option<&Path>, resume: bool, name: &str) -> Result<PathBuf> {
    if let Some(path) = out {
        return Ok(path.into());
    }
    let prefix = name.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect::<String>() + "-";
    let path_of = |number: u64| Path::new(PARENT).join(format!("{prefix}{number}"));
    let highest = highest_number(&prefix);
    if resume {
        let none = InputError::in_option("resume", format_args!("there is no folder for `{name}` in {PARENT}/"));
        return Ok(path_of(highest.ok_or_else(|| none.advise("name its folder with", "out"))?));
    }
    let mut number = highest.map_or(1, |highest| highest + 1);
    loop {
        let path = path_of(number);
        match fs::create_dir_all(PARENT).and_then(|()| fs::create_dir(&path)) {
            Ok(()) => return Ok(path),
            // Another process took this number first.
            Err(_) if path.exists() => number += 1,
            Err(cause) => return Err(Error::cannot_write(&path, cause)),
        }
    }
}

fn highest_number(prefix: &str) -> Option<u64> {
    let entries = fs::read_dir(PARENT).ok()?.flatten();
    entries
        .filter_map(|entry| entry.file_name().to_str()?.strip_prefix(prefix)?.parse::<u32>().ok())
        .max()
        .map(u64::from)
}
