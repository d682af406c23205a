//! What a player sees of a compiled position.

use std::sync::Arc;

use super::FlatState;
use super::layout::{Codes, address};
use crate::compile::SeenBy;
use crate::game::{GameState, Guesses};
use crate::value::{KindId, mix};

impl FlatState {
    /// Removes the facts and the latest moves that a seat does not see. `after` then plays on `guesses`.
    pub fn hide_from(&mut self, seat: usize, guesses: Arc<Guesses>) {
        let program = Arc::clone(&self.program);
        for &kind in &program.compiled.game().hidden_kinds {
            let relation = program.layout.relation(kind);
            let mut visible: Vec<Codes> = Vec::new();
            self.each_private_fact(kind, seat, |codes| visible.push(codes.into()));
            self.memory[relation.words.clone()].fill(0);
            for codes in visible {
                relation.insert(&codes, &mut self.memory, &self.runtime.heap);
            }
        }
        for (mover, at) in program.layout.latest_moves().enumerate() {
            if mover != seat && self.memory[at] != address::NO_MOVE && self.is_secret(&self.memory[at]) {
                self.memory[at] = address::NO_MOVE;
            }
        }
        self.runtime.guesses = Some(guesses);
        self.has_moved = true;
    }

    pub(super) fn hash_of_view(&self, seat: usize) -> u128 {
        let program = &*self.program;
        let mut key: u128 = 0;
        for &kind in &program.compiled.code.state_kinds {
            let mut part: u128 = 0;
            if program.model().kind(kind).seen_by == SeenBy::Everybody {
                part = program.hasher.hash(&self.memory[program.layout.relation(kind).words.clone()]);
            } else {
                self.each_private_fact(kind, seat, |codes| part = chain(part, program.hasher.hash(codes)));
            }
            key = chain(key, part);
        }
        key
    }

    /// Visits the codes of each fact of a hidden kind that a seat sees.
    fn each_private_fact(&self, kind: KindId, seat: usize, mut visit: impl FnMut(&[i64])) {
        let SeenBy::Field(column) = self.program.model().kind(kind).seen_by else { return };
        let relation = self.program.layout.relation(kind);
        let player =
            relation.domains[column].encode(self.program.compiled.game().players[seat], &self.runtime.heap);
        relation.each_fact(&self.memory, |codes| {
            if Some(codes[column]) == player {
                visit(codes);
            }
        });
    }
}

/// A hash of two hashes, in which their order matters.
fn chain(first: u128, second: u128) -> u128 {
    let high = mix((first >> 64) as u64, (second >> 64) as u64);
    u128::from(high) << 64 | u128::from(mix(first as u64, second as u64))
}
