//! CMA-ES (covariance matrix adaptation evolution strategy) for nets, with the default constants of Hansen's
//! tutorial, and restarts that double the population (IPOP).
//!
//! It samples through a Cholesky factor of the covariance, which needs no eigenvectors.

use super::algorithm::{Algorithm, GenerationScores, RunContext, one_run_at_a_time};
use super::population::check_sizes;
use super::selection::pick_champion;
use crate::budget::Budget;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::racing::SizePenalty;
use crate::search_space::{Genome, NetSpace, SearchSpace, SpaceKind};
use glassbot_controllers::Controller;
use glassbot_simulation::Random;
use glassbot_simulation::validation::{ValidationError, require, within};
use serde::{Deserialize, Serialize};

const MAX_PARAMETERS: usize = 1000;
const MAX_DOUBLINGS: usize = 4;
const MAX_KEPT: usize = 16;

/// The settings of CMA-ES.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// Candidates in each generation of the first search. Each restart doubles it.
    pub population: usize,
    /// Trials for each candidate in each generation.
    pub trials: u64,
    /// The first standard deviation of each parameter.
    pub step_size: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { population: 48, trials: 32, step_size: 0.7 }
    }
}

impl Settings {
    pub(super) fn check(&self, search_space: &SearchSpace) -> Result<(), ValidationError> {
        let suits = matches!(&search_space.kind, SpaceKind::Net(net) if net.ranges.len() <= MAX_PARAMETERS);
        require(suits, "kind", format_args!("CMA-ES trains nets of up to {MAX_PARAMETERS} parameters"))?;
        within("population", self.population, 4..=5000)?;
        check_sizes(self.population << MAX_DOUBLINGS, self.trials)?;
        within("step_size", self.step_size, 1e-6..=1000.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CmaEs {
    settings: Settings,
    search: Option<SearchDistribution>,
    restarts: usize,
    /// The score and parameters of each finished search's best mean and last leader, best first.
    kept: Vec<(f64, Vec<f32>)>,
    /// The best candidate of the last generation.
    leader: Vec<f32>,
}

/// The multivariate normal search distribution, and its evolution paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SearchDistribution {
    mean: Vec<f64>,
    sigma: f64,
    /// Lower triangles, row by row.
    covariance: Vec<Vec<f64>>,
    factor: Vec<Vec<f64>>,
    sigma_path: Vec<f64>,
    covariance_path: Vec<f64>,
    generations: u32,
    /// The population's mean score, smoothed over generations.
    level: f64,
    /// The highest smoothed score, with the distribution's mean and the generation at that time.
    best: Option<(f64, Vec<f32>, u32)>,
}

fn to_parameters(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value.clamp(-1e6, 1e6) as f32).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn net(search_space: &SearchSpace) -> &NetSpace {
    if let SpaceKind::Net(net) = &search_space.kind { net } else { unreachable!("`check` admits only nets") }
}

impl CmaEs {
    pub fn new(settings: Settings) -> Self {
        Self { settings, search: None, restarts: 0, kept: Vec::new(), leader: Vec::new() }
    }

    fn generation(
        &mut self,
        search_space: &SearchSpace,
        random: &mut Random,
        evaluator: &mut Evaluator,
    ) -> Result<GenerationScores, ValidationError> {
        let search = self.search.get_or_insert_with(|| match &search_space.ancestor {
            Some(Genome::Reals(parameters)) if self.restarts == 0 => {
                SearchDistribution::new(parameters, self.settings.step_size)
            }
            _ => SearchDistribution::new(&net(search_space).random(random), self.settings.step_size),
        });
        let count = self.settings.population << self.restarts.min(MAX_DOUBLINGS);
        let draws: Vec<Vec<f64>> = (0..count).map(|_| search.mean.iter().map(|_| random.normal()).collect()).collect();
        let steps: Vec<Vec<f64>> =
            draws.iter().map(|draw| search.factor.iter().map(|row| dot(row, draw)).collect()).collect();
        let point = |step: &Vec<f64>| {
            to_parameters(
                &search.mean.iter().zip(step).map(|(mean, step)| mean + search.sigma * step).collect::<Vec<_>>(),
            )
        };
        let candidates: Vec<Controller> = steps.iter().map(|step| net(search_space).express(&point(step))).collect();
        let range = evaluator.next_trials(self.settings.trials);
        let records = evaluator.evaluate(&candidates, range)?;

        let mut ranks: Vec<usize> = (0..count).collect();
        ranks.sort_by(|&a, &b| records[b].total.total_cmp(&records[a].total));
        let scores = GenerationScores {
            leader: records[ranks[0]],
            mean: records.iter().map(TrialTotals::mean).sum::<f64>() / count as f64,
        };
        self.leader = point(&steps[ranks[0]]);
        search.update(
            &ranks[..count / 2].iter().map(|&index| (&draws[index][..], &steps[index][..])).collect::<Vec<_>>(),
        );
        if search.has_stalled(scores.mean, count) {
            self.kept.extend(search.best.take().map(|(level, mean, _)| (level, mean)));
            self.kept.push((scores.mean, self.leader.clone()));
            self.kept.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            self.kept.truncate(MAX_KEPT);
            self.search = None;
            self.restarts += 1;
        }
        Ok(scores)
    }
}

impl Algorithm for CmaEs {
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
        let current = self.search.iter().flat_map(|search| {
            search.best.iter().map(|(_, mean, _)| mean.clone()).chain([to_parameters(&search.mean)])
        });
        let points =
            current.chain(self.kept.iter().map(|(_, parameters)| parameters.clone())).chain([self.leader.clone()]);
        let finalists = points
            .map(Genome::Reals)
            .chain(search_space.ancestor.clone())
            .map(|genome| search_space.express(&genome))
            .collect();
        pick_champion(finalists, 4 * self.settings.trials, SizePenalty::default(), evaluator)
    }
}

impl SearchDistribution {
    fn new(start: &[f32], sigma: f64) -> Self {
        let identity: Vec<Vec<f64>> =
            (0..start.len()).map(|row| (0..=row).map(|column| f64::from(row == column)).collect()).collect();
        Self {
            mean: start.iter().map(|&value| value.into()).collect(),
            sigma,
            covariance: identity.clone(),
            factor: identity,
            sigma_path: vec![0.0; start.len()],
            covariance_path: vec![0.0; start.len()],
            generations: 0,
            level: 0.0,
            best: None,
        }
    }

    /// `parents` are the better half, best first: each one's standard normal draw, and that draw times the factor.
    fn update(&mut self, parents: &[(&[f64], &[f64])]) {
        let n = self.mean.len() as f64;
        let mut weights: Vec<f64> =
            (1..=parents.len()).map(|rank| libm::log((parents.len() as f64 + 0.5) / rank as f64)).collect();
        let total: f64 = weights.iter().sum();
        for weight in &mut weights {
            *weight /= total;
        }
        // The variance effective selection mass, and the learning rates that follow from it.
        let mu_eff = 1.0 / dot(&weights, &weights);
        let sigma_rate = (mu_eff + 2.0) / (n + mu_eff + 5.0);
        let damping = 1.0 + sigma_rate + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0);
        let path_rate = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        let rank_one = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let rank_mu = (2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0) * (n + 2.0) + mu_eff)).min(1.0 - rank_one);
        let expected_length = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));

        let follow = |path: &mut f64, rate: f64, step: f64| {
            *path = (1.0 - rate) * *path + (rate * (2.0 - rate) * mu_eff).sqrt() * step
        };
        for (index, path) in self.sigma_path.iter_mut().enumerate() {
            follow(
                path,
                sigma_rate,
                parents.iter().zip(&weights).map(|((draw, _), weight)| weight * draw[index]).sum(),
            );
        }
        let length = dot(&self.sigma_path, &self.sigma_path).sqrt() / expected_length;
        // The tutorial's h_sigma: the covariance path is not updated while the step size is growing fast.
        let is_steady = length < 1.4 + 2.0 / (n + 1.0);
        for index in 0..self.mean.len() {
            let step: f64 = parents.iter().zip(&weights).map(|((_, step), weight)| weight * step[index]).sum();
            self.mean[index] += self.sigma * step;
            follow(&mut self.covariance_path[index], path_rate, if is_steady { step } else { 0.0 });
        }
        // The rank-one and rank-mu updates.
        for (index, row) in self.covariance.iter_mut().enumerate() {
            let own = rank_one * self.covariance_path[index];
            for (cell, other) in row.iter_mut().zip(&self.covariance_path) {
                *cell = (1.0 - rank_one - rank_mu) * *cell + own * other;
            }
            for ((_, step), weight) in parents.iter().zip(&weights) {
                let own = rank_mu * weight * step[index];
                for (cell, other) in row.iter_mut().zip(*step) {
                    *cell += own * other;
                }
            }
        }
        self.sigma = (self.sigma * libm::exp(sigma_rate / damping * (length - 1.0))).min(1e6);
        self.generations += 1;
        // The covariance changes slowly when there are many parameters, and factoring it costs n^3.
        if self.generations.is_multiple_of((0.1 / (rank_one + rank_mu) / n.sqrt()) as u32 + 1) {
            self.update_factor();
        }
    }

    /// Recomputes the Cholesky factor of the covariance.
    fn update_factor(&mut self) {
        for row in 0..self.mean.len() {
            for column in 0..=row {
                let rest =
                    self.covariance[row][column] - dot(&self.factor[row][..column], &self.factor[column][..column]);
                self.factor[row][column] =
                    if row == column { rest.max(1e-20).sqrt() } else { rest / self.factor[column][column] };
            }
        }
    }

    /// Notes a generation's mean score, and says whether the search has stopped gaining.
    fn has_stalled(&mut self, score: f64, population: usize) -> bool {
        self.level += (score - self.level) / f64::from(self.generations.min(10));
        // A smoothed score creeps toward a plateau for ever, so a gain must be more than rounding.
        if self.best.as_ref().is_none_or(|(best, _, _)| self.level > best + 1e-4 * best.abs()) {
            self.best = Some((self.level, to_parameters(&self.mean), self.generations));
        }
        let idle = self.generations - self.best.as_ref().map_or(0, |&(_, _, generation)| generation);
        let widest =
            self.covariance.iter().enumerate().map(|(index, row)| row[index]).fold(0.0, f64::max).sqrt() * self.sigma;
        idle as usize > 100 + 30 * self.mean.len() / population || !(1e-6..1e4).contains(&widest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only a search that learns the covariance can do this: the axes differ a thousandfold, and are not the parameters'.
    #[test]
    fn a_skewed_ellipsoid_is_solved_in_the_usual_number_of_evaluations() {
        let cost = |point: &[f64]| {
            (0..10)
                .map(|axis| 1e6_f64.powf(axis as f64 / 9.0) * point[..=axis].iter().sum::<f64>().powi(2))
                .sum::<f64>()
        };
        let mut search = SearchDistribution::new(&[1.0; 10], 1.0);
        let mut random = Random::new(1, 0);
        for _ in 0..1000 {
            let mut sample = || {
                let draw: Vec<f64> = (0..10).map(|_| random.normal()).collect();
                let step: Vec<f64> = search.factor.iter().map(|row| dot(row, &draw)).collect();
                (
                    cost(
                        &search
                            .mean
                            .iter()
                            .zip(&step)
                            .map(|(mean, step)| mean + search.sigma * step)
                            .collect::<Vec<_>>(),
                    ),
                    draw,
                    step,
                )
            };
            let mut samples: Vec<_> = (0..10).map(|_| sample()).collect();
            samples.sort_by(|(a, _, _), (b, _, _)| a.total_cmp(b));
            search.update(&samples[..5].iter().map(|(_, draw, step)| (&draw[..], &step[..])).collect::<Vec<_>>());
        }
        assert!(cost(&search.mean) < 1e-10, "{}", cost(&search.mean));
    }
}
