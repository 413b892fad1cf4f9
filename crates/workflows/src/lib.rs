//! Work that takes many runs. Nothing here touches a file or a terminal.

pub mod safe;
pub mod study;
