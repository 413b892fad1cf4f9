//! Tests of the whole product. They are modules of one program, so that they link once.

mod bad_input;
mod check;
mod check_cases;
mod common;
mod controllers;
mod docs;
mod explain;
mod export;
mod frevo;
mod fuzz;
mod going_nowhere;
mod import;
mod kheperax;
mod overwriting;
mod papers;
mod pinned_bits;
mod report;
mod run_folders;
mod same_bits;
mod sensors;
mod simplify;
mod stored_formats;
mod study;
mod subjects;
mod task_files;
mod trainers;
