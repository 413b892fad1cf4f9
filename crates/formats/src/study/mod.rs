//! Reads a study file, and checks every variant before anything runs. docs/studies.md describes each key.

mod overrides;

use crate::document::{self, typed};
use crate::experiment::{self, Layers};
use crate::{Files, InputError, Origins, Place, Result, Source, presets};
use glassbot_experiments::CompiledExperiment;
use glassbot_experiments::study::{self, Axis, FigurePlan, Listing, Study, StudyClaim, StudyDesign, Variant, scaled};
use glassbot_simulation::task::{Robot, Score};
use glassbot_simulation::validation::{ValidationError, at_most, check_name, require, within};
use glassbot_simulation::{Task, World};
use glassbot_statistics::shortened;
use glassbot_training::Budget;
use indexmap::{IndexMap, IndexSet};
use overrides::{StudyOverride, combinations, flatten, in_order};
use serde::Deserialize;
use std::path::Path;
use toml::{Table, Value};

const DEFAULT_SEEDS: u64 = 30;
const MAX_VARIANTS: usize = 1000;
const MAX_RUNS: u64 = 100_000;
const MAX_TESTS: usize = 100;

/// What a caller may change without editing the file.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    /// Each variant gets this many seeds, counted from its first.
    pub seeds: Option<u64>,
    /// `key=value` overrides of every variant's task, applied last.
    pub settings: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct StudyFile {
    name: Option<String>,
    about: String,
    task: Option<String>,
    set: Table,
    grid: Table,
    seeds: Option<Seeds>,
    first_seed: Option<u64>,
    budget: Option<Table>,
    variants: Vec<VariantEntry>,
    tests: IndexMap<String, TestEntry>,
    traces: u64,
    measures: Option<Vec<String>>,
    level: Option<f64>,
    groups: Option<Vec<String>>,
    baseline: Option<String>,
    claims: Vec<StudyClaim>,
    figures: Vec<FigurePlan>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct VariantEntry {
    name: Option<String>,
    task: Option<String>,
    controller: Option<String>,
    set: Table,
    grid: Table,
    seeds: Option<Seeds>,
    first_seed: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct TestEntry {
    arena: Option<Value>,
    robot: Option<Value>,
    starts: Option<Value>,
    trials: Option<Value>,
    scale: Option<f64>,
    set: Table,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number of seeds, or a list of seeds")]
enum Seeds {
    Count(u64),
    List(Vec<u64>),
}

/// Reads a built-in study by its name, or a file by its path.
pub fn load(name: &str, changes: &Changes, files: &dyn Files) -> Result<Study> {
    within("", changes.seeds.unwrap_or(1), 1..=MAX_RUNS)
        .map_err(|fault| InputError::in_option("seeds", fault.message))?;
    let path = Path::new(name);
    let source = match presets::study(name) {
        Some(text) => Source::new(format_args!("preset {name}"), text),
        None => match presets::text(name) {
            Some(text) => Source::new(name, &text),
            None => files
                .text(path)
                .unwrap_or_else(|| Err(InputError::in_file(name, "cannot read it: there is no such file")))?,
        },
    };
    let table = document::parse(&source)?;
    let origins = Origins::of(source.clone());
    if ["arena", "base", "score"].iter().any(|key| table.contains_key(*key)) && !table.contains_key("variants") {
        return Err(source.error("this looks like a task, and a study is needed here; a study names it as `task`"));
    }
    let file = typed("", table.into()).map_err(|fault| origins.locate(fault))?;
    let reader = StudyReader { file, origins, folder: path.parent().unwrap_or(Path::new("")), changes, files };
    reader.study(&stem(name)).map_err(|error| reader.origins.locate(error))
}

fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into()
}

/// What a task's score is computed from.
fn formulas_of(task: &Task) -> Score {
    Score { reward: None, ..task.score.clone() }
}

/// See [`Listing::scored_like`].
fn scored_like(variant: &Variant, earlier: &[std::sync::Arc<Variant>]) -> IndexMap<String, usize> {
    let first_alike = |test: Option<&String>| {
        let formulas =
            |variant: &Variant| formulas_of(test.map_or(&variant.experiment.task, |test| &variant.tests[test]));
        let own = formulas(variant);
        earlier.iter().position(|other| formulas(other) == own).unwrap_or(earlier.len())
    };
    let of_tests = variant.tests.keys().map(|test| (format!("{test}.score"), first_alike(Some(test))));
    ["score", "fitness"].map(|measure| (measure.to_string(), first_alike(None))).into_iter().chain(of_tests).collect()
}

struct StudyReader<'a> {
    file: StudyFile,
    origins: Origins,
    /// Where the file's relative paths begin.
    folder: &'a Path,
    changes: &'a Changes,
    files: &'a dyn Files,
}

impl StudyReader<'_> {
    fn study(&self, default_name: &str) -> Result<Study> {
        let file = &self.file;
        let default_entry = [VariantEntry::default()];
        let entries = if file.variants.is_empty() { &default_entry[..] } else { &file.variants };
        let has_work = file.task.is_some() || file.grid.contains_key("task") || !file.variants.is_empty();
        require(has_work, "", "a study needs a `task`, or [[variants]] that each name one")?;
        at_most("tests", file.tests.len(), MAX_TESTS)?;
        within("traces", file.traces, 0..=1000)?;
        let mut listings = IndexMap::<String, Listing>::new();
        let mut variants = Vec::new();
        let mut runs = 0;
        for (index, entry) in entries.iter().enumerate() {
            let key = format!("variants.{index}");
            let grid = [flatten(&file.grid, "grid"), flatten(&entry.grid, &format!("{key}.grid"))].concat();
            let seeds = self.seeds(entry, &key)?;
            for choices in combinations(grid, MAX_VARIANTS)? {
                runs += seeds.len() as u64;
                at_most("variants", variants.len() + 1, MAX_VARIANTS)?;
                if runs > MAX_RUNS {
                    let message = format!("the study has more runs than the limit of {MAX_RUNS}");
                    let in_file = || ValidationError::new("seeds", &message).into();
                    return Err(self.changes.seeds.map_or_else(in_file, |_| InputError::in_option("seeds", &message)));
                }
                let variant = self.variant(entry, &key, &choices)?;
                let name = &variant.name;
                let grid = choices.iter().map(|choice| (choice.key.clone(), choice.value_text())).collect();
                let scored_like = scored_like(&variant, &variants);
                let earlier = listings
                    .insert(name.clone(), Listing { name: name.clone(), grid, seeds: seeds.clone(), scored_like });
                require(earlier.is_none(), &key, format_args!("two variants are called `{name}`; give each a `name`"))?;
                variants.push(std::sync::Arc::new(variant));
            }
        }

        let trained = variants.iter().filter(|variant| variant.source == study::ChampionSource::Trained);
        let budgets: Vec<Budget> = trained.map(|variant| variant.experiment.budget).collect();
        let is_shared = |budget: &Budget| *budget == budgets[0] && budget.generations.is_none();
        let mut design = StudyDesign {
            name: shortened(file.name.as_deref().unwrap_or(default_name), 200),
            about: file.about.clone(),
            variants: listings.into_values().collect(),
            has_equal_budgets: budgets.len() < 2 || budgets.iter().all(is_shared),
            has_equal_scores: true,
            measures: file.measures.clone().unwrap_or(vec!["score".into(), "success_rate".into()]),
            level: file.level.unwrap_or(0.05),
            groups: file.groups.clone().unwrap_or(vec!["*".into()]),
            baseline: file.baseline.clone(),
            claims: file.claims.clone(),
            figures: file.figures.clone(),
            axis: if budgets.iter().all(|budget| budget.evaluations.is_some()) {
                Axis::Evaluations
            } else {
                Axis::Steps
            },
        };
        let formulas = |&index: &usize| formulas_of(&variants[index].experiment.task);
        let is_alike = |group: Vec<usize>| group.windows(2).all(|pair| formulas(&pair[0]) == formulas(&pair[1]));
        design.has_equal_scores = design.groups.iter().all(|pattern| is_alike(design.matching(pattern)));
        let study = Study { design, variants };
        study.check()?;
        Ok(study)
    }

    fn seeds(&self, entry: &VariantEntry, key: &str) -> Result<Vec<u64>> {
        let key = if entry.seeds.is_some() { format!("{key}.seeds") } else { "seeds".into() };
        let first = entry.first_seed.or(self.file.first_seed);
        let (first, count) = match entry.seeds.as_ref().or(self.file.seeds.as_ref()) {
            Some(Seeds::List(seeds)) => {
                require(!seeds.is_empty(), &key, "name at least one seed")?;
                require(IndexSet::<&u64>::from_iter(seeds).len() == seeds.len(), &key, "a seed is listed twice")?;
                let has_own_first = entry.first_seed.is_some() || entry.seeds.is_none() && first.is_some();
                require(!has_own_first, &key, "a list of seeds does not go with `first_seed`")?;
                if self.changes.seeds.is_none() {
                    return Ok(seeds.clone());
                }
                (seeds[0], 1)
            }
            Some(Seeds::Count(count)) => (first.unwrap_or(1), *count),
            None => (first.unwrap_or(1), DEFAULT_SEEDS),
        };
        within(key, count, 1..=MAX_RUNS)?;
        Ok((first..=u64::MAX).take(self.changes.seeds.unwrap_or(count) as usize).collect())
    }

    fn variant(&self, entry: &VariantEntry, key: &str, choices: &[StudyOverride]) -> Result<Variant> {
        let in_grid = choices
            .iter()
            .find(|choice| choice.key == "task")
            .map(|choice| (choice.value_text(), choice.written_at.clone()));
        let own_task = entry.task.clone().map(|task| (task, format!("{key}.task")));
        let task = in_grid.or(own_task).or(self.file.task.clone().map(|task| (task, "task".into())));
        let (task, task_key) =
            &task.ok_or_else(|| ValidationError::new(key, "needs a `task`: a preset's name or an experiment file"))?;
        for (index, choice) in choices.iter().enumerate() {
            let set_later = self.changes.settings.iter().filter_map(|setting| Some(setting.split_once('=')?.0.trim()));
            let is_kept =
                set_later.chain(choices[..index].iter().map(|choice| &*choice.key)).all(|key| key != choice.key);
            require(
                is_kept,
                &choice.written_at,
                "a setting or another grid has this key too, so the names would mislead",
            )?;
        }
        // A variant of a grid over one task is named by the grid's values alone.
        let unnamed = entry.controller.as_ref().or(entry.task.as_ref()).or(choices.is_empty().then_some(task));
        let words = entry.name.clone().or(unnamed.map(|path| stem(path))).into_iter();
        let name =
            shortened(words.chain(choices.iter().map(StudyOverride::label)).collect::<Vec<_>>().join(" ").trim(), 200);
        require(!name.is_empty(), format_args!("{key}.name"), "must not be empty")?;

        let own = flatten(&entry.set, &format!("{key}.set"))
            .into_iter()
            .chain(choices.iter().filter(|choice| choice.key != "task").cloned());
        let mut overrides = [in_order(flatten(&self.file.set, "set")), in_order(own)].concat();
        if let Some(budget) = &self.file.budget {
            let rival = overrides.iter().find(|entry| entry.key.split('.').next() == Some("budget"));
            let message = "the study's [budget] holds for every variant; remove it to give each its own";
            rival.map_or(Ok(()), |rival| Err(ValidationError::new(&rival.written_at, message)))?;
            overrides.push(StudyOverride::new("budget", budget.clone(), "budget".into()));
        }
        let mut layers =
            Layers::read(task, self.folder, self.files).map_err(|error| self.locate_at_key(task_key, error))?;
        self.apply(&mut layers, overrides)?;
        self.changes.settings.iter().try_for_each(|setting| layers.set(setting, self.files))?;

        let build = || -> Result<Variant> {
            let (experiment, origins) = experiment::from_layers(layers.clone(), &stem(task), self.files)?;
            let source = match &entry.controller {
                Some(path) => {
                    World::new(experiment.task.clone()).map_err(|fault| origins.locate(fault))?;
                    let fixed = self.files.controller(&self.folder.join(path), &experiment.task);
                    let fixed = fixed.map_err(|error| self.locate_at_key(&format!("{key}.controller"), error))?;
                    study::ChampionSource::Fixed(fixed)
                }
                None => {
                    let message = "a study must give the same rows on any machine, so give it a [budget] of `evaluations` or `steps`";
                    let has_no_clock = require(experiment.budget.seconds.is_none(), "budget.seconds", message);
                    has_no_clock.map_err(|fault| origins.locate(fault))?;
                    CompiledExperiment::new(experiment.clone()).map_err(|fault| origins.locate(fault))?;
                    study::ChampionSource::Trained
                }
            };
            let robot = &experiment.task.robot;
            let test = |(name, test): (&String, _)| Ok((name.clone(), self.test(name, test, layers.clone(), robot)?));
            let tests = self.file.tests.iter().map(test).collect::<Result<_>>()?;
            Ok(Variant { name: name.clone(), experiment, source, tests, traces: self.file.traces })
        };
        build().map_err(|error| self.locate_override(error))
    }

    /// A variant's task, changed as one of the study's tests asks.
    fn test(&self, name: &str, test: &TestEntry, mut layers: Layers, trained_on: &Robot) -> Result<Task> {
        let key = format!("tests.{name}");
        check_name(&key, name)?;
        let shorthands = [
            ("arena", "", &test.arena),
            ("robot", "", &test.robot),
            ("starts", "test.", &test.starts),
            ("trials", "test.", &test.trials),
        ];
        let shorthands = shorthands.into_iter().filter_map(|(word, table, value)| {
            Some(StudyOverride::new(&format!("{table}{word}"), value.clone()?, format!("{key}.{word}")))
        });
        self.apply(&mut layers, in_order(shorthands.chain(flatten(&test.set, &format!("{key}.set")))))?;
        let (experiment, origins) = experiment::from_layers(layers, name, self.files)?;
        let mut task = World::new(experiment.task).map_err(|fault| origins.locate(fault))?.task;
        if let Some(factor) = test.scale {
            within(format_args!("{key}.scale"), factor, 0.01..=100.0)?;
            for arena in &mut task.arenas {
                *arena = scaled(arena, factor);
            }
            World::new(task.clone()).map_err(|fault| ValidationError::new(format_args!("{key}.scale"), fault))?;
        }
        let inputs = |robot: &Robot| {
            robot.controller_inputs().into_iter().map(|input| input.name).collect::<Vec<_>>().join(", ")
        };
        let wanted = inputs(trained_on);
        let given = inputs(&task.robot);
        require(wanted == given, key, format_args!("the champions read {wanted}, and this robot gives {given}"))?;
        Ok(task)
    }

    fn apply(&self, layers: &mut Layers, overrides: Vec<StudyOverride>) -> Result<()> {
        let set = |StudyOverride { key, value, written_at }| {
            layers.set_value(&key, Some(value), self.folder, Place::StudyKey(written_at), self.files)
        };
        overrides.into_iter().try_for_each(set).map_err(|error| self.locate_override(error))
    }

    /// Moves a fault of an override to the line where the study has it.
    fn locate_override(&self, error: InputError) -> InputError {
        let Place::StudyKey(key) = &error.place else { return error };
        InputError { place: self.origins.locate(ValidationError::new(key, "")).place, ..error }
    }

    /// A fault of a whole file, such as that it is missing, belongs to the key that names the file.
    fn locate_at_key(&self, key: &str, error: InputError) -> InputError {
        match error.place {
            Place::File { line: None, .. } => self.origins.locate(ValidationError::new(key, error)),
            _ => error,
        }
    }
}
