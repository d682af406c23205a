//! Keeps up to date the sums and the loops that go over a board and call a kept `memo fn`.
//!
//! Such a loop starts with a fixed list of *points*: the cells of a kind, or the items of constant lists. Each point
//! gets a node of the dependency graph. For a sum, the nodes are its terms. For any other loop, they are the bits
//! of the set of points that have a match, and the loop visits only those.

use super::analysis::{bound_by, variables_in};
use super::conditions::{Body, Demand};
use super::context::Frame;
use super::lowerer::Lowerer;
use super::routines::{Draft, KeptLoop};
use super::tables::Axes;
use super::value::Value;
use crate::compile::ir::{Condition, Expr, Node, Pattern, Shape, Slot, Test};
use crate::compile::{Polarity, Visit, visit_all};
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op};
use crate::flat::graph::{MAX_ARRAY_TABLE, Output};
use crate::value::Word;

const MIN_POINTS: usize = 9;
const MAX_POINTS_IN_SUM: usize = 4_096;
const MAX_POINTS_IN_SET: usize = 1_024;
/// The maximum number of combinations of values of a loop's free variables. Each is kept apart.
const MAX_CASES: usize = 8;
/// The terms that can be kept. Their total is then less than half of `NO_VALUE`.
const TERMS: Interval = Interval::new(-(1 << 36), (1 << 36) - 1);
/// What a term that has no value adds to the total.
const NO_VALUE: i64 = 1 << 50;

/// A loop that may be kept.
struct Loop<'c> {
    conditions: &'c [Condition],
    /// For a sum.
    item: Option<&'c Expr>,
    points: Points,
    /// The variables that it reads from outside, and their values here.
    free: Vec<Slot>,
    values: Vec<Value>,
    cases: Axes,
}

/// The values that the start of a loop gives its variables, in order.
struct Points {
    slots: Vec<Slot>,
    /// For each point, the value of each slot.
    rows: Vec<Vec<Word>>,
    /// How many conditions they stand for. With 0, the slots are the key of the first pattern, which is still to
    /// be matched.
    condition_count: usize,
}

impl<'p> Lowerer<'p> {
    /// Reads a sum from the graph. `None` if it cannot be kept there.
    pub(super) fn kept_sum(&mut self, item: &Expr, conditions: &[Condition]) -> Option<Value> {
        if !self.may_keep_loop() || !self.calls_kept(conditions, Some(item)) {
            return None;
        }
        let sum = self.loop_of(conditions, Some(item), MAX_POINTS_IN_SUM)?;
        let kept = if item.ty.is_int() { self.record_of(&sum) } else { None };
        let Some((record, range)) = kept else {
            let fix = "make each term an int that reads only a few fixed cells and `memo` results";
            self.note_not_kept(item.span, "this sum".to_owned(), fix);
            return None;
        };
        let total = self.code.load(Address::word(1, record), Interval::new(range.low, i64::MAX));
        let may_lack_value = range.high >= NO_VALUE;
        if !may_lack_value {
            return Some(Value::Int(self.code.refine(total, range)));
        }
        let has_value = self.code.compute(Op::Less, total, NO_VALUE / 2);
        let total = self.code.compute(Op::Min, total, NO_VALUE / 2);
        Some(Value::Maybe(has_value, Value::Int(total).into()))
    }

    /// Emits a loop over only the points at which the conditions can match. Returns `false` if those cannot be kept.
    pub(super) fn try_kept_loop(
        &mut self,
        conditions: &[Condition],
        demand: Demand,
        body: Body<'_, 'p>,
    ) -> bool {
        if !self.may_keep_loop() {
            return false;
        }
        let Some((set, record)) = self.longest_kept_set(conditions) else { return false };
        let Points { slots, rows, condition_count } = &set.points;
        let mut words = Vec::new();
        for word in 0..rows.len().div_ceil(64) as u32 {
            words.push(self.code.load(Address::word(1 + word, record), Interval::ALL));
        }
        if demand == Demand::Exists && set.conditions.len() == conditions.len() {
            let done = self.code.block();
            let any = self.or_all(&words);
            self.code.require(any, done);
            body(self);
            self.code.place(done);
            return true;
        }
        // Tests that bind nothing need not be made again inside the loop.
        let first_test = (*condition_count).max(1);
        let are_tests = set.conditions[first_test..].iter().all(|condition| {
            self.is_filter(condition) && bound_by(std::slice::from_ref(condition)).is_empty()
        });
        let rest = &conditions[if are_tests { set.conditions.len() } else { first_test }..];
        self.each_bit(&words, rows.len(), &mut |lowerer, point| {
            let next = lowerer.code.block();
            let point = lowerer.code.refine(point, Interval::below(rows.len()));
            for (column, &slot) in slots.iter().enumerate() {
                let column: Vec<Word> = rows.iter().map(|row| row[column]).collect();
                lowerer.bind_point(slot, Value::table(point, column), *condition_count);
            }
            if *condition_count == 0 {
                lowerer.emit_filter(&conditions[0], next);
                lowerer.frame.prebound.clear();
            }
            lowerer.each_match(rest, demand, body);
            lowerer.code.place(next);
        });
        true
    }

    fn may_keep_loop(&self) -> bool {
        let is_nested = self.context.term.is_some() || self.context.vectorising.is_some();
        self.kept.is_current && !is_nested && self.frame.prebound.is_empty() && !self.code.is_dead()
    }

    /// Whether the code calls a `memo fn` that can be kept, directly or through other functions.
    fn calls_kept(&self, conditions: &[Condition], item: Option<&Expr>) -> bool {
        let mut is_found = false;
        let mut look = |part: Visit, _: Polarity| {
            if let Visit::Expr(Expr { node: Node::Call(function, _), .. }) = part {
                is_found |= self.reaches_kept(*function);
            }
        };
        visit_all(conditions, Polarity::Both, &mut look);
        if let Some(item) = item {
            item.visit(Polarity::Both, &mut look);
        }
        is_found
    }

    /// Keeps the set for as many of the conditions as it can, up to one that calls a kept function. Returns the
    /// address of its record too.
    fn longest_kept_set<'c>(&mut self, conditions: &'c [Condition]) -> Option<(Loop<'c>, Arg)> {
        for end in (2..=conditions.len()).rev() {
            if self.calls_kept(&conditions[end - 1..end], None)
                && let Some(set) = self.loop_of(&conditions[..end], None, MAX_POINTS_IN_SET)
                && let Some((record, _)) = self.record_of(&set)
            {
                return Some((set, record));
            }
        }
        None
    }

    fn loop_of<'c>(
        &mut self,
        conditions: &'c [Condition],
        item: Option<&'c Expr>,
        max_points: usize,
    ) -> Option<Loop<'c>> {
        let item_reads = item.map(|item| self.reads_of_expr(item)).unwrap_or_default();
        if !self.can_be_node(&self.reads_of(conditions)) || !self.can_be_node(&item_reads) {
            return None;
        }
        let first_inner = conditions.first()?.bound().into_iter().min()?;
        let mut free = [variables_in(conditions), item.map(Expr::variables).unwrap_or_default()].concat();
        free.retain(|&slot| slot < first_inner);
        free.sort_unstable();
        free.dedup();
        let values: Vec<Value> = free.iter().map(|&slot| self.slot(slot)).collect();
        let cases = self.axes_within(&values, MAX_CASES)?;
        let points = match conditions[0].pattern() {
            Some(pattern) => self.points_of_pattern(pattern, max_points)?,
            None => self.points_of_lists(conditions, &free)?,
        };
        if !(MIN_POINTS..=max_points).contains(&points.rows.len()) {
            return None;
        }
        Some(Loop { conditions, item, points, free, values, cases })
    }

    /// Every combination of values for the variables in a pattern's key.
    fn points_of_pattern(&mut self, pattern: &Pattern, max_points: usize) -> Option<Points> {
        if !self.is_stored_in_order(pattern) {
            return None;
        }
        let relation = self.layout.relation(pattern.kind);
        let mut points = Points { slots: Vec::new(), rows: vec![Vec::new()], condition_count: 0 };
        for &column in &relation.key {
            match pattern.fields[column] {
                Shape::Bind(slot) => points.slots.push(slot),
                Shape::Equal(_) => continue,
                Shape::Any | Shape::List(_) | Shape::Parts(..) => return None,
            }
            if points.rows.len() * relation.size(column) > max_points {
                return None;
            }
            for row in std::mem::take(&mut points.rows) {
                for code in 0..relation.size(column) as i64 {
                    let word = relation.domains[column].decode(code, &mut self.machine.heap);
                    points.rows.push([&row[..], &[word]].concat());
                }
            }
        }
        Some(points)
    }

    /// The matches of the first conditions, as far as those depend on nothing but constants.
    fn points_of_lists(&mut self, conditions: &[Condition], free: &[Slot]) -> Option<Points> {
        let mut frame = Frame::new(self.frame.info);
        let mut varying = Vec::new();
        for &slot in free {
            match self.slot(slot) {
                constant @ Value::Constant(_) => frame.slots[slot.index()] = constant,
                _ => varying.push(slot),
            }
        }
        let domain = self.constant_prefix(conditions, &varying);
        if !matches!(domain.first()?.test, Test::Each { .. }) {
            return None;
        }
        let slots = bound_by(domain);
        let mut rows = Vec::new();
        for frame in self.enumerate_matches(frame, domain)? {
            let row: Option<Vec<Word>> =
                slots.iter().map(|slot| frame.slots[slot.index()].constant()).collect();
            rows.push(row?);
        }
        Some(Points { slots, rows, condition_count: domain.len() })
    }

    fn bind_point(&mut self, slot: Slot, value: Value, condition_count: usize) {
        if condition_count == 0 {
            self.frame.prebound.insert(slot, value);
        } else {
            self.set_slot(slot, value);
        }
    }

    /// The address of the record for the present case, and the range of a total. A record is the count of nodes that
    /// have failed, which this checks, and then the total or the bitset.
    fn record_of(&mut self, kept: &Loop) -> Option<(Arg, Interval)> {
        let records = self.entries(&kept.values, &kept.cases, |lowerer, case| lowerer.keep_loop(kept, case));
        let records: Vec<KeptLoop> = records.into_iter().collect::<Option<_>>()?;
        let addresses: Vec<Option<i64>> = records.iter().map(|record| Some(record.address.into())).collect();
        let address = self.look_up(&kept.cases, &addresses);
        let failures = self.code.load(Address::word(0, address), Interval::ALL);
        let has_none = self.code.compute(Op::Equal, failures, 0);
        let has_effects = records.iter().any(|record| record.has_effects);
        self.code.guard(has_none, if has_effects { DeclineReason::Error } else { DeclineReason::Limit });
        Some((address, records.iter().map(|record| record.range).reduce(Interval::join)?))
    }

    /// Finds or makes the nodes of a loop whose free variables have these values.
    fn keep_loop(&mut self, kept: &Loop, case: &[Word]) -> Option<KeptLoop> {
        // The lowerer copies conditions, so only their contents can tell two loops apart.
        let key = (format!("{:?} {:?}", kept.conditions, kept.item), case.to_vec());
        if let Some(&known) = self.kept.loops.get(&key) {
            return known;
        }
        let drafts: Option<Vec<Draft>> =
            kept.points.rows.iter().map(|row| self.draft_point(kept, case, row)).collect();
        let record = drafts.and_then(|drafts| self.shared_record(drafts, kept.item.is_some()));
        self.kept.loops.insert(key, record);
        record
    }

    fn draft_point(&mut self, kept: &Loop, case: &[Word], row: &[Word]) -> Option<Draft> {
        let mut frame = Frame::new(self.frame.info);
        for (slot, &word) in kept.free.iter().zip(case) {
            frame.slots[slot.index()] = Value::Constant(word);
        }
        let Points { slots, condition_count, .. } = &kept.points;
        let conditions = &kept.conditions[*condition_count..];
        self.draft_node(frame, |lowerer| {
            for (&slot, &word) in slots.iter().zip(row) {
                lowerer.bind_point(slot, Value::Constant(word), *condition_count);
            }
            let Some(item) = kept.item else { return lowerer.has_any_match(conditions) };
            let term = lowerer.plain_sum(item, conditions);
            let (has_value, term) = lowerer.split_maybe(&term);
            match lowerer.int(&term) {
                Some(term) if TERMS.contains(lowerer.code.range(term)) => {
                    lowerer.code.select(has_value, term, NO_VALUE.into())
                }
                _ if lowerer.code.is_dead() => Arg::ZERO,
                _ => {
                    lowerer.fail_term();
                    Arg::ZERO
                }
            }
        })
    }

    /// Whether there is a match. It tries them all, so as to miss no error that the whole loop would meet.
    fn has_any_match(&mut self, conditions: &[Condition]) -> Arg {
        let is_found = self.code.variable_of(Arg::ZERO);
        self.each_match(conditions, Demand::Unordered, &mut |lowerer| {
            lowerer.code.assign(is_found, Arg::ONE)
        });
        self.code.read(is_found, Interval::BOOLEAN)
    }

    /// The record of an earlier loop that has the same nodes, or else a new one.
    fn shared_record(&mut self, drafts: Vec<Draft>, is_sum: bool) -> Option<KeptLoop> {
        let key = (drafts, is_sum);
        if let Some(&known) = self.kept.records.get(&key) {
            return Some(known);
        }
        let record = self.add_points(key.0.clone(), is_sum)?;
        self.kept.records.insert(key, record);
        Some(record)
    }

    /// Makes a record, and adds the nodes that keep it.
    fn add_points(&mut self, drafts: Vec<Draft>, is_sum: bool) -> Option<KeptLoop> {
        let mut range = Interval::only(0);
        for draft in &drafts {
            // A set may be kept for fewer of the conditions instead.
            if !is_sum && draft.size > MAX_ARRAY_TABLE {
                return None;
            }
            range = Interval::exact(Op::Add, range, draft.range)?;
        }
        let has_effects = drafts.iter().any(|draft| draft.has_effects);
        let words = if is_sum { 1 } else { drafts.len().div_ceil(64) };
        let address = self.scratch_words(&vec![0; 1 + words]);
        for (draft, bit) in drafts.into_iter().zip(0..) {
            let record = address;
            self.add_node(
                draft,
                if is_sum { Output::Term { record } } else { Output::Member { record, bit } },
            );
        }
        Some(KeptLoop { address, range, has_effects })
    }
}
