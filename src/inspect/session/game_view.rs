//! A game as the studio shows it, before any pending move.

use super::Session;
use crate::game::{Drawing, Position};
use crate::inspect::explanation::Explanation;
use crate::policy::{Player, Policy};
use crate::source::Result;

pub(crate) struct GameView {
    pub position: Position,
    pub situation: String,
    /// The seat that can move now.
    pub mover: Option<usize>,
    pub is_over: bool,
    pub policy_boards: Vec<Drawing>,
}

impl Session {
    /// The game as it stands before any pending move. `None` for a program.
    pub fn game_view(&self) -> Result<Option<GameView>> {
        let run_state = self.state_before_pending()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        let position = stepper.shown_position();
        let can_move = !(stepper.is_settling() || position.is_over() || position.is_chance_due());
        let mut policy_boards = Vec::new();
        for player in stepper.players.iter().flatten() {
            if let Some(drawing) = player.drawing(&position)? {
                policy_boards.push(drawing);
            }
        }
        Ok(Some(GameView {
            situation: stepper.situation(),
            mover: if can_move { Some(position.turn()) } else { None },
            is_over: position.is_over() && !stepper.is_settling(),
            policy_boards,
            position,
        }))
    }

    /// How a policy would decide for the player to move. If that policy has a seat, it uses what it has learnt.
    pub fn advice(&self, adviser: &Policy) -> Result<Option<Explanation>> {
        let run_state = self.state_before_pending()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        let is_adviser = |player: &Player| player.policy.name() == adviser.name();
        if let Some(seat) = stepper.deciding_seat()
            && stepper.players[seat].as_ref().is_some_and(is_adviser)
        {
            return stepper.explanation();
        }
        if let Some(seated) = stepper.players.iter().flatten().find(|player| is_adviser(player)) {
            return Ok(Some(seated.explain_decision(&stepper.position)?.explanation));
        }
        let player = Player::new(adviser, &Position::new(&adviser.game)?)?;
        Ok(Some(player.explain_decision(&stepper.position)?.explanation))
    }

    /// The players, by seat.
    pub fn players(&self) -> &[Option<Player>] {
        self.run_state.stepper().map_or(&[], |stepper| &stepper.players)
    }
}
