//! A run as one player saw it.

use super::transcript::Transcript;
use crate::engine::Event;
use crate::inspect::censor::Censor;
use crate::inspect::journal::{EventPhase, Journal};
use crate::inspect::stepping::{GameStepper, RESIGN, Step};
use crate::inspect::unnamed::{CHANCE_MOVE, SECRET_MOVE, is_unnamed};

/// A journal and a transcript that are given only what one seat sees, so no answer from them can leak.
/// They have the same cycles as the session's own.
pub(super) struct SeatLog {
    pub censor: Censor,
    pub journal: Journal,
    pub transcript: Transcript,
}

impl SeatLog {
    pub fn new(censor: Censor) -> Self {
        Self { censor, journal: Journal::default(), transcript: Transcript::default() }
    }

    /// `owner` is the seat of the policy whose events these are, or `None` for the game.
    pub fn seen_events(&self, owner: Option<usize>, events: &[Event]) -> Vec<Event> {
        match owner {
            None => events.iter().filter_map(|event| self.censor.event(event)).collect(),
            Some(seat) if seat == self.censor.seat => events.to_vec(),
            Some(_) => Vec::new(),
        }
    }

    /// What the player sees of the step that `stepper` has just made. `None` if it goes unnoticed.
    pub fn seen_step(&self, step: &Step, stepper: &GameStepper) -> Option<Step> {
        let events = self.seen_events(step.seat, &step.events);
        if events.is_empty() && !step.events.is_empty() {
            return None;
        }
        let mut seen = Step { events, ..step.clone() };
        let Some(played) = &step.played else { return Some(seen) };
        // A resignation does not pass the turn.
        let mover = step.firing().map_or(Some(stepper.position.turn()), |firing| firing.mover);
        if mover == Some(self.censor.seat) {
            return Some(seen);
        }
        // Another player's reasons, such as a score, may give its secrets away.
        let is_secret = seen.firing().is_some_and(|firing| firing.rule == SECRET_MOVE);
        let (played, remark) = match mover {
            None => (CHANCE_MOVE, "chance moves".to_owned()),
            Some(seat) if is_secret => (SECRET_MOVE, format!("{} makes a secret move", stepper.title(seat))),
            Some(seat) if played == RESIGN => (RESIGN, format!("{} resigns", stepper.title(seat))),
            Some(seat) => (played.as_str(), format!("{} plays {played}", stepper.title(seat))),
        };
        seen.played = Some(played.to_owned());
        seen.remark = Some(remark);
        seen.decider = None;
        Some(seen)
    }

    pub fn record(&mut self, step: &Step, stepper: &GameStepper) {
        let seen = self.seen_step(step, stepper).unwrap_or_else(|| Step {
            cycle: step.cycle,
            seat: step.seat,
            remark: Some(format!("{} does not see this cycle", self.censor.player())),
            ..Step::default()
        });
        self.transcript.record(&seen, &mut self.journal);
        if seen.seat.is_none()
            && let Some(firing) = seen.firing()
            && (is_unnamed(&firing.rule) || self.censor.is_private(&firing.rule))
        {
            self.journal.mark_as_censored();
        }
    }

    /// Records events that are part of no cycle.
    pub fn record_between(&mut self, cycle: u64, owner: Option<usize>, events: &[Event], phase: EventPhase) {
        let seen = self.seen_events(owner, events);
        self.journal.record_changes(cycle, owner, &seen, phase);
        if phase == EventPhase::Start {
            self.transcript.record_output(cycle, &seen);
        }
    }
}
