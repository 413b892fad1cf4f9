//! Words for the commands that a front end shows to a user.

use std::path::Path;

/// A word as a shell must be given it.
pub fn quoted(word: impl AsRef<Path>) -> String {
    let word = word.as_ref().to_string_lossy();
    shlex::try_quote(&word).map_or_else(|_| word.to_string(), String::from)
}
