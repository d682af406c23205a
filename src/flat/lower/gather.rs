//! Gathers matches on the stack, to be sorted or acted on afterwards.
//!
//! A loop may be unrolled, so how a row is stored is known only when every copy of it has been lowered.
//! Each copy leaves a gap, which is filled then.

use super::Lowerer;
use super::form::Form;
use super::value::Value;
use crate::compile::ir::Slot;
use crate::flat::code::{Address, Arg, Gap, Interval, Op, Reason};
use crate::flat::layout::address;
use crate::flat::service::Service;

/// The places in a loop that each give a row of values.
pub(super) struct Rows {
    /// How many loops were around the start.
    outer_loops: usize,
    top: Arg,
    pub sites: Vec<Site>,
}

pub(super) struct Site {
    pub gap: Gap,
    pub values: Vec<Value>,
    pub forms: Vec<Form>,
    /// The most times that it can be reached.
    pub trips: f64,
}

/// Where one integer lies in a row that is packed into one word. The first is highest, which keeps their order.
struct Packed {
    range: Interval,
    shift: u32,
}

fn bits_for(range: Interval) -> u32 {
    usize::BITS - (range.size() - 1).leading_zeros()
}

/// `None` if a row needs more than one word.
fn packing_of(forms: &[Form]) -> Option<Vec<Packed>> {
    let ranges: Vec<Interval> = forms.iter().flat_map(Form::ranges).collect();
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
    pub(super) fn top(&mut self) -> Arg {
        let stack = Interval::new(address::STACK.into(), address::STACK_END.into());
        self.code.load_scratch(Address::at(address::TOP), stack)
    }

    pub(super) fn set_top(&mut self, top: Arg) {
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
        Rows { outer_loops: self.context.loops.len(), top: self.top(), sites: Vec::new() }
    }

    pub(super) fn add_row(&mut self, rows: &mut Rows, values: Vec<Value>) {
        let forms = values.iter().map(|value| self.form_of(value)).collect();
        if let Some(gap) = self.code.leave_gap() {
            rows.sites.push(Site { gap, values, forms, trips: self.trips_since(rows.outer_loops) });
        }
    }

    pub(super) fn add_row_of(&mut self, rows: &mut Rows, slots: &[Slot]) {
        let values = slots.iter().map(|&slot| self.slot(slot)).collect();
        self.add_row(rows, values);
    }

    pub(super) fn fill(&mut self, gap: Gap, emit: impl FnOnce(&mut Self)) {
        let current = self.code.suspend();
        let next = self.code.open(gap);
        emit(self);
        self.code.repeat(next);
        if let Some(current) = current {
            self.code.resume(current);
        }
    }

    /// Makes each site push its row in these forms. Gives the address of the first row, and the width of one.
    pub(super) fn push_rows(&mut self, rows: Rows, forms: &[Form]) -> (Arg, usize) {
        let packing = packing_of(forms);
        let width = if packing.is_some() { 1 } else { forms.iter().flat_map(Form::ranges).count() };
        for site in rows.sites {
            self.fill(site.gap, |lowerer| {
                let mut args = lowerer.flatten_all(&site.values, forms);
                if let Some(packing) = &packing {
                    args = vec![lowerer.pack(&args, packing)];
                }
                let top = lowerer.top();
                let has_room =
                    lowerer.code.compute(Op::AtMost, top, i64::from(address::STACK_END) - width as i64);
                lowerer.code.guard(has_room, Reason::Limit);
                for (arg, offset) in args.into_iter().zip(0..) {
                    lowerer.code.store_scratch(Address::word(offset, top), arg);
                }
                let top = lowerer.code.add(top, width as i64);
                lowerer.set_top(top);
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

    /// One integer of the row at an address.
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

    /// Runs `body` for each row. If `is_sorted`, they are in the order of values and without repeats.
    pub(super) fn each_row(
        &mut self,
        rows: Rows,
        is_sorted: bool,
        body: &mut dyn FnMut(&mut Self, Vec<Value>),
    ) {
        if rows.sites.is_empty() {
            return;
        }
        let trips: f64 = rows.sites.iter().map(|site| site.trips).sum();
        let mut forms = self.join_rows(rows.sites.iter().map(|site| &site.forms));
        let mut words = 0;
        if is_sorted {
            forms = forms.iter().map(|form| self.sortable(form)).collect();
            if forms.iter().map(|form| form.ranges().len()).sum::<usize>() > 64 {
                forms.fill(Form::Word);
            }
            words = word_columns(&forms)
                .into_iter()
                .rev()
                .fold(0, |bits, is_word| bits << 1 | u64::from(is_word));
        }
        let (start, width) = self.push_rows(rows, &forms);
        let enqueue = Service::Enqueue { width, sort: is_sorted.then_some(words) };
        let packing = packing_of(&forms);
        let first = self.queue_top();
        let count = self.service(
            enqueue,
            &[start],
            Interval::new(0, trips.min(f64::from(address::STACK_END)) as i64),
        );
        let last = self.code.add(count, -1);
        self.context.queue_uses += 1;
        self.for_range(Arg::ZERO, last, &mut |lowerer, row| {
            let offset = lowerer.code.compute(Op::Multiply, row, width as i64);
            let at = lowerer.code.add(first, offset);
            let mut columns = 0..;
            let values = lowerer.assemble_all(&forms, &mut |lowerer, range| {
                lowerer.column_at(at, columns.next().unwrap_or(0), range, packing.as_deref())
            });
            body(lowerer, values);
        });
        self.set_queue_top(first);
    }

    /// A form that holds this one, and whose integers are words or else in the order of their values.
    fn sortable(&self, form: &Form) -> Form {
        let heap = &self.machine.heap;
        match form {
            Form::Set(words) if words.is_sorted_by(|&a, &b| heap.compare(a, b).is_lt()) => form.clone(),
            Form::Int(_) => form.clone(),
            Form::List(parts) => Form::List(parts.iter().map(|part| self.sortable(part)).collect()),
            Form::Fact(kind, parts) => {
                Form::Fact(*kind, parts.iter().map(|part| self.sortable(part)).collect())
            }
            _ => Form::Word,
        }
    }
}

fn word_columns(forms: &[Form]) -> Vec<bool> {
    let mut columns = Vec::new();
    for form in forms {
        match form {
            Form::List(parts) | Form::Fact(_, parts) => columns.extend(word_columns(parts)),
            _ => columns.extend(form.ranges().iter().map(|_| *form == Form::Word)),
        }
    }
    columns
}
