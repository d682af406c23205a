//! Replaces the facts of whole kinds: with those of another heap, or with a guess.

use smallvec::SmallVec;

use super::Server;
use crate::flat::code::DeclineReason;
use crate::flat::layout::{Codes, Domain};
use crate::game::Guess;
use crate::value::{Heap, KindId, Word};

impl Server<'_> {
    /// `from` holds the values of the fields.
    pub fn load_facts<'f>(
        &mut self,
        kind: KindId,
        facts: impl Iterator<Item = &'f [Word]>,
        from: &Heap,
        memory: &mut [i64],
    ) -> Result<(), DeclineReason> {
        let relation = self.program.layout.relation(kind);
        let heap = &mut self.runtime.heap;
        memory[relation.words.clone()].fill(0);
        let mut codes = Codes::new();
        let mut count = 0;
        for fields in facts {
            codes.clear();
            for (column, (&field, domain)) in fields.iter().zip(&relation.domains).enumerate() {
                let field = heap.import(from, field).map_err(|_| DeclineReason::Error)?;
                match (domain.encode(field, heap), domain) {
                    (Some(code), _) => codes.push(code),
                    (None, Domain::Int(_)) => return Err(DeclineReason::LargeInt),
                    (None, _) => return Err(DeclineReason::Outgrown(kind, column as u16)),
                }
            }
            if !relation.insert(&codes, memory, heap) {
                return Err(DeclineReason::Full(kind));
            }
            count += 1;
        }
        if relation.dense().is_some_and(|dense| dense.present.is_none() && count != dense.cells) {
            return Err(DeclineReason::Full(kind));
        }
        Ok(())
    }

    pub fn load_guess(&mut self, guess: Guess, memory: &mut [i64]) -> Result<(), DeclineReason> {
        for (kind, rows) in guess.kinds() {
            self.load_facts(kind, rows.iter().map(SmallVec::as_slice), guess.heap, memory)?;
        }
        Ok(())
    }

    /// Loads the guess for a sample of `after`, unless the position is whole already.
    pub(super) fn guess(&mut self, sample: Word, memory: &mut [i64]) -> Result<i64, DeclineReason> {
        let Some(guesses) = self.runtime.guesses.clone() else { return Ok(0) };
        let guess = guesses.for_sample(self.runtime.decision_seed, self.runtime.heap.hash(sample));
        self.load_guess(guess.ok_or(DeclineReason::Error)?, memory)?;
        Ok(0)
    }
}
