//! The three answers that a check can give.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Whether a property holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It holds in every case.
    Proved,
    /// There is a counterexample.
    Refuted,
    /// There is neither a proof nor a counterexample.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Unknown => "unknown",
        })
    }
}
