//! A [`Position`] as a [`GameState`], for callers that need the game's history or its events.

use smallvec::SmallVec;
use web_time::Instant;

use super::{Ending, GameState, GameStreams, Guess, Move, Moves, Outcome, PlyCount, Position};
use crate::eval::{Checkpoint, Stream};
use crate::source::Result;

impl Position {
    /// A count of the game's plies that goes on from here.
    pub(crate) fn length_so_far(&self) -> PlyCount {
        PlyCount::new(self.history.len(), self.machine.limits.moves)
    }
}

impl GameState for Position {
    type Move = Move;
    /// The length of the history, and the machine's state.
    type Saved = (usize, Checkpoint);

    fn seats(&self) -> usize {
        self.referee.program.game().players.len()
    }

    fn turn(&self) -> usize {
        Position::turn(self)
    }

    fn is_over(&self) -> bool {
        Position::is_over(self)
    }

    fn outcome(&self, seat: usize) -> Option<Outcome> {
        Position::outcome(self, seat)
    }

    fn random(&mut self) -> &mut Stream {
        &mut self.machine.random
    }

    fn list_moves(&mut self, moves: &mut Moves) -> Result<()> {
        moves.copy_from(&self.legal);
        Ok(())
    }

    fn play(&mut self, chosen: &Move, next: Option<&mut Moves>) -> Result<()> {
        self.play_legal(chosen.clone())?;
        if let Some(next) = next {
            next.copy_from(&self.legal);
        }
        Ok(())
    }

    fn resign(&mut self) -> Result<()> {
        Position::resign(self)
    }

    fn save(&mut self) -> Self::Saved {
        (self.history.len(), self.machine.checkpoint())
    }

    fn restore(&mut self, (plies, checkpoint): &Self::Saved) {
        self.rewind(*plies);
        self.machine.roll_back(checkpoint);
    }

    fn release(&mut self, _: Self::Saved) {}

    fn key(&mut self) -> u128 {
        self.digest()
    }

    fn digest(&mut self) -> u128 {
        self.machine.memory.digest(&self.referee.program.code.state_kinds)
    }

    fn measures(&mut self) -> Result<SmallVec<[f64; 4]>> {
        self.referee.numeric_measures(&mut self.machine)
    }

    fn payoff(&mut self, seat: usize) -> Result<f64> {
        self.referee.payoff(&mut self.machine, seat)
    }

    fn has_payoff(&self) -> bool {
        self.referee.program.game().payoff.is_some()
    }

    fn view_key(&mut self, seat: usize) -> u128 {
        self.referee.view_digest(&self.machine, seat)
    }

    fn is_secret(&self, chosen: &Move) -> bool {
        self.referee.is_secret(chosen)
    }

    /// The legal moves stay as they are, since a guess agrees with them.
    fn load_guess(&mut self, guess: Guess) -> Result<()> {
        Ok(guess.load(&mut self.machine)?)
    }

    fn write(&mut self, chosen: &Move) -> String {
        self.referee.program.literal(&self.export(chosen))
    }

    #[inline]
    fn play_out(&mut self, streams: &mut GameStreams, _: usize, _: Option<Instant>) -> Option<Ending> {
        // A hook's playout fires no rules, so a listener would miss them.
        if self.sink.is_watching() {
            return None;
        }
        self.referee.play_out(&self.machine, streams)
    }
}
