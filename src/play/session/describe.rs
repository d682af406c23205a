//! Describes the state of a session to the user.

use super::Session;
use crate::game::{Outcome, Position, Viewer};
use crate::inspect::{payoffs, payoffs_in_words};
use crate::play::view::{Choice, PlayedMove, Seat, View};
use crate::source::Result;
use crate::value::Fact;

/// Stands in a list for another player's secret move.
const SECRET: &str = "(secret)";

impl Session {
    pub fn view(&mut self) -> Result<View> {
        let status = self.status()?;
        let viewer = self.viewer();
        let board = self.look_as(viewer, Position::drawing)?;
        let choices = self.look_as(viewer, Choice::all)?;
        let position = &*self.state.position.view(viewer);
        let mut facts = Vec::new();
        if board.is_none() {
            facts =
                position.facts().iter().filter(|fact| fact.kind() != "player").map(Fact::to_string).collect();
        }
        let mut policy_boards = Vec::new();
        for (seat, &player) in self.seats.iter().enumerate() {
            if let Some(player) = player
                && self.shows_policy_of(seat)
                && let Some(drawing) = self.state.players[player].drawing(position)?
            {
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
            is_partial: viewer != Viewer::Referee,
            awaits_hand_over: self.awaits_hand_over(),
        })
    }

    fn played_moves(&self) -> Vec<PlayedMove> {
        let names = self.game.players();
        let position = &self.state.position;
        let viewer = self.viewer();
        let mut played = Vec::new();
        for ply in &position.history {
            let Some(seat) = ply.seat else { continue };
            let text = match &ply.chosen {
                Some(chosen) if !self.game.0.shows_move(chosen, ply.seat, viewer) => SECRET.to_owned(),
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
                payoff: self.game.program().game().payoff.map(|_| self.state.payoffs[seat]),
            });
        }
        seats
    }

    fn status(&mut self) -> Result<String> {
        let position = &self.state.position;
        if position.is_chance_due() {
            return Ok("Chance to move.".to_owned());
        }
        if self.awaits_hand_over() {
            return Ok(format!("Hand over to {}, who then presses Enter.", self.title(position.turn())));
        }
        if !position.is_over() {
            return Ok(format!("{} to move.", self.title(position.turn())));
        }
        let winners = self.seats_with(Outcome::Win);
        let losers = self.seats_with(Outcome::Loss);
        let payoffs = payoffs(position)?;
        let mut status = match (winners.as_slice(), losers.as_slice()) {
            (&[winner], _) => format!("Game over: {} wins.", self.title(winner)),
            (_, &[loser]) => format!("Game over: {} loses.", self.title(loser)),
            ([_, _, ..], _) => format!("Game over: {} win.", self.titles(&winners)),
            (_, [_, _, ..]) => format!("Game over: {} lose.", self.titles(&losers)),
            _ if self.seats.len() == 1 || !payoffs.is_empty() => "Game over.".to_owned(),
            _ => "Game over: it is a draw.".to_owned(),
        };
        if !payoffs.is_empty() {
            status += &format!(" Payoffs: {}.", payoffs_in_words(&payoffs));
        }
        let measures = self.state.position.measures()?;
        let measures: Vec<String> = measures.iter().map(|(name, value)| format!("{name} {value}")).collect();
        if !measures.is_empty() {
            status += &format!(" Final {}.", measures.join(", "));
        }
        Ok(status)
    }

    /// As in "a (human), b (random) and c (random)".
    fn titles(&self, seats: &[usize]) -> String {
        let mut titles: Vec<String> = seats.iter().map(|&seat| self.title(seat)).collect();
        let last = titles.pop().unwrap_or_default();
        format!("{} and {last}", titles.join(", "))
    }

    /// The moves so far. If the user sees them all, they are as `--moves` takes them.
    pub(super) fn seen_line(&self) -> String {
        if self.viewer() == Viewer::Referee {
            return self.state.position.line();
        }
        let moves: Vec<String> = self.played_moves().into_iter().map(|played| played.text).collect();
        moves.join(" ")
    }

    fn seats_with(&self, outcome: Outcome) -> Vec<usize> {
        (0..self.seats.len()).filter(|&seat| self.state.position.outcome(seat) == Some(outcome)).collect()
    }

    pub(super) fn list_moves(&mut self) {
        let or_none = |moves: String| if moves.is_empty() { "none".to_owned() } else { moves };
        self.remark(format!("Played: {}", or_none(self.seen_line())));
        let position = &self.state.position;
        if !position.is_over() && !position.shows_legal_moves(self.viewer()) {
            return self.remark("Legal: only the player to move sees them.");
        }
        let legal: Vec<String> = position.legal_moves().iter().map(Fact::to_string).collect();
        self.remark(format!("Legal: {}", or_none(legal.join(" "))));
    }
}
