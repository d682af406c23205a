//! Keeps a machine within its limits on steps and memory.

use super::call_stack::{BYTES_PER_MEMO_ENTRY, Call, Memo};
use super::machine::STEPS_BETWEEN_CHECKS;
use super::{Fault, Machine, check_headroom, check_room_for, count_work};
use crate::memory::Compaction;
#[cfg(feature = "cli")]
use crate::value::KindId;
use crate::value::Word;

/// The system is asked how much is left each time that the total has grown by so many bytes.
const GROWTH_BETWEEN_PROBES: usize = 8 << 20;
pub(crate) const BYTES_PER_MATCH: usize = 320;

impl Machine {
    /// Gives the next cycle its full allowance of steps. Look-ahead uses the allowance of the cycle that it is in.
    #[inline]
    pub fn reset_step_budget(&mut self) {
        if !self.is_looking_ahead() {
            self.usage.printing = 0;
            self.usage.last_step = self.steps.saturating_add(self.limits.steps);
            self.step_limit = self.usage.last_step.min(self.usage.next_check);
        }
    }

    /// Runs work that may be given up. It fails after `budget` steps, none of which count against the cycle's.
    pub fn with_step_budget<T>(&mut self, budget: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.steps;
        let last_step = std::mem::replace(&mut self.usage.last_step, start.saturating_add(budget));
        self.step_limit = self.usage.last_step.min(self.usage.next_check);
        let result = work(self);
        self.usage.last_step = last_step.saturating_add(self.steps - start);
        self.step_limit = self.usage.last_step.min(self.usage.next_check);
        result
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps += steps as u64;
        if self.steps > self.step_limit { self.check_limits() } else { Ok(()) }
    }

    #[inline]
    pub fn check_cancelled(&self) -> Result<(), Fault> {
        match &self.cancel {
            Some(cancel) => cancel.check(),
            None => Ok(()),
        }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), Fault> {
        if self.steps > self.usage.last_step {
            return Err(Fault::limit(
                format!("one cycle took more than {} steps", self.limits.steps),
                "steps",
            ));
        }
        self.check_cancelled()?;
        count_work(STEPS_BETWEEN_CHECKS);
        self.usage.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        self.step_limit = self.usage.last_step.min(self.usage.next_check);
        self.check_memory()
    }

    /// Checks the heap's size after making `word`, and charges for the work.
    #[inline]
    pub(super) fn charge_for(&mut self, word: Word) -> Result<Word, Fault> {
        if word.as_small().is_none() {
            self.spend(self.heap.parts(word).len() + self.heap.text(word).len() / 8)?;
            self.check_heap()?;
        }
        Ok(word)
    }

    #[inline]
    pub fn check_heap(&self) -> Result<(), Fault> {
        if self.heap.bytes_used() >> 20 > self.limits.memory {
            return self.limits.check_memory(self.heap.bytes_used());
        }
        Ok(())
    }

    /// Counts a line that is to be printed.
    pub(super) fn charge_for_line(&mut self, line: Word) -> Result<(), Fault> {
        let before = self.usage.printing;
        self.usage.printing += self.heap.exported_size(line);
        if self.usage.printing / GROWTH_BETWEEN_PROBES > before / GROWTH_BETWEEN_PROBES {
            self.limits.check_memory(self.bytes_used() + self.usage.printing)?;
            check_room_for(self.usage.printing)?;
        }
        Ok(())
    }

    /// Refuses if the system has no room to write these kinds as text. A field takes `overhead` beside its value.
    #[cfg(feature = "cli")]
    pub fn check_room_to_write(&self, kinds: &[KindId], overhead: usize) -> Result<(), Fault> {
        // As a value, as text, and in a buffer that may double.
        const COPIES: usize = 4;
        let mut bytes = 0;
        for &kind in kinds {
            let table = self.memory.table(kind);
            for row in table.rows() {
                bytes += overhead;
                for &field in table.fields(row) {
                    bytes += overhead + COPIES * self.heap.exported_size(field);
                }
            }
        }
        check_room_for(bytes)
    }

    /// Empties the memo cache before it refuses anything.
    #[cold]
    pub fn check_memory(&mut self) -> Result<(), Fault> {
        if self.bytes_used() > self.limits.bytes() {
            self.memo = Memo::default();
        }
        let bytes = self.bytes_used();
        self.limits.check_memory(bytes)?;
        let limit = self.limits.bytes();
        self.usage.is_near_limit = bytes > limit / 4 * 3 && self.heap.bytes_since_sweep() > limit / 16;
        if bytes.abs_diff(self.usage.bytes_at_last_probe) > GROWTH_BETWEEN_PROBES {
            // Tables may be about to double. Most of the heap will not, since each value is a separate allocation.
            check_headroom(bytes - self.heap.bytes_used() / 4 * 3)?;
            self.usage.bytes_at_last_probe = bytes;
        }
        Ok(())
    }

    /// An estimate.
    fn bytes_used(&self) -> usize {
        let words = self.stack.len() + self.queued.len() + self.gathered.len();
        let running = words * size_of::<Word>() + self.calls.len() * size_of::<Call>();
        let signals = size_of_val(&self.signals[..]);
        let stored = self.heap.bytes_used() + self.memory.bytes_used();
        let found = self.memo.len() * BYTES_PER_MEMO_ENTRY + self.usage.matches * BYTES_PER_MATCH;
        running + signals + stored + found + self.usage.held_outside
    }

    /// Whether it is time to free dead values. `holders` is how many matches may refer to them.
    #[inline]
    pub fn wants_sweep(&self, holders: usize) -> bool {
        self.usage.is_near_limit || self.heap.wants_sweep(holders + self.memory.count())
    }

    /// Commits, and reclaims dead rows and values if that is due. Nothing may hold a row.
    pub fn commit_and_reclaim(&mut self, roots: impl Iterator<Item = Word>) {
        self.memory.commit();
        if self.wants_sweep(0) {
            self.memory.compact(Compaction::Full);
            self.sweep_heap(roots);
        } else if self.memory.wants_compacting(0) {
            self.memory.compact(Compaction::Cheap);
        }
    }

    /// Frees the values that neither a row nor `roots` can reach. No code may be running.
    pub fn sweep_heap(&mut self, roots: impl Iterator<Item = Word>) {
        self.memo.clear();
        self.usage.is_near_limit = false;
        let cached = self.sweep_caches();
        self.heap.sweep(self.memory.words().chain(roots).chain(cached).chain(self.kept.iter().copied()));
    }
}
