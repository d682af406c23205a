//! Perft's "divide": the count below each first move, which shows where two sets of rules disagree.

use serde::Serialize;

use super::perft::perft_from;
use crate::flat::StateCache;
use crate::game::{GameState, MachineState, Moves, Position};
use crate::source::Result;

pub(crate) struct DividedCounts {
    /// As [`Position::perft`] gives them.
    pub sequences: Vec<u64>,
    /// In the order of the legal moves. At depth 0 there are none.
    pub moves: Vec<MoveCount>,
}

/// How many sequences of the full depth begin with a move.
#[derive(Serialize)]
pub(crate) struct MoveCount {
    /// As `--moves` takes it.
    #[serde(rename = "move")]
    pub first_move: String,
    pub count: u64,
}

impl Position {
    pub(crate) fn perft_divided(&self, depth: usize) -> Result<DividedCounts> {
        self.check_perft_depth(depth)?;
        let compiled = StateCache::default().attempt(&self.referee, |state| {
            state.load(&self.machine)?;
            divide(state, depth)
        });
        if let Some(counts) = compiled {
            return Ok(counts);
        }
        let mut machine = self.machine.clone();
        divide(&mut MachineState::new(&self.referee, &mut machine), depth)
    }
}

fn divide<S: GameState>(state: &mut S, depth: usize) -> Result<DividedCounts> {
    let mut divided = DividedCounts { sequences: vec![0; depth + 1], moves: Vec::new() };
    divided.sequences[0] = 1;
    if depth == 0 {
        return Ok(divided);
    }
    let mut legal = Moves::default();
    state.list_moves(&mut legal)?;
    for chosen in legal.list {
        let first_move = state.write(&chosen);
        let counts = perft_from(state, Moves { list: vec![chosen], ..Moves::default() }, depth, None)?;
        for (total, count) in divided.sequences.iter_mut().zip(&counts).skip(1) {
            *total += count;
        }
        divided.moves.push(MoveCount { first_move, count: counts[depth] });
    }
    Ok(divided)
}
