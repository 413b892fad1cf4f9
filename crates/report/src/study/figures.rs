//! The figures that a study asks for, drawn from its records and its saved champions.

use super::markup::Section;
use super::tables;
use crate::plot::{self, Element, LineChart, Series, number, state_graph};
use crate::{figures::trajectory, reading, shown::Shown};
use glassbot_controllers::{Controller, evaluate};
use glassbot_experiments::study::StudyDesign;
use glassbot_experiments::study::{FigurePlan, Measure, Results, Show};
use glassbot_simulation::{ValidationError, World};

/// More lines than this in one chart cannot be told apart.
const CURVES_IN_A_CHART: usize = 6;
const MOST_PICTURES: usize = 24;
/// Failed trials are sought among this many.
const TRIALS_SEARCHED: u64 = 1000;

/// Gives a study's saved champions.
pub trait Champions {
    /// Why one could not be read or run.
    type Error: From<ValidationError>;

    /// A run's champion, with its own task or that of a named test.
    fn load(&self, variant: usize, seed: u64, test: Option<&str>) -> Result<(World, Controller), Self::Error>;
}

pub fn sections<C: Champions>(
    design: &StudyDesign,
    results: &Results,
    champions: &C,
) -> Result<Vec<Section>, C::Error> {
    let usual = [Show::Curves, Show::Paths].map(|show| FigurePlan { show, ..FigurePlan::default() });
    let figures = if design.figures.is_empty() { &usual[..] } else { &design.figures };
    let mut sections = Vec::new();
    for (index, figure) in figures.iter().enumerate() {
        let drawing =
            Drawing { design, champions, results, figure, number: index + 1, variants: design.matching(&figure.of) };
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

struct Drawing<'a, C> {
    design: &'a StudyDesign,
    champions: &'a C,
    results: &'a Results,
    figure: &'a FigurePlan,
    /// Its place among the study's figures, which keeps their files apart.
    number: usize,
    variants: Vec<usize>,
}

fn side_by_side(pictures: Vec<plot::Figure>) -> Vec<Element> {
    if pictures.is_empty() { Vec::new() } else { vec![Element::Figures(pictures)] }
}

impl<C: Champions> Drawing<'_, C> {
    fn curves(&self) -> Vec<Element> {
        let axis = self.figure.along.unwrap_or(self.design.axis);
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

    fn paths(&self) -> Result<Vec<Element>, C::Error> {
        let (FigurePlan { count, failed, .. }, mut pictures) = (self.figure, Vec::new());
        for &variant in &self.variants {
            let ranked = self.results.ranked(&[variant]);
            let Some(&(_, run)) = ranked.get(ranked.len() / 2).filter(|_| pictures.len() < MOST_PICTURES) else {
                continue;
            };
            let (world, champion) = self.champions.load(variant, run.seed, self.figure.test.as_deref())?;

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

    fn best(&self) -> Result<Vec<Element>, C::Error> {
        let Some(&(variant, run)) = self.results.ranked(&self.variants).last() else { return Ok(Vec::new()) };
        let (world, champion) = self.champions.load(variant, run.seed, self.figure.test.as_deref())?;
        let score = run.measures.get("score").and_then(Measure::number).map(number).unwrap_or_default();
        let words = format!("{}, seed {}, has the highest test score: {score}.", run.variant, run.seed);
        let mut blocks = vec![Element::Text(words)];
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
        let measures = if measures.is_empty() { &self.design.measures } else { measures };
        vec![Element::Table(tables::runs(runs, measures))]
    }
}
