//! A study's results as rows: rounded for people, and in full as CSV.

use crate::plot::{TextTable, number};
use glassbot_experiments::study::{ClaimResult, Comparison, Measure, Results, RunRecord, StudyDesign, VariantSummary};
use glassbot_statistics::Estimate;
use indexmap::IndexSet;

fn rounded(value: f64) -> String {
    match value.abs() {
        f64::INFINITY => "never".into(),
        size if (1e6..1e15).contains(&size) => format!("{} M", number(value / 1e6)),
        size if (1e4..1e6).contains(&size) => format!("{value:.0}"),
        _ => number(value),
    }
}

fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") }
}

fn header<'a>(fixed: &[&'a str], more: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    fixed.iter().copied().chain(more.into_iter().map(String::as_str)).collect()
}

fn with_interval(median: Option<&Estimate>) -> String {
    match median {
        Some(median) if median.low == median.high => rounded(median.value),
        Some(median) => format!("{} ({} to {})", rounded(median.value), rounded(median.low), rounded(median.high)),
        None => "-".into(),
    }
}

/// A row for each variant in each of the study's named tests.
pub fn tests(results: &Results) -> TextTable {
    let names: IndexSet<&String> = results.variants.iter().flat_map(|variant| variant.tests.keys()).collect();
    let mut rows = Vec::new();
    for name in names {
        for variant in &results.variants {
            let Some(medians) = variant.tests.get(name) else { continue };
            let cells = VariantSummary::TEST_MEASURES.map(|measure| with_interval(medians.get(measure)));
            rows.push([name.clone(), variant.name.clone()].into_iter().chain(cells).collect());
        }
    }
    TextTable::new(&[&["test", "variant"][..], &VariantSummary::TEST_MEASURES].concat(), rows)
}

pub fn medians(design: &StudyDesign, results: &Results) -> TextTable {
    let row = |variant: &VariantSummary| {
        let failed = if variant.failed > 0 { format!(" ({} failed)", variant.failed) } else { String::new() };
        let costs = [variant.evaluations, variant.steps].map(|cost| cost.map_or("-".into(), rounded));
        let cell = |measure: &String| with_interval(variant.medians.get(measure));
        let first = [variant.name.clone(), format!("{}{failed}", variant.runs)];
        first.into_iter().chain(costs).chain(design.measures.iter().map(cell)).collect()
    };
    TextTable::new(
        &header(&["variant", "runs", "evaluations", "steps"], &design.measures),
        results.variants.iter().map(row),
    )
}

pub fn comparisons<'a>(comparisons: impl IntoIterator<Item = &'a Comparison>) -> TextTable {
    let row = |Comparison { measure, first, second, effect, p, p_holm, differs, .. }: &Comparison| {
        let finding = match differs {
            true if *effect > 0.5 => "higher",
            true => "lower",
            false => "undecided",
        };
        let names = [measure, first, second].map(String::clone);
        names.into_iter().chain([format!("{effect:.2}"), p_value(*p), p_value(*p_holm), finding.into()]).collect()
    };
    TextTable::new(&["measure", "first", "second", "A", "p", "p (Holm)", "first is"], comparisons.into_iter().map(row))
}

/// The last column says what was tested.
pub fn claims(results: &Results) -> TextTable {
    let row =
        |ClaimResult { claim, source, verdict, test, medians, averaged_by_seed, commonest, met, p }: &ClaimResult| {
            let medians: Vec<String> = medians.iter().map(|&median| rounded(median)).collect();
            let label = if *averaged_by_seed { "median of per-seed means" } else { "median" };
            let evidence = [
                met.map(|[met, all]| format!("{met} of {all} runs")),
                (!medians.is_empty()).then(|| format!("{label} {}", medians.join(" against "))),
                commonest.as_ref().map(|label| format!("commonest: {label}")),
                p.map(|p| format!("p = {}", p_value(p))),
            ];
            let claim = if source.is_empty() { claim.clone() } else { format!("{claim} ({source})") };
            vec![
                verdict.words().into(),
                claim,
                evidence.into_iter().flatten().collect::<Vec<_>>().join(", "),
                test.clone(),
            ]
        };
    TextTable::new(&["verdict", "claim", "evidence", "test"], results.claims.iter().map(row))
}

pub fn runs<'a>(runs: impl Iterator<Item = &'a RunRecord>, measures: &[String]) -> TextTable {
    let row = |run: &RunRecord| {
        let cell = |name: &String| run.measures.get(name).map_or("-".into(), |measure| cell(measure, rounded));
        [run.variant.clone(), run.seed.to_string()].into_iter().chain(measures.iter().map(cell)).collect()
    };
    TextTable { naming_columns: 2, ..TextTable::new(&header(&["variant", "seed"], measures), runs.map(row)) }
}

pub fn failures(results: &Results) -> TextTable {
    let row = |run: &RunRecord| vec![run.variant.clone(), run.seed.to_string(), run.error.clone().unwrap_or_default()];
    TextTable::new(&["variant", "seed", "error"], results.failures().map(row))
}

fn cell(measure: &Measure, write: fn(f64) -> String) -> String {
    match measure {
        Measure::Label(label) => label.clone(),
        _ => measure.number().map(write).unwrap_or_default(),
    }
}

/// One row for each run, with every digit.
pub fn tidy_runs(design: &StudyDesign, results: &Results) -> TextTable {
    let keys: IndexSet<&String> = design.variants.iter().flat_map(|variant| variant.grid.keys()).collect();
    let measures: IndexSet<&String> = results.runs.iter().flatten().flat_map(|run| run.measures.keys()).collect();
    let mut rows = Vec::new();
    for (variant, runs) in design.variants.iter().zip(&results.runs) {
        for run in runs {
            let mut row = vec![run.variant.clone(), run.seed.to_string()];
            row.extend(keys.iter().map(|&key| variant.grid.get(key).cloned().unwrap_or_default()));
            let in_full = |measure| cell(measure, |number| number.to_string());
            row.extend(measures.iter().map(|&name| run.measures.get(name).map(in_full).unwrap_or_default()));
            row.push(run.error.clone().unwrap_or_default());
            rows.push(row);
        }
    }
    TextTable::new(&[header(&["variant", "seed"], keys.into_iter().chain(measures)), vec!["error"]].concat(), rows)
}

pub fn tidy_curves(design: &StudyDesign, results: &Results) -> TextTable {
    let mut rows = Vec::new();
    for (variant, runs) in design.variants.iter().zip(&results.runs) {
        for point in design.axis.curve(runs) {
            let scores = [point.median, point.low, point.high].map(|score| score.to_string());
            rows.push([variant.name.clone(), point.at.to_string()].into_iter().chain(scores).collect());
        }
    }
    TextTable::new(&["variant", design.axis.name(), "median", "lower_quartile", "upper_quartile"], rows)
}

/// The only table that differs from one machine to the next.
pub fn timings(results: &Results) -> TextTable {
    let row = |run: &RunRecord| vec![run.variant.clone(), run.seed.to_string(), format!("{:.4}", run.seconds)];
    TextTable::new(&["variant", "seed", "seconds"], results.runs.iter().flatten().map(row))
}
