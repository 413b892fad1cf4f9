//! The figures that a study asks for, drawn from its records and its saved champions.

use super::folder::StoredStudy;
use super::markup::Section;
use super::tables;
use crate::plot::{self, Element, LineChart, Series, number, state_graph};
use crate::report::{figures::trajectory, reading, shown::Shown};
use crate::{LoadedController, LoadedExperiment, Result};
use glassbot_controllers::{Controller, evaluate};
use glassbot_experiments::study::{FigurePlan, Measure, Results, RunRecord, Show};

/// More lines than this in one chart cannot be told apart.
const CURVES_IN_A_CHART: usize = 6;
const MOST_PICTURES: usize = 24;
/// Failed trials are sought among this many.
const TRIALS_SEARCHED: u64 = 1000;

pub fn sections(stored: &StoredStudy, results: &Results) -> Result<Vec<Section>> {
    let usual = [Show::Curves, Show::Paths].map(|show| FigurePlan { show, ..FigurePlan::default() });
    let figures = if stored.design().figures.is_empty() { &usual[..] } else { &stored.design().figures };
    let mut sections = Vec::new();
    for (index, figure) in figures.iter().enumerate() {
        let drawing =
            Drawing { stored, results, figure, number: index + 1, variants: stored.design().matching(&figure.of) };
        let (heading, blocks) = match figure.show {
            Show::Curves => ("Learning curves", drawing.curves()),
            Show::Paths => ("Paths", drawing.paths()?),
            Show::Best => ("The best champion", drawing.best()?),
            Show::Runs => ("Runs", drawing.runs()),
        };
        let heading = if figure.title.is_empty() { heading.into() } else { figure.title.clone() };
        sections.extend((!blocks.is_empty()).then_some((heading, blocks)));
    }
    Ok(sections)
}

struct Drawing<'a> {
    stored: &'a StoredStudy,
    results: &'a Results,
    figure: &'a FigurePlan,
    /// Its place among the study's figures, which keeps their files apart.
    number: usize,
    variants: Vec<usize>,
}

fn side_by_side(pictures: Vec<plot::Figure>) -> Vec<Element> {
    if pictures.is_empty() { Vec::new() } else { vec![Element::Figures(pictures)] }
}

impl Drawing<'_> {
    fn curves(&self) -> Vec<Element> {
        let axis = self.figure.along.unwrap_or(self.stored.design().axis);
        let series = |&variant: &usize| {
            let curve = axis.curve(&self.results.runs[variant]);
            let band = curve.iter().map(|point| [point.at as f64, point.low, point.high]).collect();
            let points = curve.iter().map(|point| [point.at as f64, point.median]);
            (!curve.is_empty()).then(|| Series { band, ..Series::new(&self.results.variants[variant].name, points) })
        };
        let series: Vec<Series> = self.variants.iter().filter_map(series).collect();
        let chart = |(part, series): (usize, &[Series])| {
            let (x_label, y_label) = (axis.name().into(), "best score in training".into());
            let chart = LineChart { x_label, y_label, series: series.into(), ..LineChart::default() };
            let caption =
                "Each generation's best score on its own trials: the median of the runs, and their middle half.";
            plot::Figure::new(&format!("curves-{}-{}", self.number, part + 1), caption, chart.svg())
        };
        side_by_side(series.chunks(CURVES_IN_A_CHART).take(MOST_PICTURES).enumerate().map(chart).collect())
    }

    fn load(&self, variant: usize, run: &RunRecord) -> Result<(LoadedExperiment, Controller)> {
        let task = self.stored.task_file(variant, self.figure.test.as_deref());
        let champion = LoadedController::load(&self.stored.champion_file(variant, run.seed), None)?;
        let task = LoadedExperiment::load(&task.to_string_lossy(), &[])?;
        champion.saved.controller.check_fits(&task.experiment.task.robot).map_err(|fault| champion.locate(fault))?;
        Ok((task, champion.saved.controller))
    }

    fn paths(&self) -> Result<Vec<Element>> {
        let (FigurePlan { count, failed, .. }, mut pictures) = (self.figure, Vec::new());
        for &variant in &self.variants {
            let ranked = self.results.ranked(&[variant]);
            let Some(&(_, run)) = ranked.get(ranked.len() / 2).filter(|_| pictures.len() < MOST_PICTURES) else {
                continue;
            };
            let (task, champion) = self.load(variant, run)?;
            let world = task.world()?;
            let trials = world.test_trials(run.seed);
            let searched = world.task.test.trials.min(if *failed { TRIALS_SEARCHED } else { *count as u64 });
            let outcomes = evaluate(&world, std::slice::from_ref(&champion), &trials, 0..searched)?.trials;
            let chosen = (0..searched).filter(|&trial| !failed || !outcomes[trial as usize].success);
            for trial in chosen.take((*count).min(MOST_PICTURES - pictures.len())) {
                let name = format!("{}, seed {} (the median champion), trial {trial}", run.variant, run.seed);
                let shown = Shown::record(name, &world, &champion, &trials, trial)?;
                pictures.push(trajectory(100 * self.number + pictures.len(), &shown));
            }
        }
        Ok(side_by_side(pictures))
    }

    fn best(&self) -> Result<Vec<Element>> {
        let Some(&(variant, run)) = self.results.ranked(&self.variants).last() else { return Ok(Vec::new()) };
        let (task, champion) = self.load(variant, run)?;
        let score = run.measures.get("score").and_then(Measure::number).map(number).unwrap_or_default();
        let words = format!("{}, seed {}, has the highest test score: {score}.", run.variant, run.seed);
        let (world, mut blocks) = (task.world()?, vec![Element::Text(words)]);
        let rules = reading::rules_of(&world, &champion);
        blocks.extend(reading::section(&world, &champion, rules.as_ref(), &world.test_trials(run.seed))?);
        // A study may have several state graphs, so each is drawn under a name of its own.
        blocks.retain(|block| !matches!(block, Element::Figures(_)));
        if let Controller::Machine(machine) = &champion {
            let graph = plot::Figure::new(&format!("states-{}", self.number), "Its states.", state_graph(machine));
            blocks.extend((machine.states.len() > 1).then(|| Element::Figures(vec![graph])));
        }
        Ok(blocks)
    }

    fn runs(&self) -> Vec<Element> {
        let FigurePlan { count, measures, .. } = self.figure;
        let runs = self.variants.iter().flat_map(|&variant| self.results.runs[variant].iter().take(*count));
        let measures = if measures.is_empty() { &self.stored.design().measures } else { measures };
        vec![Element::Table(tables::runs(runs, measures))]
    }
}
