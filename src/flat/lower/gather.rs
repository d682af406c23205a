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

impl Lowerer<'_> {
    fn top(&mut self) -> Arg {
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
        let width = forms.iter().map(|form| form.ranges().len()).sum::<usize>().max(1);
        for site in rows.sites {
            self.fill(site.gap, |lowerer| {
                let mut args = lowerer.flatten_all(&site.values, forms);
                args.resize(width, Arg::ZERO);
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
                lowerer.code.load_scratch(Address::word(columns.next().unwrap_or(0), at), range)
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
