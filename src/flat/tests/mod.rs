//! Compiled runs are compared with runs on the register machine.
//!
//! `GATTA_SCALE=10 cargo test --lib flat` tries ten times as many generated programs.

mod examples;
mod generated;
mod generator;
mod transcript;

use super::guesses::lock;
use super::{Compiler, FlatState};
use crate::game::Referee;

/// What was asked of compiled code: each perft, game, decision or move is one job.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Jobs {
    done: u64,
    /// How many of the jobs that were done used machine code.
    with_machine_code: u64,
    /// How many of the jobs that were done read the dependency graph.
    with_graph: u64,
    declined: u64,
}

impl Jobs {
    fn of(referee: &Referee) -> Self {
        Compiler::of(referee).map_or(Self::default(), |compiler| *lock(&compiler.jobs))
    }
}

pub(super) fn count_job(referee: &Referee, state: &FlatState, is_done: bool) {
    let mut jobs = lock(&Compiler::of(referee).unwrap().jobs);
    jobs.done += u64::from(is_done);
    jobs.with_machine_code += u64::from(is_done && state.has_machine_code());
    jobs.with_graph += u64::from(is_done && state.graph.is_some());
    jobs.declined += u64::from(!is_done);
}
