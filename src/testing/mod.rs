//! Runs the `test` blocks of rule files.

mod cases;
mod check;
mod model;
mod runner;

pub(crate) use cases::{TestCase, TestFile};
