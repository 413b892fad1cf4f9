//! Finds the smallest machine that does a controller's job.

mod tabulate;

pub use tabulate::{exact_machine, tabulate};
