//! The positions that a player holds possible at one decision.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::state::{Distribution, KindFacts};
use crate::eval::{Completion, Fault, Machine};
use crate::game::seeds::guess_fraction;
use crate::game::{Referee, Viewer};
use crate::source::Diagnostic;
use crate::value::{Fact, Heap, KindId, Word};

/// Whole positions and their probabilities. They all look alike to their player, so each is given by just the
/// facts of the hidden kinds.
pub(crate) struct Guesses {
    heap: Heap,
    positions: Vec<Vec<Arc<KindFacts>>>,
    /// The probability of each position and all before it.
    cumulative: Vec<f64>,
    pub accuracy: Accuracy,
}

/// How far some [`Guesses`] can be trusted, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Accuracy {
    Exact,
    /// They are only some of the possible positions.
    Sampled,
    /// The game began at a given position, whose hidden facts were dealt again.
    Redealt,
}

static NONE: LazyLock<Arc<Guesses>> = LazyLock::new(|| {
    Arc::new(Guesses {
        heap: Heap::new(0),
        positions: Vec::new(),
        cumulative: Vec::new(),
        accuracy: Accuracy::Exact,
    })
});

/// One of some [`Guesses`].
#[derive(Clone, Copy)]
pub(crate) struct Guess<'g> {
    pub heap: &'g Heap,
    kinds: &'g [Arc<KindFacts>],
}

impl Guesses {
    pub(super) fn new(referee: &Referee, heap: &Heap, states: &Distribution, accuracy: Accuracy) -> Self {
        let hidden = &referee.program.game().hidden_kinds;
        let total = states.total();
        let mut guesses =
            Self { heap: heap.clone(), positions: Vec::new(), cumulative: Vec::new(), accuracy };
        let mut so_far = 0.0;
        for (state, weight) in states.iter() {
            so_far += weight / total;
            guesses
                .positions
                .push(state.kinds.iter().filter(|facts| hidden.contains(&facts.kind)).cloned().collect());
            guesses.cumulative.push(so_far);
        }
        guesses
    }

    /// For a player who looks ahead inside another's guess, and so need not guess again.
    pub fn only(referee: &Referee, machine: &Machine) -> Self {
        let hidden = referee.program.game().hidden_kinds.iter();
        let position = hidden.map(|&kind| Arc::new(KindFacts::of(machine, kind))).collect();
        Self {
            heap: machine.heap.clone(),
            positions: vec![position],
            cumulative: vec![1.0],
            accuracy: Accuracy::Exact,
        }
    }

    /// For where no player is deciding, so that looking ahead is an error.
    pub fn none() -> Arc<Self> {
        Arc::clone(&NONE)
    }

    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn get(&self, index: usize) -> Guess<'_> {
        Guess { heap: &self.heap, kinds: &self.positions[index] }
    }

    pub fn probability(&self, index: usize) -> f64 {
        self.cumulative[index] - if index == 0 { 0.0 } else { self.cumulative[index - 1] }
    }

    /// Turns a uniform draw from `0.0..1.0` into the index of a guess.
    pub fn index_at(&self, fraction: f64) -> usize {
        self.cumulative.partition_point(|&so_far| so_far <= fraction).min(self.len() - 1)
    }

    /// The guess of `after`, given the hash of its sample. `None` if there are no guesses.
    pub fn for_sample(&self, decision_seed: u64, sample: u64) -> Option<Guess<'_>> {
        if self.positions.is_empty() {
            return None;
        }
        Some(self.get(self.index_at(guess_fraction(decision_seed, sample))))
    }
}

impl Completion for Guesses {
    fn complete(&self, machine: &mut Machine, sample: Word) -> Result<(), Fault> {
        let Some(guess) = self.for_sample(machine.look_ahead_seed, machine.heap.hash(sample)) else {
            let diagnostic = Diagnostic::error("`after` has no guess to play on here")
                .note("in a game that hides anything, a policy can look ahead only on its own turn");
            return Err(diagnostic.into());
        };
        guess.load(machine)
    }
}

impl<'g> Guess<'g> {
    /// Replaces a machine's facts of the hidden kinds.
    pub fn load(self, machine: &mut Machine) -> Result<(), Fault> {
        self.kinds.iter().try_for_each(|facts| facts.load(machine, Some(self.heap)))
    }

    /// Each hidden kind, with the fields of its facts.
    pub fn kinds(self) -> impl Iterator<Item = (KindId, &'g [SmallVec<[Word; 4]>])> {
        self.kinds.iter().map(|facts| (facts.kind, &facts.rows[..]))
    }

    /// The facts that a seat does not see, in the order of values.
    pub fn unseen_facts(self, referee: &Referee, seat: usize) -> Vec<Fact> {
        let mut kinds: Vec<_> = self.kinds().collect();
        kinds.sort_by_key(|&(kind, _)| &referee.program.model.kind(kind).name);
        let mut facts = Vec::new();
        for (kind, rows) in kinds {
            let mut unseen: Vec<_> =
                rows.iter().filter(|row| !referee.shows_fact(kind, row, Viewer::Seat(seat))).collect();
            unseen.sort_by(|a, b| self.heap.compare_all(a, b));
            let name = referee.program.model.kind(kind).symbol;
            facts.extend(unseen.into_iter().map(|row| self.heap.export_fact(name, row)));
        }
        facts
    }
}
