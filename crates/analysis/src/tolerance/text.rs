//! Tolerances as a table, and as one sentence.

use super::{Harm, Rates, Tolerance, Tolerances};
use crate::format_table;
use glassbot_simulation::task::Interval;
use glassbot_statistics::percent;
use std::fmt;

impl Tolerances {
    /// The columns of [`Self::rows`].
    pub const HEADINGS: [&str; 4] = ["imperfection", "this robot", "no worse at", "beyond that"];

    /// A row for each imperfection, or none for a controller that fails already.
    pub fn rows(&self) -> Vec<Vec<String>> {
        if self.baseline.is_some_and(Rates::fails_already) {
            return Vec::new();
        }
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
        match self.baseline {
            Some(rates) if rates.fails_already() => {
                format!("It has no tolerances to give: of {} trials, none succeeds and some crash.", self.trials)
            }
            Some(rates) if rates.success_rate == 0.0 => {
                format!("None of {} trials succeeds, so only crashes can get worse. {}", self.trials, self.nearest())
            }
            _ => self.nearest(),
        }
    }

    fn nearest(&self) -> String {
        if !self.unmeasured.is_empty() {
            let keys: Vec<String> = self.unmeasured.iter().map(|it| format!("`{}`", it.key())).collect();
            return format!("Time ran out for {}, so it is not known which is nearest to its limit.", keys.join(", "));
        }
        let Some(limit) = self.limits.iter().find(|limit| Some(limit.imperfection) == self.nearest) else {
            return "No imperfection that was tried made it do worse.".into();
        };
        let holds = limit
            .holds_at
            .map_or(String::new(), |setting| format!("it does no worse at {}, and ", limit.with_unit(setting)));
        format!(
            "Nearest to its limit is `{}`: {holds}{}.",
            limit.imperfection.key(),
            limit.failure().unwrap_or_default()
        )
    }

    /// How the limits were found, and the rates that they are measured from.
    pub fn method(&self) -> String {
        let Self { trials, steps, baseline, .. } = self;
        let mut text = format!("Each imperfection was made worse in turn, for {trials} trials of up to {steps} steps.");
        if let Some(rates) = baseline {
            let [succeed, crash] = [rates.success_rate, rates.crash_rate].map(percent);
            text += &format!(" With this robot as it is, {succeed} of them succeed and {crash} crash.");
        }
        text
    }
}

impl Tolerance {
    fn with_unit(&self, setting: Interval) -> String {
        format!("{setting} {}", self.imperfection.unit()).trim_end().into()
    }

    fn failure(&self) -> Option<String> {
        let what = match self.harm? {
            Harm::Crashes => "crashes rise",
            Harm::SuccessDrops => "success drops",
        };
        Some(format!("{what} at {}", self.with_unit(self.fails_at?)))
    }
}

impl fmt::Display for Tolerances {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.baseline.is_some_and(Rates::fails_already) {
            return writeln!(out, "  {}", self.headline());
        }
        if self.limits.is_empty() {
            return writeln!(out, "  There was no time left to measure any.");
        }
        writeln!(out, "{}  {}\n  {}", format_table(&Self::HEADINGS, self.rows()), self.method(), self.headline())
    }
}
