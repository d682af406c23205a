//! What the user does to a run: facts, moves and answers.
//!
//! A move or an answer is given at one cycle and takes effect in the next. Back at that cycle it still
//! stands, so that stepping repeats it, but another can be given in its place.

use std::borrow::Cow;

use super::Session;
use super::run_state::{Ended, Input, RunState};
use crate::engine::{Event, Prompt};
use crate::game::{Drawing, Position};
use crate::inspect::Explanation;
use crate::policy::{Player, Policy};
use crate::source::{Error, Result};

impl Session {
    /// Changes the run here, and forgets all that followed. After an error nothing has changed.
    pub fn give(&mut self, input: Input) -> Result<Vec<Event>> {
        let kept =
            if matches!(input, Input::Move(_)) { self.settled_inputs() } else { self.given_here().len() };
        self.give_after(kept, input)
    }

    pub fn inputs(&self) -> impl Iterator<Item = (u64, &Input)> {
        self.inputs.iter().flat_map(|(&cycle, inputs)| inputs.iter().map(move |input| (cycle, input)))
    }

    /// The question that waits here; or the first that was answered here, with its answer.
    pub fn prompt(&self) -> Result<Option<(Prompt, Option<&str>)>> {
        if let Some(prompt) = self.run_state.prompt() {
            return Ok(Some((prompt, None)));
        }
        let Some(Input::Answer(_, choice)) = self.given_here().get(self.settled_inputs()) else {
            return Ok(None);
        };
        Ok(self.undecided()?.prompt().map(|prompt| (prompt, Some(choice.as_str()))))
    }

    pub fn answer(&mut self, text: &str) -> Result<()> {
        let (prompt, earlier) =
            self.prompt()?.ok_or_else(|| Error::usage("no question is waiting for an answer"))?;
        let kept = if earlier.is_some() { self.settled_inputs() } else { self.given_here().len() };
        let choice = prompt.choice(text)?.to_owned();
        self.give_after(kept, Input::Answer(prompt.question, choice)).map(drop)
    }

    /// Going back from the middle of a firing's questions returns to the first of them.
    pub fn go_back_to(&mut self, cycle: u64) -> Result<Option<Ended>> {
        let kept = self.settled_inputs();
        if cycle <= self.now && kept < self.given_here().len() && self.run_state.prompt().is_some() {
            self.run_state = self.state_with(kept)?.into_owned();
            self.inputs.entry(self.now).or_default().truncate(kept);
            self.saved_states.drop_from(self.now);
        }
        self.go_to(cycle)
    }

    /// A game as it stands before any move that was given here.
    pub fn table(&self) -> Result<Option<GameView>> {
        let run_state = self.undecided()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        let position = stepper.shown_position();
        let is_open = !(stepper.is_settling() || position.is_over() || position.is_chance_due());
        let boards =
            stepper.players.iter().flatten().filter_map(|player| player.drawing(&position).transpose());
        Ok(Some(GameView {
            situation: stepper.situation(),
            mover: is_open.then(|| position.turn()),
            is_over: position.is_over() && !stepper.is_settling(),
            policy_boards: boards.collect::<Result<_>>()?,
            position,
        }))
    }

    /// What a policy makes of the position for the player to move. If it is seated, it has what it has learnt.
    pub fn advice(&self, adviser: &Policy) -> Result<Option<Explanation>> {
        let run_state = self.undecided()?;
        let Some(stepper) = run_state.stepper() else { return Ok(None) };
        let is_it = |player: &&Player| player.policy.name() == adviser.name();
        if stepper.thinker().is_some_and(|seat| stepper.players[seat].iter().any(|player| is_it(&player))) {
            return stepper.explanation();
        }
        match stepper.players.iter().flatten().find(is_it) {
            Some(player) => player.explain(&stepper.position).map(Some),
            None => {
                Player::new(adviser, &Position::new(&adviser.game)?)?.explain(&stepper.position).map(Some)
            }
        }
    }

    /// The players, by seat.
    pub fn players(&self) -> &[Option<Player>] {
        self.run_state.stepper().map_or(&[], |stepper| &stepper.players)
    }

    fn given_here(&self) -> &[Input] {
        self.inputs.get(&self.now).map_or(&[], Vec::as_slice)
    }

    /// How many of the inputs here come before the move or the answers that have yet to take effect.
    fn settled_inputs(&self) -> usize {
        let is_pending = |input: &&Input| match input {
            Input::Move(text) => text.trim() != super::stepper::RESIGN,
            other => matches!(other, Input::Answer(..)),
        };
        self.given_here().len() - self.given_here().iter().rev().take_while(is_pending).count()
    }

    fn undecided(&self) -> Result<Cow<'_, RunState>> {
        self.state_with(self.settled_inputs())
    }

    /// The present, with only the first `kept` of the inputs here.
    fn state_with(&self, kept: usize) -> Result<Cow<'_, RunState>> {
        if kept == self.given_here().len() {
            return Ok(Cow::Borrowed(&self.run_state));
        }
        let mut run_state = match self.now {
            0 => self.saved_states.origin.clone(),
            now => {
                let mut run_state = self.state_at(now - 1)?.into_owned();
                run_state.advance_again()?;
                run_state
            }
        };
        self.given_here()[..kept].iter().try_for_each(|input| run_state.apply(input).map(drop))?;
        Ok(Cow::Owned(run_state))
    }

    fn give_after(&mut self, kept: usize, input: Input) -> Result<Vec<Event>> {
        let mut run_state = self.state_with(kept)?.into_owned();
        let (seat, events) = run_state.apply(&input)?;
        self.run_state = run_state;
        self.inputs.split_off(&(self.now + 1));
        self.inputs.entry(self.now).or_default().splice(kept.., [input]);
        self.saved_states.drop_from(self.now);
        self.journal.truncate(self.now);
        self.journal.record_events(self.now, seat, &events, true);
        Ok(events)
    }
}

pub(crate) struct GameView {
    pub position: Position,
    pub situation: String,
    /// The seat that can move now.
    pub mover: Option<usize>,
    pub is_over: bool,
    pub policy_boards: Vec<Drawing>,
}
