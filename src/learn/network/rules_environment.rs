//! The environment that plays a game by its rules, and reads the inputs by running the spec's queries.

use super::environment::{Choice, Environment, Transition};
use super::inputs::Inputs;
use crate::compile::NetworkModel;
use crate::eval::Stream;
use crate::game::{GameState, Moves, Outcome, PlyCount, Position, play_chance, play_listed};
use crate::learn::player::{LearnerPlayer, measure};
use crate::learn::spec::LearnerSpec;
use crate::source::Result;

/// Starts a learner's games on some [`GameState`], and reads a network's inputs from them.
pub(super) trait InputReader {
    type State: GameState;

    fn start(&mut self, chance: Stream) -> Result<(Self::State, PlyCount)>;

    /// The inputs of a position that is not over, as the player to move sees it.
    fn read(&mut self, state: &mut Self::State, inputs: &mut Inputs) -> Result<()>;
}

/// Runs the spec's queries on the register machine.
pub(super) struct MachineReader<'a> {
    spec: &'a LearnerSpec,
    model: &'a NetworkModel,
    player: LearnerPlayer<'a>,
}

impl<'a> MachineReader<'a> {
    pub fn new(spec: &'a LearnerSpec, model: &'a NetworkModel) -> Result<Self> {
        Ok(Self { spec, model, player: LearnerPlayer::new(spec)? })
    }
}

impl InputReader for MachineReader<'_> {
    type State = Position;

    fn start(&mut self, chance: Stream) -> Result<(Position, PlyCount)> {
        let position = self.spec.start(chance)?;
        let length = position.length_so_far();
        Ok((position, length))
    }

    fn read(&mut self, position: &mut Position, inputs: &mut Inputs) -> Result<()> {
        position.sink.printed.clear();
        let runner = &mut self.player.runner;
        runner.begin(position, position.turn(), &mut Stream::new(&[0]))?;
        runner.machine.reset_step_budget();
        inputs.read(self.model, &runner.referee.program.code, &mut runner.machine)
    }
}

pub(super) struct RulesEnvironment<R: InputReader> {
    reader: R,
    state: R::State,
    moves: Moves<<R::State as GameState>::Move>,
    length: PlyCount,
    /// The measure that has been rewarded so far.
    earned: f64,
}

impl<R: InputReader> RulesEnvironment<R> {
    pub fn new(mut reader: R) -> Result<Self> {
        let (mut state, length) = reader.start(Stream::new(&[0]))?;
        let mut moves = Moves::default();
        state.list_moves(&mut moves)?;
        Ok(Self { reader, state, moves, length, earned: 0.0 })
    }

    fn reward(&mut self, seat: usize) -> Result<f32> {
        if let Some(measure) = measure(&mut self.state)? {
            return Ok((measure - self.earned) as f32);
        }
        Ok(match self.state.outcome(seat) {
            Some(Outcome::Win) => 1.0,
            Some(Outcome::Loss) => -1.0,
            _ => 0.0,
        })
    }

    /// Describes the position that `mover` has just made.
    fn describe(&mut self, mover: usize, transition: &mut Transition) -> Result<()> {
        *transition = Transition { reward: self.reward(mover)?, ..Transition::default() };
        if !self.state.is_over() {
            self.reader.read(&mut self.state, &mut transition.inputs)?;
            transition.sign = if self.state.turn() == mover { 1.0 } else { -1.0 };
        }
        Ok(())
    }
}

impl<R: InputReader> Environment for RulesEnvironment<R>
where
    Self: Send,
{
    fn reset(&mut self, chance: Stream) -> Result<()> {
        let (state, length) = self.reader.start(chance)?;
        self.state = state;
        self.length = length;
        self.earned = 0.0;
        self.state.list_moves(&mut self.moves)
    }

    fn next_turn(&mut self) -> Result<Option<Choice>> {
        play_chance(&mut self.state, &mut self.moves, &mut self.length)?;
        if self.state.is_over() {
            return Ok(None);
        }
        Ok(Some(Choice { seat: self.state.turn(), moves: self.moves.list.len() }))
    }

    fn simulate(&mut self, index: usize, draws: &mut Stream, transition: &mut Transition) -> Result<()> {
        // A simulated move must keep to the limit on moves, but does not count towards it.
        let mut length = self.length;
        length.count(false)?;
        let mover = self.state.turn();
        let saved = self.state.save();
        *self.state.random() = draws.clone();
        self.state.play(&self.moves.list[index], None)?;
        self.describe(mover, transition)?;
        *draws = self.state.random().clone();
        self.state.restore(&saved);
        self.state.release(saved);
        Ok(())
    }

    fn play(&mut self, index: usize, transition: &mut Transition) -> Result<()> {
        let mover = self.state.turn();
        play_listed(&mut self.state, &mut self.moves, index, &mut self.length)?;
        self.describe(mover, transition)?;
        self.earned = measure(&mut self.state)?.unwrap_or(0.0);
        Ok(())
    }

    fn final_reward(&mut self) -> Result<f32> {
        self.reward(self.state.turn())
    }
}
