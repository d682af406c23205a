//! Whose view of the game is shown.

use super::Session;
use crate::game::{Position, Viewer};

impl Session {
    /// With no human, shows only what the player in this seat sees.
    pub fn watch_from(&mut self, seat: usize) {
        self.watcher = Viewer::Seat(seat);
    }

    /// Who reads what stays in sight from turn to turn, such as the announcement of a move.
    pub(super) fn audience(&self) -> Viewer {
        if self.is_laying_out || !self.game.0.hides_anything() {
            return Viewer::Referee;
        }
        let humans: Vec<usize> = (0..self.seats.len()).filter(|&seat| self.seats[seat].is_none()).collect();
        match humans[..] {
            [] => self.watcher,
            [only] => Viewer::Seat(only),
            _ => Viewer::Onlooker,
        }
    }

    /// Who is looking now. Of several humans, it is the one to move, once that one has taken over.
    pub(super) fn viewer(&self) -> Viewer {
        let position = &self.state.position;
        let audience = self.audience();
        if audience == Viewer::Onlooker && !position.is_over() && self.at_keyboard == Some(position.turn()) {
            return Viewer::Seat(position.turn());
        }
        audience
    }

    /// Whether one of several humans is to move, and has yet to take the keyboard.
    pub fn awaits_hand_over(&self) -> bool {
        let position = &self.state.position;
        self.viewer() == Viewer::Onlooker && !position.is_over() && self.seats[position.turn()].is_none()
    }

    /// Whether only what every player sees is on show, since several humans share the terminal.
    pub fn is_between_humans(&self) -> bool {
        self.viewer() == Viewer::Onlooker
    }

    pub(super) fn take_over(&mut self) {
        if self.awaits_hand_over() {
            self.at_keyboard = Some(self.state.position.turn());
            self.reply.has_changed = true;
        }
    }

    /// Whether the board and the output of the policy in a seat are shown.
    pub(super) fn shows_policy_of(&self, seat: usize) -> bool {
        let viewer = self.viewer();
        viewer == Viewer::Referee || viewer == Viewer::Seat(seat)
    }

    /// Calls `look` with the position as a viewer sees it.
    pub(super) fn look_as<T>(&mut self, viewer: Viewer, look: impl FnOnce(&mut Position) -> T) -> T {
        if viewer == Viewer::Referee {
            return look(&mut self.state.position);
        }
        look(&mut self.state.position.view(viewer).into_owned())
    }
}
