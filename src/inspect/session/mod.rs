//! A run that can be stepped, forwards and backwards.
//!
//! A run depends only on its seed and on what the user did to it, so going back is replaying from
//! a snapshot. The journal remembers what happened, for `why`.

mod breakpoint;
mod choices;
mod cycle_summary;
mod journal;
mod last_match;
pub(crate) mod questions;
mod reload;
pub(crate) mod run_state;
mod saved_states;
pub(crate) mod stepper;
mod view;
mod why;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) use breakpoint::Breakpoint;
pub(crate) use choices::GameView;
pub(crate) use cycle_summary::CycleSummary;
pub(crate) use run_state::{Ended, Input, RunConfig, Step};
pub(crate) use why::{Origin, Provenance};

use super::Snapshot;
use crate::compile::Compiled;
use crate::engine::{ConflictSet, Event};
use crate::eval::check_headroom;
use crate::game::Position;
use crate::source::{Error, Result, Source};
use crate::value::Fact;
use journal::Journal;
use run_state::RunState;
use saved_states::SavedStates;

/// A cycle is one firing, or in a game one move. "At cycle n" is after n of them, and after any input given there.
pub(crate) struct Session {
    run_state: RunState,
    now: u64,
    /// Where the session began: after the moves that it was given.
    first: u64,
    inputs: BTreeMap<u64, Vec<Input>>,
    saved_states: SavedStates,
    journal: Journal,
    /// The journal's size when it was last found to fit.
    bytes_checked: usize,
    /// What `init` and the files did, and what the given moves printed.
    pub opening: Vec<Event>,
}

impl Session {
    pub fn new(config: &RunConfig, seed: u64) -> Result<Self> {
        let (run_state, preamble, given) = RunState::new(config, seed)?;
        let mut journal = Journal::default();
        preamble.iter().for_each(|(_, events)| journal.record_words(0, events));
        preamble.iter().for_each(|(seat, events)| journal.record_events(0, *seat, events, false));
        let mut session = Self {
            saved_states: SavedStates::new(run_state.clone()),
            run_state,
            now: 0,
            first: given,
            inputs: BTreeMap::new(),
            journal,
            bytes_checked: 0,
            opening: preamble
                .into_iter()
                .flat_map(|(_, events)| events)
                .filter(|event| matches!(event, Event::Init(_)))
                .collect(),
        };
        session.go_to(given)?;
        Ok(session)
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// The last cycle that has been reached, and not since forgotten.
    pub fn furthest(&self) -> u64 {
        self.journal.len()
    }

    /// Makes one cycle, or says why there is none. After an error it stays where it was.
    pub fn step(&mut self) -> Result<Result<Step, Ended>> {
        if self.now == self.journal.len() {
            self.check_journal()?;
        }
        let mut step = match self.run_state.advance(true)? {
            Ok(step) => step,
            ended => return Ok(ended),
        };
        self.now += 1;
        step.cycle = self.now;
        if self.now > self.journal.len() {
            self.journal.record(&step);
        }
        self.run_state.repeat(self.inputs.get(&self.now))?;
        self.saved_states.offer(self.now, &self.run_state, step.decider.is_some());
        Ok(Ok(step))
    }

    /// The journal grows with every new cycle, and counts toward the limit on memory.
    fn check_journal(&mut self) -> Result<()> {
        const GROWTH_BETWEEN_CHECKS: usize = 2 << 20;
        let bytes = self.journal.bytes_used();
        if bytes > self.bytes_checked + GROWTH_BETWEEN_CHECKS {
            self.programs()[0].model.limits.check_memory(bytes)?;
            check_headroom(bytes)?;
            self.bytes_checked = bytes;
        }
        Ok(())
    }

    /// Goes to any cycle, or as near to it as the run lasts. Later inputs are kept, and are repeated on the way forward.
    pub fn go_to(&mut self, cycle: u64) -> Result<Option<Ended>> {
        let known = cycle.min(self.journal.len());
        if known != self.now {
            self.run_state = self.state_at(known)?.into_owned();
            self.now = known;
        }
        while self.now < cycle {
            if let Err(ended) = self.step()? {
                return Ok(Some(ended));
            }
        }
        Ok(None)
    }

    /// `cycle` must have been reached before. The present is lent, not copied.
    fn state_at(&self, cycle: u64) -> Result<Cow<'_, RunState>> {
        if cycle == self.now {
            return Ok(Cow::Borrowed(&self.run_state));
        }
        let (mut at, nearest) = self.saved_states.at_or_before(cycle);
        let mut run_state = if (at.unwrap_or(0)..=cycle).contains(&self.now) {
            at = Some(self.now);
            self.run_state.clone()
        } else {
            nearest.clone()
        };
        if at.is_none() {
            run_state.repeat(self.inputs.get(&0))?;
        }
        for at in at.unwrap_or(0) + 1..=cycle {
            run_state.advance_again()?;
            run_state.repeat(self.inputs.get(&at))?;
        }
        Ok(Cow::Owned(run_state))
    }

    /// The present moment, or any that has been reached.
    pub fn snapshot(&self, at: Option<u64>) -> Result<Snapshot> {
        Ok(self.state_at(self.reached(at)?)?.snapshot())
    }

    /// The first `most` of what waits to fire.
    pub fn agenda(&self, most: usize, at: Option<u64>) -> Result<ConflictSet> {
        let run_state = self.state_at(self.reached(at)?)?;
        if run_state.ending().is_some() {
            Ok(ConflictSet::default())
        } else {
            run_state.snapshot().agenda(most)
        }
    }

    /// Also gives the cycle that it looked at, if a policy's own facts took it back to an earlier one.
    pub fn facts_matching(&self, pattern: &Arc<Source>, at: Option<u64>) -> Result<(Vec<Fact>, Option<u64>)> {
        let asked = self.reached(at)?;
        let (cycle, run_state) =
            self.state_that_reads(asked, |snapshot| snapshot.fact_pattern(pattern).map(drop))?;
        Ok((run_state.snapshot().facts_matching(pattern)?, (cycle != asked).then_some(cycle)))
    }

    fn reached(&self, at: Option<u64>) -> Result<u64> {
        let cycle = at.unwrap_or(self.now);
        let last = self.journal.len();
        if cycle > last {
            return Err(Error::usage(format!(
                "the run has not reached cycle {cycle}; the furthest is {last}"
            )));
        }
        Ok(cycle)
    }

    /// The program; or the game, and then each policy on top of it.
    pub fn programs(&self) -> Vec<Arc<Compiled>> {
        self.run_state.programs()
    }

    /// A game's position as it stands at a cycle. While a move settles, only its facts are current.
    pub fn position(&self, at: Option<u64>) -> Result<Option<Position>> {
        Ok(self.state_at(self.reached(at)?)?.stepper().map(stepper::GameStepper::shown_position))
    }

    /// Whether a move has been given or played whose firings are still to come.
    pub fn is_settling(&self) -> bool {
        self.run_state.stepper().is_some_and(stepper::GameStepper::is_settling)
    }

    /// What a game is doing, as in "x (block) is deciding".
    pub fn situation(&self) -> Option<String> {
        self.run_state.stepper().map(stepper::GameStepper::situation)
    }
}
