//! The one game loop, which matches, rollouts and the learners share.

use super::{Ending, GameState, Moves};
use crate::eval::{Fault, Stream};
use crate::source::{Error, Result};
use crate::value::fast_mix;

/// A rollout that goes on for longer than this counts as drawn.
pub(crate) const MAX_ROLLOUT_PLIES: usize = 2_000;

/// What the player who is due does.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    /// Plays the legal move at this index.
    Move(usize),
    Resign,
    /// The game is abandoned, and has no result.
    Abandon,
}

/// Decides for every seat. It is asked only when a player is due, and leaves the position as it is.
pub(crate) trait Picker<S: GameState> {
    fn pick(&mut self, state: &mut S, moves: &Moves<S::Move>) -> Result<Pick>;
}

impl<S: GameState, F: FnMut(&mut S, &Moves<S::Move>) -> Result<Pick>> Picker<S> for F {
    #[inline]
    fn pick(&mut self, state: &mut S, moves: &Moves<S::Move>) -> Result<Pick> {
        self(state, moves)
    }
}

/// The player `random` in every seat, each with its own stream.
pub(crate) struct RandomPlayers<'a>(pub &'a mut [Stream]);

impl<S: GameState> Picker<S> for RandomPlayers<'_> {
    #[inline]
    fn pick(&mut self, state: &mut S, moves: &Moves<S::Move>) -> Result<Pick> {
        Ok(Pick::Move(self.0[state.turn()].below(moves.list.len())))
    }
}

/// Counts a game's plies and enforces the `moves` limit, so that a [`GameState`] need not.
#[derive(Clone, Copy)]
pub(crate) struct PlyCount {
    /// Since the start position, chance's moves included.
    pub plies: usize,
    /// The players' moves since [`PlyCount::new`].
    pub by_players: usize,
    pub limit: usize,
    /// A hash of the players' choices since [`PlyCount::new`].
    pub choices: u64,
}

impl PlyCount {
    pub fn new(plies: usize, limit: usize) -> Self {
        Self { plies, by_players: 0, limit, choices: 0 }
    }

    /// How many more plies the limit allows.
    pub fn left(&self) -> usize {
        self.limit.saturating_sub(self.plies)
    }

    /// Counts a move that is about to be played.
    #[inline]
    pub fn count(&mut self, is_chance: bool) -> Result<()> {
        if self.plies >= self.limit {
            return Err(too_many_moves(self.plies));
        }
        self.plies += 1;
        self.by_players += usize::from(!is_chance);
        Ok(())
    }
}

#[cold]
pub(super) fn too_many_moves(plies: usize) -> Error {
    Fault::limit(format!("the game has not ended after {plies} moves"), "moves").into()
}

/// Why [`play_to_end`] returned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopExit {
    Over,
    TooLong,
    Abandoned,
}

/// Plays on until the game is over, or a player is due after `max_plies` more plies.
/// `moves` are those of the position, on entry and on return.
#[inline]
pub(crate) fn play_to_end<S: GameState>(
    state: &mut S,
    moves: &mut Moves<S::Move>,
    players: &mut impl Picker<S>,
    length: &mut PlyCount,
    max_plies: usize,
) -> Result<LoopExit> {
    let last = length.plies.saturating_add(max_plies);
    loop {
        play_chance(state, moves, length)?;
        if state.is_over() {
            return Ok(LoopExit::Over);
        }
        if length.plies >= last {
            return Ok(LoopExit::TooLong);
        }
        match players.pick(state, moves)? {
            Pick::Move(index) => {
                length.choices = fast_mix(length.choices, index as u64 + 1);
                play_listed(state, moves, index, length)?;
            }
            Pick::Resign => {
                state.resign()?;
                moves.clear();
            }
            Pick::Abandon => return Ok(LoopExit::Abandoned),
        }
    }
}

/// Plays chance's moves, drawn from the game's stream, until a player is due or the game is over.
#[inline]
pub(crate) fn play_chance<S: GameState>(
    state: &mut S,
    moves: &mut Moves<S::Move>,
    length: &mut PlyCount,
) -> Result<()> {
    while moves.is_chance {
        let index = moves.draw(state.random());
        play_listed(state, moves, index, length)?;
    }
    Ok(())
}

/// Plays one of `moves`, and replaces them with those that follow.
#[inline]
pub(crate) fn play_listed<S: GameState>(
    state: &mut S,
    moves: &mut Moves<S::Move>,
    index: usize,
    length: &mut PlyCount,
) -> Result<()> {
    length.count(moves.is_chance)?;
    let chosen = moves.list[index].clone();
    state.play(&chosen, Some(moves))
}

impl Ending {
    /// Reads a game that is over.
    pub fn of(state: &mut impl GameState, length: &PlyCount) -> Result<Self> {
        let outcomes = (0..state.seats()).filter_map(|seat| state.outcome(seat)).collect();
        Ok(Self {
            outcomes,
            length: length.by_players,
            measures: state.measures()?,
            payoffs: state.payoffs()?,
        })
    }
}
