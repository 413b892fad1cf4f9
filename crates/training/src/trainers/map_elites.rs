//! MAP-Elites (Mouret and Clune, 2015): keeps the best controller for each kind of behaviour, and breeds from them all.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::archive::{Archive, Elite, bin};
use super::breeding::{offspring, pioneer};
use super::population::check_sizes;
use super::selection::pick_champion;
use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::racing::SizePenalty;
use crate::search_space::{Genome, SearchSpace, Stage};
use glassbot_controllers::Controller;
use glassbot_simulation::validation::{ValidationError, at_most, require, within};
use glassbot_simulation::{Outcomes, Random, Task, World};
use serde::{Deserialize, Serialize};

const MAX_DESCRIPTORS: usize = 4;
const MAX_CELLS: u64 = 10_000;
const DEFAULT_CELLS: u64 = 20;
/// This many of the best elites race to be the champion.
const FINALISTS: usize = 32;

/// The settings of MAP-Elites.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Candidates in each generation.
    pub population: usize,
    /// Trials for each candidate.
    pub trials: u64,
    /// The axes of the archive. With none, they are where a trial ends.
    pub descriptors: Vec<Descriptor>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: 100, trials: 8, descriptors: Vec::new() }
    }
}

/// One number that describes a behaviour, and how its values are sorted into cells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    /// It is read when a trial ends, and averaged over a candidate's trials.
    pub formula: String,
    /// Values beyond it fall in the nearest cell.
    pub range: [f64; 2],
    /// The range is cut into this many equal parts.
    #[serde(default = "default_cells")]
    pub cells: u64,
}

fn default_cells() -> u64 {
    DEFAULT_CELLS
}

/// What a run's archive holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EliteMap {
    /// Its axes.
    pub descriptors: Vec<Descriptor>,
    /// One for each cell that is filled.
    pub elites: Vec<EliteScore>,
}

/// The results of a cell's best controller, on the trials in which it won the cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EliteScore {
    /// Its place along each descriptor, from 0.
    pub cell: Vec<u64>,
    /// Its mean score.
    pub score: f64,
    /// The share of its trials that succeeded.
    pub success_rate: f64,
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), ValidationError> {
        check_sizes(self.population, self.trials)?;
        at_most("descriptors", self.descriptors.len(), MAX_DESCRIPTORS)?;
        for (index, Descriptor { range: [low, high], cells, .. }) in self.descriptors.iter().enumerate() {
            let is_range = (1e-9..=1e12).contains(&(high - low));
            require(is_range, format_args!("descriptors.{index}.range"), "must be [low, high], with low below high")?;
            within(format_args!("descriptors.{index}.cells"), *cells, 1..=MAX_CELLS)?;
        }
        let cells = self.cell_count();
        require(cells <= MAX_CELLS, "descriptors", format_args!("make {cells} cells, and the limit is {MAX_CELLS}"))
    }

    pub(super) fn cell_count(&self) -> u64 {
        self.descriptors.iter().map(|descriptor| descriptor.cells).reduce(|a, b| a * b).unwrap_or(DEFAULT_CELLS.pow(2))
    }

    /// The descriptors that are set, or else the last position, over the bounds of all the task's arenas.
    fn descriptors_for(&self, task: &Task) -> Vec<Descriptor> {
        if !self.descriptors.is_empty() {
            return self.descriptors.clone();
        }
        let position = |(axis, name): (usize, &str)| {
            let spans = task.arenas.iter().map(|arena| [arena.bounds[axis], arena.bounds[axis + 2]]);
            let range = spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).expect("a task has an arena");
            Descriptor { formula: name.into(), range, cells: DEFAULT_CELLS }
        };
        ["x", "y"].into_iter().enumerate().map(position).collect()
    }

    /// The world of a task, in which the descriptors are the last parts of the score.
    pub(crate) fn describing_world(&self, mut task: Task) -> Result<World, ValidationError> {
        let mut keys = Vec::new();
        for descriptor in self.descriptors_for(&task) {
            let is_free =
                |name: &String| !task.score.parts.contains_key(name) && !task.score.each_step.contains_key(name);
            let name = (1..).map(|number| format!("descriptor_{number}")).find(is_free).expect("numbers never end");
            keys.push(format!("score.parts.{name}"));
            task.score.parts.insert(name, descriptor.formula);
        }
        World::new(task).map_err(|fault| match keys.iter().position(|key| *key == fault.key) {
            Some(index) => ValidationError::new(format_args!("trainer.descriptors.{index}.formula"), fault.message),
            None => fault,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    genome: Genome,
    record: TrialTotals,
    /// The most steps that one of its trials took.
    steps: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MapElites {
    settings: Settings,
    archive: Archive<Member>,
}

impl MapElites {
    pub fn new(settings: Settings) -> Self {
        Self { settings, archive: Archive::default() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let ancestor = search_space.ancestor.clone().filter(|_| self.archive.elites().is_empty());
        let population = self.settings.population;
        let children = std::iter::repeat_with(|| self.breed(search_space, random));
        let genomes: Vec<Genome> = ancestor.into_iter().chain(children).take(population).collect();
        let controllers: Vec<Controller> = genomes.iter().map(|genome| search_space.express(genome)).collect();
        let trials = evaluator.next_trials(self.settings.trials);
        let count = (trials.end - trials.start) as usize;
        let outcomes = evaluator.outcomes(&controllers, trials)?;
        let records: Vec<TrialTotals> = outcomes.trials.chunks(count).map(TrialTotals::of).collect();
        evaluator.note_first_success(&records);

        let descriptors = self.settings.descriptors_for(&evaluator.world.task);
        for (index, (genome, &record)) in genomes.into_iter().zip(&records).enumerate() {
            let own = index * count..(index + 1) * count;
            let steps = outcomes.trials[own.clone()].iter().map(|outcome| outcome.steps).max().unwrap_or(0);
            self.archive.offer(cell_of(&descriptors, &outcomes, own), record.mean(), Member { genome, record, steps });
        }
        let mean = records.iter().map(TrialTotals::mean).sum::<f64>() / records.len() as f64;
        Ok(GenerationScores { leader: self.best_first()[0].record, mean })
    }

    fn breed(&mut self, search_space: &SearchSpace, random: &mut Random) -> Genome {
        if self.archive.elites().is_empty() {
            return pioneer(search_space, random);
        }
        let mother = self.archive.pick(random).clone();
        let father = &random.pick(self.archive.elites()).candidate;
        offspring([&mother.genome, &father.genome], Stage { state: None, steps: mother.steps }, search_space, random)
    }

    fn best_first(&self) -> Vec<&Member> {
        let mut members: Vec<&Member> = self.archive.elites().iter().map(|elite| &elite.candidate).collect();
        members.sort_by(|a, b| b.record.mean().total_cmp(&a.record.mean()));
        members
    }

    /// The archive's scores. `task` is the one that it was trained on.
    pub fn elite_map(&self, task: &Task) -> EliteMap {
        let descriptors = self.settings.descriptors_for(task);
        let score = |elite: &Elite<Member>| {
            let mut rest = elite.cell;
            let mut cell = Vec::new();
            for descriptor in descriptors.iter().rev() {
                cell.insert(0, rest % descriptor.cells);
                rest /= descriptor.cells;
            }
            EliteScore { cell, score: elite.fitness, success_rate: elite.candidate.record.success_rate() }
        };
        EliteMap { elites: self.archive.elites().iter().map(score).collect(), descriptors }
    }

    /// The archive's controllers, in the order of [`Self::elite_map`].
    pub fn elites(&self, search_space: &SearchSpace) -> Vec<Controller> {
        self.archive.elites().iter().map(|elite| search_space.express(&elite.candidate.genome)).collect()
    }
}

/// The number of the cell for some trials' mean descriptors. The last descriptor counts fastest.
fn cell_of(descriptors: &[Descriptor], outcomes: &Outcomes, trials: std::ops::Range<usize>) -> u64 {
    let first_part = outcomes.parts_of(0).len() - descriptors.len();
    descriptors.iter().zip(first_part..).fold(0, |cell, (descriptor, part)| {
        let sum: f64 = trials.clone().map(|trial| f64::from(outcomes.parts_of(trial)[part])).sum();
        cell * descriptor.cells + bin(sum / trials.len() as f64, descriptor.range, descriptor.cells)
    })
}

impl Algorithm for MapElites {
    fn advance(
        runs: Vec<(&mut Self, RunContext)>,
        search_space: &SearchSpace,
        _: &Budget,
    ) -> Result<Vec<GenerationScores>, ValidationError> {
        one_run_at_a_time(runs, search_space, Self::generation)
    }

    /// An elite may owe its cell to lucky trials, so the best of them race again.
    fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        let mut finalists = self.population(search_space);
        finalists.truncate(FINALISTS);
        pick_champion(finalists, 4 * self.settings.trials, SizePenalty::default(), evaluator)
    }

    fn population(&self, search_space: &SearchSpace) -> Vec<Controller> {
        self.best_first().into_iter().map(|member| search_space.express(&member.genome)).collect()
    }
}
