//! Counts move sequences, which is the standard test of a game's rules.

use crate::eval::{Cancel, Fault, count_work};
use crate::flat::StateCache;
use crate::game::{GameState, MachineState, Moves, Position};
use crate::source::Result;

/// Progress is reported once in this many moves.
const PROGRESS_INTERVAL: u64 = 1 << 16;

impl Position {
    /// How many sequences of 0, 1, ... `depth` moves can be played from here. Chance's moves count.
    ///
    /// ```
    /// let game = gatta::Loader::new().game("tictactoe")?;
    /// assert_eq!(gatta::Position::new(&game)?.perft(3)?, [1, 9, 72, 504]);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn perft(&self, depth: usize) -> Result<Vec<u64>> {
        self.check_playable()?;
        self.check_perft_depth(depth)?;
        let cancel = self.machine.cancel.as_ref();
        let compiled = StateCache::default().attempt(&self.referee, |state| {
            state.load(&self.machine)?;
            perft(state, depth, cancel)
        });
        if let Some(counts) = compiled {
            return Ok(counts);
        }
        let mut machine = self.machine.clone();
        perft(&mut MachineState::new(&self.referee, &mut machine), depth, cancel)
    }

    pub(super) fn check_perft_depth(&self, depth: usize) -> Result<()> {
        let max_moves = self.machine.limits.moves;
        if depth > max_moves {
            return Err(Fault::limit(format!("a game has at most {max_moves} moves"), "moves").into());
        }
        Ok(())
    }
}

/// A position on the current line, and how many of its moves have been tried.
struct Level<Saved> {
    saved: Saved,
    tried: usize,
}

/// How many sequences of 0, 1, ... `depth` moves can be played. Unless it fails, the state is left as it was.
fn perft<S: GameState>(state: &mut S, depth: usize, cancel: Option<&Cancel>) -> Result<Vec<u64>> {
    if depth == 0 {
        return Ok(vec![1]);
    }
    let mut first_moves = Moves::default();
    state.list_moves(&mut first_moves)?;
    perft_from(state, first_moves, depth, cancel)
}

/// Like [`perft`], for the sequences that begin with one of `first_moves`. `depth` must be at least 1.
///
/// The search is depth first, on a stack of its own since a game may be very long. It uses bulk counting:
/// the last ply's moves are counted and not played.
pub(super) fn perft_from<S: GameState>(
    state: &mut S,
    first_moves: Moves<S::Move>,
    depth: usize,
    cancel: Option<&Cancel>,
) -> Result<Vec<u64>> {
    let mut counts: Vec<u64> = vec![0; depth + 1];
    counts[0] = 1;
    // The moves at each ply. A list outlives its level, so that its allocation is reused.
    let mut lists: Vec<Moves<S::Move>> = vec![first_moves];
    counts[1] = lists[0].list.len() as u64;
    if depth == 1 {
        return Ok(counts);
    }
    let mut line: Vec<Level<S::Saved>> = vec![Level { saved: state.save(), tried: 0 }];
    let mut unreported = 0;
    while let Some(Level { saved, tried }) = line.pop() {
        if let Some(cancel) = cancel {
            cancel.check()?;
        }
        let ply = line.len() + 1;
        if lists.len() == ply {
            lists.push(Moves::default());
        }
        let (above, below) = lists.split_at_mut(ply);
        let moves = &above[ply - 1].list;
        let next = &mut below[0];
        if tried > 0 {
            state.restore(&saved);
        }
        if ply + 1 == depth {
            unreported += moves.len() as u64;
            if unreported > PROGRESS_INTERVAL {
                count_work(std::mem::take(&mut unreported));
            }
            for chosen in moves {
                counts[depth] += state.count_moves(chosen, next)? as u64;
                state.restore(&saved);
            }
        } else if let Some(chosen) = moves.get(tried) {
            state.play(chosen, Some(next))?;
            counts[ply + 1] += next.list.len() as u64;
            line.push(Level { saved, tried: tried + 1 });
            line.push(Level { saved: state.save(), tried: 0 });
            continue;
        }
        state.release(saved);
    }
    Ok(counts)
}
