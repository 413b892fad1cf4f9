//! Exported controllers, run by the programs that they are exported for.

mod agreement;
mod command;
mod enki;
mod python;
mod runners;
mod samples;
mod webots;
