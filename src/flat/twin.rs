//! Compiled code as a game's twin, for callers that need the position on the register machine: a game
//! with a history, a learner, or a policy that is not compiled.

use std::sync::atomic::Ordering;

use super::guesses::lock;
use super::state::declined;
use super::{Backend, Compiler, FlatState};
use crate::eval::Machine;
use crate::game::{GameState, GameTwin, Move, Moves, Referee};
use crate::source::Result;

/// The register machine takes about as long over this many steps as compiling does.
const STEPS_BEFORE_COMPILING: u64 = 100_000;
/// Compiled code never looks at a machine's `cancel`. If there is one, a call declines after this much
/// fuel or this many firings, and the register machine, which can be cancelled, takes over.
const MAX_UNINTERRUPTED_WORK: i64 = 100_000;

impl Compiler {
    /// Does a job on a copy of the machine's position. `None` if compiling would not yet pay, or the
    /// code declines.
    fn attempt<T>(
        &self,
        referee: &Referee,
        machine: &mut Machine,
        mut job: impl FnMut(&mut FlatState, &mut Machine) -> Result<T>,
    ) -> Option<T> {
        if self.backend == Backend::Tiered && !self.is_twin.load(Ordering::Relaxed) {
            if machine.steps < STEPS_BEFORE_COMPILING {
                return None;
            }
            self.is_twin.store(true, Ordering::Relaxed);
        }
        let mut cache = lock(&self.spare_states).pop().unwrap_or_default();
        let result = cache.attempt(referee, |state| {
            state.limit_calls(if machine.cancel.is_some() { MAX_UNINTERRUPTED_WORK } else { i64::MAX });
            state.load(machine)?;
            job(state, machine)
        });
        lock(&self.spare_states).push(cache);
        result
    }
}

impl GameTwin for Compiler {
    fn list_moves(&self, referee: &Referee, machine: &mut Machine, moves: &mut Moves) -> Result<bool> {
        let listed = self.attempt(referee, machine, |state, machine| {
            let mut codes: Moves<i64> = Moves::default();
            state.list_moves(&mut codes)?;
            let mut list = Vec::with_capacity(codes.list.len());
            for &code in &codes.list {
                let decoded = state.program.layout.moves.decode(code, &mut state.runtime.heap);
                list.push(decoded.import(&state.runtime.heap, &mut machine.heap)?);
            }
            Ok(Moves { list, is_chance: codes.is_chance, weights: codes.weights })
        });
        let Some(listed) = listed else { return Ok(false) };
        *moves = listed;
        Ok(true)
    }

    fn play(&self, referee: &Referee, machine: &mut Machine, chosen: &Move) -> Result<bool> {
        // Compiled code cannot follow scripted draws.
        if referee.calls_random && machine.script.is_some() {
            return Ok(false);
        }
        let played = self.attempt(referee, machine, |state, machine| {
            let code = state.encode_move(chosen, &machine.heap)?;
            state.play_and_settle(code)?;
            // A twin has no sink to print to.
            if !state.printed().is_empty() {
                return Err(declined());
            }
            state.store(machine)
        });
        Ok(played.is_some())
    }
}
