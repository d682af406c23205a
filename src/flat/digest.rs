//! The digest of a compiled position, which equals the register machine's.

use super::layout::address;
use super::program::Program;
use crate::memory::digest_of;
use crate::value::Heap;

/// The last position whose digest was asked for. A digest is a sum over facts, so the next one needs only the
/// facts that differ.
#[derive(Default)]
pub(super) struct LastDigest {
    /// A copy of memory up to the end of the game's facts.
    memory: Vec<i64>,
    /// `None` if the copy is not of a position, or may refer to another heap.
    digest: Option<u128>,
}

impl LastDigest {
    pub fn forget(&mut self) {
        self.digest = None;
    }

    pub fn update(&mut self, program: &Program, memory: &[i64], heap: &mut Heap) -> u128 {
        let mut digest = self.digest.unwrap_or(0);
        for &kind in &program.compiled.code.state_kinds {
            let relation = program.layout.relation(kind);
            let name = program.model().kind(kind).symbol;
            let mut count = |codes: &[i64], is_added: bool| {
                let fact = digest_of(name, &relation.decode(codes, heap), heap);
                digest = if is_added { digest.wrapping_add(fact) } else { digest.wrapping_sub(fact) };
            };
            if self.digest.is_none() {
                relation.each_fact(memory, |codes| count(codes, true));
            } else if memory[relation.words.clone()] != self.memory[relation.words.clone()] {
                relation.each_fact_not_in(memory, &self.memory, |codes| count(codes, true));
                relation.each_fact_not_in(&self.memory, memory, |codes| count(codes, false));
            }
        }
        let game = address::POSITION as usize..program.layout.game_end as usize;
        if self.memory.is_empty() {
            self.memory = vec![0; game.end];
        }
        self.memory[game.clone()].copy_from_slice(&memory[game]);
        self.digest = Some(digest);
        digest
    }
}
