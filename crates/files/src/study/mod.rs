//! Study files, a study's folder, and its results as tables and as a page.
//!
//! [`load`] reads a study, and [`StudyFolder::run`] does the rest. To run it elsewhere, take the
//! folder's [`StudyFolder::pending`] jobs, [`StudyFolder::store`] what each gives, and
//! [`StudyFolder::assemble`] the results.

mod figures;
mod file;
mod folder;
mod markup;
mod outcome;
mod overrides;
mod tables;

pub use file::{Changes, load};
pub use folder::{MANIFEST, StoredStudy, StudyFolder};
pub use outcome::StudyOutcome;
