//! Plots, pages and terminal text. Nothing here touches a file.

pub mod check;
mod contact;
mod drawing;
mod figures;
mod layouts;
pub mod pictures;
pub mod plot;
mod reading;
mod replay;
mod rule_list;
mod run;
mod shown;
pub mod study;
mod survey;
mod task_words;
pub mod text;

pub use check::CheckStatus;
pub use run::{RunReport, TrainingCosts};

/// The page's name in its folder.
pub const PAGE: &str = "report.html";
/// The folder beside the page that holds its figures as files.
pub const PLOTS: &str = "plots";

const VERSION: &str = env!("CARGO_PKG_VERSION");

type Result<T> = std::result::Result<T, glassbot_simulation::ValidationError>;
