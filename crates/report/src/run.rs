//! The page for one run, section by section.

use crate::Result;
use crate::check::{self, CheckStatus};
use crate::plot::{ArenaPicture, Element, Page, Table, number, shortened};
use crate::shown::Shown;
use crate::survey::{Notable, Survey, only_the_light_moves};
use crate::{figures, layouts, reading, replay::replay, task_words};
use glassbot_controllers::Controller;
use glassbot_simulation::{Start, Summary, Trials, World};
use glassbot_statistics::percent;
use glassbot_statistics::rate_interval;
use glassbot_training::{Cost, Generation};
use std::sync::Arc;

/// What the walls and floors of all arena pictures may take up. A detailed arena gets fewer pictures.
const ARENA_BYTES: usize = 1_000_000;
const MOST_LAYOUTS: usize = 4;
/// With room for this many pictures, the replay's trials may come from any layout.
const AMPLE_PICTURES: usize = 30;

/// What a page about one controller is made from.
pub struct RunReport<'a> {
    /// The page's title.
    pub name: &'a str,
    /// The task.
    pub world: &'a World,
    /// A controller that fits the task's robot.
    pub controller: &'a Controller,
    /// What its training cost, if it came from a run.
    pub training: Option<TrainingCosts>,
    /// Its run's learning curve, or nothing.
    pub history: Vec<Generation>,
    /// Whether it has been checked in this task.
    pub check: CheckStatus<'a>,
}

/// What a run spent.
pub struct TrainingCosts {
    /// The run's seed, which also chooses the test's trials.
    pub seed: u64,
    /// How many generations it took.
    pub generations: u64,
    /// How many evaluations it took.
    pub evaluations: u64,
    /// How many robot-steps it took.
    pub steps: u64,
    /// Seconds by the clock.
    pub seconds: f64,
    /// What had been spent when a candidate first succeeded in all its trials.
    pub first_success: Option<Cost>,
    /// Whether the controller or the task has changed since the run ended.
    pub is_edited_since: bool,
}

/// What a check found at a start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    /// Its world must run until contact, and gives no score.
    Counterexample,
    Stuck,
    /// The lowest score of the check's search.
    Worst,
}

impl Found {
    fn name(self) -> &'static str {
        match self {
            Self::Counterexample => "Counterexample",
            Self::Stuck => "Stuck",
            Self::Worst => "Worst start that the check found",
        }
    }
}

#[derive(Clone, Debug)]
pub struct NamedStart {
    pub found: Found,
    pub start: Start,
    /// The series whose trial 0 replays it, with its noise.
    pub trials: Trials,
    /// The world to run it in, if not the task's own. It must have the same robot.
    pub world: Option<Arc<World>>,
}

impl RunReport<'_> {
    /// Measures the controller anew, and makes its page.
    pub fn page(&self) -> Result<Page> {
        let Self { world, controller, .. } = *self;
        let seed = self.training.as_ref().map_or(1, |training| training.seed);
        let (check_section, starts) = check::section(world, controller, &self.check)?;
        let survey = Survey::run(world, controller, world.test_trials(seed), world.task.test.trials)?;
        let pictures = pictures_that_fit(world, &survey);
        // Each layout is drawn for the replay and for its map.
        let layouts = layouts::choose(world, &survey, (pictures / 4).clamp(1, MOST_LAYOUTS));
        let trajectories = pictures.saturating_sub(2 * layouts.len()).max(1);
        let stay_in_layouts = pictures < AMPLE_PICTURES && layouts.len() < world.layouts.len();
        let shown = self.record_trials(&starts, &survey, seed, &layouts, stay_in_layouts)?;

        let mut page = Page::new(self.name, &task_words::task(world));
        page.introduce(format!("The controller: {} {}", self.size(), task_words::units(&world.task.robot)));
        if !check_section.is_empty() {
            page.section("Check", check_section);
        }
        page.section("Test", self.test(world, &survey.summary));
        let rules = reading::rules_of(world, controller);
        page.section("Replay", [replay(&world.task.robot, controller, rules.as_ref(), &shown)?]);
        page.section("Controller", reading::section(world, controller, rules.as_ref(), &survey.trials)?);
        let drawn = shown.iter().take(trajectories).enumerate().map(|(place, it)| figures::trajectory(place, it));
        page.section("Trajectories", [Element::Figures(drawn.collect())]);
        page.section("Failures", failures(world, &survey, Survey::from_anywhere(world, controller, seed), &layouts));
        if !self.history.is_empty() {
            let curves = Element::Figures(figures::learning_curves(&self.history));
            page.section("Training", self.training.iter().map(training_facts).chain([curves]));
        }
        page.section("Score", score(world, &survey.summary));
        Ok(page)
    }

    /// The trials that are replayed and drawn.
    fn record_trials<'a>(
        &'a self,
        starts: &'a [NamedStart],
        survey: &Survey,
        seed: u64,
        layouts: &[usize],
        stay_in_layouts: bool,
    ) -> Result<Vec<Shown<'a>>> {
        let world = self.world;
        let mut notable = survey.notable(world, layouts, stay_in_layouts);
        let worst_in_test = notable.iter().map(|(_, trial)| trial.outcome.score).fold(f32::MAX, f32::min);
        let mut shown = Vec::new();
        for NamedStart { found, start, trials, world: other } in starts {
            let world = other.as_deref().unwrap_or(world);
            world.check_start(start)?;
            let mut trial = Shown::record(found.name().into(), world, self.controller, trials, 0)?;
            match found {
                Found::Counterexample => trial.score = None,
                Found::Stuck => {}
                // The page has one worst trial: the check's or the test's, whichever scores less.
                Found::Worst if trial.trace.outcome.score > worst_in_test => continue,
                Found::Worst => notable.retain(|(why, _)| *why != Notable::Worst),
            }
            shown.push(trial);
        }
        if layouts.contains(&0) {
            shown.extend(Shown::listed_starts(world, self.controller, seed)?);
        }
        let among = if stay_in_layouts { " of the layouts shown" } else { "" };
        for (why, ranked) in notable {
            let name = format!("{}{among}", why.name());
            shown.push(Shown::record(name, world, self.controller, &survey.trials, ranked.trial)?);
        }
        Ok(shown)
    }

    fn size(&self) -> String {
        let size = match self.controller {
            Controller::Machine(machine) if machine.states.len() == 1 => {
                format!("a table of {} rules", machine.rule_count())
            }
            Controller::Machine(it) => format!("a machine of {} states and {} rules", it.states.len(), it.rule_count()),
            Controller::Net(net) => {
                format!("a net ({}) of {} parameters", self.controller.kind(), net.parameters.len())
            }
            Controller::QTable(it) => {
                format!("a Q-table of {} states and {} actions", it.state_count(), it.action_count())
            }
        };
        size + &self.training.as_ref().map_or(".".into(), |result| format!(", from seed {}.", result.seed))
    }

    /// The figures are measured anew, so they hold for the files as they are now.
    fn test(&self, world: &World, summary: &Summary) -> Vec<Element> {
        let Summary { trials, successes, crashes, is_sample, .. } = *summary;
        let rate =
            |part: u64| if is_sample { percent(part as f64 / trials as f64) } else { format!("{part} of {trials}") };
        let mut facts = vec![
            ("success", rate(successes)),
            ("touched a wall", rate(crashes)),
            ("mean steps", number(summary.mean_steps)),
            ("mean time", format!("{} s", number(summary.mean_steps * world.task.robot.time_step))),
            ("mean score", number(summary.score)),
        ];
        facts.extend((summary.mean_zones > 0.0).then(|| ("mean zones", number(summary.mean_zones))));
        let [low, high] = rate_interval(successes, trials, 0.95).map(percent);
        let mut words = match is_sample {
            true => format!(
                "Of {trials} trials that training never saw, {successes} succeeded (95% interval {low} to {high}) and {crashes} touched a wall."
            ),
            false => "Nothing in the test is random, so each start ran once. This is not a sample.".into(),
        };
        words += " In mean steps and time, a failure counts as the limit.";
        if self.training.as_ref().is_some_and(|training| training.is_edited_since) {
            words += " The controller or the task has changed since training. These figures are for the files as they are now.";
        }
        vec![facts_block(facts), Element::Text(words)]
    }
}

/// How many pictures of the task's arenas a page has room for.
fn pictures_that_fit(world: &World, survey: &Survey) -> usize {
    let bytes = |layout: usize| ArenaPicture::new(&world.layouts[layout].arena, "").svg().as_str().len();
    ARENA_BYTES / layouts::choose(world, survey, MOST_LAYOUTS).into_iter().map(bytes).max().unwrap_or(1)
}

fn failures(world: &World, test: &Survey, from_anywhere: Option<Survey>, layouts: &[usize]) -> Vec<Element> {
    let (survey, at_lights) = (from_anywhere.as_ref().unwrap_or(test), only_the_light_moves(world));
    let maps = layouts.iter().map(|&layout| figures::failure_map(world, survey, layout, at_lights));
    let mut blocks = vec![Element::Figures(maps.chain(figures::success_by_direction(survey, at_lights)).collect())];
    if let Some(Survey { summary: Summary { successes, trials, .. }, .. }) = from_anywhere {
        let words = "The test starts only where the arena lists, so here the robot started anywhere instead";
        blocks.insert(0, Element::Text(format!("{words}: {successes} of {trials} such trials succeeded.")));
    }
    blocks
}

fn training_facts(result: &TrainingCosts) -> Element {
    let mut facts = vec![
        ("generations", result.generations.to_string()),
        ("evaluations", result.evaluations.to_string()),
        ("million steps", number(result.steps as f64 / 1e6)),
        ("seconds", format!("{:.2}", result.seconds)),
    ];
    facts.extend(result.first_success.map(|cost| ("evaluations to first success", cost.evaluations.to_string())));
    facts_block(facts)
}

/// Each named part with its mean, which shows the term that a champion exploits.
fn score(world: &World, summary: &Summary) -> Vec<Element> {
    let (score, success) = (&world.task.score, &world.task.trial.success);
    let parts = score.parts.iter().chain(&score.each_step);
    let parts = parts.filter_map(|(name, formula)| Some((name.as_str(), formula, *summary.parts.get(name)?)));
    let rows =
        [("success", success, summary.success_rate), ("score", &score.total, summary.score)].into_iter().chain(parts);
    let row = |(name, formula, mean): (&str, &String, f64)| vec![name.into(), number(mean), shortened(formula, 1000)];
    vec![Element::Table(Table::new(&["name", "mean in the test", "formula"], rows.map(row)))]
}

fn facts_block(facts: Vec<(&str, String)>) -> Element {
    Element::Facts(facts.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
