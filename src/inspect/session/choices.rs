//! What the user does to a run: facts, moves and answers.
//!
//! A move or an answer is given at one cycle and takes effect in the next. Back at that cycle it still
//! stands, so that stepping repeats it, but another can be given in its place.

use std::borrow::Cow;

use super::Session;
use super::stage::{Ended, Input, Stage};
use crate::engine::{Event, Prompt};
use crate::error::{Error, Result};
use crate::game::{Drawing, Position};
use crate::inspect::Explanation;
use crate::policy::{Player, Policy};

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
        if let Some(prompt) = self.stage.prompt() {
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
        if cycle <= self.now && kept < self.given_here().len() && self.stage.prompt().is_some() {
            self.stage = self.stage_with(kept)?.into_owned();
            self.inputs.entry(self.now).or_default().truncate(kept);
            self.snapshots.drop_from(self.now);
        }
        self.go_to(cycle)
    }

    /// A game as it stands before any move that was given here.
    pub fn table(&self) -> Result<Option<Table>> {
        let stage = self.undecided()?;
        let Some(sitting) = stage.sitting() else { return Ok(None) };
        let position = sitting.shown_position();
        let is_open = !(sitting.is_settling() || position.is_over() || position.is_chance_due());
        let boards =
            sitting.players.iter().flatten().filter_map(|player| player.drawing(&position).transpose());
        Ok(Some(Table {
            situation: sitting.situation(),
            mover: is_open.then(|| position.turn()),
            is_over: position.is_over() && !sitting.is_settling(),
            policy_boards: boards.collect::<Result<_>>()?,
            position,
        }))
    }

    /// What a policy makes of the position for the player to move. If it is seated, it has what it has learnt.
    pub fn advice(&self, adviser: &Policy) -> Result<Option<Explanation>> {
        let stage = self.undecided()?;
        let Some(sitting) = stage.sitting() else { return Ok(None) };
        let is_it = |player: &&Player| player.policy.name() == adviser.name();
        if sitting.thinker().is_some_and(|seat| sitting.players[seat].iter().any(|player| is_it(&player))) {
            return sitting.explanation();
        }
        match sitting.players.iter().flatten().find(is_it) {
            Some(player) => player.explain(&sitting.position).map(Some),
            None => {
                Player::new(adviser, &Position::new(&adviser.game)?)?.explain(&sitting.position).map(Some)
            }
        }
    }

    /// The players, by seat.
    pub fn players(&self) -> &[Option<Player>] {
        self.stage.sitting().map_or(&[], |sitting| &sitting.players)
    }

    fn given_here(&self) -> &[Input] {
        self.inputs.get(&self.now).map_or(&[], Vec::as_slice)
    }

    /// How many of the inputs here come before the move or the answers that have yet to take effect.
    fn settled_inputs(&self) -> usize {
        let is_pending = |input: &&Input| match input {
            Input::Move(text) => text.trim() != super::sitting::RESIGN,
            other => matches!(other, Input::Answer(..)),
        };
        self.given_here().len() - self.given_here().iter().rev().take_while(is_pending).count()
    }

    fn undecided(&self) -> Result<Cow<'_, Stage>> {
        self.stage_with(self.settled_inputs())
    }

    /// The present, with only the first `kept` of the inputs here.
    fn stage_with(&self, kept: usize) -> Result<Cow<'_, Stage>> {
        if kept == self.given_here().len() {
            return Ok(Cow::Borrowed(&self.stage));
        }
        let mut stage = match self.now {
            0 => self.snapshots.origin.clone(),
            now => {
                let mut stage = self.stage_at(now - 1)?.into_owned();
                stage.advance_again()?;
                stage
            }
        };
        self.given_here()[..kept].iter().try_for_each(|input| stage.apply(input).map(drop))?;
        Ok(Cow::Owned(stage))
    }

    fn give_after(&mut self, kept: usize, input: Input) -> Result<Vec<Event>> {
        let mut stage = self.stage_with(kept)?.into_owned();
        let (seat, events) = stage.apply(&input)?;
        self.stage = stage;
        self.inputs.split_off(&(self.now + 1));
        self.inputs.entry(self.now).or_default().splice(kept.., [input]);
        self.snapshots.drop_from(self.now);
        self.journal.truncate(self.now);
        self.journal.record_events(self.now, seat, &events, true);
        Ok(events)
    }
}

pub(crate) struct Table {
    pub position: Position,
    pub situation: String,
    /// The seat that can move now.
    pub mover: Option<usize>,
    pub is_over: bool,
    pub policy_boards: Vec<Drawing>,
}
