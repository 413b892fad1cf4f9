//! The figures that a study asks for, drawn from its records and its saved champions.

use super::markup::Section;
use super::tables;
use crate::plot::{self, Element, LineChart, Series, number, state_graph};
use crate::{figures::trajectory, reading};
use glassbot_analysis::survey::{ControllerProfile, RecordedTrial};
use glassbot_controllers::Controller;
use glassbot_experiments::study::{FigurePlan, Measure, Results, RunRecord, Show, StudyDesign};
use glassbot_simulation::World;

/// More lines than this in one chart cannot be told apart.
const CURVES_IN_A_CHART: usize = 6;
const MOST_PICTURES: usize = 24;

/// Gives the trials of a study's saved champions. Each is in the variant's own task, or in the plan's named test.
pub trait ChampionTrials {
    /// Why a champion could not be read or run.
    type Error;

    /// The task, and up to `count` of the trials that `plan` asks for. `name_of` is given a trial's number.
    fn paths(
        &self,
        variant: usize,
        run: &RunRecord,
        plan: &FigurePlan,
        count: usize,
        name_of: impl Fn(u64) -> String,
    ) -> Result<(World, Vec<RecordedTrial>), Self::Error>;

    /// A run's champion, and what it does in the test.
    fn profile(
        &self,
        variant: usize,
        run: &RunRecord,
        plan: &FigurePlan,
    ) -> Result<(Controller, ControllerProfile), Self::Error>;
}

pub fn sections<C: ChampionTrials>(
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
        if !blocks.is_empty() {
            sections.push((heading, blocks));
        }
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

fn side_by_side(pictures: Vec<plot::CaptionedSvg>) -> Vec<Element> {
    if pictures.is_empty() { Vec::new() } else { vec![Element::Figures(pictures)] }
}

impl<C: ChampionTrials> Drawing<'_, C> {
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
            let x_label = axis.name().into();
            let y_label = "best score in training".into();
            let chart = LineChart { x_label, y_label, series: series.into(), ..LineChart::default() };
            let caption =
                "Each generation's best score on its own trials: the median of the runs, and their middle half.";
            plot::CaptionedSvg::new(&format!("curves-{}-{}", self.number, part + 1), caption, chart.svg())
        };
        side_by_side(series.chunks(CURVES_IN_A_CHART).take(MOST_PICTURES).enumerate().map(chart).collect())
    }

    fn paths(&self) -> Result<Vec<Element>, C::Error> {
        let mut pictures = Vec::new();
        for &variant in &self.variants {
            let ranked = self.results.ranked(&[variant]);
            let Some(&(_, run)) = ranked.get(ranked.len() / 2).filter(|_| pictures.len() < MOST_PICTURES) else {
                continue;
            };
            let count = self.figure.count.min(MOST_PICTURES - pictures.len());
            let name_of = |trial| format!("{}, seed {} (the median champion), trial {trial}", run.variant, run.seed);
            let (world, trials) = self.champions.paths(variant, run, self.figure, count, name_of)?;
            for trial in &trials {
                pictures.push(trajectory(&world, 100 * self.number + pictures.len(), trial));
            }
        }
        Ok(side_by_side(pictures))
    }

    fn best(&self) -> Result<Vec<Element>, C::Error> {
        let Some(&(variant, run)) = self.results.ranked(&self.variants).last() else { return Ok(Vec::new()) };
        let (champion, profile) = self.champions.profile(variant, run, self.figure)?;
        let score = run.measures.get("score").and_then(Measure::number).map(number).unwrap_or_default();
        let words = format!("{}, seed {}, has the highest test score: {score}.", run.variant, run.seed);
        let mut blocks = vec![Element::Text(words)];
        blocks.extend(reading::section(&champion, &profile));
        // A study may have several state graphs, so each is drawn under a name of its own.
        blocks.retain(|block| !matches!(block, Element::Figures(_)));
        if let Controller::Machine(machine) = &champion {
            let graph =
                plot::CaptionedSvg::new(&format!("states-{}", self.number), "Its states.", state_graph(machine));
            if machine.states.len() > 1 {
                blocks.push(Element::Figures(vec![graph]));
            }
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
