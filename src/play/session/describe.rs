//! Describes the state of a session to the user.

use super::Session;
use crate::game::Outcome;
use crate::play::view::{Choice, PlayedMove, Seat, View};
use crate::source::Result;
use crate::value::Fact;

impl Session {
    pub fn view(&mut self) -> Result<View> {
        let status = self.status()?;
        let board = self.state.position.drawing()?;
        let choices = Choice::all(&mut self.state.position)?;
        let position = &self.state.position;
        let mut facts = Vec::new();
        if board.is_none() {
            facts =
                position.facts().iter().filter(|fact| fact.kind() != "player").map(Fact::to_string).collect();
        }
        let mut policy_boards = Vec::new();
        for player in &self.state.players {
            if let Some(drawing) = player.drawing(position)? {
                policy_boards.push(drawing);
            }
        }
        Ok(View {
            name: self.game.name().to_owned(),
            game_number: self.game_number + 1,
            board,
            facts,
            policy_boards,
            marks: self.state.marks.clone(),
            choices,
            played: self.played_moves(),
            seats: self.describe_seats(),
            turn: position.turn(),
            status,
            is_over: position.is_over(),
            is_policy_due: self.is_policy_due(),
            is_watched: self.is_watched(),
            is_laying_out: self.is_laying_out,
        })
    }

    fn played_moves(&self) -> Vec<PlayedMove> {
        let names = self.game.players();
        let position = &self.state.position;
        let mut played = Vec::new();
        for ply in &position.history {
            let Some(seat) = ply.seat else { continue };
            let text = match &ply.chosen {
                Some(chosen) => position.export(chosen).to_string(),
                None => "resigns".to_owned(),
            };
            played.push(PlayedMove { player: names[seat].to_owned(), text });
        }
        played
    }

    fn describe_seats(&self) -> Vec<Seat> {
        let mut seats = Vec::new();
        for (seat, player) in self.game.players().into_iter().enumerate() {
            seats.push(Seat {
                player: player.to_owned(),
                occupant: self.occupant(seat).to_owned(),
                tally: self.state.tallies[seat].clone(),
            });
        }
        seats
    }

    fn status(&mut self) -> Result<String> {
        let position = &self.state.position;
        if position.is_chance_due() {
            return Ok("Chance to move.".to_owned());
        }
        if !position.is_over() {
            return Ok(format!("{} to move.", self.title(position.turn())));
        }
        let winners = self.seats_with(Outcome::Win);
        let losers = self.seats_with(Outcome::Loss);
        let mut status = match (winners.as_slice(), losers.as_slice()) {
            (&[winner], _) => format!("Game over: {} wins.", self.title(winner)),
            (_, &[loser]) => format!("Game over: {} loses.", self.title(loser)),
            _ if self.seats.len() == 1 => "Game over.".to_owned(),
            _ => "Game over: it is a draw.".to_owned(),
        };
        let measures = self.state.position.measures()?;
        let measures: Vec<String> = measures.iter().map(|(name, value)| format!("{name} {value}")).collect();
        if !measures.is_empty() {
            status += &format!(" Final {}.", measures.join(", "));
        }
        Ok(status)
    }

    fn seats_with(&self, outcome: Outcome) -> Vec<usize> {
        (0..self.seats.len()).filter(|&seat| self.state.position.outcome(seat) == Some(outcome)).collect()
    }

    pub(super) fn list_moves(&mut self) {
        let or_none = |moves: String| if moves.is_empty() { "none".to_owned() } else { moves };
        let legal: Vec<String> = self.state.position.legal_moves().iter().map(Fact::to_string).collect();
        self.remark(format!("Played: {}", or_none(self.state.position.line())));
        self.remark(format!("Legal: {}", or_none(legal.join(" "))));
    }
}
