//! All the trials behind the page about one controller.

use super::layouts;
use super::profile::ControllerProfile;
use super::recording::RecordedTrial;
use super::sample::{Notable, RankedTrial, TrialSample, only_the_light_moves, tests_listed_starts};
use glassbot_controllers::Controller;
use glassbot_simulation::task::Arena;
use glassbot_simulation::{ValidationError, World};
use glassbot_verification::{Checked, FoundStart};

const MOST_LAYOUTS: usize = 4;
/// With room for this many pictures, the recorded trials may come from any layout.
const AMPLE_PICTURES: usize = 30;
const MOST_LISTED_STARTS: u64 = 2;

/// What a page about one controller shows, measured anew.
pub struct RunSurvey {
    /// The task's test.
    pub test: TrialSample,
    /// Trials that start anywhere, if the test has too few starts for a map of failures.
    pub from_anywhere: Option<TrialSample>,
    /// Whether the test's trials differ by where the light is, and not by where the robot starts.
    pub only_the_light_moves: bool,
    /// The layouts that get a map of failures.
    pub layouts: Vec<usize>,
    /// The trials to replay. A check's counterexample comes first.
    pub recorded: Vec<RecordedTrial>,
    /// How many of those there is also room to draw.
    pub trajectory_count: usize,
    /// The controller's rules and behaviour.
    pub profile: ControllerProfile,
}

impl RunSurvey {
    /// Runs the test of `seed`, and replays the starts that `checked` found. The check's lowest score is compared
    /// with the test's only if it `has_same_scoring`.
    ///
    /// `pictures_that_fit` gives how many pictures of an arena a page has room for.
    pub fn new(
        world: &World,
        controller: &Controller,
        seed: u64,
        checked: Option<&Checked>,
        has_same_scoring: bool,
        pictures_that_fit: impl Fn(&Arena) -> usize,
    ) -> Result<Self, ValidationError> {
        let test = TrialSample::run(world, controller, world.test_trials(seed), world.task.test.trials)?;
        let candidates = layouts::choose(world, &test, MOST_LAYOUTS);
        let room = candidates.into_iter().map(|layout| pictures_that_fit(&world.layouts[layout].arena));
        let pictures = room.min().unwrap_or(AMPLE_PICTURES);
        // Each layout is drawn twice: for the replay and for its map.
        let layouts = layouts::choose(world, &test, (pictures / 4).clamp(1, MOST_LAYOUTS));
        let stay_in_layouts = pictures < AMPLE_PICTURES && layouts.len() < world.layouts.len();
        let mut notable = test.notable(world, &layouts, stay_in_layouts);

        let mut recorded = match checked {
            Some(checked) => record_found_starts(world, controller, checked, has_same_scoring, &mut notable)?,
            None => Vec::new(),
        };
        if layouts.contains(&0) && !tests_listed_starts(world) {
            let trials = world.arena_trials(seed);
            for trial in 0..MOST_LISTED_STARTS.min(world.layouts[0].arena.starts.len() as u64) {
                let name = format!("Listed start {}", trial + 1);
                recorded.push(RecordedTrial::new(name, world, controller, &trials, trial)?);
            }
        }
        for (why, ranked) in notable {
            let is_among_some = stay_in_layouts && !matches!(why, Notable::OfLayout { .. });
            let among = if is_among_some { " of the layouts shown" } else { "" };
            let name = format!("{}{among}", why.name());
            recorded.push(RecordedTrial::new(name, world, controller, &test.trials, ranked.trial)?);
        }
        Ok(Self {
            from_anywhere: TrialSample::from_anywhere(world, controller, seed),
            only_the_light_moves: only_the_light_moves(world),
            trajectory_count: pictures.saturating_sub(2 * layouts.len()).max(1),
            profile: ControllerProfile::new(world, controller, &test.trials)?,
            test,
            layouts,
            recorded,
        })
    }
}

/// Records the starts that a check found. If its worst scores no more than the test's, it replaces that in `notable`.
fn record_found_starts(
    world: &World,
    controller: &Controller,
    checked: &Checked,
    has_same_scoring: bool,
    notable: &mut Vec<(Notable, RankedTrial)>,
) -> Result<Vec<RecordedTrial>, ValidationError> {
    let record = |name: &str, found: &FoundStart| {
        world.check_start(&found.start())?;
        RecordedTrial::new(name.into(), world, controller, &found.trials(), 0)
    };
    let mut recorded = Vec::new();
    if let Some(crash) = &checked.counterexample {
        recorded.push(RecordedTrial::of_counterexample(world, controller, crash)?);
    }
    if let Some(stuck) = &checked.searched.stuck {
        recorded.push(record("Stuck", stuck)?);
    }
    if has_same_scoring && let Some(worst) = &checked.searched.worst {
        let worst = record("Worst start that the check found", worst)?;
        let lowest_in_test = notable.iter().map(|(_, trial)| trial.outcome.score).fold(f32::MAX, f32::min);
        if worst.trace.outcome.score <= lowest_in_test {
            notable.retain(|(why, _)| *why != Notable::Worst);
            recorded.push(worst);
        }
    }
    Ok(recorded)
}
