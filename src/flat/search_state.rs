//! Compiled code as a [`SearchState`].

use super::FlatState;
use super::code::RoutineId;
use super::layout::address;
use super::run::Server;
use super::state::declined;
use crate::compile::SearchFunction;
use crate::game::{GameState, Moves, SearchState};
use crate::source::Result;
use crate::value::Word;

impl FlatState {
    /// Gets ready to call one of the search's functions, and returns its routine.
    #[inline(always)]
    fn prepare(&mut self, option: SearchFunction) -> Result<RoutineId> {
        if self.reads_moves {
            self.show_moves()?;
        }
        self.update_graph();
        self.search[option as usize].ok_or_else(declined)
    }

    #[inline(always)]
    fn call_for_score(&mut self, routine: RoutineId, arg: i64) -> Result<f64> {
        Ok(f64::from_bits(self.call(routine, arg)? as u64))
    }
}

impl SearchState for FlatState {
    #[inline(always)]
    fn play_ahead(
        &mut self,
        chosen: &i64,
        _: bool,
        sample: u32,
        next: Option<&mut Moves<i64>>,
    ) -> Result<()> {
        if self.program.calls_random {
            let mut server = Server { program: &self.program, runtime: &mut self.runtime };
            server.reseed(*chosen, Word::index(0), &self.memory).map_err(|reason| self.decline(reason))?;
            self.runtime.random.stratify(sample, self.samples);
        }
        self.play(chosen, next)
    }

    fn pass(&mut self, next: Option<&mut Moves<i64>>) -> Result<()> {
        self.set_turn((self.turn() + 1) % self.seats());
        next.map_or(Ok(()), |moves| self.list_moves(moves))
    }

    #[inline(always)]
    fn evaluate(&mut self, seat: usize) -> Result<f64> {
        let routine = self.prepare(SearchFunction::Evaluate)?;
        self.call_for_score(routine, seat as i64)
    }

    #[inline(always)]
    fn score_move(&mut self, option: SearchFunction, listed: &i64, depth: i32, rank: usize) -> Result<f64> {
        let routine = self.prepare(option)?;
        self.memory[address::ARGUMENTS as usize..][..2].copy_from_slice(&[depth.into(), rank as i64]);
        self.call_for_score(routine, *listed)
    }

    #[inline]
    fn score_depth(&mut self, option: SearchFunction, depth: i32) -> Result<f64> {
        let routine = self.prepare(option)?;
        self.call_for_score(routine, depth.into())
    }

    #[inline]
    fn select_moves(&mut self, option: SearchFunction, depth: i32, moves: &mut Vec<i64>) -> Result<()> {
        let routine = self.prepare(option)?;
        let count = self.call(routine, depth.into())? as usize;
        moves.extend_from_slice(&self.memory[address::SELECTED as usize..][..count]);
        Ok(())
    }

    fn first_measure(&mut self) -> Result<f64> {
        self.measure(0)
    }
}
