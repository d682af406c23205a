//! The lazy matcher against its oracle, the naive one, on seeded random rules.
//!
//! `GATTA_SCALE=10 cargo test --test suite matchers` tries ten times as many.

mod actions;
mod aggregates;
mod conditions;
mod cost;
mod games;
pub mod generator;
mod growth;
mod modules;
mod programs;
mod resuming;
mod transcript;
