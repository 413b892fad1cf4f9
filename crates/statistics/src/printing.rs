//! Figures as text, to the digits that a reader needs.

/// A share as a percentage with one decimal. Only exactly 0 and 1 are printed as 0.0% and 100.0%.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        percent if (99.95..100.0).contains(&percent) => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// A number to three significant digits, or to a whole number if that has more.
pub fn rounded(value: f64) -> String {
    let decimals = (2.0 - libm::log10(value.abs()).floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

/// Text of at most `limit` characters, with no control code, which XML cannot hold.
pub fn shortened(words: &str, limit: usize) -> String {
    let is_cut = words.chars().nth(limit).is_some();
    let plain = |c: char| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c };
    words.chars().take(limit - usize::from(is_cut)).map(plain).chain(is_cut.then_some('…')).collect()
}
