//! The page for one run, section by section.

use crate::check::{self, CheckStatus};
use crate::plot::{ArenaPicture, Element, Page, TextTable, number, shortened};
use crate::{archive, figures, reading, replay_section::replay, task_words, text};
use glassbot_analysis::survey::{Cause, RunSurvey, TrialSample, has_drops};
use glassbot_analysis::tolerance::Tolerances;
use glassbot_controllers::Controller;
use glassbot_controllers::units::Units;
use glassbot_simulation::task::Arena;
use glassbot_simulation::{Summary, World};
use glassbot_statistics::{percent, rate_interval};
use glassbot_training::{Cost, EliteMap, Generation};

/// What the walls and floors of all arena pictures may take up. A detailed arena gets fewer pictures.
const ARENA_BYTES: usize = 1_000_000;

/// What a page about one controller is made from.
pub struct RunReport<'a> {
    /// The page's title.
    pub name: &'a str,
    /// The task.
    pub world: &'a World,
    /// A controller that fits the task's robot.
    pub controller: &'a Controller,
    /// Its trials in that task.
    pub survey: &'a RunSurvey,
    /// How imperfect a robot it tolerates.
    pub tolerances: &'a Tolerances,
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
    /// What its archive held at the end, if it kept one.
    pub archive: Option<EliteMap>,
}

impl RunReport<'_> {
    /// The page.
    pub fn page(&self) -> Page {
        let Self { world, controller, survey, .. } = *self;
        let RunSurvey { test, recorded, profile, .. } = survey;
        let check_section = check::section(world, &self.check, recorded);

        let mut page = Page::new(self.name, &profile.summary);
        let [task, pace] = [task_words::task(world), task_words::pace(&world.task.robot)];
        page.introduce(format!("{task} The controller is {} {pace}", self.size()));
        page.section("Replay", [replay(world, controller, profile.rules.as_ref(), recorded)]);
        if !check_section.is_empty() {
            page.section("Check", check_section);
        }
        page.section("Test", self.test(world, test));
        page.section("Controller", reading::section(controller, profile));
        let drawn = recorded.iter().take(survey.trajectory_count).enumerate();
        let trajectories = drawn.map(|(place, trial)| figures::trajectory(world, place, trial));
        page.section("Trajectories", [Element::Figures(trajectories.collect())]);
        page.section("Failures", failures(world, survey));
        page.section("Tolerances", tolerances(self.tolerances));
        if !self.history.is_empty() {
            let curves = Element::Figures(figures::learning_curves(&self.history));
            page.section("Training", self.training.iter().map(training_facts).chain([curves]));
        }
        if let Some(map) = self.training.as_ref().and_then(|training| training.archive.as_ref()) {
            page.section("Archive", archive::section(map));
        }
        page.section("Score", score(world, &test.summary));
        page
    }

    fn size(&self) -> String {
        let size = match self.controller {
            Controller::Machine(machine) if machine.states.len() == 1 => {
                format!("a table of {} rules", machine.rule_count())
            }
            Controller::Machine(machine) => {
                format!("a machine of {} states and {} rules", machine.states.len(), machine.rule_count())
            }
            Controller::Net(net) if net.design.is_linear() => "linear, with a formula for each wheel".into(),
            Controller::Net(net) => {
                format!("a net ({}) of {} parameters", self.controller.kind(), net.parameters.len())
            }
            Controller::QTable(table) => {
                format!("a Q-table of {} states and {} actions", table.state_count(), table.action_count())
            }
        };
        size + &self.training.as_ref().map_or(".".into(), |result| format!(", from seed {}.", result.seed))
    }

    /// The figures are measured anew, so they hold for the files as they are now.
    fn test(&self, world: &World, test: &TrialSample) -> Vec<Element> {
        let TrialSample { summary, causes, .. } = test;
        let Summary { trials, successes, crashes, is_sample, .. } = *summary;
        let falls = causes.get(&Cause::Fell).copied().unwrap_or(0);
        let touches = crashes - falls;
        let rate =
            |part: u64| if is_sample { percent(part as f64 / trials as f64) } else { format!("{part} of {trials}") };
        let mut facts = vec![("success", rate(successes))];
        facts.extend(has_drops(world).then(|| ("fell", rate(falls))));
        facts.push(("touched a wall", rate(touches)));
        let on_track = causes.iter().filter(|(cause, _)| **cause != Cause::Fell);
        facts.extend(on_track.map(|(cause, &count)| (cause.words(), rate(count))));
        facts.extend([
            ("mean time", Units::of(&world.task.robot).time(summary.mean_steps)),
            ("mean score", number(summary.score)),
        ]);
        if summary.mean_zones > 0.0 {
            facts.push(("mean zones", number(summary.mean_zones)));
        }
        let [low, high] = rate_interval(successes, trials, 0.95).map(percent);
        let sample = match (&self.training, world.task.arenas.len()) {
            (Some(_), arenas) => {
                let arenas = text::test_arenas(arenas, world.task.unseen_arena_count());
                format!("{trials} trials that training never saw, {arenas}")
            }
            (None, 1) => format!("{trials} trials"),
            (None, arenas) => format!("{trials} trials in {arenas} arenas"),
        };
        let mut words = if is_sample {
            let fell = if has_drops(world) { format!(", {falls} fell") } else { String::new() };
            format!(
                "Of {sample}, {successes} succeeded (95% interval {low} to {high}){fell} and {touches} touched a wall."
            )
        } else {
            "Nothing in the test is random, so each start ran once. This is not a sample.".into()
        };
        words += " For the mean time, a failure counts as the limit. A score has no unit, and higher is better.";
        if self.training.as_ref().is_some_and(|training| training.is_edited_since) {
            words += " The controller or the task has changed since training. These figures are for the files as they are now.";
        }
        vec![facts_block(facts), Element::Text(words)]
    }
}

/// How many pictures of this arena a page has room for.
pub fn pictures_that_fit(arena: &Arena) -> usize {
    ARENA_BYTES / ArenaPicture::new(arena, "").svg().as_str().len()
}

fn failures(world: &World, survey: &RunSurvey) -> Vec<Element> {
    let RunSurvey { test, from_anywhere, layouts, .. } = survey;
    let sample = from_anywhere.as_ref().unwrap_or(test);
    let at_lights = survey.only_the_light_moves;
    let maps = layouts.iter().map(|&layout| figures::failure_map(world, sample, layout, at_lights));
    let mut blocks = vec![Element::Figures(maps.chain(figures::success_by_direction(sample, at_lights)).collect())];
    if let Some(TrialSample { summary: Summary { successes, trials, .. }, .. }) = from_anywhere {
        let words = "The test starts only where the arena lists, so here the robot started anywhere instead";
        blocks.insert(0, Element::Text(format!("{words}: {successes} of {trials} such trials succeeded.")));
    }
    blocks
}

fn tolerances(tolerances: &Tolerances) -> Vec<Element> {
    let rows = tolerances.rows();
    if rows.is_empty() {
        return vec![Element::Text(tolerances.headline())];
    }
    let advice = if tolerances.nearest.is_some() { " Measure that first on a real robot." } else { "" };
    let words = format!("{}{advice} {}", tolerances.headline(), tolerances.method());
    vec![Element::Text(words), Element::Table(TextTable::new(&Tolerances::HEADINGS, rows))]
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

/// Each named part of the score with its mean, which shows a term that the controller exploits.
fn score(world: &World, summary: &Summary) -> Vec<Element> {
    let score = &world.task.score;
    let success = &world.task.trial.success;
    let parts = score.parts.iter().chain(&score.each_step);
    let parts = parts.filter_map(|(name, formula)| Some((name.as_str(), formula, *summary.parts.get(name)?)));
    let rows =
        [("success", success, summary.success_rate), ("score", &score.total, summary.score)].into_iter().chain(parts);
    let row = |(name, formula, mean): (&str, &String, f64)| vec![name.into(), number(mean), shortened(formula, 1000)];
    vec![Element::Table(TextTable::new(&["name", "mean in the test", "formula"], rows.map(row)))]
}

fn facts_block(facts: Vec<(&str, String)>) -> Element {
    Element::Facts(facts.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
