//! The maze paper's future work: one population of RBF nets and Q-learning agents, which pass rules to each other.
//!
//! Nets vary by mutation, and tables by learning for a few episodes in each generation. All are
//! ranked on the same trials. A child is of its mother's kind; a father of the other kind gives it rules.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::q_learning::{self, Learner};
use super::selection::pick_champion;
use super::tournament_ga;
use crate::budget::{Budget, Tally};
use crate::evaluator::{Evaluator, TrialTotals};
use crate::racing::SizePenalty;
use crate::search_space::{Genome, SearchSpace, SpaceKind, blank_table};
use glassbot_controllers::levels::combination;
use glassbot_controllers::net::{Architecture, NetInput, Topology};
use glassbot_controllers::{Controller, QTable, respond};
use glassbot_simulation::task::Robot;
use glassbot_simulation::validation::{ValidationError, require, within};
use glassbot_simulation::{Random, Trials, World};
use serde::{Deserialize, Serialize};

/// The settings of the hybrid of evolution and Q-learning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// How many of the population are Q-learning agents. The rest are nets.
    pub tables: usize,
    /// The chance that a child's father is drawn from the whole population, and not from its mother's kind.
    pub exchange: f64,
    /// The size of the whole population, its selection, and the variation of nets.
    pub evolution: tournament_ga::Settings,
    /// Its `episodes` are what each table learns from in a generation.
    pub learning: q_learning::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        let learning = q_learning::Settings { episodes: 2, rise_episodes: Some(100), ..Default::default() };
        Self { tables: 16, exchange: 0.5, evolution: Default::default(), learning }
    }
}

impl Settings {
    pub(super) fn check(&self, search_space: &SearchSpace, robot: &Robot) -> Result<(), ValidationError> {
        let reads_levels = |design: &Architecture| {
            matches!((&design.shape, &design.inputs[0]), (Topology::Rbf { .. }, NetInput::Levelled(_)))
        };
        let suits = matches!(&search_space.kind, SpaceKind::Net(net) if reads_levels(&net.design) && !net.design.output.speeds.is_empty());
        require(
            suits,
            "kind",
            "the hybrid needs a controller of kind \"rbf\", with inputs = \"levels\" and round = true",
        )?;
        let values = blank_table(robot).map_err(|fault| ValidationError::new("kind", fault))?.values.len();
        self.evolution.check().map_err(|fault| fault.under("evolution"))?;
        self.learning.check().map_err(|fault| fault.under("learning"))?;
        within("tables", self.tables, 1..=(self.evolution.population - 1).min(10 * QTable::MAX_VALUES / values))?;
        within("exchange", self.exchange, 0.0..=1.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Agent {
    Net(Genome),
    Table(Box<Learner>),
}

impl Agent {
    fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    fn express(&self, search_space: &SearchSpace) -> Controller {
        match self {
            Self::Net(genome) => search_space.express(genome),
            Self::Table(learner) => Controller::QTable(learner.table.clone()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hybrid {
    settings: Settings,
    /// Best first.
    agents: Vec<Agent>,
}

impl Hybrid {
    pub fn new(settings: Settings) -> Self {
        Self { settings, agents: Vec::new() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let Settings { tables, ref evolution, ref learning, .. } = self.settings;
        let mut agents: Vec<Agent> = if self.agents.is_empty() {
            let learner =
                Agent::Table(Box::new(Learner::new(learning.clone(), blank_table(&evaluator.world.task.robot)?)));
            search_space
                .founders(evolution.population - tables, random)
                .into_iter()
                .map(Agent::Net)
                .chain(vec![learner; tables])
                .collect()
        } else {
            [false, true]
                .into_iter()
                .flat_map(|of_tables| self.next_of_kind(of_tables, search_space, evaluator.world, random))
                .collect()
        };
        learn(&mut agents, random, evaluator)?;

        // A table samples its actions, so even fixed starts need new trials to show what it does.
        let count = evaluator.every_trial(evolution.trials).map_or(evolution.trials, |all| all.end);
        let range = evaluator.fresh_trials(count);
        let candidates = agents.iter().map(|agent| agent.express(search_space)).collect::<Vec<_>>();
        let mut ranked: Vec<(TrialTotals, Agent)> =
            evaluator.evaluate(&candidates, range)?.into_iter().zip(agents).collect();
        ranked.sort_by(|(a, _), (b, _)| b.total.total_cmp(&a.total));
        let (leader, _) = ranked[0];
        let scores = GenerationScores {
            leader,
            mean: ranked.iter().map(|(record, _)| record.mean()).sum::<f64>() / ranked.len() as f64,
        };
        self.agents = ranked.into_iter().map(|(_, agent)| agent).collect();
        Ok(scores)
    }

    /// The next generation's tables or nets. Each kind keeps its count and its share of the elite, so that the faster
    /// learner cannot take over.
    fn next_of_kind(
        &self,
        of_tables: bool,
        search_space: &SearchSpace,
        world: &World,
        random: &mut Random,
    ) -> Vec<Agent> {
        let evolution = &self.settings.evolution;
        let same_kind: Vec<&Agent> = self.agents.iter().filter(|agent| agent.is_table() == of_tables).collect();
        let elite = (evolution.elite * same_kind.len()).div_ceil(evolution.population);
        let mut next: Vec<Agent> = same_kind[..elite].iter().map(|&agent| agent.clone()).collect();
        while next.len() < same_kind.len() {
            let mother = same_kind[evolution.winner(same_kind.len(), random)];
            let from_all = random.chance(self.settings.exchange);
            let father = if from_all {
                &self.agents[evolution.winner(self.agents.len(), random)]
            } else {
                same_kind[evolution.winner(same_kind.len(), random)]
            };
            let mut child = mother.clone();
            match (&mut child, father) {
                (Agent::Net(own), Agent::Net(other)) => *own = evolution.child(own, other, search_space, random),
                (Agent::Net(Genome::Reals(own)), Agent::Table(other)) => rule_into_net(own, &other.table, random),
                (Agent::Table(own), Agent::Net(_)) => {
                    rules_into_table(&mut own.table, &father.express(search_space), world, random)
                }
                (Agent::Table(own), Agent::Table(other)) => cross_tables(&mut own.table, &other.table, random),
                (Agent::Net(_), _) => unreachable!("a net's genome is real numbers"),
            }
            next.push(child);
        }
        next
    }
}

impl Algorithm for Hybrid {
    fn advance(
        runs: Vec<(&mut Self, RunContext)>,
        search_space: &SearchSpace,
        _: &Budget,
    ) -> Result<Vec<GenerationScores>, ValidationError> {
        one_run_at_a_time(runs, search_space, Self::generation)
    }

    fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        let best_of = |of_tables: bool| self.agents.iter().filter(move |agent| agent.is_table() == of_tables).take(2);
        pick_champion(
            best_of(false).chain(best_of(true)).map(|agent| agent.express(search_space)).collect(),
            8,
            SizePenalty::default(),
            evaluator,
        )
    }

    fn population(&self, search_space: &SearchSpace) -> Vec<Controller> {
        self.agents.iter().map(|agent| agent.express(search_space)).collect()
    }
}

/// Runs one generation of Q-learning episodes for each table.
fn learn(agents: &mut [Agent], random: &mut Random, evaluator: &mut Evaluator) -> Result<(), ValidationError> {
    let mut tallies = vec![Tally::default(); agents.len()];
    let mut learners = Vec::new();
    for (agent, tally) in agents.iter_mut().zip(&mut tallies) {
        if let Agent::Table(learner) = agent {
            // A seed each, or copies of one table would all learn the same.
            learners.push((
                &mut **learner,
                Evaluator {
                    world: evaluator.world,
                    trials: Trials { seed: random.bits(), ..evaluator.trials.clone() },
                    tally,
                },
            ));
        }
    }
    q_learning::learn_side_by_side(evaluator.world, &Budget::default(), learners)?;
    // One lucky episode is not a success on the task's trials.
    for tally in tallies {
        evaluator.tally.add(&Tally { first_success: None, ..tally });
    }
    Ok(())
}

/// One of the table's rules, for a state that it has met, becomes one of the net's units.
pub fn rule_into_net(parameters: &mut [f32], table: &QTable, random: &mut Random) {
    let top_speed = table.speeds.iter().fold(0.0, |top: f32, speed| top.max(speed.abs()));
    let met: Vec<usize> = (0..table.state_count()).filter(|&state| table.visits[state] > 0).collect();
    let first = *random.pick(&met);
    let second = *random.pick(&met);
    let state = if table.visits[first] >= table.visits[second] { first } else { second };
    let centre = combination(&table.inputs, state)
        .into_iter()
        .zip(&table.inputs)
        .map(|(level, input)| f32::from(level) / f32::from(input.top_level()));
    // About one level wide, so that the unit is active in this state and few others.
    let width = 1.0 / f32::from(table.inputs[0].top_level());
    let unit: Vec<f32> = centre
        .chain([width])
        .chain(table.commands(table.best_action(state)).map(|command| command / top_speed))
        .collect();
    let place = random.below(parameters.len() / unit.len()) * unit.len();
    parameters[place..place + unit.len()].copy_from_slice(&unit);
}

/// In about half the states, what the net would do becomes the table's best action.
pub fn rules_into_table(table: &mut QTable, net: &Controller, world: &World, random: &mut Random) {
    let states: Vec<usize> = (0..table.state_count()).filter(|_| random.chance(0.5)).collect();
    let readings = |&state: &usize| {
        vec![
            combination(&table.inputs, state)
                .iter()
                .zip(&table.inputs)
                .map(|(&level, input)| input.reading_in(level))
                .collect(),
        ]
    };
    let answers = respond(world, net, &states.iter().map(readings).collect::<Vec<_>>());
    for (state, answer) in states.into_iter().zip(answers) {
        let count = table.action_count();
        let best = table.values_of(state)[table.best_action(state)];
        let action = (0..count)
            .find(|&action| table.commands(action) == answer[0])
            .expect("the net rounds to the table's speeds");
        // Far enough ahead to be taken nine times in ten, until learning says otherwise.
        table.values[state * count + action] = best + libm::logf(9.0 * count as f32) / table.ln_k;
    }
}

/// Uniform crossover: each state that the father has visited takes his values with probability 0.5.
fn cross_tables(table: &mut QTable, father: &QTable, random: &mut Random) {
    let count = table.action_count();
    for state in (0..father.state_count()).filter(|&state| father.visits[state] > 0 && random.chance(0.5)) {
        table.values[state * count..][..count].copy_from_slice(father.values_of(state));
        table.visits[state] = father.visits[state];
    }
}
