//! Goes through a recorded game from one player's move to the next.

use super::stepper::{GameStepper, Phase};
use crate::engine::EventSink;
use crate::policy::Player;
use crate::source::{Error, Result, plural};

impl GameStepper {
    /// The number, from 1, of the move that a player is to make next. Chance's moves do not count.
    pub fn move_number(&self) -> usize {
        self.position.length() + 1
    }

    /// Whether a player is to move, in a position that has settled.
    pub fn is_player_due(&self) -> bool {
        !(self.is_settling() || self.position.is_chance_due() || self.position.is_over())
    }

    /// Goes on to the next move of a player in the record, and gives its index among the legal ones.
    /// `None` if there is no more.
    pub fn reach_recorded_move(&mut self) -> Result<Option<usize>> {
        while self.is_settling()
            || self.position.is_chance_due() && self.script.next(&self.position).is_some()
        {
            self.advance()?;
        }
        Ok(self.script.next(&self.position).flatten())
    }

    /// Plays the move that [`reach_recorded_move`](Self::reach_recorded_move) gave.
    ///
    /// The player's rules run, since they may keep facts for later decisions, and its stream moves on as in
    /// the match. A search is made only if it leaves a table or a tree for the next.
    pub fn play_recorded(&mut self, index: usize) -> Result<()> {
        self.fire_policy_rules(u64::MAX, &mut EventSink::default())?;
        let turn = self.position.turn();
        match (&mut self.phase, &mut self.players[turn]) {
            (Phase::Deciding { policy_run, .. }, Some(Player { runner: Some(runner), random, .. })) => {
                let policy = runner.referee.policy();
                match &policy.search {
                    None => {
                        policy_run.move_scores.pick(policy.ties, random);
                    }
                    Some(search) if search.reuses => {
                        runner.search(&self.position, &mut policy_run.move_scores)?
                    }
                    Some(_) => {}
                }
            }
            (_, Some(player)) => {
                player.random.below(self.position.legal.list.len());
            }
            (_, None) => {}
        }
        self.play(Some(index));
        Ok(())
    }

    /// Plays the record until a player is to make the move with this number.
    pub fn go_before_move(&mut self, number: usize) -> Result<()> {
        let first = self.move_number();
        if number < first {
            return Err(Error::usage(format!(
                "move {number} is in the game's opening; the first that a player chose is move {first}"
            )));
        }
        while let Some(index) = self.reach_recorded_move()?
            && self.move_number() < number
        {
            self.play_recorded(index)?;
        }
        if self.move_number() == number && self.is_player_due() {
            return Ok(());
        }
        let moves = plural(self.move_number() - 1, "move");
        Err(Error::usage(format!("there is no move {number}: the players made {moves} in this game")))
    }
}
