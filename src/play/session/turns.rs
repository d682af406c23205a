//! The course of one game: the moves of humans, policies and chance, and its ending.

use super::Session;
use crate::game::{Drawing, Outcome, Position, Spot, Viewer};
use crate::inspect::payoffs;
use crate::play::view::Line;
use crate::source::{Error, Result};

impl Session {
    /// Plays the user's choice: the index of a legal move, or `None` to resign.
    pub(super) fn play_for_user(&mut self, choice: Option<usize>) -> Result<()> {
        self.save_for_undo();
        self.play_choice(choice)?;
        self.advance_after(true)
    }

    /// Plays the move of the policy that is due, if one is. In a replay, the record's move comes first.
    pub(super) fn play_for_policy(&mut self) -> Result<()> {
        if !self.is_policy_due() {
            return Ok(());
        }
        let Some(player) = self.seats[self.state.position.turn()] else { return Ok(()) };
        // With a human at the board, undo goes back to the human's last turn instead.
        if self.is_watched() {
            self.save_for_undo();
        }
        let choice = match self.state.script.next(&self.state.position) {
            Some(recorded) => recorded,
            None => self.state.players[player]
                .pick(&self.state.position)
                .map_err(|error| self.with_moves_so_far(error))?,
        };
        self.collect_output();
        self.play_choice(choice)?;
        self.advance_after(true)
    }

    fn play_choice(&mut self, choice: Option<usize>) -> Result<()> {
        self.reply.has_changed = true;
        match choice {
            Some(index) => self.play_move(index),
            None => self.resign(),
        }
    }

    fn resign(&mut self) -> Result<()> {
        let seat = self.state.position.turn();
        let mover = self.title(seat);
        let forfeit = self.seats[seat].and_then(|player| self.state.players[player].forfeit.take());
        let text = match forfeit {
            Some(forfeit) => format!("{mover} forfeits: {}.", forfeit.reason),
            None => format!("{mover} resigns."),
        };
        self.reply.lines.push(Line::Move(text));
        self.state.position.resign()
    }

    fn play_move(&mut self, index: usize) -> Result<()> {
        let mover = self.title(self.state.position.turn());
        let audience = self.audience();
        let position = &self.state.position;
        let seat = if position.is_chance_due() { None } else { Some(position.turn()) };
        let is_shown = self.game.0.shows_move(&position.legal.list[index], seat, audience);
        let chosen = position.export(&position.legal.list[index]);
        let before = self.look_as(audience, Position::drawing)?;
        let clicks = self.clicks_of(index, audience)?;
        let played = self.state.position.play_in_frames(index, audience);
        let frames = played.map_err(|error| self.with_moves_so_far(error))?;
        self.reply.frames.extend(frames);
        match (seat, is_shown) {
            (None, true) => self.reply.lines.push(Line::Move(format!("Chance plays {chosen}."))),
            // Even that chance has moved may be a secret.
            (None, false) => {}
            (Some(_), true) => {
                self.reply.lines.push(Line::Move(format!("{mover} plays {chosen}.")));
                let after = self.look_as(audience, Position::drawing)?;
                self.state.marks = marks_of(&clicks, before.as_ref(), after.as_ref());
            }
            (Some(_), false) => {
                self.reply.lines.push(Line::Move(format!("{mover} makes a secret move.")));
                self.state.marks.clear();
            }
        }
        self.collect_output();
        Ok(())
    }

    /// The squares of a legal move, on the board that a viewer sees.
    fn clicks_of(&mut self, index: usize, viewer: Viewer) -> Result<Vec<Vec<Spot>>> {
        if viewer == Viewer::Referee {
            return Ok(self.state.position.clicks()?.swap_remove(index));
        }
        let mut seen = self.state.position.view(viewer).into_owned();
        seen.legal.list = vec![self.state.position.legal.list[index].clone()];
        Ok(seen.clicks()?.swap_remove(0))
    }

    /// Plays chance's moves until a player is due, and scores the game if it has ended.
    pub(super) fn advance(&mut self) -> Result<()> {
        self.advance_after(false)
    }

    /// `has_moved` says whether a move led to this position.
    fn advance_after(&mut self, mut has_moved: bool) -> Result<()> {
        self.reply.has_changed = true;
        self.collect_output();
        while self.state.position.is_chance_due() && !self.is_laying_out {
            let drawn = self.state.script.draw(&mut self.state.position);
            self.play_move(drawn)?;
            has_moved = true;
        }
        // An ending that was laid out, or that the setup gave, is not counted or learnt from.
        let was_played = has_moved && !self.is_laying_out;
        if self.state.position.is_over() && was_played {
            self.finish_game()?;
        }
        Ok(())
    }

    /// Counts the game, and lets the policies learn from it.
    fn finish_game(&mut self) -> Result<()> {
        let state = &mut self.state;
        for (seat, tally) in state.tallies.iter_mut().enumerate() {
            tally.add(state.position.outcome(seat).unwrap_or(Outcome::Draw));
        }
        for (total, (_, payoff)) in state.payoffs.iter_mut().zip(payoffs(&state.position)?) {
            *total += payoff;
        }
        for (seat, &player) in self.seats.iter().enumerate() {
            if let Some(player) = player {
                state.players[player].finish_game(&state.position, seat)?;
            }
        }
        self.reply.must_save = true;
        self.collect_output();
        Ok(())
    }

    /// Adds what the rules have printed to the reply.
    fn collect_output(&mut self) {
        let mut printed = self.state.position.take_output();
        for (seat, &player) in self.seats.iter().enumerate() {
            let Some(player) = player else { continue };
            let lines = self.state.players[player].take_output();
            if self.shows_policy_of(seat) {
                printed.extend(lines);
            }
        }
        self.reply.lines.extend(printed.into_iter().map(Line::Printed));
    }

    /// Adds the game's moves to an error, so that the user can get back to where the rules failed.
    fn with_moves_so_far(&self, error: Error) -> Error {
        let moves = self.seen_line();
        if moves.is_empty() { error } else { error.with_note(format!("after {moves}")) }
    }
}

/// The squares that show where a move was made. If a click could be on many squares, such as those of a column,
/// it is marked on the one square that changed.
fn marks_of(clicks: &[Vec<Spot>], before: Option<&Drawing>, after: Option<&Drawing>) -> Vec<Spot> {
    let mut marks = Vec::new();
    for click in clicks {
        let mut spots = click.clone();
        if spots.len() > 1 {
            spots.retain(|&spot| text_at(before, spot) != text_at(after, spot));
        }
        if let [only] = spots[..] {
            marks.push(only);
        }
    }
    marks
}

fn text_at(drawing: Option<&Drawing>, (row, column): Spot) -> Option<&str> {
    Some(&drawing?.squares.get(row)?.get(column)?.text)
}
