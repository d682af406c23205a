//! What the searches, the game loop and the learners need of a game.

use std::hash::Hash;

use smallvec::SmallVec;
use web_time::Instant;

use super::{Ending, GameStreams, Guess, Moves, Outcome, Payoffs};
use crate::compile::SearchFunction;
use crate::eval::Stream;
use crate::source::Result;

/// A settled position on which moves are made and unmade. Outside `hooks/`, every algorithm that walks a game
/// tree is written once, over this trait, whatever holds the position.
///
/// The caller keeps the lists of moves, so that it can reuse them. After an error the position is
/// undefined until a save is restored, and a caller that gives up need not release its saves.
pub(crate) trait GameState {
    type Move: Clone + Eq + Hash;
    type Saved;

    /// How many players the game has.
    fn seats(&self) -> usize;

    /// The seat of the player whose turn it is.
    fn turn(&self) -> usize;

    fn is_over(&self) -> bool;

    /// `None` until the game is over.
    fn outcome(&self, seat: usize) -> Option<Outcome>;

    /// The game's stream, which chance and the rules' `random` draw from.
    fn random(&mut self) -> &mut Stream;

    /// Replaces `moves` with chance's moves if it has any, and else the player's. A finished game has none.
    fn list_moves(&mut self, moves: &mut Moves<Self::Move>) -> Result<()>;

    /// Plays a legal move, settles, and ends the game if nobody can move. Lists the moves that follow
    /// in `next`.
    fn play(&mut self, chosen: &Self::Move, next: Option<&mut Moves<Self::Move>>) -> Result<()>;

    /// Plays a legal move, and counts those that follow. The caller then restores a save, and does not
    /// read `scratch`.
    #[inline]
    fn count_moves(&mut self, chosen: &Self::Move, scratch: &mut Moves<Self::Move>) -> Result<usize> {
        self.play(chosen, Some(scratch))?;
        Ok(scratch.list.len())
    }

    /// The player whose turn it is loses.
    fn resign(&mut self) -> Result<()>;

    /// Saves the position and the stream. Saves are released in reverse order.
    fn save(&mut self) -> Self::Saved;

    /// Goes back to the newest save that is not released. It may be restored many times.
    fn restore(&mut self, saved: &Self::Saved);

    fn release(&mut self, saved: Self::Saved);

    /// Equal for equal positions. No result may depend on its value, but tables take its low 64 bits
    /// as their hash, so those must be well mixed.
    fn key(&mut self) -> u128;

    /// Like `key`, but slower, and the same on every kind of state. So it can be kept from one decision to the next.
    fn digest(&mut self) -> u128;

    /// The game's `measure`s, with `true` as 1.
    fn measures(&mut self) -> Result<SmallVec<[f64; 4]>>;

    /// What a finished game is worth to a seat. The game must declare a `payoff`.
    fn payoff(&mut self, seat: usize) -> Result<f64>;

    fn has_payoff(&self) -> bool;

    #[inline]
    fn payoffs(&mut self) -> Result<Payoffs> {
        let seats = if self.has_payoff() { self.seats() } else { 0 };
        (0..seats).map(|seat| self.payoff(seat)).collect()
    }

    /// Equal for positions that look the same from a seat. No result may depend on its value.
    fn view_key(&mut self, seat: usize) -> u128;

    fn is_secret(&self, chosen: &Self::Move) -> bool;

    /// Replaces the facts of the hidden kinds. A restore takes that back.
    fn load_guess(&mut self, guess: Guess) -> Result<()>;

    /// Writes a move as `--moves` takes it.
    fn write(&mut self, chosen: &Self::Move) -> String;

    /// A quicker way to play the rest at random, if there is one. It may decline a game that is over, or that
    /// takes more than `max_plies`. `None` leaves the position as it was, but the streams may have advanced.
    #[inline]
    fn play_out(
        &mut self,
        _draws: &mut GameStreams,
        _max_plies: usize,
        _deadline: Option<Instant>,
    ) -> Option<Ending> {
        None
    }
}

/// A position as a policy's search sees it. Its key covers `played` if the
/// search reads that. Each function is called only if the search declares it.
pub(crate) trait SearchState: GameState {
    /// Plays a move as `after` does: its draws come from the look-ahead stream for this sample, and the
    /// policy sees `played` and the moves in `next`, if the search reads them.
    fn play_ahead(
        &mut self,
        chosen: &Self::Move,
        is_chance: bool,
        sample: u32,
        next: Option<&mut Moves<Self::Move>>,
    ) -> Result<()>;

    /// Gives the turn to the next player, with no move and no settling. It lists the moves in `next` as
    /// `play_ahead` does.
    fn pass(&mut self, next: Option<&mut Moves<Self::Move>>) -> Result<()>;

    fn evaluate(&mut self, seat: usize) -> Result<f64>;

    /// Calls a function of a move, with as many of the other arguments as it takes.
    fn score_move(
        &mut self,
        option: SearchFunction,
        listed: &Self::Move,
        depth: i32,
        rank: usize,
    ) -> Result<f64>;

    /// Calls a function of the depth that is left.
    fn score_depth(&mut self, option: SearchFunction, depth: i32) -> Result<f64>;

    /// Calls a function that lists moves, and appends those that are legal to `moves`.
    fn select_moves(&mut self, option: SearchFunction, depth: i32, moves: &mut Vec<Self::Move>)
    -> Result<()>;

    #[inline]
    fn order(&mut self, listed: &Self::Move) -> Result<f64> {
        self.score_move(SearchFunction::Order, listed, 0, 0)
    }

    fn first_measure(&mut self) -> Result<f64>;
}
