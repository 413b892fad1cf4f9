//! A ranked population, which the genetic algorithms share.

use super::Standing;
use super::race::{Rating, pick_champion};
use crate::evaluator::{Evaluator, TrialTotals};
use crate::genome::{Genome, SearchSpace};
use glassbot_controllers::Controller;
use glassbot_simulation::validation::{ValidationError, require, within};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Member {
    pub genome: Genome,
    pub record: TrialTotals,
}

/// Best first. It is empty before the first generation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Population(pub Vec<Member>);

pub fn check_sizes(population: usize, trials: u64) -> Result<(), ValidationError> {
    within("population", population, 2..=100_000)?;
    within("trials", trials, 1..=1_000_000)?;
    require(
        population as u64 * trials <= 20_000_000,
        "trials",
        "population times trials is above the limit of 20 million",
    )
}

impl Population {
    /// Adds newcomers to the survivors, and ranks them all on the same trials.
    ///
    /// On fresh trials the survivors are scored again, or a lucky score would last for ever.
    pub fn admit(
        &mut self,
        newcomers: Vec<Genome>,
        trials: u64,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<Standing, ValidationError> {
        let settled = if evaluator.every_trial(trials).is_some() { self.0.len() } else { 0 };
        self.0.extend(newcomers.into_iter().map(|genome| Member { genome, record: TrialTotals::default() }));
        let candidates: Vec<Controller> =
            self.0[settled..].iter().map(|member| search_space.express(&member.genome)).collect();
        let range = evaluator.next_trials(trials);
        for (member, record) in self.0[settled..].iter_mut().zip(evaluator.ask(&candidates, range)?) {
            member.record = record;
        }
        self.0.sort_by(|a, b| b.record.total.total_cmp(&a.record.total));
        let mean = self.0.iter().map(|member| member.record.mean()).sum::<f64>() / self.0.len() as f64;
        Ok(Standing { leader: self.0[0].record, mean })
    }

    /// The leader of one generation is often just lucky, so unless scores are exact the best few race again.
    pub fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        const FINALISTS: usize = 12;
        let mut finalists = self.0.iter().take(FINALISTS).map(|member| search_space.express(&member.genome));
        let leader = self.0[0].record;
        if evaluator.every_trial(leader.trials).is_some() {
            return Ok((finalists.next().expect("there has been a generation"), leader));
        }
        pick_champion(finalists.collect(), 4 * leader.trials, Rating::default(), evaluator)
    }
}
