//! Tests of the whole product. They are modules of one program, so that they link once.

mod common;
mod export;
mod report;
mod study;
