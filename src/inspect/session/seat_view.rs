//! Shows a session as one player sees it, and refuses the questions that only hidden facts could answer.

use std::borrow::Cow;
use std::sync::Arc;

use super::Session;
use super::seat_log::SeatLog;
use super::transcript::Transcript;
use crate::compile::{Class, Question, SeenBy, Summaries};
use crate::game::{Position, Viewer};
use crate::inspect::censor::Censor;
use crate::inspect::journal::Journal;
use crate::inspect::snapshot::Snapshot;
use crate::inspect::stepping::{GameStepper, Input, RESIGN, RunState, Step};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Source};

pub(super) const HOW_TO_SEE_ALL: &str =
    "to see everything, use `view all` in the debugger, or View in the studio";

impl Session {
    /// Shows only what the player in a seat sees, or everything for `None`.
    pub fn set_view(&mut self, seat: Option<usize>) {
        self.viewer = seat;
    }

    /// The seat whose view is shown. `None` if everything is, as it always is in a game that hides nothing.
    pub fn viewer(&self) -> Option<usize> {
        self.censor().map(|censor| censor.seat)
    }

    /// The name of that seat's player.
    pub fn viewer_name(&self) -> Option<&str> {
        self.censor().map(Censor::player)
    }

    pub fn seat_of(&self, player: &str) -> Result<usize> {
        match self.run_state.stepper() {
            Some(stepper) => stepper.position.referee.seat_of(player),
            None => Err(Error::usage("this is not a game, so it has no player's view")),
        }
    }

    pub fn hides_anything(&self) -> bool {
        !self.seat_logs.is_empty()
    }

    pub(super) fn seat_log(&self) -> Option<&SeatLog> {
        self.seat_logs.get(self.viewer?)
    }

    pub(super) fn censor(&self) -> Option<&Censor> {
        self.seat_log().map(|log| &log.censor)
    }

    pub(super) fn seen_journal(&self) -> &Journal {
        self.seat_log().map_or(&self.journal, |log| &log.journal)
    }

    pub(super) fn seen_transcript(&self) -> &Transcript {
        self.seat_log().map_or(&self.transcript, |log| &log.transcript)
    }

    /// What is shown of the step that has just been made. `None` if nothing is.
    pub fn seen_step<'s>(&self, step: &'s Step) -> Option<Cow<'s, Step>> {
        match (self.seat_log(), self.run_state.stepper()) {
            (Some(log), Some(stepper)) => log.seen_step(step, stepper).map(Cow::Owned),
            _ => Some(Cow::Borrowed(step)),
        }
    }

    pub(super) fn shows_policy_of(&self, seat: usize) -> bool {
        self.viewer().is_none_or(|viewer| viewer == seat)
    }

    /// The seat whose policy is deciding, if that policy is shown.
    pub(super) fn seen_decider(&self, run_state: &RunState) -> Option<usize> {
        run_state.deciding_seat().filter(|&seat| self.shows_policy_of(seat))
    }

    /// The facts that are shown: the game's, and those of a policy that is deciding.
    pub(super) fn seen_snapshot(&self, run_state: &RunState) -> Result<Snapshot> {
        let Some(stepper) = run_state.stepper() else { return Ok(run_state.snapshot()) };
        if self.seen_decider(run_state).is_none() {
            return Ok(self.seen_game(stepper));
        }
        if self.viewer().is_some() { Ok(stepper.snapshot()) } else { stepper.snapshot().with_hidden_facts() }
    }

    /// The game's facts that are shown.
    pub(super) fn seen_game(&self, stepper: &GameStepper) -> Snapshot {
        if self.viewer().is_none() {
            return stepper.snapshot_of_game();
        }
        let Position { referee, machine, legal, .. } = self.seen_position(stepper);
        Snapshot::of_game(&referee, machine, &legal.list)
    }

    pub(super) fn seen_position(&self, stepper: &GameStepper) -> Position {
        let position = stepper.shown_position();
        let Some(seat) = self.viewer() else { return position };
        let mut seen = position.view(Viewer::Seat(seat)).into_owned();
        // The legal moves are already those that follow the settling, which may be another player's.
        if stepper.is_settling() {
            seen.legal.clear();
        }
        seen
    }

    /// Whether the viewer knows which moves are legal.
    pub(super) fn shows_legal_moves(&self, run_state: &RunState) -> bool {
        let (Some(seat), Some(stepper)) = (self.viewer(), run_state.stepper()) else { return true };
        let position = &stepper.position;
        !stepper.is_settling() && (position.is_over() || position.shows_legal_moves(Viewer::Seat(seat)))
    }

    /// The error for a question about `subject`, which is in words.
    pub(super) fn refusal(&self, subject: &str) -> Error {
        let player = self.viewer_name().unwrap_or_default();
        Diagnostic::error(format!("{player} does not see {subject}"))
            .with_help(HOW_TO_SEE_ALL)
            .into_error(ErrorKind::Usage)
    }

    pub(super) fn check_question(&self, question: &Question, run_state: &RunState) -> Result<()> {
        let Some(censor) = self.censor() else { return Ok(()) };
        if censor.is_beyond_sight(question) {
            return Err(self.refusal("all the facts that this asks about"));
        }
        let model = &question.model;
        let kinds = Summaries::new(model).of_conditions(&question.conditions).kind_list();
        if kinds.iter().any(|&kind| model.kind(kind).class == Class::Move)
            && !self.shows_legal_moves(run_state)
        {
            return Err(self.refusal("which moves are legal now"));
        }
        Ok(())
    }

    /// No fact that is shown matches the pattern. This checks that it is true to say that none does.
    pub(super) fn check_absence(
        &self,
        snapshot: &mut Snapshot,
        text: &Arc<Source>,
        run_state: &RunState,
    ) -> Result<()> {
        let Some(seat) = self.viewer() else { return Ok(()) };
        let pattern = snapshot.fact_pattern(text)?;
        let program = &snapshot.program;
        let would_be_seen = match program.model.kind(pattern.kind).seen_by {
            SeenBy::Everybody => pattern.class != Class::Move || self.shows_legal_moves(run_state),
            SeenBy::Field(column) => pattern.fields[column] == Some(program.game().players[seat]),
            SeenBy::Nobody => false,
        };
        if would_be_seen { Ok(()) } else { Err(self.refusal(&format!("whether there is a `{pattern}`"))) }
    }

    #[cfg(feature = "studio")]
    pub fn shows_agenda(&self) -> bool {
        self.shows_agenda_of(&self.run_state)
    }

    pub(super) fn shows_agenda_of(&self, run_state: &RunState) -> bool {
        let (Some(censor), Some(stepper)) = (self.censor(), run_state.stepper()) else { return true };
        match stepper.deciding_seat() {
            Some(seat) => seat == censor.seat,
            None => !(stepper.is_settling() && censor.hides_agenda),
        }
    }

    /// In a player's view, the user can only make that player's moves. Any other input would probe what is hidden.
    pub fn check_input(&self, input: &Input) -> Result<()> {
        if self.viewer().is_none() {
            return Ok(());
        }
        let Input::Move(text) = input else {
            return Err(self.refusal("the whole position, so cannot change it"));
        };
        let run_state = self.state_before_pending()?;
        let Some(stepper) = run_state.stepper() else { return Ok(()) };
        if stepper.is_settling() || stepper.position.is_over() {
            return Ok(());
        }
        if !self.shows_legal_moves(&run_state) {
            return Err(self.refusal(&format!("the legal moves, as {}", stepper.situation())));
        }
        // A move that is refused here is refused in terms of the board that the player sees.
        if text.trim() != RESIGN {
            self.seen_position(stepper).read_move(text)?;
        }
        Ok(())
    }

    /// An error in the next cycle quotes the rule's bindings, so only that of the viewer's own policy is shown.
    pub(super) fn seen_error(&self, error: Error) -> Error {
        if self.viewer().is_none() || self.seen_decider(&self.run_state).is_some() {
            return error;
        }
        self.refusal("the error that the next cycle ends in")
    }
}
