//! glassbot's own file formats, as text in and text out: tasks, presets, controllers, studies and CSV tables.
//! Nothing here opens a file. Where one text names another, the caller's [`Files`] gives it.

#![warn(missing_docs)]

pub mod controller;
pub mod csv_table;
pub mod document;
mod error;
pub mod experiment;
mod origins;
pub mod presets;
mod source;
pub mod starts;
pub mod study;
pub mod toml_writer;
pub mod trial_tables;

pub use error::{Advice, InputError, OptionSpelling, Place, Result};
pub use origins::Origins;
pub use source::{Files, NoFiles, Source};

/// The version of every stored format. A file carries it as `format`, and all earlier ones are read too.
pub const FORMAT: u32 = 2;
