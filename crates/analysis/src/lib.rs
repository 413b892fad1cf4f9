//! What can be said about a controller or a set of results. Nothing here touches a file or a terminal.

pub mod baselines;

pub mod explain;
pub mod simplify;
