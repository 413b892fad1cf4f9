//! Tolerances as a table, and as one sentence.

use super::{Harm, Tolerance, Tolerances};
use crate::format_table;
use glassbot_simulation::task::Interval;
use std::fmt;

impl Tolerances {
    /// The columns of [`Self::rows`].
    pub const HEADINGS: [&str; 4] = ["imperfection", "this robot", "holds at", "beyond that"];

    /// A row for each imperfection.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let row = |limit: &Tolerance| {
            let beyond = limit.failure().unwrap_or("not tried".into());
            let [stated, holds_at] =
                [limit.stated, limit.holds_at].map(|it| it.map_or("none".into(), |it| limit.with_unit(it)));
            vec![limit.imperfection.key().into(), stated, holds_at, beyond]
        };
        self.limits.iter().map(row).collect()
    }

    /// Which imperfection is nearest to its limit.
    pub fn headline(&self) -> String {
        if !self.unmeasured.is_empty() {
            let keys: Vec<String> = self.unmeasured.iter().map(|it| format!("`{}`", it.key())).collect();
            return format!("Time ran out for {}, so it is not known which is nearest to its limit.", keys.join(", "));
        }
        let Some(limit) = self.limits.iter().find(|limit| Some(limit.imperfection) == self.nearest) else {
            return "No imperfection that was tried made it do worse.".into();
        };
        let holds =
            limit.holds_at.map_or(String::new(), |setting| format!("it holds at {}, and ", limit.with_unit(setting)));
        format!(
            "Nearest to its limit is `{}`: {holds}{}.",
            limit.imperfection.key(),
            limit.failure().unwrap_or_default()
        )
    }

    /// How the limits were found.
    pub fn method(&self) -> String {
        format!("Each imperfection was made worse in turn, for {} trials of up to {} steps.", self.trials, self.steps)
    }
}

impl Tolerance {
    fn with_unit(&self, setting: Interval) -> String {
        format!("{setting} {}", self.imperfection.unit()).trim_end().into()
    }

    fn failure(&self) -> Option<String> {
        let what = match self.harm? {
            Harm::Crashes => "crashes appear",
            Harm::SuccessDrops => "success drops",
        };
        Some(format!("{what} at {}", self.with_unit(self.fails_at?)))
    }
}

impl fmt::Display for Tolerances {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.limits.is_empty() {
            return writeln!(out, "  There was no time left to measure any.");
        }
        writeln!(out, "{}  {}\n  {}", format_table(&Self::HEADINGS, self.rows()), self.method(), self.headline())
    }
}
