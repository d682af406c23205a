//! Brings a new session, of edited rules, to the point that an old one was at.

use super::Session;
use crate::inspect::stepping::{EndReason, Input, RESIGN, StepResult};
use crate::source::Result;

/// How a reload went.
#[derive(Debug, Default)]
pub(crate) struct ReloadReport {
    /// The first cycle that is not as it was.
    pub differs_from: Option<u64>,
    /// The cycles of a game at which the old move was forced, since the edited rules would have made another.
    pub forced: Vec<u64>,
    shortfall: Option<String>,
}

impl ReloadReport {
    /// What kept the session from reaching the old one's cycle, in words.
    pub fn shortfall(&self) -> Option<String> {
        self.shortfall.clone()
    }
}

/// Where [`Session::run_up_to_a_move`] stopped.
enum Pause {
    /// The next cycle would be this move.
    BeforeMove(String),
    /// It has made all the cycles that it was allowed.
    AtLimit,
    /// There is no next cycle, as when a human is to move.
    AtEnd,
}

impl Session {
    /// A program is run for as many cycles as before, with the same inputs. A game is given the same moves, and
    /// then goes as far into the turn as before, short of making its move. `self` must be new.
    /// Once `is_late` is true, the moves are made without letting the policies decide.
    pub fn follow(&mut self, old: &Session, is_late: &dyn Fn() -> bool) -> ReloadReport {
        let mut report = ReloadReport::default();
        let result = if self.run_state.stepper().is_some() {
            self.follow_game(old, &mut report.forced, is_late)
        } else {
            self.follow_program(old)
        };
        report.shortfall = match result {
            Ok(ended) => ended.map(|ended| ended.to_string()),
            // The error may name a hidden move, which can no longer be played.
            Err(_) if self.viewer().is_some() => {
                Some("a move fails, in a way that this view does not show".to_owned())
            }
            Err(error) => Some(error.diagnostics()[0].message().to_owned()),
        };
        report.differs_from = (1..=self.now.min(old.now)).find(|&cycle| {
            self.journal.rule_name(cycle) != old.journal.rule_name(cycle)
                || self.journal.entry(cycle).bindings != old.journal.entry(cycle).bindings
        });
        report
    }

    fn follow_program(&mut self, old: &Session) -> Result<Option<EndReason>> {
        for (&cycle, inputs) in old.inputs.range(..=old.now) {
            // If the edited program ends before this cycle, the inputs are given at its end.
            self.go_to(cycle)?;
            for input in inputs {
                self.give(input.clone())?;
            }
        }
        self.go_to(old.now)
    }

    fn follow_game(
        &mut self,
        old: &Session,
        forced: &mut Vec<u64>,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Option<EndReason>> {
        let script = old.moves_and_edits();
        for (_, input) in &script {
            self.settle()?;
            match input {
                Input::Move(wanted) if is_late() => self.impose(wanted)?,
                Input::Move(wanted) => self.follow_move(wanted, forced)?,
                edit => {
                    self.give(edit.clone())?;
                }
            }
        }
        if old.now < old.first {
            return self.go_to(old.now);
        }
        // If the old session had settled its last move, so does this one, however many firings that takes.
        if !old.is_settling() {
            self.settle()?;
        }
        // The same goes for the runs that the policies make once the game is over.
        while let Some(done) = self.seats_finished()
            && old.seats_finished().is_some_and(|wanted| done < wanted)
        {
            if let StepResult::Ended(_) = self.advance()? {
                break;
            }
        }
        let turn_began = if old.is_settling() {
            script.last().map_or(old.first, |&(cycle, _)| cycle)
        } else {
            old.journal.start_of_decision(old.now)
        };
        self.run_up_to_a_move(old.now - turn_began)?;
        Ok(None)
    }

    /// Every move and every other input up to the present, in order, each with its cycle.
    fn moves_and_edits(&self) -> Vec<(u64, Input)> {
        let mut script = Vec::new();
        for (cycle, played) in &self.transcript.moves {
            if self.first < *cycle && *cycle <= self.now {
                script.push((*cycle, Input::Move(played.clone())));
            }
        }
        for (cycle, input) in self.inputs() {
            // The journal has the user's moves too, except for a resignation.
            let is_in_journal = matches!(input, Input::Move(text) if text.trim() != RESIGN);
            if cycle <= self.now && !is_in_journal {
                script.push((cycle, input.clone()));
            }
        }
        script.sort_by_key(|&(cycle, _)| cycle);
        script
    }

    /// Lets whoever is due decide, and then plays `wanted` whatever was decided.
    fn follow_move(&mut self, wanted: &str, forced: &mut Vec<u64>) -> Result<()> {
        let pause = self.run_up_to_a_move(u64::MAX)?;
        let agrees = matches!(&pause, Pause::BeforeMove(played) if played == wanted);
        if !agrees {
            self.give(Input::Move(wanted.to_owned()))?;
            if !matches!(pause, Pause::AtEnd) {
                forced.push(self.now + 1);
            }
        }
        // A resignation that is given as an input takes effect at once.
        let is_over = self.run_state.stepper().is_some_and(|stepper| stepper.position.is_over());
        if wanted != RESIGN || !is_over {
            self.advance()?;
        }
        Ok(())
    }

    /// `None` unless the game is over.
    fn seats_finished(&self) -> Option<usize> {
        let stepper = self.run_state.stepper()?;
        if stepper.position.is_over() { Some(stepper.seats_finished) } else { None }
    }

    /// Makes a move for whoever is due, and settles it.
    pub fn impose(&mut self, played: &str) -> Result<()> {
        self.settle()?;
        self.give(Input::Move(played.to_owned()))?;
        self.settle()
    }

    fn settle(&mut self) -> Result<()> {
        while self.is_settling() {
            self.advance()?;
        }
        Ok(())
    }

    fn run_up_to_a_move(&mut self, max_cycles: u64) -> Result<Pause> {
        for _ in 0..max_cycles {
            let StepResult::Stepped(step) = self.advance()? else { return Ok(Pause::AtEnd) };
            if let Some(played) = step.played {
                self.go_to(self.now - 1)?;
                return Ok(Pause::BeforeMove(played));
            }
        }
        Ok(Pause::AtLimit)
    }
}
