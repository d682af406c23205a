//! Keeps a machine within its limits on steps and memory.

use super::calls::{BYTES_OF_A_RESULT, Call, Memo};
use super::{Fault, Machine, check_headroom, check_room_for, count_work};
use crate::memory::Compaction;
use crate::value::{KindId, Word};

/// Adding up the memory in use takes a moment, so it is done only once in so many steps.
pub(super) const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;
/// The system is asked how much is left each time that the total has grown by so many bytes.
const GROWTH_BETWEEN_LOOKS: usize = 8 << 20;
pub(crate) const BYTES_OF_A_MATCH: usize = 320;

/// What the checks need beyond the machine's own tables.
#[derive(Clone, Default)]
pub(crate) struct Usage {
    /// How many matches the matcher holds.
    pub matches: usize,
    /// Bytes that whoever runs the machine keeps for it, such as its output.
    pub held_outside: usize,
    /// Bytes of the lines that this cycle prints, which are made when it ends.
    printing: usize,
    /// The counts of steps at which the cycle must end, and at which memory is next checked.
    pub(super) last_step: u64,
    pub(super) next_check: u64,
    /// The total when the system was last asked.
    bytes_at_last_look: usize,
    /// Whether the limit is near, so that dead values should go sooner than usual.
    is_pressed: bool,
}

impl Machine {
    /// Gives the next cycle its full allowance of steps. Look-ahead spends its caller's.
    #[inline]
    pub fn reset_step_budget(&mut self) {
        if !self.is_looking_ahead() {
            self.usage.printing = 0;
            self.usage.last_step = self.steps.saturating_add(self.limits.steps);
            self.step_limit = self.usage.last_step.min(self.usage.next_check);
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Fault> {
        self.steps += steps as u64;
        if self.steps > self.step_limit { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), Fault> {
        if self.steps > self.usage.last_step {
            return Err(Fault::limit(
                format!("one cycle took more than {} steps", self.limits.steps),
                "steps",
            ));
        }
        if let Some(cancel) = &self.cancel {
            cancel.check()?;
        }
        count_work(STEPS_BETWEEN_CHECKS);
        self.usage.next_check = self.steps + STEPS_BETWEEN_CHECKS;
        self.step_limit = self.usage.last_step.min(self.usage.next_check);
        self.check_memory()
    }

    /// Checks the heap's size after making `word`, and charges for the work.
    #[inline]
    pub(super) fn account(&mut self, word: Word) -> Result<Word, Fault> {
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
    pub(super) fn account_for_line(&mut self, line: Word) -> Result<(), Fault> {
        let before = self.usage.printing;
        self.usage.printing += self.heap.exported_size(line);
        if self.usage.printing / GROWTH_BETWEEN_LOOKS > before / GROWTH_BETWEEN_LOOKS {
            self.limits.check_memory(self.bytes_used() + self.usage.printing)?;
            check_room_for(self.usage.printing)?;
        }
        Ok(())
    }

    /// Refuses if the system has no room to write these kinds as text. A field takes `overhead` beside its value.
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

    /// The cache gives way before anything is refused.
    #[cold]
    pub fn check_memory(&mut self) -> Result<(), Fault> {
        if self.bytes_used() > self.limits.bytes() {
            self.memo = Memo::default();
        }
        let bytes = self.bytes_used();
        self.limits.check_memory(bytes)?;
        let limit = self.limits.bytes();
        self.usage.is_pressed = bytes > limit / 4 * 3 && self.heap.bytes_since_sweep() > limit / 16;
        if bytes.abs_diff(self.usage.bytes_at_last_look) > GROWTH_BETWEEN_LOOKS {
            // A string or a list has a block of its own, which never doubles.
            check_headroom(bytes - self.heap.bytes_used() / 4 * 3)?;
            self.usage.bytes_at_last_look = bytes;
        }
        Ok(())
    }

    /// Roughly.
    fn bytes_used(&self) -> usize {
        let words = self.stack.len() + self.queued.len() + self.gathered.len();
        let running = words * size_of::<Word>() + self.calls.len() * size_of::<Call>();
        let signals = size_of_val(&self.signals[..]);
        let stored = self.heap.bytes_used() + self.memory.bytes_used();
        let found = self.memo.len() * BYTES_OF_A_RESULT + self.usage.matches * BYTES_OF_A_MATCH;
        running + signals + stored + found + self.usage.held_outside
    }

    /// Whether it is time to free dead values. `holders` is how many matches may refer to them.
    #[inline]
    pub fn wants_sweep(&self, holders: usize) -> bool {
        self.usage.is_pressed || self.heap.wants_sweep(holders + self.memory.count())
    }

    /// Commits, and reclaims dead rows and values if that is due. Nothing may hold a row.
    pub fn tidy(&mut self, roots: impl Iterator<Item = Word>) {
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
        self.usage.is_pressed = false;
        self.heap.sweep(self.memory.words().chain(roots).chain(self.kept.iter().copied()));
    }
}
