//! For an optimiser or a reinforcement learner that lives outside glassbot.

pub mod batch;
pub mod episodes;
