//! Everything that glassbot reads or writes. The crates below this one never touch a file.

pub mod check;
pub mod controller;
pub mod csv_table;
pub mod document;
pub mod drawing;
mod error;
pub mod evaluation;
pub mod experiment;
pub mod export;
pub mod import;
pub mod plot;
pub mod report;
pub mod run_folder;
pub mod study;
pub mod text;
pub mod toml_writer;

pub use controller::{LoadedController, SavedController};
pub use error::{Error, Place, Result};
pub use experiment::LoadedExperiment;

/// The version of every stored format. A file carries it as `format`.
pub const FORMAT: u32 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
