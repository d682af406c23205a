//! Loops over lists and ranges, with loop unrolling, and with an inverted index for a constant list of lists.

use super::conditions::{Body, Demand};
use super::loops::MAX_UNROLLED_TRIPS;
use super::lowerer::Lowerer;
use super::tables::Tabulate;
use super::value::{MAX_ITEMS_IN_REGISTERS, Value};
use crate::compile::ir::{Condition, Expr, Node, Shape, Test};
use crate::eval::Builtin;
use crate::flat::code::{Address, Arg, BlockId, DeclineReason, Interval, Op, Register};
use crate::value::{Type, Word};

/// The maximum number of pairs of an item and a list that are tried in building an inverted index.
const MAX_INDEX_WORK: usize = 400_000;

/// The result of looking an item up in an inverted index.
struct Postings {
    /// The address of a table of indexes of lists.
    table: u32,
    /// The part of that table which names the lists that contain the item.
    start: Arg,
    end: Arg,
}

impl<'p> Lowerer<'p> {
    /// The first and the last item, if the list holds consecutive ints.
    pub(super) fn constant_range(&self, list: Word) -> Option<Interval> {
        let items = self.machine.heap.as_list(list)?;
        let low = items.first()?.as_small()?;
        let is_range = items.iter().zip(low..).all(|(item, int)| item.as_small() == Some(int));
        if is_range { Some(Interval::new(low, low + items.len() as i64 - 1)) } else { None }
    }

    /// The first and the last item, if the source is a range.
    pub(super) fn range_of(&mut self, source: &Expr, no_value: BlockId) -> Option<(Arg, Arg)> {
        match &source.node {
            Node::Constant(list) => {
                self.constant_range(*list).map(|range| (range.low.into(), range.high.into()))
            }
            Node::Builtin(Builtin::Range, ends) => {
                let ends = self.values(ends);
                let low = self.require_value(&ends[0], no_value);
                let high = self.require_value(&ends[1], no_value);
                Some(self.range_ends(&low, &high, &ends[2]))
            }
            _ => None,
        }
    }

    /// Lowers `shape in source`.
    pub(super) fn each_item(&mut self, shape: &Shape, source: &Expr, body: Body<'_, 'p>) {
        let visit = &mut |lowerer: &mut Self, item: Value| {
            let next = lowerer.code.block();
            let item = lowerer.refined(item);
            lowerer.match_shape(shape, &item, next);
            if !lowerer.code.is_dead() {
                body(lowerer);
            }
            lowerer.code.place(next);
        };
        let done = self.code.block();
        if let Some((low, high)) = self.range_of(source, done) {
            self.unrolled(low, high, &mut |lowerer, int| visit(lowerer, Value::Int(int)));
            return self.code.place(done);
        }
        let list = self.value(source);
        let list = self.require_value(&list, done);
        self.each_item_of(&list, &source.ty, visit);
        self.code.place(done);
    }

    /// Visits the items of a value of type `ty`. It is an error if that is not a list.
    pub(super) fn each_item_of(&mut self, list: &Value, ty: &Type, visit: &mut dyn FnMut(&mut Self, Value)) {
        let length = self.length(list);
        let is_list = self.code.compute(Op::AtMost, Arg::ZERO, length);
        self.code.guard(is_list, DeclineReason::Error);
        let last = self.code.add(length, -1);
        let items = self.items(list, MAX_ITEMS_IN_REGISTERS);
        self.unrolled(Arg::ZERO, last, &mut |lowerer, index| {
            let item = match (&items, list, index) {
                (Some(items), _, Arg::Constant(index)) => items[index as usize].clone(),
                (_, Value::Constant(list), _) => Value::table(index, lowerer.machine.heap.parts(*list)),
                _ => lowerer.part(list, index, &ty.item()),
            };
            visit(lowerer, item);
        });
    }

    /// Tabulates an item of a list or a field of a fact. The index must be in bounds.
    pub(super) fn part_of_table(&mut self, list: &Value, index: Arg) -> Option<Value> {
        let values = [list.clone(), Value::Int(index)];
        let axes = self.axes(&values, Tabulate::IfFree).or_else(|| self.axes(&values, Tabulate::IfSmall))?;
        let mut entries = self.entries(&values, &axes, |lowerer, words| {
            lowerer.machine.heap.parts(words[0]).get(words[1].as_index()).copied()
        });
        let filler = entries.iter().flatten().next().copied()?;
        for entry in &mut entries {
            entry.get_or_insert(filler);
        }
        Some(self.table_of(&axes, &entries))
    }

    /// Lowers `?line in LINES, [?row, ?col] in ?line` to a loop over only the lines that contain the item.
    /// Returns `false` if the conditions are not of that form, or the index would be too large.
    pub(super) fn try_indexed_loop(
        &mut self,
        conditions: &[Condition],
        demand: Demand,
        body: Body<'_, 'p>,
    ) -> bool {
        let [first, second, rest @ ..] = conditions else { return false };
        let Test::Each { shape: Shape::Bind(line), source, .. } = &first.test else { return false };
        let Test::IsTrue(Expr { node: Node::Builtin(Builtin::InList, args), .. }) = &second.test else {
            return false;
        };
        let Some(lines) = source.constant().map(|list| self.machine.heap.parts(list).to_vec()) else {
            return false;
        };
        let heap = &self.machine.heap;
        let is_indexable = lines.len() > MAX_UNROLLED_TRIPS
            && lines.iter().all(|&line| heap.as_list(line).is_some())
            && args[1].variable() == Some(*line)
            && !args[0].variables().contains(line)
            && !self.reads_of_expr(&args[0]).calls_random
            && !self.frame.prebound.contains_key(line)
            && self.context.term.is_none();
        if !is_indexable {
            return false;
        }
        let Some(Postings { table, start, end }) =
            self.try_emit(|lowerer| lowerer.look_up_lines(&args[0], &lines))
        else {
            return false;
        };
        let max_length = self.code.range(end).high.min(lines.len() as i64);
        let count = self.code.compute(Op::Subtract, end, start);
        let count = self.code.refine(count, Interval::new(0, max_length));
        let last = self.code.add(count, -1);
        self.for_range(Arg::ZERO, last, &mut |lowerer, number| {
            let at = lowerer.code.add(start, number);
            let index = lowerer.code.load_constant(Address::word(table, at), Interval::below(lines.len()));
            lowerer.set_slot(*line, Value::table(index, &lines[..]));
            lowerer.each_match(rest, demand, body);
        });
        true
    }

    /// Builds an inverted index from each possible item to the lines that contain it, and emits a look-up in it.
    fn look_up_lines(&mut self, item: &Expr, lines: &[Word]) -> Option<Postings> {
        let item = [self.value(item)];
        let axes = self.axes(&item, Tabulate::IfSmall)?;
        let points: usize = axes.iter().map(|axis| axis.range.size()).product();
        if points.saturating_mul(lines.len()) > MAX_INDEX_WORK
            || axes.iter().any(|axis| axis.register == Register::LANE)
        {
            return None;
        }
        let mut postings: Vec<i64> = Vec::new();
        let spans = self.entries(&item, &axes, |lowerer, words| {
            let heap = &lowerer.machine.heap;
            let start = postings.len() as i64;
            for (&line, index) in lines.iter().zip(0..) {
                if heap.parts(line).iter().any(|&member| heap.equal(member, words[0])) {
                    postings.push(index);
                }
            }
            Some(start..postings.len() as i64)
        });
        let mut starts = Vec::new();
        let mut ends = Vec::new();
        for span in spans {
            let span = span?;
            starts.push(Some(span.start));
            ends.push(Some(span.end));
        }
        let start = self.look_up(&axes, &starts);
        let end = self.look_up(&axes, &ends);
        Some(Postings { table: self.constant_table(postings), start, end })
    }
}
