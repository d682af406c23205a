//! Profiles a few random games, to guess which values each column takes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Domain, FailureCounts};
use crate::engine::EventSink;
use crate::eval::{Machine, Stream};
use crate::flat::code::{DeclineReason, Interval};
use crate::game::{Moves, Referee, Setup};
use crate::memory::Mark;
use crate::value::{KindId, Word};

/// The limit on one settling in a game that the compiler plays for itself, so that a runaway rule costs
/// little.
pub(in crate::flat) const MAX_TRIAL_FIRINGS: u64 = 2_000;
const GAMES_OBSERVED: u64 = 6;
const STEPS_OBSERVED: u64 = 300_000;
const MOVES_OBSERVED: usize = 1_000;
const MAX_SET_SIZE: usize = 64;

/// Plays on the register machine, and notes every fact that is made.
pub(super) struct Observer {
    referee: Referee,
    pub machine: Machine,
    moves: Moves,
    /// For each kind and column, the values that it has held.
    seen: FxHashMap<(KindId, usize), FxHashSet<Word>>,
    /// For each kind, the most facts that any position has had.
    pub max_facts: Vec<usize>,
}

impl Observer {
    pub fn new(referee: &Referee) -> Self {
        let mut machine = referee.program.machine();
        machine.limits.firings = machine.limits.firings.min(MAX_TRIAL_FIRINGS);
        Self {
            referee: Referee::plain(Arc::clone(&referee.program)),
            machine,
            moves: Moves::default(),
            seen: FxHashMap::default(),
            max_facts: vec![0; referee.program.model.kinds.len()],
        }
    }

    /// Makes the start position, and returns how many facts of each kind it has.
    pub fn start(&mut self) -> Vec<usize> {
        // A real game will meet any error too, and report it.
        let _ = self.referee.start(
            &mut self.machine,
            &mut EventSink::default(),
            &Setup::default(),
            &mut self.moves,
        );
        self.note_changes(Mark::COMMITTED);
        self.max_facts.clone()
    }

    pub fn play(&mut self) {
        let start = self.machine.checkpoint();
        let first_moves = self.moves.clone();
        let last_step = self.machine.steps + STEPS_OBSERVED;
        self.machine.limits.steps = self.machine.limits.steps.min(STEPS_OBSERVED);
        for game in 0..GAMES_OBSERVED {
            self.machine.roll_back(&start);
            self.machine.random = Stream::new(&[game]);
            self.moves.clone_from(&first_moves);
            for _ in 0..MOVES_OBSERVED {
                if self.moves.list.is_empty() || self.machine.steps > last_step {
                    break;
                }
                let mark = self.machine.memory.mark();
                let chosen = self.moves.list[self.moves.draw(&mut self.machine.random)].clone();
                let played = self.referee.advance(
                    &mut self.machine,
                    &mut EventSink::default(),
                    &chosen,
                    Some(&mut self.moves),
                );
                self.note_changes(mark);
                if played.is_err() {
                    break;
                }
            }
        }
    }

    fn note_changes(&mut self, since: Mark) {
        let memory = &self.machine.memory;
        let mut changed = FxHashSet::default();
        for change in memory.changes_since(since) {
            let fact = change.fact;
            changed.insert(fact.kind);
            for (column, &word) in memory.fields(fact).iter().enumerate() {
                self.seen.entry((fact.kind, column)).or_default().insert(word);
            }
        }
        for kind in changed {
            let max = &mut self.max_facts[kind.index()];
            *max = memory.table(kind).rows().count().max(*max);
        }
    }

    /// Guesses a column's domain, more widely after each failure. `None` if no guess is left to make.
    pub fn domain(&self, kind: KindId, column: usize, hints: &FailureCounts) -> Option<Domain> {
        let heap = &self.machine.heap;
        let failures = hints.failures(DeclineReason::Outgrown(kind, column as u16));
        let mut words: Vec<Word> = self.seen.get(&(kind, column))?.iter().copied().collect();
        let ints: Option<Vec<Interval>> =
            words.iter().map(|word| word.as_small().map(Interval::only)).collect();
        if let Some(range) = ints.and_then(|ints| ints.into_iter().reduce(Interval::join)) {
            let size = range.wide_size() as i64;
            let margin = match failures {
                0 => 0,
                1 => 1 + size / 4,
                2 => 4 + 2 * size,
                _ => return None,
            };
            let range = Interval::new(range.low - margin, range.high + margin);
            return if Interval::ASSUMED.contains(range) { Some(Domain::Range(range)) } else { None };
        }
        match failures {
            0 => {}
            1 if words.iter().all(|word| word.is_symbol()) => {
                words.extend(self.referee.program.code.constants.iter().filter(|word| word.is_symbol()));
                words.extend(&self.referee.program.game().players);
            }
            _ => return None,
        }
        let domain = Domain::set(words, heap);
        if domain.size()? <= MAX_SET_SIZE { Some(domain) } else { None }
    }
}
