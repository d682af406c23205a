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
    /// The seat whose view this is, if anything is hidden from it.
    pub viewer: Option<usize>,
    pub policy_boards: Vec<Drawing>,
    /// The whole of a finished game, since its payoffs may depend on hidden facts.
    pub ended: Option<Position>,
}

impl Session {
    /// The game as it stands before any pending move. `None` for a program.
    pub fn game_view(&self) -> Result<Option<GameView>> {
        let run_state = self.state_before_pending()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        let position = self.seen_position(stepper);
        let can_move = !(stepper.is_settling() || position.is_over() || stepper.position.is_chance_due());
        let mut policy_boards = Vec::new();
        for (seat, player) in stepper.players.iter().enumerate() {
            if self.shows_policy_of(seat)
                && let Some(player) = player
                && let Some(drawing) = player.drawing(&position)?
            {
                policy_boards.push(drawing);
            }
        }
        let is_over = position.is_over() && !stepper.is_settling();
        Ok(Some(GameView {
            situation: stepper.situation(),
            mover: if can_move { Some(position.turn()) } else { None },
            viewer: self.viewer(),
            ended: is_over.then(|| stepper.position.clone()),
            policy_boards,
            position,
        }))
    }

    /// How a policy would decide for the player to move. If that policy has a seat, it uses what it has learnt.
    pub fn advice(&self, adviser: &Policy) -> Result<Option<Explanation>> {
        let run_state = self.state_before_pending()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        if !self.shows_legal_moves(&run_state) {
            return Ok(None);
        }
        let is_adviser = |player: &Player| player.policy.name() == adviser.name();
        if let Some(seat) = stepper.deciding_seat()
            && stepper.players[seat].as_ref().is_some_and(is_adviser)
        {
            return stepper.explanation();
        }
        // Another seat's player may remember its own secrets.
        let turn = stepper.position.turn();
        let trusted =
            if self.hides_anything() { &stepper.players[turn..=turn] } else { &stepper.players[..] };
        if let Some(seated) = trusted.iter().flatten().find(|player| is_adviser(player)) {
            return Ok(Some(seated.explain_decision(&stepper.position)?.explanation));
        }
        let player = Player::new(adviser, &Position::new(&adviser.game)?)?;
        Ok(Some(player.explain_decision(&stepper.position)?.explanation))
    }

    /// The players as they will be once each has looked at the result, which is when a policy learns. Empty unless
    /// the game is over, and those runs succeed.
    pub fn players_after_game(&self) -> Vec<Option<Player>> {
        let Ok(run_state) = self.state_before_pending() else { return Vec::new() };
        let Some(stepper) = run_state.stepper() else { return Vec::new() };
        if !stepper.position.is_over() || stepper.is_settling() {
            return Vec::new();
        }
        let mut stepper = stepper.clone();
        loop {
            match stepper.advance() {
                Ok(Some(_)) => {}
                Ok(None) => return stepper.players,
                Err(_) => return Vec::new(),
            }
        }
    }

    /// The players, by seat.
    pub fn players(&self) -> &[Option<Player>] {
        self.run_state.stepper().map_or(&[], |stepper| &stepper.players)
    }
}
