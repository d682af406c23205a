//! What the user does to a run: facts, moves and answers.
//!
//! A move or an answer is given at one cycle and takes effect in the next, and until then it is pending. After
//! going back to that cycle it is pending again, so stepping repeats it, but another can be given in its place.

use std::borrow::Cow;

use super::{Session, inputs_at};
use crate::engine::{Event, Prompt};
use crate::inspect::journal::EventPhase;
use crate::inspect::stepping::{EndReason, Input, RESIGN, RunState};
use crate::source::{Error, Result};

impl Session {
    /// Changes the run at this cycle, and forgets all that followed. After an error nothing has changed.
    pub fn give(&mut self, input: Input) -> Result<Vec<Event>> {
        let kept = match input {
            Input::Move(_) => self.inputs_in_effect(),
            _ => self.inputs_here().len(),
        };
        self.give_after(kept, input)
    }

    /// Every input, with its cycle.
    pub fn inputs(&self) -> impl Iterator<Item = (u64, &Input)> {
        self.inputs.iter().flat_map(|(&cycle, inputs)| inputs.iter().map(move |input| (cycle, input)))
    }

    /// The question that waits at this cycle; or the first that was answered here, with its answer.
    pub fn prompt(&self) -> Result<Option<(Prompt, Option<&str>)>> {
        if let Some(prompt) = self.run_state.prompt() {
            return Ok(Some((prompt, None)));
        }
        let Some(Input::Answer(_, choice)) = self.inputs_here().get(self.inputs_in_effect()) else {
            return Ok(None);
        };
        Ok(self.state_before_pending()?.prompt().map(|prompt| (prompt, Some(choice.as_str()))))
    }

    pub fn answer(&mut self, text: &str) -> Result<()> {
        let Some((prompt, earlier_answer)) = self.prompt()? else {
            return Err(Error::usage("no question is waiting for an answer"));
        };
        let kept = if earlier_answer.is_some() { self.inputs_in_effect() } else { self.inputs_here().len() };
        let choice = prompt.choice(text)?;
        self.give_after(kept, Input::Answer(prompt.question, choice))?;
        Ok(())
    }

    /// As [`go_to`](Self::go_to), but first drops the answers to a firing that has more to ask.
    pub fn go_back_to(&mut self, cycle: u64) -> Result<Option<EndReason>> {
        let kept = self.inputs_in_effect();
        if cycle <= self.now && kept < self.inputs_here().len() && self.run_state.prompt().is_some() {
            self.run_state = self.state_with(kept)?.into_owned();
            self.inputs.entry(self.now).or_default().truncate(kept);
            self.saved_states.drop_from(self.now);
        }
        self.go_to(cycle)
    }

    fn inputs_here(&self) -> &[Input] {
        inputs_at(&self.inputs, self.now)
    }

    /// How many of this cycle's inputs come before the pending ones.
    fn inputs_in_effect(&self) -> usize {
        let is_pending = |input: &Input| match input {
            Input::Move(text) => text.trim() != RESIGN,
            Input::Answer(..) => true,
            Input::Assert(_) | Input::Retract(_) => false,
        };
        let inputs = self.inputs_here();
        let pending = inputs.iter().rev().take_while(|input| is_pending(input)).count();
        inputs.len() - pending
    }

    pub(super) fn state_before_pending(&self) -> Result<Cow<'_, RunState>> {
        self.state_with(self.inputs_in_effect())
    }

    /// The present state, with only the first `kept` of this cycle's inputs.
    fn state_with(&self, kept: usize) -> Result<Cow<'_, RunState>> {
        if kept == self.inputs_here().len() {
            return Ok(Cow::Borrowed(&self.run_state));
        }
        let mut run_state;
        if self.now == 0 {
            run_state = self.saved_states.initial.clone();
        } else {
            run_state = self.state_at(self.now - 1)?.into_owned();
            run_state.advance_again()?;
        }
        run_state.apply_all(&self.inputs_here()[..kept])?;
        Ok(Cow::Owned(run_state))
    }

    /// Gives an input in place of all that follow the first `kept` of this cycle's.
    fn give_after(&mut self, kept: usize, input: Input) -> Result<Vec<Event>> {
        let mut run_state = self.state_with(kept)?.into_owned();
        let caused = run_state.apply(&input)?;
        self.run_state = run_state;
        self.inputs.split_off(&(self.now + 1));
        let inputs_here = self.inputs.entry(self.now).or_default();
        inputs_here.truncate(kept);
        inputs_here.push(input);
        self.saved_states.drop_from(self.now);
        self.journal.truncate(self.now);
        self.transcript.truncate(self.now);
        self.journal.record_changes(self.now, caused.seat, &caused.events, EventPhase::Input);
        for log in &mut self.seat_logs {
            log.journal.truncate(self.now);
            log.transcript.truncate(self.now);
            log.record_between(self.now, caused.seat, &caused.events, EventPhase::Input);
        }
        match self.seat_log() {
            Some(log) => Ok(log.seen_events(caused.seat, &caused.events)),
            None => Ok(caused.events),
        }
    }
}
