//! A player as the rollout policy of another player's Monte Carlo search.
//!
//! It plays every seat, and whatever it or the game prints is dropped.

use super::player::Player;
use super::runner::RolloutPlayer;
use crate::eval::Stream;
use crate::flat::FlatState;
use crate::game::{Moves, Pick, Picker, Position};
use crate::search::mcts::RolloutPolicy;
use crate::source::Result;

impl RolloutPlayer for Player {
    fn precompile(&mut self) {
        if let Some(runner) = &mut self.runner {
            runner.precompile();
        }
    }

    fn clone_box(&self) -> Box<dyn RolloutPlayer> {
        Box::new(self.clone())
    }
}

impl Picker<Position> for Player {
    fn pick(&mut self, position: &mut Position, _: &Moves) -> Result<Pick> {
        let index = Player::pick(self, position)?;
        self.sink.printed.clear();
        Ok(index.map_or(Pick::Resign, Pick::Move))
    }
}

impl RolloutPolicy<Position> for Player {
    fn begin(&mut self, position: &mut Position, random: Stream) -> Result<()> {
        position.sink.printed.clear();
        self.random = random;
        self.forget_game()
    }
}

impl Picker<FlatState> for Player {
    fn pick(&mut self, state: &mut FlatState, moves: &Moves<i64>) -> Result<Pick> {
        let pick = self.pick_compiled(state, moves.list.len())?;
        self.sink.printed.clear();
        Ok(pick)
    }
}

impl RolloutPolicy<FlatState> for Player {
    fn begin(&mut self, _: &mut FlatState, random: Stream) -> Result<()> {
        self.random = random;
        if let Some(runner) = &mut self.runner {
            runner.forget_searches();
        }
        Ok(())
    }
}
