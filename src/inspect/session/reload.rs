//! Brings a new session, of edited rules, to the point that an old one was at.

use super::{Ended, Input, Session};
use crate::source::{Error, Result};

/// How a reload went.
#[derive(Debug, Default)]
pub(crate) struct Reached {
    /// The first cycle that is not as it was.
    pub differs_from: Option<u64>,
    /// For a game: the cycles whose moves the edited rules would not have made, and which were made for them.
    pub forced: Vec<u64>,
    /// What stopped it short.
    pub obstacle: Option<Result<Ended, Error>>,
}

impl Reached {
    /// Why it stopped short, in words.
    pub fn shortfall(&self) -> Option<String> {
        let words = |obstacle: &Result<Ended>| {
            obstacle
                .as_ref()
                .map_or_else(|error| error.diagnostics()[0].message().to_owned(), Ended::to_string)
        };
        self.obstacle.as_ref().map(words)
    }
}

impl Session {
    /// A program is run for as many cycles, with the same inputs. A game is given the same moves, and then
    /// goes as far into the turn as before, short of making its move. `self` must be new.
    /// Once `is_late`, the moves are made without letting the policies think.
    pub fn follow(&mut self, old: &Session, is_late: &dyn Fn() -> bool) -> Reached {
        let mut reached = Reached::default();
        let followed = if self.run_state.stepper().is_some() {
            self.follow_game(old, &mut reached.forced, is_late)
        } else {
            self.follow_program(old)
        };
        reached.obstacle = followed.transpose();
        let said = |session: &Session, cycle| {
            (
                session.journal.rule(cycle).map(|(name, _)| name.clone()),
                session.journal.entry(cycle).bindings.clone(),
            )
        };
        reached.differs_from =
            (1..=self.now.min(old.now)).find(|&cycle| said(self, cycle) != said(old, cycle));
        reached
    }

    fn follow_program(&mut self, old: &Session) -> Result<Option<Ended>> {
        for (&cycle, inputs) in old.inputs.range(..=old.now) {
            // What was typed when the run had gone quiet still applies if it now does so sooner.
            self.go_to(cycle)?;
            inputs.iter().try_for_each(|input| self.give(input.clone()).map(drop))?;
        }
        self.go_to(old.now)
    }

    fn follow_game(
        &mut self,
        old: &Session,
        forced: &mut Vec<u64>,
        is_late: &dyn Fn() -> bool,
    ) -> Result<Option<Ended>> {
        let moves = old.journal.moves.iter().filter(|&&(cycle, _)| old.first < cycle && cycle <= old.now);
        let edits = old
            .inputs
            .range(..=old.now)
            .flat_map(|(&cycle, inputs)| inputs.iter().map(move |input| (cycle, input.clone())));
        let mut script: Vec<(u64, Input)> =
            moves.map(|(cycle, played)| (*cycle, Input::Move(played.clone()))).collect();
        script.extend(
            edits.filter(|(_, input)| !matches!(input, Input::Move(text) if text.trim() != "resign")),
        );
        script.sort_by_key(|&(cycle, _)| cycle);
        for (_, input) in &script {
            self.settle()?;
            let Input::Move(wanted) = input else {
                self.give(input.clone())?;
                continue;
            };
            if is_late() {
                self.impose(wanted)?;
                continue;
            }
            match self.up_to_a_move(u64::MAX)? {
                Ok(Some(played)) if played == *wanted => {}
                natural => {
                    self.give(input.clone())?;
                    forced.extend(natural.is_ok().then_some(self.now + 1));
                }
            }
            if wanted != "resign"
                || !self.run_state.stepper().is_some_and(|stepper| stepper.position.is_over())
            {
                self.step()?.ok();
            }
        }
        let since = script.last().map_or(old.first, |&(cycle, _)| cycle);
        if old.now < old.first {
            return self.go_to(old.now);
        }
        // The old session had settled its last move, however many firings that now takes.
        while self.is_settling() && !old.is_settling() {
            self.step()?.ok();
        }
        // Likewise the last runs of the policies that had looked at the result.
        let finished = |session: &Session| {
            session
                .run_state
                .stepper()
                .filter(|stepper| stepper.position.is_over())
                .map(|stepper| stepper.finished)
        };
        while finished(self).is_some_and(|count| Some(count) < finished(old)) && self.step()?.is_ok() {}
        let turn_began = if old.is_settling() { since } else { old.journal.start_of_run(old.now) };
        self.up_to_a_move(old.now - turn_began).map(|_| None)
    }

    /// Makes a move for whoever is due, and settles it.
    pub fn impose(&mut self, played: &str) -> Result<()> {
        self.settle()?;
        self.give(Input::Move(played.to_owned()))?;
        self.settle()
    }

    fn settle(&mut self) -> Result<()> {
        while self.is_settling() {
            self.step()?.ok();
        }
        Ok(())
    }

    /// Makes at most `most` cycles, and stops before any that is a move, which it names.
    fn up_to_a_move(&mut self, most: u64) -> Result<Result<Option<String>, Ended>> {
        for _ in 0..most {
            match self.step()? {
                Ok(step) if step.played.is_some() => {
                    return self.go_to(self.now - 1).map(|_| Ok(step.played));
                }
                Ok(_) => {}
                Err(ended) => return Ok(Err(ended)),
            }
        }
        Ok(Ok(None))
    }
}
