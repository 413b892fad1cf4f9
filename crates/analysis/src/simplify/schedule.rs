//! What each round of the search does, which depends on the kind of teacher.

/// One round of fitting, tuning and correcting.
#[derive(Clone, Copy)]
pub struct Round {
    pub fit: Fit,
    /// The weight of distance in its students' loss.
    pub of_distance: f32,
    /// The weight of a shortfall in its tuning.
    pub strictness: f64,
}

/// Where a round's students come from.
#[derive(Clone, Copy)]
pub enum Fit {
    /// They are fitted from nothing, at every size.
    Afresh,
    /// The last round's favourite is refined.
    FromFavourite,
}

/// The rounds of a search, and the settings that go with them.
pub struct Schedule {
    pub rounds: &'static [Round],
    /// The share of agreement that a rule must add to be chosen.
    pub rule_price: f64,
    /// A round ends at this share of its steps if its favourite keeps the teacher's measures. Fitting gains more agreement.
    pub least_tuning: f64,
    /// Whether fitting gives extra weight to the steps that led to a student's crash.
    pub stresses_crashes: bool,
}

const fn afresh(of_distance: f32, strictness: f64) -> Round {
    Round { fit: Fit::Afresh, of_distance, strictness }
}

const REFINING: Round = Round { fit: Fit::FromFavourite, of_distance: 0.2, strictness: 2.0 };

impl Schedule {
    /// For a teacher that reads levels or has a memory.
    pub const USUAL: Self = Self {
        rounds: &[afresh(0.8, 0.5), afresh(0.45, 0.5), afresh(0.8, 1.0), afresh(0.45, 1.0), afresh(0.6, 2.0)],
        rule_price: 0.005,
        least_tuning: 0.08,
        stresses_crashes: false,
    };

    /// For a teacher that is a smooth function of its present inputs. It takes many small rules to follow a curve. Their
    /// loss is nearly agreement alone, which neglects the rare turns that prevent a crash unless those are stressed.
    pub const SMOOTH: Self = Self {
        rounds: &[afresh(0.8, 0.5), afresh(0.45, 0.5), REFINING, REFINING, REFINING, REFINING, REFINING],
        rule_price: 0.003,
        least_tuning: 0.025,
        stresses_crashes: true,
    };
}
