//! Analyses of a controller: explaining it, simplifying it, and comparing it with blind baselines.
//! Nothing here touches a file or a terminal.

#![warn(missing_docs)]

pub mod baselines;
pub mod explain;
pub mod simplify;
pub mod survey;
mod table;
mod text;
mod traces;

pub use table::format_table;
