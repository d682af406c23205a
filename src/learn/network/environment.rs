//! The games that a network trains on. The plain course here plays them by the rules.

use super::Inputs;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::game::{GameState, Length, Moves, Outcome, Position, play_chance, play_listed};
use crate::learn::LearnerSpec;
use crate::learn::seat::{Seat, measure};
use crate::source::Result;

/// What a move leads to, for the player who makes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Transition {
    /// What it adds to the measure; or else 1 if it wins and -1 if it loses.
    pub reward: f32,
    /// What the value of the position then counts for: 1, or -1 if it is the opponent's turn, or 0 if the game is over.
    pub sign: f32,
    pub inputs: Inputs,
}

pub(crate) trait Environment {
    /// Starts a game, whose chance and `random` draw from `luck`.
    fn begin(&mut self, luck: Stream) -> Result<()>;

    /// Lets chance move, and then gives the seat to move and how many moves it has. `None` if the game is over.
    fn deal(&mut self) -> Result<Option<(usize, usize)>>;

    /// What a move might lead to, if its draws were those of `guess`. The game's own are not touched.
    fn foresee(&mut self, place: usize, guess: &mut Stream, transition: &mut Transition) -> Result<()>;

    fn play(&mut self, place: usize, transition: &mut Transition) -> Result<()>;

    /// For a game that chance has just ended: the reward to the player whose turn it was.
    fn last_reward(&mut self) -> Result<f32>;
}

/// Starts a lesson's games on some [`GameState`], and reads a network's inputs from them.
pub(super) trait InputReader {
    type State: GameState;

    fn start(&mut self, luck: Stream) -> Result<(Self::State, Length)>;

    /// As the player whose turn it is sees the position, which is not over.
    fn read(&mut self, state: &mut Self::State, inputs: &mut Inputs) -> Result<()>;
}

/// Runs the lesson's own functions on the register machine.
pub(super) struct MachineReader<'a> {
    spec: &'a LearnerSpec,
    model: &'a NetworkModel,
    seat: Seat<'a>,
}

impl<'a> MachineReader<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel) -> Result<Self> {
        Ok(Self { spec, model, seat: Seat::new(spec)? })
    }
}

impl InputReader for MachineReader<'_> {
    type State = Position;

    fn start(&mut self, luck: Stream) -> Result<(Position, Length)> {
        let position = self.spec.start(luck)?;
        let length = position.length_so_far();
        Ok((position, length))
    }

    fn read(&mut self, position: &mut Position, inputs: &mut Inputs) -> Result<()> {
        position.sink.printed.clear();
        let runner = &mut self.seat.runner;
        runner.begin(position, position.turn(), &mut Stream::new(&[0]))?;
        runner.machine.reset_step_budget();
        inputs.read(self.model, &runner.referee.program.code, &mut runner.machine)
    }
}

pub(super) struct PlainEnvironment<R: InputReader> {
    reader: R,
    state: R::State,
    moves: Moves<<R::State as GameState>::Move>,
    length: Length,
    /// The measure that has been rewarded so far.
    earned: f64,
}

impl<R: InputReader> PlainEnvironment<R> {
    pub fn new(mut reader: R) -> Result<Self> {
        let (mut state, length) = reader.start(Stream::new(&[0]))?;
        let mut moves = Moves::default();
        state.list_moves(&mut moves)?;
        Ok(Self { reader, state, moves, length, earned: 0.0 })
    }

    fn reward(&mut self, seat: usize) -> Result<f32> {
        Ok(match (measure(&mut self.state)?, self.state.outcome(seat)) {
            (Some(measure), _) => (measure - self.earned) as f32,
            (None, Some(Outcome::Win)) => 1.0,
            (None, Some(Outcome::Loss)) => -1.0,
            (None, _) => 0.0,
        })
    }

    /// Describes the position that `mover` has just made.
    fn appraise(&mut self, mover: usize, transition: &mut Transition) -> Result<()> {
        *transition = Transition { reward: self.reward(mover)?, ..Transition::default() };
        if !self.state.is_over() {
            self.reader.read(&mut self.state, &mut transition.inputs)?;
            transition.sign = if self.state.turn() == mover { 1.0 } else { -1.0 };
        }
        Ok(())
    }
}

impl<R: InputReader> Environment for PlainEnvironment<R> {
    fn begin(&mut self, luck: Stream) -> Result<()> {
        (self.state, self.length) = self.reader.start(luck)?;
        self.earned = 0.0;
        self.state.list_moves(&mut self.moves)
    }

    fn deal(&mut self) -> Result<Option<(usize, usize)>> {
        play_chance(&mut self.state, &mut self.moves, &mut self.length)?;
        Ok((!self.state.is_over()).then(|| (self.state.turn(), self.moves.list.len())))
    }

    fn foresee(&mut self, place: usize, guess: &mut Stream, transition: &mut Transition) -> Result<()> {
        // The limit holds for a move that is only tried, but the game gets no longer.
        let mut length = self.length;
        length.count(false)?;
        let mover = self.state.turn();
        let saved = self.state.save();
        *self.state.random() = guess.clone();
        self.state.play(&self.moves.list[place], None)?;
        self.appraise(mover, transition)?;
        *guess = self.state.random().clone();
        self.state.restore(&saved);
        self.state.release(saved);
        Ok(())
    }

    fn play(&mut self, place: usize, transition: &mut Transition) -> Result<()> {
        let mover = self.state.turn();
        play_listed(&mut self.state, &mut self.moves, place, &mut self.length)?;
        self.appraise(mover, transition)?;
        self.earned = measure(&mut self.state)?.unwrap_or(0.0);
        Ok(())
    }

    fn last_reward(&mut self) -> Result<f32> {
        self.reward(self.state.turn())
    }
}
