//! Racing: all run a few trials, and only the promising go on to more.

use crate::evaluator::{Evaluator, TrialTotals};
use glassbot_controllers::{Controller, Rule};
use glassbot_simulation::ValidationError;

/// A champion is chosen on trials from this number on, which nothing else uses.
const CHAMPION_TRIALS: u64 = 1 << 63;

/// A mean score, less a price for each rule of a machine.
#[derive(Clone, Copy, Default)]
pub struct Rating {
    pub rule_cost: f64,
}

/// How much there is to read, in rules. States, tests and go-tos count as parts of one.
fn size(controller: &Controller) -> f64 {
    let Controller::Machine(machine) = controller else { return 0.0 };
    let clauses = |rule: &Rule| {
        let bounds = rule
            .when
            .iter()
            .zip(&machine.inputs)
            .map(|(&[low, high], input)| usize::from(low > 0) + usize::from(high < input.top_level()));
        bounds.sum::<usize>() + usize::from(rule.after > 0) + usize::from(rule.go_to.is_some())
    };
    let clauses: usize = machine.rules().map(|(_, rule)| clauses(rule)).sum();
    0.5 * (machine.rule_count() + machine.states.len()) as f64 + 0.25 * clauses as f64
}

impl Rating {
    pub fn of(self, controller: &Controller, record: TrialTotals) -> f64 {
        record.mean() - self.rule_cost * size(controller)
    }
}

#[derive(Clone, Copy)]
pub struct Round {
    pub trials: u64,
    /// How many go on. Until the last round, the seeded go on besides.
    pub kept: usize,
}

pub struct Entrant<T> {
    pub controller: Controller,
    /// If it is not empty at the start, it covers the whole race, and the entrant does not run again.
    pub record: TrialTotals,
    pub is_seeded: bool,
    pub tag: T,
}

impl<T> Entrant<T> {
    pub fn new(controller: Controller, tag: T) -> Self {
        Self { controller, record: TrialTotals::default(), is_seeded: false, tag }
    }
}

/// The winners, best first, and the field's mean score in the first round. Ties go to the earlier entrant.
pub fn race<T>(
    field: Vec<Entrant<T>>,
    rounds: &[Round],
    mut next_trial: u64,
    rating: Rating,
    evaluator: &mut Evaluator,
) -> Result<(Vec<Entrant<T>>, f64), ValidationError> {
    let (mut settled, mut field): (Vec<_>, Vec<_>) = field.into_iter().partition(|entrant| entrant.record.trials > 0);
    let mut mean = None;
    for (index, round) in rounds.iter().enumerate() {
        if round.trials > 0 {
            let (controllers, rest): (Vec<_>, Vec<_>) = field
                .into_iter()
                .map(|entrant| (entrant.controller, (entrant.record, entrant.is_seeded, entrant.tag)))
                .unzip();
            let records = evaluator.run(&controllers, next_trial..next_trial + round.trials)?;
            let with_record = |((controller, (mut record, is_seeded, tag)), more): (
                (Controller, (TrialTotals, bool, T)),
                TrialTotals,
            )| {
                record.add(more);
                Entrant { controller, record, is_seeded, tag }
            };
            field = controllers.into_iter().zip(rest).zip(records).map(with_record).collect();
            next_trial += round.trials;
        }
        mean.get_or_insert_with(|| field.iter().map(|entrant| entrant.record.mean()).sum::<f64>() / field.len() as f64);
        let is_last = index + 1 == rounds.len();
        if is_last {
            field.append(&mut settled);
        }
        let mut rated: Vec<_> =
            field.into_iter().map(|entrant| (rating.of(&entrant.controller, entrant.record), entrant)).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        field = rated.into_iter().map(|(_, entrant)| entrant).collect();

        // Equal totals mean equal behaviour, and one of those is enough.
        let mut totals: Vec<f64> = Vec::new();
        field.retain(|entrant| {
            let is_kept = totals.len() < round.kept && !totals.contains(&entrant.record.total);
            totals.extend((is_kept && (is_last || !entrant.is_seeded)).then_some(entrant.record.total));
            is_kept || (entrant.is_seeded && !is_last)
        });
    }
    if field.iter().any(|entrant| entrant.record.successes == entrant.record.trials) {
        evaluator.tally.note_success();
    }
    Ok((field, mean.unwrap_or_default()))
}

/// The best of the finalists on trials of their own, with its record there. The first round has `trials` trials.
pub fn pick_champion(
    finalists: Vec<Controller>,
    trials: u64,
    rating: Rating,
    evaluator: &mut Evaluator,
) -> Result<(Controller, TrialTotals), ValidationError> {
    let (rounds, first_trial) = match evaluator
        .every_trial(trials.max(64))
        .filter(|_| !finalists.iter().any(|finalist| finalist.batch().is_random()))
    {
        Some(all) => (vec![Round { trials: all.end, kept: 1 }], 0),
        None => (
            vec![
                Round { trials, kept: 6 },
                Round { trials: 3 * trials, kept: 3 },
                Round { trials: 6 * trials, kept: 1 },
            ],
            CHAMPION_TRIALS,
        ),
    };
    let field = finalists.into_iter().map(|controller| Entrant::new(controller, ())).collect();
    let winner = race(field, &rounds, first_trial, rating, evaluator)?.0.swap_remove(0);
    Ok((winner.controller, winner.record))
}
