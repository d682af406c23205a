//! Materialises matches as rows on the stack, to be sorted or acted on afterwards.
//!
//! A loop may be unrolled, so the representation of a row is known only when every copy of the body has been lowered.
//! Each copy therefore leaves a gap in the code, which is backpatched then.

use super::lowerer::Lowerer;
use super::repr::Repr;
use super::value::Value;
use crate::compile::ir::Slot;
use crate::flat::code::{Address, Arg, DeclineReason, Gap, Interval, Op};
use crate::flat::layout::address;
use crate::flat::service::Service;

/// The points in a loop's code that each produce a row of values.
pub(super) struct Rows {
    /// How many loops enclose the whole gathering.
    outer_loops: usize,
    /// The top of the stack before the first row.
    top: Arg,
    pub sites: Vec<Site>,
}

pub(super) struct Site {
    pub gap: Gap,
    pub values: Vec<Value>,
    pub reprs: Vec<Repr>,
    /// The maximum number of rows that this site produces.
    pub trips: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowOrder {
    AsGathered,
    /// In the order of values, and without duplicates.
    Sorted,
}

/// Where one integer lies in a row that is packed into one word. The first takes the highest bits, so packed rows sort
/// correctly.
struct Packed {
    range: Interval,
    shift: u32,
}

fn bits_for(range: Interval) -> u32 {
    u64::BITS - (range.wide_size() - 1).leading_zeros()
}

/// `None` if a row needs more than one word.
fn packing_of(reprs: &[Repr]) -> Option<Vec<Packed>> {
    let ranges: Vec<Interval> = reprs.iter().flat_map(Repr::ranges).collect();
    let mut shift: u32 = ranges.iter().map(|&range| bits_for(range)).sum();
    if shift > 62 {
        return None;
    }
    let mut packing = Vec::new();
    for range in ranges {
        shift -= bits_for(range);
        packing.push(Packed { range, shift });
    }
    Some(packing)
}

impl Lowerer<'_> {
    pub(super) fn stack_top(&mut self) -> Arg {
        let stack = Interval::new(address::STACK.into(), address::STACK_END.into());
        self.code.load_scratch(Address::at(address::TOP), stack)
    }

    pub(super) fn set_stack_top(&mut self, top: Arg) {
        self.code.store_scratch(Address::at(address::TOP), top);
    }

    pub(super) fn queue_top(&mut self) -> Arg {
        let queue = Interval::new(address::QUEUE.into(), address::QUEUE_END.into());
        self.code.load_scratch(Address::at(address::QUEUE_TOP), queue)
    }

    pub(super) fn set_queue_top(&mut self, top: Arg) {
        self.code.store_scratch(Address::at(address::QUEUE_TOP), top);
    }

    pub(super) fn begin_rows(&mut self) -> Rows {
        Rows { outer_loops: self.context.loops.len(), top: self.stack_top(), sites: Vec::new() }
    }

    pub(super) fn add_row(&mut self, rows: &mut Rows, values: Vec<Value>) {
        let reprs = values.iter().map(|value| self.repr_of(value)).collect();
        if let Some(gap) = self.code.leave_gap() {
            rows.sites.push(Site { gap, values, reprs, trips: self.trips_since(rows.outer_loops) });
        }
    }

    pub(super) fn add_row_of(&mut self, rows: &mut Rows, slots: &[Slot]) {
        let values = slots.iter().map(|&slot| self.slot(slot)).collect();
        self.add_row(rows, values);
    }

    /// Goes back to fill a gap with the code from `emit`.
    pub(super) fn fill_gap(&mut self, gap: Gap, emit: impl FnOnce(&mut Self)) {
        let current = self.code.suspend();
        let next = self.code.open(gap);
        emit(self);
        self.code.repeat(next);
        if let Some(current) = current {
            self.code.resume(current);
        }
    }

    /// Makes each site push its row in these representations. Returns the address of the first row, and the width of a
    /// row.
    pub(super) fn push_rows(&mut self, rows: Rows, reprs: &[Repr]) -> (Arg, usize) {
        let packing = packing_of(reprs);
        let width = if packing.is_some() { 1 } else { reprs.iter().flat_map(Repr::ranges).count() };
        for site in rows.sites {
            self.fill_gap(site.gap, |lowerer| {
                let mut args = lowerer.flatten_all(&site.values, reprs);
                if let Some(packing) = &packing {
                    args = vec![lowerer.pack(&args, packing)];
                }
                let top = lowerer.stack_top();
                let has_room =
                    lowerer.code.compute(Op::AtMost, top, i64::from(address::STACK_END) - width as i64);
                lowerer.code.guard(has_room, DeclineReason::Limit);
                for (arg, offset) in args.into_iter().zip(0..) {
                    lowerer.code.store_scratch(Address::word(offset, top), arg);
                }
                let top = lowerer.code.add(top, width as i64);
                lowerer.set_stack_top(top);
            });
        }
        (rows.top, width)
    }

    fn pack(&mut self, ints: &[Arg], packing: &[Packed]) -> Arg {
        let mut row = Arg::ZERO;
        for (&int, packed) in ints.iter().zip(packing) {
            let offset = self.code.compute(Op::Subtract, int, packed.range.low);
            let shifted = self.code.compute(Op::Multiply, offset, 1 << packed.shift);
            row = self.code.add(row, shifted);
        }
        row
    }

    /// Loads one integer of the row at the address `row`.
    fn column_at(&mut self, row: Arg, column: usize, range: Interval, packing: Option<&[Packed]>) -> Arg {
        let Some(packing) = packing else {
            return self.code.load_scratch(Address::word(column as u32, row), range);
        };
        let all = self.code.load_scratch(Address::word(0, row), Interval::ALL);
        let shifted = self.code.compute(Op::ShiftRight, all, i64::from(packing[column].shift));
        let offset = self.code.and(shifted, (1 << bits_for(range)) - 1);
        let int = self.code.add(offset, range.low);
        self.code.refine(int, range)
    }

    /// Moves the rows from the stack to the queue, and emits a loop over them.
    pub(super) fn each_row(
        &mut self,
        rows: Rows,
        order: RowOrder,
        body: &mut dyn FnMut(&mut Self, Vec<Value>),
    ) {
        if rows.sites.is_empty() {
            return;
        }
        let trips: f64 = rows.sites.iter().map(|site| site.trips).sum();
        let mut reprs = self.join_rows(rows.sites.iter().map(|site| &site.reprs));
        let mut sort = None;
        if order == RowOrder::Sorted {
            reprs = reprs.iter().map(|repr| self.sortable(repr)).collect();
            if reprs.iter().map(|repr| repr.ranges().len()).sum::<usize>() > 64 {
                reprs.fill(Repr::Word);
            }
            let mut boxed_columns = 0;
            for (column, is_boxed) in word_columns(&reprs).into_iter().take(64).enumerate() {
                boxed_columns |= u64::from(is_boxed) << column;
            }
            sort = Some(boxed_columns);
        }
        let (start, width) = self.push_rows(rows, &reprs);
        let enqueue = Service::Enqueue { width, sort };
        let packing = packing_of(&reprs);
        let first = self.queue_top();
        let max_rows = trips.min(f64::from(address::STACK_END)) as i64;
        let count = self.service(enqueue, &[start], Interval::new(0, max_rows));
        let last = self.code.add(count, -1);
        self.context.queue_uses += 1;
        self.for_range(Arg::ZERO, last, &mut |lowerer, row| {
            let offset = lowerer.code.compute(Op::Multiply, row, width as i64);
            let at = lowerer.code.add(first, offset);
            let mut column = 0;
            let values = lowerer.assemble_all(&reprs, &mut |lowerer, range| {
                let int = lowerer.column_at(at, column, range, packing.as_deref());
                column += 1;
                int
            });
            body(lowerer, values);
        });
        self.set_queue_top(first);
    }

    /// A representation that can hold `repr`, and each of whose integers is either a boxed word or ordered as its
    /// values are.
    fn sortable(&self, repr: &Repr) -> Repr {
        let heap = &self.machine.heap;
        match repr {
            Repr::Set(words) if words.is_sorted_by(|&a, &b| heap.compare(a, b).is_lt()) => repr.clone(),
            Repr::Int(_) => repr.clone(),
            Repr::List(parts) => Repr::List(parts.iter().map(|part| self.sortable(part)).collect()),
            Repr::Fact(kind, parts) => {
                Repr::Fact(*kind, parts.iter().map(|part| self.sortable(part)).collect())
            }
            _ => Repr::Word,
        }
    }
}

/// For each integer of a row, whether it is a boxed word.
fn word_columns(reprs: &[Repr]) -> Vec<bool> {
    let mut columns = Vec::new();
    for repr in reprs {
        match repr {
            Repr::List(parts) | Repr::Fact(_, parts) => columns.extend(word_columns(parts)),
            _ => columns.extend(repr.ranges().iter().map(|_| *repr == Repr::Word)),
        }
    }
    columns
}
