//! A ranked population, which the genetic algorithms share.

use super::algorithm::GenerationScores;
use super::selection::pick_champion;
use crate::evaluator::{Evaluator, TrialTotals};
use crate::racing::SizePenalty;
use crate::search_space::{Genome, SearchSpace};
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
#[serde(transparent)]
pub struct Population {
    pub members: Vec<Member>,
}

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
    ) -> Result<GenerationScores, ValidationError> {
        let already_scored = if evaluator.every_trial(trials).is_some() { self.members.len() } else { 0 };
        self.members.extend(newcomers.into_iter().map(|genome| Member { genome, record: TrialTotals::default() }));
        let candidates: Vec<Controller> =
            self.members[already_scored..].iter().map(|member| search_space.express(&member.genome)).collect();
        let range = evaluator.next_trials(trials);
        for (member, record) in self.members[already_scored..].iter_mut().zip(evaluator.evaluate(&candidates, range)?) {
            member.record = record;
        }
        self.members.sort_by(|a, b| b.record.total.total_cmp(&a.record.total));
        let mean = self.members.iter().map(|member| member.record.mean()).sum::<f64>() / self.members.len() as f64;
        Ok(GenerationScores { leader: self.members[0].record, mean })
    }

    /// The members' controllers, best first.
    pub fn controllers(&self, search_space: &SearchSpace) -> Vec<Controller> {
        self.members.iter().map(|member| search_space.express(&member.genome)).collect()
    }

    /// The best member. One generation's ranking is noisy, so unless scores are exact the best few race again.
    pub fn champion(
        &self,
        search_space: &SearchSpace,
        evaluator: &mut Evaluator,
    ) -> Result<(Controller, TrialTotals), ValidationError> {
        const FINALISTS: usize = 12;
        let mut finalists = self.members.iter().take(FINALISTS).map(|member| search_space.express(&member.genome));
        let leader = self.members[0].record;
        if evaluator.every_trial(leader.trials).is_some() {
            return Ok((finalists.next().expect("there has been a generation"), leader));
        }
        pick_champion(finalists.collect(), 4 * leader.trials, SizePenalty::default(), evaluator)
    }
}
