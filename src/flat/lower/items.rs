//! Loops over lists and ranges.

use super::Lowerer;
use super::conditions::{Body, Demand};
use super::tables::{Axis, Tabulate};
use super::value::{LONGEST_IN_REGISTERS, Value};
use crate::compile::ir::{Condition, Expr, Node, Shape, Test};
use crate::eval::Builtin;
use crate::flat::code::{Address, Arg, BlockId, Interval, Op, Reason, Register};
use crate::value::Word;

const MOST_UNROLLED: usize = 8;
/// The instructions that the copies of one loop's body may add up to.
const UNROLLED_SIZE: usize = 2_400;
/// A routine that is larger than this already unrolls nothing more.
const UNROLLED_ROUTINE: usize = 12_000;
/// The most entries that are tried in making an index of a constant list.
const LARGEST_INDEX: usize = 400_000;

impl<'p> Lowerer<'p> {
    /// The ends of a list of consecutive ints.
    pub(super) fn constant_range(&self, list: Word) -> Option<Interval> {
        let items = self.machine.heap.as_list(list)?;
        let low = items.first()?.as_small()?;
        let is_range = items.iter().zip(low..).all(|(item, int)| item.as_small() == Some(int));
        is_range.then(|| Interval::new(low, low + items.len() as i64 - 1))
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

    pub(super) fn each_item(&mut self, shape: &Shape, source: &Expr, body: Body<'_, 'p>) {
        let visit = &mut |lowerer: &mut Self, item: Value| {
            let next = lowerer.code.block();
            let item = lowerer.refined(item);
            lowerer.fit(shape, &item, next);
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
        let length = self.length(&list);
        let is_list = self.code.compute(Op::AtMost, Arg::ZERO, length);
        self.code.guard(is_list, Reason::Error);
        let last = self.code.add(length, -1);
        let items = self.items(&list, LONGEST_IN_REGISTERS);
        self.unrolled(Arg::ZERO, last, &mut |lowerer, place| {
            let item = match (&items, &list, place) {
                (Some(items), _, Arg::Constant(place)) => items[place as usize].clone(),
                (_, Value::Constant(list), _) => Value::table(place, lowerer.machine.heap.parts(*list)),
                _ => lowerer.part(&list, place, &source.ty.item()),
            };
            visit(lowerer, item);
        });
        self.code.place(done);
    }

    /// An item of one of several constant lists, at a place that is known to be in it.
    pub(super) fn part_of_table(&mut self, list: &Value, place: Arg) -> Option<Value> {
        let values = [list.clone(), Value::Int(place)];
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

    /// As `for_range`, but with a copy of the body for each int, while they are few and the body is small.
    pub(super) fn unrolled(&mut self, low: Arg, high: Arg, body: &mut dyn FnMut(&mut Self, Arg)) {
        let (Arg::Constant(low), Arg::Constant(high)) = (self.code.known(low), self.code.known(high)) else {
            return self.for_range(low, high, body);
        };
        let is_forced = self.context.term.is_some();
        if high - low >= MOST_UNROLLED as i64 && !is_forced {
            return self.for_range(low.into(), high.into(), body);
        }
        let start = self.code.size;
        for int in low..=high {
            let copies = (int - low) as usize;
            let expected = (self.code.size - start) / copies.max(1) * (high - low + 1) as usize;
            let is_too_large = expected > UNROLLED_SIZE || self.code.size > UNROLLED_ROUTINE;
            if self.code.is_dead() {
                return;
            }
            if is_too_large && int < high && !is_forced {
                return self.for_range(int.into(), high.into(), body);
            }
            body(self, int.into());
            if is_forced {
                self.count_unrolled();
            }
        }
    }

    /// For `?line in LINES, [?row, ?col] in ?line`: goes through just the lines that have that item.
    /// Says whether the conditions are of that sort.
    pub(super) fn each_indexed_item(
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
        let is_indexable = lines.len() > MOST_UNROLLED
            && lines.iter().all(|&line| heap.as_list(line).is_some())
            && args[1].variable() == Some(*line)
            && !args[0].variables().contains(line)
            && !self.reads_of_expr(&args[0]).draws
            && !self.frame.wanted.contains_key(line)
            && self.context.term.is_none();
        if !is_indexable {
            return false;
        }
        let Some((start, end, places)) = self.trial(|lowerer| lowerer.index_lines(&args[0], &lines)) else {
            return false;
        };
        let longest = self.code.range(end).high.min(lines.len() as i64);
        let count = self.code.compute(Op::Subtract, end, start);
        let count = self.code.refine(count, Interval::new(0, longest));
        let last = self.code.add(count, -1);
        self.for_range(Arg::ZERO, last, &mut |lowerer, number| {
            let at = lowerer.code.add(start, number);
            let place = lowerer.code.load_constant(Address::word(places, at), Interval::below(lines.len()));
            lowerer.set_slot(*line, Value::table(place, &lines[..]));
            lowerer.each_match(rest, demand, body);
        });
        true
    }

    /// Where the places of the lines with this item start and end, in a table at the address that it also gives.
    fn index_lines(&mut self, item: &Expr, lines: &[Word]) -> Option<(Arg, Arg, u32)> {
        let item = [self.value(item)];
        let axes = self.axes(&item, Tabulate::IfSmall)?;
        let points: usize = axes.iter().map(|axis: &Axis| axis.range.size()).product();
        if points * lines.len() > LARGEST_INDEX || axes.iter().any(|axis| axis.register == Register::LANE) {
            return None;
        }
        let mut places: Vec<i64> = Vec::new();
        let spans = self.entries(&item, &axes, |lowerer, words| {
            let heap = &lowerer.machine.heap;
            let start = places.len() as i64;
            for (&line, place) in lines.iter().zip(0..) {
                if heap.parts(line).iter().any(|&member| heap.equal(member, words[0])) {
                    places.push(place);
                }
            }
            Some((start, places.len() as i64))
        });
        let spans: Vec<(i64, i64)> = spans.into_iter().collect::<Option<_>>()?;
        let start = self.look_up(&axes, &spans.iter().map(|span| Some(span.0)).collect::<Vec<_>>());
        let end = self.look_up(&axes, &spans.iter().map(|span| Some(span.1)).collect::<Vec<_>>());
        Some((start, end, self.constant_table(places)))
    }
}
