//! A position as somebody sees it.

use std::borrow::Cow;
use std::sync::Arc;

use super::observation::Observations;
use super::position::{Nature, Ply, Totals};
use super::{Position, Viewer, seeds};
use crate::engine::EventSink;
use crate::eval::Stream;

impl Position {
    /// The position as the player in a seat sees it: without the facts that are hidden from it, chance's moves,
    /// the others' secret moves, or their legal moves. If the game hides anything, the result cannot be played on.
    /// If it hides nothing, the result's random draws are not the real game's.
    /// A seat that the game does not have sees only what every player does.
    ///
    /// Queries and functions read only the facts that are left. A finished game keeps its true payoffs and measures.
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
        if !self.referee.hides_anything() {
            return self.for_looking_ahead(seeds::copy_stream(self.machine.random.clone().seed()));
        }
        let is_seated = seat < self.referee.program.game().players.len();
        self.view(if is_seated { Viewer::Seat(seat) } else { Viewer::Onlooker }).into_owned()
    }

    /// A copy that neither foresees the real game's random draws nor sends events to its listener.
    pub(crate) fn for_looking_ahead(&self, random: Stream) -> Self {
        let mut copy = Self { sink: EventSink::default(), ..self.clone() };
        copy.replace_stream(random);
        copy
    }

    pub(crate) fn view(&self, viewer: Viewer) -> Cow<'_, Self> {
        if viewer == Viewer::Referee || !self.referee.hides_anything() {
            return Cow::Borrowed(self);
        }
        let mut view = self.stripped(viewer, Nature::View);
        view.totals = self.totals.clone().or_else(|| self.work_out_totals());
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

    fn work_out_totals(&self) -> Option<Arc<Totals>> {
        let game = self.referee.program.game();
        if !self.is_over() || game.payoff.is_none() && game.measures.is_empty() {
            return None;
        }
        let mut whole = self.stripped(Viewer::Referee, self.nature);
        let payoffs = (0..game.players.len()).map(|seat| whole.payoff(seat)).collect();
        Some(Arc::new(Totals { payoffs, measures: whole.measures() }))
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
            totals: None,
        }
    }
}
