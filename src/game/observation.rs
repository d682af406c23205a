//! What each player has seen of a game that hides anything. A player's guesses may depend on nothing else.

use super::{Move, Moves, Referee, Viewer};
use crate::eval::Machine;
use crate::value::{Heap, mix};

/// Something that a player sees happen.
#[derive(Clone)]
pub(super) enum Event {
    /// The game starts by its own rules.
    Start,
    /// The game starts from facts that were given to it.
    SetUp,
    /// A move of chance's changes what the player sees. One that changes nothing goes unnoticed.
    Chance,
    /// Another player makes a secret move.
    Secret,
    Move(Move),
    /// The player is to move. This holds the hash of its legal moves.
    Turn(u64),
}

#[derive(Clone)]
pub(super) struct Observation {
    pub event: Event,
    /// The digest of the facts that the player then sees.
    pub view: u128,
    /// A hash of this observation and all before it.
    pub trail: u64,
    /// How many plies had really been played. It serves only to find that position again.
    pub plies: usize,
}

/// The observations of each seat, in order. It has no seats if none are kept.
#[derive(Clone, Default)]
pub(crate) struct Observations(Vec<Vec<Observation>>);

/// A position that has just been reached.
#[derive(Clone, Copy)]
pub(super) struct Reached<'a> {
    pub referee: &'a Referee,
    pub machine: &'a Machine,
    pub legal: &'a Moves,
    pub plies: usize,
}

impl Observations {
    /// `event` is `Start` or `SetUp`.
    pub(super) fn new(event: &Event, reached: Reached) -> Self {
        if !reached.referee.hides_anything() {
            return Self::default();
        }
        let mut observations = Self(vec![Vec::new(); reached.referee.program.game().players.len()]);
        for seat in 0..observations.0.len() {
            observations.add(seat, event.clone(), reached);
        }
        observations.add_turn(reached);
        observations
    }

    #[inline]
    pub(super) fn are_kept(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn of(&self, seat: usize) -> &[Observation] {
        &self.0[seat]
    }

    /// `mover` is `None` for chance.
    pub(super) fn add_move(&mut self, chosen: &Move, mover: Option<usize>, reached: Reached) {
        for seat in 0..self.0.len() {
            if reached.referee.shows_move(chosen, mover, Viewer::Seat(seat)) {
                self.add(seat, Event::Move(chosen.clone()), reached);
            } else {
                self.add(seat, if mover.is_some() { Event::Secret } else { Event::Chance }, reached);
            }
        }
        self.add_turn(reached);
    }

    fn add_turn(&mut self, reached: Reached) {
        let Reached { referee, machine, legal, .. } = reached;
        if !legal.is_chance && !legal.list.is_empty() {
            self.add(referee.turn(machine), Event::Turn(hash_of_moves(legal, &machine.heap)), reached);
        }
    }

    fn add(&mut self, seat: usize, event: Event, reached: Reached) {
        let view = reached.referee.view_digest(reached.machine, seat);
        let last = self.0[seat].last();
        let hash = match &event {
            Event::Chance if last.is_some_and(|last| last.view == view) => return,
            Event::Start => 1,
            Event::SetUp => 2,
            Event::Chance => 3,
            Event::Secret => 4,
            Event::Move(chosen) => hash_of_move(chosen, &reached.machine.heap),
            Event::Turn(legal) => *legal,
        };
        let trail = mix(mix(last.map_or(0, |last| last.trail), hash), view as u64);
        self.0[seat].push(Observation { event, view, trail, plies: reached.plies });
    }

    /// Forgets what was seen after so many plies. False if that includes the start.
    pub(super) fn rewind(&mut self, plies: usize) -> bool {
        for seen in &mut self.0 {
            seen.truncate(seen.partition_point(|observation| observation.plies <= plies));
        }
        self.0.iter().all(|seen| !seen.is_empty())
    }
}

/// The same in every heap.
pub(super) fn hash_of_move(chosen: &Move, heap: &Heap) -> u64 {
    chosen.fields.iter().fold(mix(5, chosen.kind.index() as u64), |hash, &field| mix(hash, heap.hash(field)))
}

pub(super) fn hash_of_moves(moves: &Moves, heap: &Heap) -> u64 {
    moves.list.iter().fold(6, |hash, listed| mix(hash, hash_of_move(listed, heap)))
}
