//! Copies positions into a [`FlatState`], and its changes back to the register machine.

use std::sync::Arc;

use smallvec::SmallVec;

use super::FlatState;
use super::code::DeclineReason;
use super::layout::{Domain, address};
use super::run::{Runtime, Server, memory_with};
use super::state::{Loaded, declined};
use crate::compile::{Class, Owner};
use crate::eval::Machine;
use crate::game::{Move, Position, Viewer};
use crate::memory::FactRef;
use crate::source::Result;
use crate::value::{Heap, KindId, View, Word};

/// A state starts its heap afresh when that has grown by this many bytes.
const MAX_HEAP_GROWTH: usize = 4 << 20;

/// A fact that a move has added or removed.
struct Change {
    kind: KindId,
    fields: SmallVec<[Word; 8]>,
    is_added: bool,
}

impl FlatState {
    fn reset(&mut self) {
        if self.runtime.heap.bytes_used() > self.program.heap.bytes_used() + MAX_HEAP_GROWTH {
            self.runtime = Runtime::new(&self.program);
            self.loaded = Loaded::default();
            // The caches hold words of the old heap.
            self.memory = memory_with(&self.program.layout, &self.program.tables);
            self.graph = None;
            self.last_digest.forget();
        }
        self.has_moved = true;
        self.runtime.reset();
        self.saves.clear();
        self.empty_stacks();
    }

    /// Loads a machine's position and random stream. The players' latest moves are left unset.
    pub fn load(&mut self, machine: &Machine) -> Result<()> {
        self.reset();
        let game = address::POSITION as usize..self.program.layout.game_end as usize;
        let kinds = self.program.compiled.code.state_kinds.len();
        if self.loaded.digests.is_empty() {
            self.loaded.digests = vec![None; kinds];
            self.loaded.memory = vec![0; game.end];
            self.loaded.memory[self.program.layout.latest_moves()].fill(address::NO_MOVE);
        }
        self.memory[game.clone()].copy_from_slice(&self.loaded.memory[game]);
        for index in 0..kinds {
            let kind = self.program.compiled.code.state_kinds[index];
            let digest = machine.memory.table(kind).digest();
            if self.loaded.digests[index] != Some(digest) {
                self.load_kind(kind, machine)?;
                self.note_loaded(index, digest);
            }
        }
        self.runtime.random.clone_from(&machine.random);
        Ok(())
    }

    fn note_loaded(&mut self, index: usize, digest: u128) {
        let words = &self.program.layout.relation(self.program.compiled.code.state_kinds[index]).words;
        self.loaded.memory[words.clone()].copy_from_slice(&self.memory[words.clone()]);
        self.loaded.digests[index] = Some(digest);
    }

    /// Loads a position, with the latest move of each player.
    pub fn load_position(&mut self, position: &Position) -> Result<()> {
        self.load(&position.machine)?;
        self.plies = position.history.len();
        for seat in 0..self.program.compiled.game().players.len() {
            if let Some(latest) = position.latest_move(seat, Viewer::Referee) {
                self.set_played(seat, latest, &position.machine.heap)?;
            }
        }
        Ok(())
    }

    /// Loads all that a policy's machine holds, except the legal moves.
    pub fn load_with_policy(&mut self, machine: &Machine, plies: usize) -> Result<()> {
        self.load(machine)?;
        self.plies = plies;
        self.loaded.has_own_facts = false;
        self.load_own_facts(machine)?;
        let program = Arc::clone(&self.program);
        let policy = program.model().policy.as_ref().ok_or_else(declined)?;
        let table = machine.memory.table(policy.played);
        for row in table.rows() {
            let [player, latest] = *table.fields(row) else { continue };
            if let Some(seat) = program.compiled.game().player_type.ordinal(player)
                && let View::Fact(kind, _, fields) = machine.heap.view(latest)
            {
                self.set_played(seat, &Move { kind, fields: fields.into() }, &machine.heap)?;
            }
        }
        Ok(())
    }

    /// Loads the facts of a policy's own kinds, unless they are loaded already. Call it after loading a
    /// position.
    pub fn load_own_facts(&mut self, machine: &Machine) -> Result<()> {
        if self.loaded.has_own_facts {
            return Ok(());
        }
        for kind in self.program.model().kinds_where(|kind| kind.class == Class::Declared(Owner::Policy)) {
            self.load_kind(kind, machine)?;
        }
        self.loaded.has_own_facts = true;
        Ok(())
    }

    /// Loads the position of another state of the same game.
    pub fn load_state(&mut self, other: &mut FlatState) -> Result<()> {
        self.reset();
        if !Arc::ptr_eq(&self.program.schema, &other.program.schema) {
            return Err(declined());
        }
        let game = address::POSITION as usize..self.program.layout.game_end as usize;
        self.memory[game.clone()].copy_from_slice(&other.memory[game]);
        self.plies = other.plies;
        if self.program.layout.has_heap_values {
            self.import_heap_values(other)?;
        }
        Ok(())
    }

    /// Each state has its own heap, so the words that refer to `other`'s must be translated.
    #[cold]
    fn import_heap_values(&mut self, other: &mut FlatState) -> Result<()> {
        let program = Arc::clone(&other.program);
        // Two policies' heaps each have constants of their own, which `import` would take to be shared.
        if program.policy.is_some() {
            return Err(declined());
        }
        for &kind in &program.compiled.code.state_kinds {
            let relation = program.layout.relation(kind);
            if !relation.domains.contains(&Domain::Word) {
                continue;
            }
            let mut facts: Vec<Vec<Word>> = Vec::new();
            relation.each_fact(&other.memory, |codes| {
                facts.push(relation.decode(codes, &mut other.runtime.heap).to_vec())
            });
            self.load_facts(kind, facts.iter().map(Vec::as_slice), &other.runtime.heap)?;
        }
        for (seat, at) in program.layout.latest_moves().enumerate() {
            if other.memory[at] != address::NO_MOVE {
                let latest = program.layout.moves.decode(other.memory[at], &mut other.runtime.heap);
                self.set_played(seat, &latest, &other.runtime.heap)?;
            }
        }
        Ok(())
    }

    fn set_played(&mut self, seat: usize, latest: &Move, heap: &Heap) -> Result<()> {
        self.memory[self.program.layout.played as usize + seat] = self.encode_move(latest, heap)?;
        Ok(())
    }

    pub(super) fn encode_move(&mut self, chosen: &Move, heap: &Heap) -> Result<i64> {
        let Move { kind, fields } = chosen.import(heap, &mut self.runtime.heap)?;
        let code =
            self.program.layout.moves.encode(kind, &fields, self.program.model(), &mut self.runtime.heap);
        code.ok_or_else(|| self.decline(DeclineReason::Outgrown(kind, 0)))
    }

    fn load_kind(&mut self, kind: KindId, machine: &Machine) -> Result<()> {
        let table = machine.memory.table(kind);
        self.load_facts(kind, table.rows().map(|row| table.fields(row)), &machine.heap)
    }

    fn load_facts<'f>(
        &mut self,
        kind: KindId,
        facts: impl Iterator<Item = &'f [Word]>,
        from: &Heap,
    ) -> Result<()> {
        let mut server = Server { program: &self.program, runtime: &mut self.runtime };
        server.load_facts(kind, facts, from, &mut self.memory).map_err(|reason| self.decline(reason))
    }

    /// Writes this position and stream back to the machine that was last loaded. An error leaves its
    /// facts unchanged.
    pub(super) fn store(&mut self, machine: &mut Machine) -> Result<()> {
        let program = Arc::clone(&self.program);
        let mut changes: SmallVec<[Change; 8]> = SmallVec::new();
        let mut changed_kinds: SmallVec<[usize; 8]> = SmallVec::new();
        for (index, &kind) in program.compiled.code.state_kinds.iter().enumerate() {
            let relation = program.layout.relation(kind);
            let before = &self.loaded.memory;
            if before[relation.words.clone()] == self.memory[relation.words.clone()] {
                continue;
            }
            changed_kinds.push(index);
            let heap = &mut self.runtime.heap;
            relation.each_fact_not_in(before, &self.memory, |codes| {
                changes.push(Change { kind, fields: relation.decode(codes, heap), is_added: false })
            });
            relation.each_fact_not_in(&self.memory, before, |codes| {
                changes.push(Change { kind, fields: relation.decode(codes, heap), is_added: true })
            });
        }
        // Only importing can fail, so it comes before any change to the machine's facts.
        for change in &mut changes {
            for field in &mut change.fields {
                *field = machine.heap.import(&self.runtime.heap, *field)?;
            }
        }
        for Change { kind, fields, is_added } in changes {
            if is_added {
                machine.memory.assert(kind, &fields, &machine.heap);
            } else if let Some(row) = machine.memory.find(kind, &fields) {
                machine.memory.retract(FactRef { kind, row }, &machine.heap);
            }
        }
        for index in changed_kinds {
            let kind = program.compiled.code.state_kinds[index];
            self.note_loaded(index, machine.memory.table(kind).digest());
        }
        machine.random.clone_from(&self.runtime.random);
        Ok(())
    }
}
