//! `glassbot._native`: arguments in, results out, with no logic of its own.
//!
//! Records cross as JSON and columns as NumPy arrays. The package in `python/glassbot` makes plain
//! objects of them, and `_native.pyi` there gives the type of everything here.

mod commands;
mod controller;
mod convert;
mod episodes;
mod scoring;
mod study;
mod task;
mod threads;

use pyo3::prelude::*;

/// With the system's allocator, `explain` takes half as long again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        commands::{check, explain, export, main, simplify, train},
        controller::Controller,
        episodes::Episodes,
        scoring::{draw_positions, evaluate, evaluate_batch},
        study::{Study, run_job},
        task::Task,
    };

    #[pymodule_export]
    const VERSION: &str = glassbot::files::VERSION;
}
