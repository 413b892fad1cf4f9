//! Statistics for comparing runs and for quoting rates. A sample has at least one value, and no NaN.

#![warn(missing_docs)]

mod binomial;
mod bootstrap;
mod descriptive;
mod printing;
mod ranks;

pub use binomial::{rate_interval, rate_upper_bound, sign_test};
pub use bootstrap::{Estimate, bootstrap};
pub use descriptive::{mean, median, quantile};
pub use printing::{percent, rounded, shortened};
pub use ranks::{RankTest, holm, mann_whitney};
