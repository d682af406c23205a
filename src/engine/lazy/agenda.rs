//! A binary heap of matches, whole and partial.
//!
//! It is written out because ties go by match order, which needs the facts to compare.

use super::rank::{self, Rank};
use super::store::{ActivationStore, RecordId};
use crate::compile::ir::Slot;
use crate::compile::{Compiled, Plan, PlanId, RuleId};
use crate::engine::{Activation, Registers};
use crate::eval::{Machine, Scan};
use crate::memory::{Memory, NO_ROW, Renumbering};
use crate::value::{KindId, Word};

#[derive(Clone)]
pub(super) struct Entry {
    pub rank: Rank,
    pub state: State,
    /// For a partial match, the plan's whole frame.
    pub activation: Activation,
    /// The cycle in which it began to hold.
    pub birth: u64,
}

#[derive(Clone, Copy)]
pub(super) enum State {
    /// With its place in the ledger, if it needs one.
    Whole(Option<RecordId>),
    Partial {
        plan: PlanId,
        stop: u32,
        epoch: u32,
    },
}

// Entries are large, and a heap moves them about.
type Boxed = Box<Entry>;

/// Most comparisons are settled by the start of the rank, which is kept here so that they read no entry.
#[derive(Clone)]
struct Ranked {
    lead: [u64; 2],
    entry: Boxed,
}

impl Ranked {
    #[inline(always)]
    fn beats(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        let number = |[high, low]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
        let own = number(self.lead);
        let others = number(other.lead);
        if own == others { self.entry.beats(&other.entry, program, machine) } else { own > others }
    }
}

impl std::ops::Deref for Ranked {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.entry
    }
}

#[derive(Clone, Default)]
pub(super) struct Agenda {
    heap: Vec<Ranked>,
    spare: Vec<Boxed>,
    len_after_sweep: usize,
}

impl Entry {
    /// Whether it could still fire, or lead to a firing.
    #[inline]
    pub fn is_current(
        &self,
        program: &Compiled,
        memory: &Memory,
        store: &ActivationStore,
        epochs: &[u32],
    ) -> bool {
        match self.state {
            State::Whole(record) => {
                self.activation.has_its_facts(program, memory)
                    && record.is_none_or(|id| store.get(id).is_some())
            }
            State::Partial { epoch, .. } => {
                epoch == epochs[self.activation.rule.index()]
                    && self.matched(program).all(|pattern| memory.is_live(self.activation.fact(pattern)))
            }
        }
    }

    #[inline]
    fn partial<'p>(&self, program: &'p Compiled) -> Option<(&'p Plan, usize)> {
        match self.state {
            State::Partial { plan, stop, .. } => Some((program.plan(plan), stop as usize)),
            State::Whole(_) => None,
        }
    }

    /// The patterns that a partial match has rows for.
    #[inline]
    fn matched<'p>(&self, program: &'p Compiled) -> impl Iterator<Item = (KindId, Slot)> + use<'p> {
        let patterns = &program.rule(self.activation.rule).patterns;
        let reached =
            self.partial(program).map_or(&[][..], |(plan, stop)| &plan.reached[..plan.stops[stop].matched]);
        reached.iter().map(|&pattern| patterns[pattern])
    }

    /// The loop that a partial match waits in.
    fn scan<'p>(&self, program: &'p Compiled) -> Option<&'p Scan> {
        let (plan, stop) = self.partial(program)?;
        Some(&program.code.scans[plan.stops[stop].scan? as usize])
    }

    #[inline(never)]
    fn beats(&self, other: &Self, program: &Compiled, machine: &Machine) -> bool {
        match self.rank[..].cmp(&other.rank[..]) {
            std::cmp::Ordering::Equal => {
                matches!(self.state, State::Whole(_))
                    && self.activation.in_order(&other.activation, program, machine).is_lt()
            }
            order => order.is_gt(),
        }
    }
}

impl Agenda {
    pub fn len(&self) -> usize {
        self.heap.len()
    }

    #[inline]
    pub fn top(&self) -> Option<&Entry> {
        self.heap.first().map(|entry| &**entry)
    }

    /// An entry that has no rank yet.
    #[inline(always)]
    pub fn blank(&mut self, rule: RuleId, registers: &[Word], state: State, birth: u64) -> Boxed {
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
    pub fn recycle(&mut self, entry: Boxed) {
        const MOST_SPARE: usize = 256;
        if self.spare.len() < MOST_SPARE {
            self.spare.push(entry);
        }
    }

    #[inline]
    pub fn push(&mut self, program: &Compiled, machine: &Machine, entry: Boxed) {
        let mut place = self.heap.len();
        self.heap.push(Ranked { lead: rank::lead(&entry.rank), entry });
        while place > 0 && self.heap[place].beats(&self.heap[(place - 1) / 2], program, machine) {
            self.heap.swap(place, (place - 1) / 2);
            place = (place - 1) / 2;
        }
    }

    /// The heap must not be empty.
    #[inline]
    pub fn pop(&mut self, program: &Compiled, machine: &Machine) -> Boxed {
        let top = self.heap.swap_remove(0);
        if self.heap.len() > 1 {
            self.sink(program, machine, 0);
        }
        top.entry
    }

    #[inline]
    fn sink(&mut self, program: &Compiled, machine: &Machine, mut place: usize) {
        let heap = &mut self.heap[..];
        while 2 * place + 1 < heap.len() {
            let mut child = 2 * place + 1;
            child +=
                usize::from(child + 1 < heap.len() && heap[child + 1].beats(&heap[child], program, machine));
            if !heap[child].beats(&heap[place], program, machine) {
                break;
            }
            heap.swap(place, child);
            place = child;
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
            (0..self.heap.len() / 2).rev().for_each(|place| self.sink(program, machine, place));
        }
    }

    /// Moves each cursor on to a row that compaction will keep.
    pub fn skip_dead_rows(&mut self, program: &Compiled, memory: &Memory) {
        for Ranked { entry, .. } in &mut self.heap {
            let Some(scan) = entry.scan(program) else { continue };
            let table = memory.table(scan.kind);
            let mut row = entry.activation.fact((scan.kind, Slot(scan.cursor.0))).row;
            while row != NO_ROW && !table.is_live(row) {
                row = table.older(scan.index, row);
            }
            entry.activation.registers[scan.cursor.index()] = Word::index(row.index());
        }
    }

    pub fn renumber(&mut self, program: &Compiled, renumbering: &Renumbering) {
        for Ranked { entry, .. } in &mut self.heap {
            let whole = program
                .rule(entry.activation.rule)
                .patterns
                .iter()
                .copied()
                .filter(|_| matches!(entry.state, State::Whole(_)));
            let cursor = entry.scan(program).map(|scan| (scan.kind, Slot(scan.cursor.0)));
            for place in whole.chain(entry.matched(program)).chain(cursor) {
                entry.activation.renumber(place, renumbering);
            }
        }
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.heap.iter().flat_map(|entry| entry.activation.registers.iter().copied())
    }

    /// The volatile rules that have more than `most` partial matches waiting.
    pub fn crowded_rules(&self, program: &Compiled, most: usize) -> Vec<RuleId> {
        if self.heap.len() <= most {
            return Vec::new();
        }
        let mut counts = vec![0; program.rules.len()];
        // Only a reseed can be waiting with no fact of its own to die with.
        let is_reseed = |plan: &Plan| plan.input > plan.cap;
        for (plan, _) in self
            .heap
            .iter()
            .filter_map(|entry| entry.partial(program))
            .filter(|&(plan, stop)| stop == 0 && is_reseed(plan))
        {
            counts[plan.rule.index()] += 1;
        }
        (0..counts.len()).map(RuleId::new).filter(|&rule| counts[rule.index()] > most).collect()
    }
}
