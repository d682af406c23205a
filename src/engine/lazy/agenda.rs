//! The agenda: a binary max-heap of complete and partial matches.
//!
//! It is not `BinaryHeap`, because a tie is broken by comparing facts, and `Ord` cannot be given the facts.

use super::entry::{Entry, Rank, State};
use super::rank;
use super::store::ActivationStore;
use crate::compile::ir::Slot;
use crate::compile::{Compiled, Plan, RuleId};
use crate::engine::{Activation, Registers};
use crate::eval::Machine;
use crate::memory::{NO_ROW, Renumbering};
use crate::value::Word;

// Entries are large, and a heap moves them often.
type BoxedEntry = Box<Entry>;

/// Most comparisons are settled by the start of the rank, which is kept here so that they read no entry.
#[derive(Clone)]
struct HeapNode {
    prefix: [u64; 2],
    entry: BoxedEntry,
}

impl HeapNode {
    #[inline(always)]
    fn precedes(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        let number = |[high, low]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
        let own = number(self.prefix);
        let others = number(other.prefix);
        if own == others { self.entry.precedes(&other.entry, program, machine) } else { own > others }
    }
}

impl std::ops::Deref for HeapNode {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.entry
    }
}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    heap: Vec<HeapNode>,
    spare: Vec<BoxedEntry>,
    len_after_sweep: usize,
}

impl Agenda {
    pub fn len(&self) -> usize {
        self.heap.len()
    }

    #[inline]
    pub fn top(&self) -> Option<&Entry> {
        self.heap.first().map(|entry| &**entry)
    }

    /// The caller must give it a rank.
    #[inline(always)]
    pub fn new_entry(&mut self, rule: RuleId, registers: &[Word], state: State, birth: u64) -> BoxedEntry {
        let mut entry = self.spare.pop().unwrap_or_else(|| {
            Box::new(Entry { rank: Rank::new(), state, activation: Activation::default(), birth })
        });
        entry.state = state;
        entry.birth = birth;
        entry.activation.rule = rule;
        if entry.activation.registers.len() == registers.len() {
            entry.activation.registers.copy_from_slice(registers);
        } else {
            entry.activation.registers = Registers::from_slice(registers);
        }
        entry
    }

    #[inline]
    pub fn recycle(&mut self, entry: BoxedEntry) {
        const MAX_SPARE: usize = 256;
        if self.spare.len() < MAX_SPARE {
            self.spare.push(entry);
        }
    }

    #[inline]
    pub fn push(&mut self, program: &Compiled, machine: &Machine, entry: BoxedEntry) {
        let mut index = self.heap.len();
        self.heap.push(HeapNode { prefix: rank::prefix(&entry.rank), entry });
        while index > 0 && self.heap[index].precedes(&self.heap[(index - 1) / 2], program, machine) {
            self.heap.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
    }

    /// The heap must not be empty.
    #[inline]
    pub fn pop(&mut self, program: &Compiled, machine: &Machine) -> BoxedEntry {
        let top = self.heap.swap_remove(0);
        if self.heap.len() > 1 {
            self.sift_down(program, machine, 0);
        }
        top.entry
    }

    #[inline]
    fn sift_down(&mut self, program: &Compiled, machine: &Machine, mut index: usize) {
        let heap = &mut self.heap[..];
        while 2 * index + 1 < heap.len() {
            let mut child = 2 * index + 1;
            child += usize::from(
                child + 1 < heap.len() && heap[child + 1].precedes(&heap[child], program, machine),
            );
            if !heap[child].precedes(&heap[index], program, machine) {
                break;
            }
            heap.swap(index, child);
            index = child;
        }
    }

    #[inline]
    pub fn wants_sweep(&self) -> bool {
        self.heap.len() > 2 * self.len_after_sweep + 256
    }

    pub fn sweep(&mut self, program: &Compiled, machine: &Machine, store: &ActivationStore, epochs: &[u32]) {
        let before = self.heap.len();
        self.heap.retain(|entry| entry.is_current(program, &machine.memory, store, epochs));
        self.len_after_sweep = self.heap.len();
        if self.heap.len() < before {
            self.heapify(program, machine);
        }
    }

    fn heapify(&mut self, program: &Compiled, machine: &Machine) {
        for index in (0..self.heap.len() / 2).rev() {
            self.sift_down(program, machine, index);
        }
    }

    /// Moves each cursor on to a row that compaction will keep.
    pub fn skip_dead_rows(&mut self, program: &Compiled, machine: &mut Machine) {
        let mut is_reordered = false;
        for HeapNode { entry, .. } in &mut self.heap {
            let Some(scan) = entry.scan(program) else { continue };
            let registers = &entry.activation.registers;
            let mut row = entry.activation.fact((scan.kind, Slot(scan.cursor.0))).row;
            while row != NO_ROW && !machine.memory.table(scan.kind).is_live(row) {
                row = scan.row_after(row, registers, &mut machine.memory, &machine.heap);
                is_reordered |= scan.followed_index(registers).is_some();
            }
            entry.activation.registers[scan.cursor.index()] = Word::index(row.index());
        }
        if is_reordered {
            self.heapify(program, machine);
        }
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for HeapNode { entry, .. } in &mut self.heap {
            if matches!(entry.state, State::Complete(_)) {
                for &pattern in &program.rule(entry.activation.rule).patterns {
                    entry.activation.renumber(pattern, renumbering);
                }
            }
            for pattern in entry.matched(program) {
                entry.activation.renumber(pattern, renumbering);
            }
            if let Some(scan) = entry.scan(program) {
                entry.activation.renumber((scan.kind, Slot(scan.cursor.0)), renumbering);
            }
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.heap.iter().flat_map(|entry| entry.activation.registers.iter().copied())
    }

    /// The volatile rules that have more than `max_entries` partial matches waiting.
    pub fn crowded_rules(&self, program: &Compiled, max_entries: usize) -> Vec<RuleId> {
        if self.heap.len() <= max_entries {
            return Vec::new();
        }
        let mut counts = vec![0; program.rules.len()];
        // Most entries are dropped when a fact that they matched is removed. A plan that a watch started has
        // matched no fact before its first loop, so those pile up.
        let is_from_a_watch = |plan: &Plan| plan.input > plan.max_tag;
        for entry in &self.heap {
            if let Some((plan, 0)) = entry.partial(program)
                && is_from_a_watch(plan)
            {
                counts[plan.rule.index()] += 1;
            }
        }
        (0..counts.len()).map(RuleId::new).filter(|&rule| counts[rule.index()] > max_entries).collect()
    }
}
