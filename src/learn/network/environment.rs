//! The games that a network trains on, as reinforcement learning sees them: choices, rewards and next states.

use super::inputs::Inputs;
use crate::eval::Stream;
use crate::game::Payoffs;
use crate::source::Result;

/// What a move leads to, for the player who makes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Transition {
    /// What the move adds to the measure. In a game with no such measure, 1 if it wins and -1 if it loses.
    /// In a game with a payoff, that payoff if the move ends the game.
    pub reward: f32,
    /// What the next position's value is multiplied by: 1, or -1 if it is the opponent's turn, or 0 if the game is over.
    /// In a game with a payoff it is never -1, since the network then speaks for the player who has moved.
    pub sign: f32,
    /// The network's inputs in the next position, unless the game is over.
    pub inputs: Inputs,
}

/// A player's turn.
pub(crate) struct Choice {
    pub seat: usize,
    /// How many legal moves there are. A move is named by its index among them.
    pub moves: usize,
}

/// One game at a time, played a step at a time.
pub(crate) trait Environment: Send {
    /// Starts a game, whose chance moves and calls of `random` draw from `chance`.
    fn reset(&mut self, chance: Stream) -> Result<()>;

    /// Lets chance move, until a player has a choice. `None` if the game is over.
    fn next_turn(&mut self) -> Result<Option<Choice>>;

    /// What a move would lead to if it drew from `draws`. The game and its own stream do not change.
    fn simulate(&mut self, index: usize, draws: &mut Stream, transition: &mut Transition) -> Result<()>;

    fn play(&mut self, index: usize, transition: &mut Transition) -> Result<()>;

    /// For a game that chance has just ended: the reward to the player whose turn it was.
    fn final_reward(&mut self) -> Result<f32>;

    /// Each seat's payoff in a finished game, if the game declares one.
    fn payoffs(&mut self) -> Result<Payoffs> {
        Ok(Payoffs::new())
    }
}
