//! Analyses of a controller: explaining it, simplifying it, comparing it with blind baselines, and finding how
//! imperfect a robot it tolerates.
//! Nothing here touches a file or a terminal.

#![warn(missing_docs)]

pub mod baselines;
pub mod explain;
pub mod simplify;
pub mod survey;
mod table;
mod text;
pub mod tolerance;
mod traces;

pub use table::format_table;
