//! The folders that commands keep their work in: a run's, a check's and a study's.

pub mod check;
pub mod checkpoint;
pub mod edited_rules;
pub mod elites;
pub mod layout;
pub mod numbered;
pub mod page;
pub mod run;
pub mod run_result;
pub mod study;
