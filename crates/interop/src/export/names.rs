//! Users' names, made safe for generated code.
//!
//! A word from here never stands alone in code. It follows a prefix or comes before a suffix that
//! says what it names, as in `STATE_TURN` and `left_level`, so it cannot be a keyword or a macro.

use glassbot_formats::{InputError, Result};
use std::collections::HashSet;

/// For each name, a word of small ASCII letters, digits and `_` that begins with a letter. No two are equal.
pub fn words<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut taken = HashSet::new();
    let word = |(place, name): (usize, T)| {
        let parts: Vec<&str> =
            name.as_ref().split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty()).collect();
        let mut word = parts.join("_").to_ascii_lowercase();
        if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
            word = format!("n{place}");
        }
        while !taken.insert(word.clone()) {
            word = format!("{word}_{place}");
        }
        word
    };
    names.into_iter().enumerate().map(word).collect()
}

/// Any text, cut down to what cannot end a comment, a string or a line.
pub fn plain_text(text: &str) -> String {
    text.chars().take(80).map(|c| if c.is_alphanumeric() || " -.,()+".contains(c) { c } else { '_' }).collect()
}

pub fn check_export_name(name: &str) -> Result<()> {
    if name.len() <= 32 && words([name]) == [name] {
        Ok(())
    } else {
        Err(InputError::in_option("name", "use up to 32 small letters, digits and single _, as in wall_follower"))
    }
}
