//! A position as somebody sees it.

use std::borrow::Cow;

use super::observation::Observations;
use super::position::{Nature, Ply};
use super::{Position, Viewer};
use crate::engine::EventSink;
use crate::eval::Stream;

impl Position {
    /// The position as the player in a seat sees it: without the facts that are hidden from it, chance's moves,
    /// the others' secret moves, or their legal moves. If the game hides anything, the result cannot be played on.
    /// A seat that the game does not have sees only what every player does.
    ///
    /// ```
    /// use gatta::{Loader, Position};
    ///
    /// let text = "game coin { players hider, seeker }
    ///     fact hand(holder: symbol, side: symbol) seen by holder
    ///     init { hand(hider, heads) }
    ///     move wait() { then draw }";
    /// let position = Position::new(&Loader::new().file("coin.rules", text).game("coin.rules")?)?;
    /// assert_eq!(position.seen_by(0).facts_of("hand")?.len(), 1);
    /// assert_eq!(position.seen_by(1).facts_of("hand")?.len(), 0);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn seen_by(&self, seat: usize) -> Self {
        let is_seated = seat < self.referee.program.game().players.len();
        self.view(if is_seated { Viewer::Seat(seat) } else { Viewer::Onlooker }).into_owned()
    }

    pub(crate) fn view(&self, viewer: Viewer) -> Cow<'_, Self> {
        if viewer == Viewer::Referee || !self.referee.hides_anything() {
            return Cow::Borrowed(self);
        }
        let mut view = self.stripped(viewer, Nature::View);
        let is_shown = |ply: &Ply| match &ply.chosen {
            Some(chosen) => self.referee.shows_move(chosen, ply.seat, viewer),
            None => true,
        };
        view.history.retain(is_shown);
        if !self.shows_legal_moves(viewer) {
            view.legal.list.clear();
            view.legal.weights.clear();
        }
        Cow::Owned(view)
    }

    /// What the player to move sees, ready for a guess to be loaded and played on.
    pub(crate) fn for_guesses(&self) -> Self {
        let viewer = Viewer::Seat(self.turn());
        let mut position = self.stripped(viewer, Nature::Guess);
        position.history.clear();
        // Of the history, a policy reads only each player's latest move.
        for seat in 0..self.referee.program.game().players.len() {
            if let Some(latest) = self.latest_move(seat, viewer) {
                let before = position.machine.checkpoint();
                position.history.push(Ply { chosen: Some(latest.clone()), seat: Some(seat), before });
            }
        }
        position
    }

    /// Whether the viewer sees the legal moves.
    pub(crate) fn shows_legal_moves(&self, viewer: Viewer) -> bool {
        let is_own_turn = viewer == Viewer::Seat(self.turn()) && !self.is_chance_due();
        is_own_turn || viewer == Viewer::Referee || !self.referee.hides_anything()
    }

    /// A copy without the hidden facts, the game's stream or a listener.
    fn stripped(&self, viewer: Viewer, nature: Nature) -> Self {
        let mut machine = self.machine.clone();
        self.referee.hide(&mut machine, viewer);
        machine.memory.commit();
        machine.random = Stream::new(&[0]);
        Self {
            referee: self.referee.clone(),
            machine,
            sink: EventSink::default(),
            legal: self.legal.clone(),
            history: self.history.clone(),
            start_firings: 0,
            nature,
            observations: Observations::default(),
        }
    }
}
