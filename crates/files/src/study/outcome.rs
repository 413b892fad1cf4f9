//! Puts a study's results together: its files, its page, and what the terminal shows.

use super::folder::StoredStudy;
use super::markup::{self, Section, one_line, plain};
use super::{figures, tables};
use crate::plot::{Element, PAGE, PLOTS, Page, number};
use crate::run_folder::write_json;
use crate::{Error, FORMAT, Result, VERSION, text};
use glassbot_experiments::study::{Axis, Results, StudyDesign};
use serde::Serialize;
use std::fmt::Write;

const RUNS: &str = "runs.csv";
const CURVES: &str = "curves.csv";
const TIMINGS: &str = "timings.csv";
const MARKDOWN: &str = "tables.md";
const LATEX: &str = "tables.tex";
const JSON: &str = "results.json";
pub(super) const OUTPUTS: [&str; 8] = [RUNS, CURVES, TIMINGS, MARKDOWN, LATEX, JSON, PAGE, PLOTS];

/// The terminal shows this many tests, comparisons or failures. The files have all.
const ROWS_SHOWN: usize = 24;
const ABOUT_TESTS: &str =
    "The same champions in the study's named tests. To compare them there, add `TEST.score` or the like to `measures`.";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StudyOutcome {
    pub folder: String,
    pub runs: usize,
    /// Runs that other shards have yet to finish. There are no results until this is 0.
    pub missing: usize,
    pub failed: usize,
    /// The paths of the table of runs and of the report.
    pub table: Option<String>,
    pub report: Option<String>,
    #[serde(flatten)]
    pub results: Option<Results>,
    /// For a person.
    #[serde(skip)]
    pub text: String,
}

/// `results.json`.
#[derive(Serialize)]
struct StoredResults<'a> {
    format: u32,
    version: &'a str,
    #[serde(flatten)]
    results: &'a Results,
}

impl StudyOutcome {
    pub(super) fn write(stored: &StoredStudy) -> Result<Self> {
        let (design, file) = (stored.design(), |name: &str| stored.path.join(name));
        let (folder, runs) = (stored.path.display().to_string(), design.run_count());
        let results = match stored.results() {
            Ok(results) => results,
            Err(missing) => {
                let text = format!(
                    "{missing} of the {runs} runs in {folder} are still to do.\nNext: run the other shards. The last to finish writes the tables.\n"
                );
                return Ok(Self { folder, runs, missing, failed: 0, table: None, report: None, results: None, text });
            }
        };
        text::write(&file(RUNS), markup::csv(&tables::tidy_runs(design, &results)))?;
        text::write(&file(CURVES), markup::csv(&tables::tidy_curves(design, &results)))?;
        text::write(&file(TIMINGS), markup::csv(&tables::timings(&results)))?;
        write_json(&file(JSON), &StoredResults { format: FORMAT, version: VERSION, results: &results })?;
        let sections = sections(stored, &results)?;
        text::write(&file(MARKDOWN), markup::markdown(&design.name, &sections))?;
        text::write(&file(LATEX), markup::latex(&sections))?;
        let text = for_terminal(stored, &results);
        page(design, sections).write(&stored.path)?;
        let [table, report] = [RUNS, PAGE].map(|name| Some(file(name).display().to_string()));
        let failed = results.failures().count();
        Ok(Self { folder, runs, missing: 0, failed, table, report, results: Some(results), text })
    }
}

impl StoredStudy {
    pub fn page(&self) -> Result<Page> {
        let unfinished = |missing: usize| {
            let message = format_args!("{missing} runs of this study are still to do; repeat its command to finish it");
            Error::bad(self.path.display(), message)
        };
        Ok(page(self.design(), sections(self, &self.results().map_err(unfinished)?)?))
    }
}

fn page(design: &StudyDesign, sections: Vec<Section>) -> Page {
    let mut page = Page::new(&design.name, format!("{} A study of {} runs.", design.about, design.run_count()).trim());
    sections.into_iter().for_each(|(heading, blocks)| page.section(&heading, blocks));
    page
}

/// A run ends only after a whole generation, so it can overshoot a small budget by far.
fn spent_unequally(design: &StudyDesign, results: &Results) -> bool {
    let variants = results.variants.iter();
    let spent = variants.filter_map(|it| if design.axis == Axis::Evaluations { it.evaluations } else { it.steps });
    let spent = spent.filter(|&spent| spent > 0.0);
    spent.clone().fold(0.0, f64::max) > 1.25 * spent.fold(f64::INFINITY, f64::min)
}

fn about_medians(design: &StudyDesign, results: &Results) -> String {
    let confidence = number(100.0 * (1.0 - design.level));
    let mut words = format!("Medians over the seeds, with {confidence}% bootstrap intervals.");
    if design.variants.iter().any(|variant| variant.seeds.len() < 10) {
        words += " With under 10 seeds, such intervals are too narrow.";
    }
    if !design.has_equal_budgets {
        words += " The variants do not share one budget of evaluations or steps, so mind their costs.";
    } else if spent_unequally(design, results) {
        words += " The variants share a budget, but one spent over a quarter more than another, so mind their costs.";
    }
    if !design.has_equal_scores && design.measures.iter().any(|measure| measure.ends_with("score")) {
        words += " Their scores come from different formulas, and do not compare.";
    }
    words
}

fn about_comparisons(design: &StudyDesign, results: &Results) -> String {
    let (count, differing) = (results.comparisons.len(), results.comparisons.iter().filter(|it| it.differs).count());
    format!(
        "Mann-Whitney tests find a difference in {differing} of {count} comparisons, at level {} after Holm's correction.",
        design.level
    )
}

fn sections(stored: &StoredStudy, results: &Results) -> Result<Vec<Section>> {
    let design = stored.design();
    let section = |heading: &str, words: String, table: crate::plot::Table| {
        (!table.rows.is_empty()).then(|| (heading.to_string(), vec![Element::Text(words), Element::Table(table)]))
    };
    let effect = " A is the chance that a run of the first has the higher value.";
    let claims = format!("A claim is undecided unless its test passes level {} after Holm's correction.", design.level);
    let before = [
        section("Failed runs", "These count in no median or test.".into(), tables::failures(results)),
        section("Results", about_medians(design, results), tables::medians(design, results)),
        section("Tests", ABOUT_TESTS.into(), tables::tests(results)),
    ];
    let after = [
        section("Comparisons", about_comparisons(design, results) + effect, tables::comparisons(&results.comparisons)),
        section("Claims", claims, tables::claims(results)),
    ];
    Ok(before
        .into_iter()
        .flatten()
        .chain(figures::sections(stored, results)?)
        .chain(after.into_iter().flatten())
        .collect())
}

fn for_terminal(stored: &StoredStudy, results: &Results) -> String {
    let design = stored.design();
    let mut text =
        format!("{}: {} runs. {}\n", one_line(&design.name), design.run_count(), about_medians(design, results));
    text += &plain(&tables::medians(design, results));
    let mut tests = tables::tests(results);
    if !tests.rows.is_empty() {
        let left_out = tests.rows.len().saturating_sub(ROWS_SHOWN);
        tests.rows.truncate(ROWS_SHOWN);
        _ = write!(text, "\n{ABOUT_TESTS}\n{}", plain(&tests));
        if left_out > 0 {
            _ = writeln!(text, "  and {left_out} more, in {MARKDOWN}");
        }
    }
    if !results.comparisons.is_empty() {
        _ = writeln!(text, "\n{}", about_comparisons(design, results));
    }
    if (1..=ROWS_SHOWN).contains(&results.comparisons.len()) {
        text += &plain(&tables::comparisons(&results.comparisons));
    }
    let mut failures = tables::failures(results);
    if !failures.rows.is_empty() {
        _ = writeln!(text, "\n{} of the runs failed, and count in no median or test.", failures.rows.len());
        failures.rows.truncate(ROWS_SHOWN);
        text += &plain(&failures);
    }
    let page = stored.path.join(PAGE);
    _ = writeln!(text, "\nNext: open {}. Beside it are {RUNS}, {MARKDOWN} and {LATEX}.", page.display());
    let mut claims = tables::claims(results);
    if !claims.rows.is_empty() {
        claims.columns.pop();
        claims.rows.iter_mut().for_each(|row| _ = row.pop());
        _ = write!(text, "\nThe claims, as these runs judge them:\n{}", plain(&claims));
    }
    text
}
