//! Every line of play against a policy.

use std::rc::Rc;

use super::subject::{Reply, State, Subject};
use crate::arena::Tally;
use crate::eval::Fault;
use crate::game::{GameState, Moves, Outcome, Position};
use crate::policy::Player;
use crate::source::{Diagnostic, Error, ErrorKind, Result};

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

/// What an audit needs of a game's state, beyond its moves.
trait AuditState: GameState {
    /// All that the policy might do here, from each of the states that it might be in.
    fn replies(&mut self, subject: &mut Subject, states: &[State], budget: &mut Budget)
    -> Result<Vec<Reply>>;

    /// The moves from the start of the game, as `--moves` takes them.
    fn line(&self) -> String;

    /// How many plies have been played since then, a resignation included.
    fn plies(&self) -> usize;

    /// The work done so far, which the budget pays for.
    fn steps(&self) -> u64;

    /// Drops what the rules have printed.
    fn discard_output(&mut self);
}

impl AuditState for Position {
    fn replies(
        &mut self,
        subject: &mut Subject,
        states: &[State],
        budget: &mut Budget,
    ) -> Result<Vec<Reply>> {
        subject.replies(self, states, budget)
    }

    fn line(&self) -> String {
        Position::line(self)
    }

    fn plies(&self) -> usize {
        self.history.len()
    }

    fn steps(&self) -> u64 {
        self.machine.steps
    }

    fn discard_output(&mut self) {
        self.sink.printed.clear();
    }
}

/// A way on from a position on the current line.
struct Branch<M> {
    /// How many of the audit's moves led to that position.
    depth: usize,
    /// `None` is the policy's resignation.
    chosen: Option<M>,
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
        let subject = Subject::new(self.player)?;
        let mut audit = Audit::default();
        match self.walk(&mut position, subject, &mut audit) {
            Ok(()) => Ok(audit),
            Err(error) => Err(with_progress(error, &position, &audit)),
        }
    }

    /// Depth first, on a stack of its own.
    fn walk<S: AuditState>(
        &self,
        game: &mut S,
        mut subject: Option<Subject>,
        audit: &mut Audit,
    ) -> Result<()> {
        let mut budget = Budget { left: self.most_work };
        let mut waiting: Vec<Branch<S::Move>> = Vec::new();
        // One for each position on the current line.
        let mut saves: Vec<S::Saved> = Vec::new();
        let mut states: Rc<[State]> = subject.iter().map(|subject| Rc::clone(&subject.state)).collect();
        let mut has_resigned = false;
        let mut moves: Moves<S::Move> = Moves::default();
        game.list_moves(&mut moves)?;
        loop {
            let depth = saves.len();
            saves.push(game.save());
            if let Some(outcome) = game.outcome(self.seat) {
                self.count(outcome, game, has_resigned, audit);
            } else if let Some(subject) = &mut subject
                && !moves.is_chance
                && game.turn() == self.seat
            {
                let mut replies = game.replies(subject, &states, &mut budget)?;
                replies.sort_by_key(|(place, _)| *place);
                for alike in replies.chunk_by(|a, b| a.0 == b.0).rev() {
                    let chosen = alike[0].0.map(|place| moves.list[place].clone());
                    let states = alike.iter().map(|(_, state)| Rc::clone(state)).collect();
                    waiting.push(Branch { depth, chosen, states });
                }
            } else {
                for listed in moves.list.iter().rev() {
                    waiting.push(Branch { depth, chosen: Some(listed.clone()), states: Rc::clone(&states) });
                }
            }
            let Some(branch) = waiting.pop() else { return Ok(()) };
            let steps = game.steps();
            for saved in saves.drain(branch.depth + 1..).rev() {
                game.release(saved);
            }
            game.restore(&saves[branch.depth]);
            if let Some(chosen) = &branch.chosen {
                game.play(chosen, Some(&mut moves))?;
            } else {
                game.resign()?;
                moves.clear();
            }
            game.discard_output();
            budget.spend(game.steps() - steps, moves.list.len())?;
            has_resigned = branch.chosen.is_none();
            states = branch.states;
        }
    }

    fn count(&self, outcome: Outcome, game: &impl AuditState, ends_in_resignation: bool, audit: &mut Audit) {
        audit.tally.add(outcome);
        if outcome != Outcome::Loss {
            return;
        }
        let length = game.plies() - usize::from(ends_in_resignation);
        let place = audit.losing_lines.partition_point(|line| line.length <= length);
        if place < self.most_lines {
            audit.losing_lines.insert(place, LosingLine { moves: game.line(), ends_in_resignation, length });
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
