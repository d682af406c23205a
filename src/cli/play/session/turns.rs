//! The course of one game: the moves of humans, policies and chance, and its ending.

use super::{Session, State};
use crate::cli::play::view::{Line, marks_of};
use crate::source::{Error, Result};
use crate::{Outcome, Player};

impl Session {
    pub(super) fn play_by_hand(&mut self, choice: Option<usize>) -> Result<()> {
        self.remember();
        self.play(choice)?;
        self.carry_on()
    }

    pub(super) fn step(&mut self) -> Result<()> {
        let State { position, .. } = &self.state;
        let Some(player) = self.seats[position.turn()].filter(|_| self.is_policy_due()) else {
            return Ok(());
        };
        if self.is_watched() {
            self.remember();
        }
        let choice = match self.state.script.next(&self.state.position) {
            Some(recorded) => recorded,
            None => self.state.players[player].pick(&self.state.position).map_err(|e| self.placed(e))?,
        };
        self.gather_output();
        self.play(choice)?;
        self.carry_on()
    }

    /// `None` resigns.
    fn play(&mut self, choice: Option<usize>) -> Result<()> {
        let seat = self.state.position.turn();
        let is_chance = self.state.position.is_chance_due();
        let mover = self.title(seat);
        let position = &mut self.state.position;
        self.reply.has_changed = true;
        let Some(place) = choice else {
            let forfeit = self.seats[seat].and_then(|player| self.state.players[player].forfeit.take());
            let forfeit = forfeit.map(|forfeit| forfeit.reason);
            let ending = forfeit.map_or("resigns".to_owned(), |reason| format!("forfeits: {reason}"));
            self.reply.lines.push(Line::Move(format!("{mover} {ending}.")));
            return position.resign();
        };
        let chosen = position.export(&position.legal.list[place]);
        let before = position.drawing()?;
        let clicks = position.clicks()?.swap_remove(place);
        let frames = position.play_in_frames(place).map_err(|error| self.placed(error))?;
        self.reply.frames.extend(frames);
        if is_chance {
            self.reply.lines.push(Line::Move(format!("Chance plays {chosen}.")));
        } else {
            self.reply.lines.push(Line::Move(format!("{mover} plays {chosen}.")));
            self.state.marks = marks_of(&clicks, before.as_ref(), self.state.position.drawing()?.as_ref());
        }
        self.gather_output();
        Ok(())
    }

    /// Plays chance's moves, and winds up a game that has ended.
    pub(super) fn carry_on(&mut self) -> Result<()> {
        self.reply.has_changed = true;
        self.gather_output();
        while self.state.position.is_chance_due() && !self.is_laying_out {
            let drawn = self.state.script.draw(&mut self.state.position);
            self.play(Some(drawn))?;
        }
        // An ending that was laid out, or given by flags, is nobody's doing.
        let was_played =
            !self.is_laying_out && self.reply.lines.iter().any(|line| matches!(line, Line::Move(_)));
        if self.state.position.is_over() && was_played {
            for (seat, counts) in self.state.tally.iter_mut().enumerate() {
                counts[match self.state.position.outcome(seat) {
                    Some(Outcome::Win) => 0,
                    Some(Outcome::Loss) => 2,
                    _ => 1,
                }] += 1;
            }
            self.let_players_learn()?;
        }
        Ok(())
    }

    fn let_players_learn(&mut self) -> Result<()> {
        for (seat, player) in self.seats.iter().enumerate() {
            if let &Some(player) = player {
                self.state.players[player].finish_game(&self.state.position, seat)?;
            }
        }
        self.reply.must_save = true;
        self.gather_output();
        Ok(())
    }

    fn gather_output(&mut self) {
        let State { position, players, .. } = &mut self.state;
        let printed =
            position.take_output().into_iter().chain(players.iter_mut().flat_map(Player::take_output));
        self.reply.lines.extend(printed.map(Line::Printed));
    }

    /// Says how to get back to where the rules failed.
    fn placed(&self, error: Error) -> Error {
        match self.state.position.line() {
            line if line.is_empty() => error,
            line => error.with_note(format!("after {line}")),
        }
    }
}
