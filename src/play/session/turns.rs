//! The course of one game: the moves of humans, policies and chance, and its ending.

use super::Session;
use crate::game::{Drawing, Outcome, Spot};
use crate::play::view::Line;
use crate::source::{Error, Result};

impl Session {
    /// Plays the user's choice: the index of a legal move, or `None` to resign.
    pub(super) fn play_for_user(&mut self, choice: Option<usize>) -> Result<()> {
        self.save_for_undo();
        self.play_choice(choice)?;
        self.advance()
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
        self.advance()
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
        let position = &mut self.state.position;
        let is_chance = position.is_chance_due();
        let chosen = position.export(&position.legal.list[index]);
        let before = position.drawing()?;
        let clicks = position.clicks()?.swap_remove(index);
        let frames = position.play_in_frames(index).map_err(|error| self.with_moves_so_far(error))?;
        self.reply.frames.extend(frames);
        if is_chance {
            self.reply.lines.push(Line::Move(format!("Chance plays {chosen}.")));
        } else {
            self.reply.lines.push(Line::Move(format!("{mover} plays {chosen}.")));
            let after = self.state.position.drawing()?;
            self.state.marks = marks_of(&clicks, before.as_ref(), after.as_ref());
        }
        self.collect_output();
        Ok(())
    }

    /// Plays chance's moves until a player is due, and scores the game if it has ended.
    pub(super) fn advance(&mut self) -> Result<()> {
        self.reply.has_changed = true;
        self.collect_output();
        while self.state.position.is_chance_due() && !self.is_laying_out {
            let drawn = self.state.script.draw(&mut self.state.position);
            self.play_move(drawn)?;
        }
        // An ending that was laid out, or that the setup gave, is not counted or learnt from.
        let was_played =
            !self.is_laying_out && self.reply.lines.iter().any(|line| matches!(line, Line::Move(_)));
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
        for player in &mut self.state.players {
            printed.extend(player.take_output());
        }
        self.reply.lines.extend(printed.into_iter().map(Line::Printed));
    }

    /// Adds the game's moves to an error, so that the user can get back to where the rules failed.
    fn with_moves_so_far(&self, error: Error) -> Error {
        let moves = self.state.position.line();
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
