//! Robot controllers you can read.
//!
//! ```
//! use glassbot::LoadedExperiment;
//!
//! let loaded = LoadedExperiment::load("light-net", &["budget.generations=50".into()])?;
//! let trained = loaded.training()?.train(1)?;
//! println!("{:.0}% of fresh trials reach the light", 100.0 * trained.test.success_rate);
//! # assert!(trained.test.success_rate > 0.2);
//! # Ok::<(), glassbot::Error>(())
//! ```

pub mod cli;

pub use glassbot_analysis as analysis;
pub use glassbot_controllers as controllers;
pub use glassbot_files as files;
pub use glassbot_simulation as simulation;
pub use glassbot_training as training;
pub use glassbot_workflows as workflows;

pub use controllers::Controller;
pub use files::{Error, LoadedController, LoadedExperiment, Result, SavedController};
