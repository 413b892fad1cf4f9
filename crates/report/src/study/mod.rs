//! A study's results as tables, as a page, and as text for a terminal.

mod figures;
mod markup;
mod tables;

pub use figures::ChampionTrials;

use crate::plot::{Element, Page, number};
use crate::{PAGE, PLOTS};
use glassbot_experiments::study::{Axis, Results, StudyDesign};
use markup::{Section, one_line, plain};

use std::fmt::Write;

/// The CSV file with a row for each run.
pub const RUNS: &str = "runs.csv";
const CURVES: &str = "curves.csv";
const TIMINGS: &str = "timings.csv";
const MARKDOWN: &str = "tables.md";
const LATEX: &str = "tables.tex";

/// The names of all that a study's results are written to.
pub const OUTPUTS: [&str; 7] = [RUNS, CURVES, TIMINGS, MARKDOWN, LATEX, PAGE, PLOTS];

/// The terminal shows this many tests, comparisons or failures. The files have all.
const ROWS_SHOWN: usize = 24;
const ABOUT_TESTS: &str =
    "The same champions in the study's named tests. To compare them there, add `TEST.score` or the like to `measures`.";

/// The name and the text of a file of tables.
pub type TableFile = (String, String);

/// A study's page, and the files of its tables.
pub fn render<C: ChampionTrials>(
    design: &StudyDesign,
    results: &Results,
    champions: &C,
) -> Result<(Page, Vec<TableFile>), C::Error> {
    let sections = sections(design, results, champions)?;
    let files = [
        (RUNS, markup::csv(&tables::tidy_runs(design, results))),
        (CURVES, markup::csv(&tables::tidy_curves(design, results))),
        (TIMINGS, markup::csv(&tables::timings(results))),
        (MARKDOWN, markup::markdown(&design.name, &sections)),
        (LATEX, markup::latex(&sections)),
    ];
    let mut page = Page::new(&design.name, format!("{} A study of {} runs.", design.about, design.run_count()).trim());
    for (heading, elements) in sections {
        page.section(&heading, elements);
    }
    Ok((page, files.map(|(name, text)| (name.to_string(), text)).into()))
}

/// A run ends only after a whole generation, so it can overshoot a small budget by far.
fn spent_unequally(design: &StudyDesign, results: &Results) -> bool {
    let variants = results.variants.iter();
    let spent = variants
        .filter_map(|variant| if design.axis == Axis::Evaluations { variant.evaluations } else { variant.steps });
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
    let incomparable = design.incomparable_pairs();
    if let Some([first, second]) = incomparable.first().map(|pair| pair.map(one_line)) {
        let others = if incomparable.len() > 1 {
            format!(" The same goes for {} more of the pairs.", incomparable.len() - 1)
        } else {
            String::new()
        };
        words += &format!(
            " The scores of {first} and {second} come from different formulas, so they are not compared.{others}"
        );
    } else if !design.has_equal_scores && design.measures.iter().any(|measure| measure.ends_with("score")) {
        words += " Their scores come from different formulas, and do not compare.";
    }
    words
}

fn about_comparisons(design: &StudyDesign, results: &Results) -> String {
    let count = results.comparisons.len();
    let differing = results.comparisons.iter().filter(|comparison| comparison.differs).count();
    format!(
        "Mann-Whitney tests find a difference in {differing} of {count} comparisons, at level {} after Holm's correction.",
        design.level
    )
}

fn sections<C: ChampionTrials>(
    design: &StudyDesign,
    results: &Results,
    champions: &C,
) -> Result<Vec<Section>, C::Error> {
    let section = |heading: &str, words: String, table: crate::plot::TextTable| {
        (!table.rows.is_empty()).then(|| (heading.to_string(), vec![Element::Text(words), Element::Table(table)]))
    };
    let effect = " A is the chance that a run of the first has the higher value.";
    let claims = format!(
        "A claim is undecided unless its test passes level {} after Holm's correction over the claims alone, \
         so it may hold where the same comparison above is undecided.",
        design.level
    );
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
        .chain(figures::sections(design, results, champions)?)
        .chain(after.into_iter().flatten())
        .collect())
}

/// The main tables, cut to a length that fits a screen.
pub fn for_terminal(design: &StudyDesign, results: &Results) -> String {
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
    let mut claims = tables::claims(results);
    if !claims.rows.is_empty() {
        claims.columns.pop();
        for row in &mut claims.rows {
            _ = row.pop();
        }
        _ = write!(text, "\nThe claims, as these runs judge them:\n{}", plain(&claims));
    }
    text
}
