//! Every line of play against a policy.

mod budget;
mod player;

use std::rc::Rc;

use crate::arena::Tally;
use crate::game::{GameState, Moves, Outcome, Position};
use crate::policy::Player;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use budget::Budget;
use player::{AuditedPlayer, PolicyState};

/// The policy's results. A line is a sequence of moves, and counts once however it came about.
#[derive(Debug, Default)]
pub(crate) struct Audit {
    pub tally: Tally,
    /// The shortest of the losing lines, shortest first.
    pub losing_lines: Vec<LosingLine>,
}

#[derive(Debug)]
pub(crate) struct LosingLine {
    /// From the start of the game, as `--moves` takes them.
    pub moves: String,
    pub ends_in_resignation: bool,
    length: usize,
}

/// An exhaustive depth-first search of the game tree, in which one seat plays by its policy.
///
/// On that seat's turn it follows each move that the policy could make, however its ties and draws fall. On any
/// other turn, chance's included, it follows every legal move.
pub(crate) struct Auditor<'a> {
    pub player: &'a Player,
    pub seat: usize,
    /// How many losing lines to keep.
    pub max_lines: usize,
    /// In steps of the machine.
    pub max_work: u64,
}

/// A move that is still to be tried, from a position on the current line.
struct Branch<M> {
    /// How many of the audit's moves led to that position.
    depth: usize,
    /// `None` is the policy's resignation.
    chosen: Option<M>,
    /// Each state that the policy might be in after the move. Different draws can give the same moves.
    states: Rc<[PolicyState]>,
}

impl Auditor<'_> {
    pub fn audit(&self, mut position: Position) -> Result<Audit> {
        if position.referee.calls_random {
            let name = self.player.policy.game.name();
            return Err(Diagnostic::error(format!("`{name}` cannot be audited: its rules call `random`"))
                .with_help("write the draw as a `chance` rule, whose outcomes can be listed")
                .into_error(ErrorKind::Load));
        }
        let player = AuditedPlayer::new(self.player)?;
        let mut audit = Audit::default();
        match self.walk(&mut position, player, &mut audit) {
            Ok(()) => Ok(audit),
            Err(error) => Err(with_progress(error, &position, &audit)),
        }
    }

    /// Keeps its own stack, so that a long game cannot overflow the thread's.
    fn walk(
        &self,
        position: &mut Position,
        mut player: Option<AuditedPlayer>,
        audit: &mut Audit,
    ) -> Result<()> {
        let mut budget = Budget { steps_left: self.max_work };
        let mut branches = Vec::new();
        // One for each position on the current line.
        let mut saves = Vec::new();
        let mut states: Rc<[PolicyState]> = match &player {
            Some(player) => Rc::new([Rc::clone(&player.state)]),
            None => Rc::new([]),
        };
        let mut has_resigned = false;
        let mut moves = Moves::default();
        GameState::list_moves(position, &mut moves)?;
        loop {
            let depth = saves.len();
            saves.push(position.save());
            if let Some(outcome) = GameState::outcome(position, self.seat) {
                audit.tally.add(outcome);
                if outcome == Outcome::Loss {
                    self.keep_if_short(position, has_resigned, &mut audit.losing_lines);
                }
            } else if let Some(player) = &mut player
                && !moves.is_chance
                && position.turn() == self.seat
            {
                let mut replies = player.replies(position, &states, &mut budget)?;
                replies.sort_by_key(|reply| reply.chosen);
                for same_move in replies.chunk_by(|a, b| a.chosen == b.chosen).rev() {
                    let chosen = same_move[0].chosen.map(|index| moves.list[index].clone());
                    let states = same_move.iter().map(|reply| Rc::clone(&reply.state)).collect();
                    branches.push(Branch { depth, chosen, states });
                }
            } else {
                for legal in moves.list.iter().rev() {
                    branches.push(Branch { depth, chosen: Some(legal.clone()), states: Rc::clone(&states) });
                }
            }

            let Some(branch) = branches.pop() else { return Ok(()) };
            let steps_before = position.machine.steps;
            for saved in saves.drain(branch.depth + 1..).rev() {
                position.release(saved);
            }
            position.restore(&saves[branch.depth]);
            if let Some(chosen) = &branch.chosen {
                GameState::play(position, chosen, Some(&mut moves))?;
            } else {
                GameState::resign(position)?;
                moves.clear();
            }
            position.sink.printed.clear();
            budget.spend(position.machine.steps - steps_before, moves.list.len())?;
            has_resigned = branch.chosen.is_none();
            states = branch.states;
        }
    }

    /// Adds the line that led to `position`, if it is among the shortest.
    fn keep_if_short(&self, position: &Position, ends_in_resignation: bool, lines: &mut Vec<LosingLine>) {
        let length = position.history.len() - usize::from(ends_in_resignation);
        let index = lines.partition_point(|line| line.length <= length);
        if index < self.max_lines {
            lines.insert(index, LosingLine { moves: position.line(), ends_in_resignation, length });
            lines.truncate(self.max_lines);
        }
    }
}

/// Adds notes that say how far the audit got.
fn with_progress(mut error: Error, position: &Position, audit: &Audit) -> Error {
    const MAX_NOTE_LENGTH: usize = 2_000;
    let Tally { wins, draws, losses, .. } = audit.tally;
    error =
        error.with_note(format!("so far the policy had won {wins} lines, drawn {draws} and lost {losses}"));
    if let Some(shortest) = audit.losing_lines.first() {
        let note = format!("the shortest loss was {}", shortest.moves);
        if note.len() <= MAX_NOTE_LENGTH {
            error = error.with_note(note);
        }
    }
    let line = position.line();
    if line.is_empty() {
        return error;
    }
    let mut note = format!("the audit stopped after {line}");
    if note.len() > MAX_NOTE_LENGTH {
        let length = position.history.len();
        note = format!("it stopped {length} moves into one line; a game that need not end cannot be audited");
    }
    error.with_note(note)
}
