//! Every line of play against a policy.

use std::rc::Rc;

use super::subject::{State, Subject};
use crate::arena::Tally;
use crate::error::{Diagnostic, Error, ErrorKind, Result};
use crate::eval::Fault;
use crate::game::{Outcome, Position};
use crate::policy::Player;

/// How the policy fared. A line is a sequence of moves, and counts once however it came about.
#[derive(Debug, Default)]
pub(crate) struct Audit {
    pub tally: Tally,
    /// The shortest, shortest first.
    pub losing_lines: Vec<LosingLine>,
}

#[derive(Debug)]
pub(crate) struct LosingLine {
    /// From the start of the game, as `--moves` takes them.
    pub moves: String,
    pub ends_in_resignation: bool,
    length: usize,
}

pub(crate) struct Auditor<'a> {
    pub player: &'a Player,
    pub seat: usize,
    pub most_lines: usize,
    /// See [`Budget`].
    pub most_work: u64,
}

/// Work is counted and not timed, so that an audit ends alike on every machine.
pub(super) struct Budget {
    left: u64,
}

impl Budget {
    /// About what it costs to list a move, fire a rule or copy a fact, in steps.
    const STEPS_PER_ITEM: u64 = 20;

    pub fn spend(&mut self, steps: u64, items: usize) -> Result<()> {
        let cost = steps + (items as u64 + 1) * Self::STEPS_PER_ITEM;
        self.left = self
            .left
            .checked_sub(cost)
            .ok_or_else(|| Fault::limit("there are too many lines of play to audit", "work"))?;
        Ok(())
    }
}

/// A way on from a position on the current line.
struct Branch {
    /// How many moves led to that position.
    plies: usize,
    /// `None` is the policy's resignation.
    place: Option<usize>,
    /// All that the policy might remember by then: its draws may differ and yet give the same moves.
    states: Rc<[State]>,
}

impl Auditor<'_> {
    pub fn audit(&self, mut position: Position) -> Result<Audit> {
        if position.referee.draws {
            let name = self.player.policy.game.name();
            return Err(Diagnostic::error(format!("`{name}` cannot be audited: its rules call `random`"))
                .with_help("write the draw as a `chance` rule, whose outcomes can be listed")
                .into_error(ErrorKind::Load));
        }
        let (subject, mut audit) = (Subject::new(self.player)?, Audit::default());
        match self.walk(&mut position, subject, &mut audit) {
            Ok(()) => Ok(audit),
            Err(error) => Err(with_progress(error, &position, &audit)),
        }
    }

    /// Depth first, on a stack of its own.
    fn walk(&self, position: &mut Position, mut subject: Option<Subject>, audit: &mut Audit) -> Result<()> {
        let (mut budget, mut waiting) = (Budget { left: self.most_work }, Vec::new());
        let mut states: Rc<[State]> = subject.iter().map(|subject| Rc::clone(&subject.state)).collect();
        loop {
            let plies = position.history.len();
            if let Some(outcome) = position.outcome(self.seat) {
                self.count(outcome, position, audit);
            } else if let Some(subject) = &mut subject
                && !position.is_chance_due()
                && position.turn() == self.seat
            {
                let mut replies = subject.replies(position, &states, &mut budget)?;
                replies.sort_by_key(|(place, _)| *place);
                waiting.extend(replies.chunk_by(|a, b| a.0 == b.0).rev().map(|alike| Branch {
                    plies,
                    place: alike[0].0,
                    states: alike.iter().map(|(_, state)| Rc::clone(state)).collect(),
                }));
            } else {
                let places = (0..position.legal.list.len()).rev().map(Some);
                waiting.extend(places.map(|place| Branch { plies, place, states: Rc::clone(&states) }));
            }
            let Some(branch) = waiting.pop() else { return Ok(()) };
            let steps = position.machine.steps;
            position.rewind(branch.plies);
            match branch.place {
                Some(place) => position.play_listed(place)?,
                None => position.resign()?,
            }
            position.audience.printed.clear();
            budget.spend(position.machine.steps - steps, position.legal.list.len())?;
            states = branch.states;
        }
    }

    fn count(&self, outcome: Outcome, position: &Position, audit: &mut Audit) {
        audit.tally.add(outcome);
        if outcome != Outcome::Loss {
            return;
        }
        let ends_in_resignation = position.history.last().is_some_and(|ply| ply.chosen.is_none());
        let length = position.history.len() - usize::from(ends_in_resignation);
        let place = audit.losing_lines.partition_point(|line| line.length <= length);
        if place < self.most_lines {
            audit
                .losing_lines
                .insert(place, LosingLine { moves: position.line(), ends_in_resignation, length });
            audit.losing_lines.truncate(self.most_lines);
        }
    }
}

fn with_progress(error: Error, position: &Position, audit: &Audit) -> Error {
    const LONGEST_LINE: usize = 2_000;
    let Tally { wins, draws, losses, .. } = audit.tally;
    let line = position.line();
    let mut notes = vec![format!("so far the policy had won {wins} lines, drawn {draws} and lost {losses}")];
    notes.extend(audit.losing_lines.first().map(|line| format!("the shortest loss was {}", line.moves)));
    let stop = format!("the audit stopped after {line}");
    if stop.len() > LONGEST_LINE {
        let length = position.history.len();
        notes.push(format!(
            "it stopped {length} moves into one line; a game that need not end cannot be audited"
        ));
    } else if !line.is_empty() {
        notes.push(stop);
    }
    notes.into_iter().filter(|note| note.len() <= LONGEST_LINE).fold(error, Error::with_note)
}
