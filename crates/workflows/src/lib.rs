//! Work that takes many runs. Nothing here touches a file or a terminal.

pub mod batch;
pub mod episodes;
pub mod safe;
pub mod study;
