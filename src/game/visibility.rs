//! Which facts and moves a player sees.

use super::{Move, Referee};
use crate::compile::SeenBy;
use crate::eval::Machine;
use crate::memory::{FactRef, digest_of};
use crate::value::{KindId, Word};

/// Who looks at a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Viewer {
    Seat(usize),
    /// Sees only what every player does.
    Onlooker,
    /// Sees everything, as the game's own rules do.
    Referee,
}

impl Referee {
    #[inline]
    pub fn hides_anything(&self) -> bool {
        self.program.game().hides_anything()
    }

    #[inline]
    pub fn is_secret(&self, chosen: &Move) -> bool {
        self.program.game().secret_moves.contains(&chosen.kind)
    }

    /// `mover` is `None` for chance.
    pub fn shows_move(&self, chosen: &Move, mover: Option<usize>, viewer: Viewer) -> bool {
        if viewer == Viewer::Referee || !self.hides_anything() {
            return true;
        }
        mover.is_some_and(|seat| viewer == Viewer::Seat(seat) || !self.is_secret(chosen))
    }

    #[inline]
    pub fn shows_fact(&self, kind: KindId, fields: &[Word], viewer: Viewer) -> bool {
        let seen_by = self.program.model.kind(kind).seen_by;
        match viewer {
            Viewer::Seat(seat) => seen_by.shows(fields, Some(self.program.game().players[seat])),
            Viewer::Onlooker => seen_by.shows(fields, None),
            Viewer::Referee => true,
        }
    }

    /// Retracts the facts that the viewer does not see.
    pub fn hide(&self, machine: &mut Machine, viewer: Viewer) {
        for fact in machine.memory.facts_of(&self.program.game().hidden_kinds) {
            if !self.shows_fact(fact.kind, machine.memory.fields(fact), viewer) {
                machine.memory.retract(fact, &machine.heap);
            }
        }
    }

    /// The facts of one kind that a seat sees.
    pub(super) fn visible_facts(&self, machine: &Machine, kind: KindId, seat: usize) -> Vec<FactRef> {
        let mut facts = machine.memory.facts_of(&[kind]);
        facts.retain(|&fact| self.shows_fact(kind, machine.memory.fields(fact), Viewer::Seat(seat)));
        facts
    }

    /// The digest that the position would have if it held only what a seat sees.
    pub fn view_digest(&self, machine: &Machine, seat: usize) -> u128 {
        let mut sum: u128 = 0;
        for &kind in &self.program.code.state_kinds {
            sum = sum.wrapping_add(self.view_digest_of(machine, kind, seat));
        }
        sum
    }

    pub(super) fn view_digest_of(&self, machine: &Machine, kind: KindId, seat: usize) -> u128 {
        let declared = self.program.model.kind(kind);
        let table = machine.memory.table(kind);
        match declared.seen_by {
            SeenBy::Everybody => table.digest(),
            SeenBy::Nobody => 0,
            SeenBy::Field(_) => {
                let mut sum: u128 = 0;
                for row in table.rows() {
                    if self.shows_fact(kind, table.fields(row), Viewer::Seat(seat)) {
                        sum = sum.wrapping_add(digest_of(declared.symbol, table.fields(row), &machine.heap));
                    }
                }
                sum
            }
        }
    }
}
