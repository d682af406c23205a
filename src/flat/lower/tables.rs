//! Tabulation: whatever depends only on a few registers with small ranges is computed at compile time, for every value
//! that they can have, and becomes a table look-up or something cheaper.

use std::rc::Rc;

use smallvec::SmallVec;

use super::lowerer::Lowerer;
use super::value::{Table, Value};
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op, Register};
use crate::value::{Heap, Word};

/// The maximum number of entries in a table over an int, or over several registers.
const MAX_ENTRIES: usize = 1_024;
const MAX_ENTRIES_IN_NODE: usize = 16;

/// One dimension of a table: a register, and the values that it can have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Axis {
    pub register: Register,
    pub range: Interval,
}

pub(super) type Axes = SmallVec<[Axis; 2]>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tabulate {
    /// Only over constants, and tables that share one index. That needs no code to compute an index.
    IfFree,
    /// Over small ints and several indexes too.
    IfSmall,
}

impl Lowerer<'_> {
    fn axis_of(&self, table: &Table) -> Axis {
        let span = Interval::new(table.low, table.low + table.words.len() as i64 - 1);
        Axis {
            register: table.index,
            range: span.meet(self.code.range(Arg::Register(table.index))).unwrap_or(span),
        }
    }

    pub(super) fn possible_words<'t>(&self, table: &'t Table) -> &'t [Word] {
        let range = self.axis_of(table).range;
        &table.words[(range.low - table.low) as usize..=(range.high - table.low) as usize]
    }

    /// The registers that the values depend on, if those are few and small enough.
    pub(super) fn axes(&self, values: &[Value], when: Tabulate) -> Option<Axes> {
        // Nodes are many, and each runs seldom, so large tables would not repay their making.
        if when == Tabulate::IfSmall {
            return self
                .axes_within(values, if self.is_in_node() { MAX_ENTRIES_IN_NODE } else { MAX_ENTRIES });
        }
        self.all_axes(values, when).filter(|axes| axes.len() <= 1)
    }

    /// The registers that the values depend on, if those have at most `max_entries` combinations.
    pub(super) fn axes_within(&self, values: &[Value], max_entries: usize) -> Option<Axes> {
        let axes = self.all_axes(values, Tabulate::IfSmall)?;
        let entries = axes.iter().fold(1, |entries, axis| axis.range.size().saturating_mul(entries));
        if entries <= max_entries { Some(axes) } else { None }
    }

    fn all_axes(&self, values: &[Value], when: Tabulate) -> Option<Axes> {
        let mut axes = Axes::new();
        for value in values {
            self.add_axes(value, when, &mut axes)?;
        }
        Some(axes)
    }

    fn add_axes(&self, value: &Value, when: Tabulate, axes: &mut Axes) -> Option<()> {
        let axis = match value {
            Value::Constant(_) | Value::Int(Arg::Constant(_)) => return Some(()),
            Value::Table(table) => self.axis_of(table),
            Value::Int(int @ Arg::Register(register)) if when == Tabulate::IfSmall => {
                Axis { register: *register, range: self.code.range(*int) }
            }
            Value::List(parts) | Value::Fact(_, parts) => {
                for part in parts.iter() {
                    self.add_axes(part, when, axes)?;
                }
                return Some(());
            }
            _ => return None,
        };
        match axes.iter_mut().find(|known| known.register == axis.register) {
            Some(known) => known.range = known.range.meet(axis.range)?,
            None => axes.push(axis),
        }
        Some(())
    }

    /// Calls `apply` on the values' words at each point of the axes. The last axis varies fastest.
    pub(super) fn entries<T>(
        &mut self,
        values: &[Value],
        axes: &[Axis],
        mut apply: impl FnMut(&mut Self, &[Word]) -> Option<T>,
    ) -> Vec<Option<T>> {
        let count: usize = axes.iter().map(|axis| axis.range.size()).product();
        let mut point: SmallVec<[(Register, i64); 2]> =
            axes.iter().map(|axis| (axis.register, axis.range.low)).collect();
        let mut entries = Vec::with_capacity(count);
        for _ in 0..count {
            entries.push(self.words_at(values, &point).and_then(|words| apply(self, &words)));
            for ((_, coordinate), axis) in point.iter_mut().zip(axes).rev() {
                if *coordinate < axis.range.high {
                    *coordinate += 1;
                    break;
                }
                *coordinate = axis.range.low;
            }
        }
        entries
    }

    fn words_at(&mut self, values: &[Value], point: &[(Register, i64)]) -> Option<SmallVec<[Word; 4]>> {
        let at = |register: Register| {
            let (_, coordinate) = point.iter().find(|(known, _)| *known == register)?;
            Some(*coordinate)
        };
        let mut words = SmallVec::new();
        for value in values {
            words.push(match value {
                Value::Constant(word) => *word,
                Value::Int(Arg::Constant(int)) => self.machine.heap.int(*int),
                Value::Int(Arg::Register(register)) => self.machine.heap.int(at(*register)?),
                Value::Table(table) => table.words[(at(table.index)? - table.low) as usize],
                Value::List(items) => {
                    let items = self.words_at(items, point)?;
                    self.machine.heap.list(&items).ok()?
                }
                Value::Fact(kind, fields) => {
                    let fields = self.words_at(fields, point)?;
                    self.machine.heap.fact(*kind, self.model.kind(*kind).symbol, &fields).ok()?
                }
                _ => return None,
            });
        }
        Some(words)
    }

    /// An index that numbers the points of the axes, and its value at the first point.
    fn index_of(&mut self, axes: &[Axis]) -> (Arg, i64) {
        if let [axis] = axes {
            return (Arg::Register(axis.register), axis.range.low);
        }
        let mut index = Arg::ZERO;
        for axis in axes {
            let scaled = self.code.compute(Op::Multiply, index, axis.range.size() as i64);
            let offset = self.code.compute(Op::Subtract, Arg::Register(axis.register), axis.range.low);
            let offset = self.code.refine(offset, Interval::below(axis.range.size()));
            index = self.code.add(scaled, offset);
        }
        (index, 0)
    }

    /// Tabulates `apply` over the values, if `when` allows. `apply` returns `None` where the rules would report an
    /// error.
    pub(super) fn tabulate(
        &mut self,
        values: &[Value],
        when: Tabulate,
        mut apply: impl FnMut(&mut Heap, &[Word]) -> Option<Word>,
    ) -> Option<Value> {
        let constants: Option<SmallVec<[Word; 4]>> = values.iter().map(Value::constant).collect();
        if let Some(word) = constants.and_then(|words| apply(&mut self.machine.heap, &words)) {
            return Some(Value::Constant(word));
        }
        let axes = self.axes(values, when)?;
        let entries = self.entries(values, &axes, |lowerer, words| apply(&mut lowerer.machine.heap, words));
        Some(self.table_of(&axes, &entries))
    }

    /// Makes a value of the entries. It is an error at run time to reach an entry that is `None`.
    pub(super) fn table_of(&mut self, axes: &[Axis], entries: &[Option<Word>]) -> Value {
        let is_valid = self.are_some(axes, entries);
        self.code.guard(is_valid, DeclineReason::Error);
        let Some(&filler) = entries.iter().flatten().next() else { return Value::NOTHING };
        let words: Rc<[Word]> = entries.iter().map(|entry| entry.unwrap_or(filler)).collect();
        if words.iter().all(|&word| word == filler) {
            return Value::Constant(filler);
        }
        match self.index_of(axes) {
            (Arg::Register(index), low) => Value::Table(Table { index, low, words }),
            (index, _) => Value::table(index, words),
        }
    }

    /// Maps each word of a constant or a table.
    pub(super) fn map_words(&mut self, value: &Value, mut map: impl FnMut(&mut Heap, Word) -> Word) -> Value {
        let values = std::slice::from_ref(value);
        self.tabulate(values, Tabulate::IfFree, |heap, words| Some(map(heap, words[0])))
            .expect("a table has one axis")
    }

    /// Tests the word of a constant or a table.
    pub(super) fn test_words(&mut self, value: &Value, test: impl Fn(&Heap, Word) -> bool) -> Arg {
        self.int_of_words(value, |heap, word| Some(i64::from(test(heap, word))))
    }

    /// Like `encode_words`, for a caller that does not need the flag.
    pub(super) fn int_of_words(
        &mut self,
        value: &Value,
        encode: impl FnMut(&mut Heap, Word) -> Option<i64>,
    ) -> Arg {
        let (_, int) = self.encode_words(value, encode);
        int
    }

    /// Encodes the word of a constant or a table. Returns a flag that is set if `encode` gives an integer, and that
    /// integer.
    pub(super) fn encode_words(
        &mut self,
        value: &Value,
        mut encode: impl FnMut(&mut Heap, Word) -> Option<i64>,
    ) -> (Arg, Arg) {
        if let Value::Constant(word) = *value {
            return encode(&mut self.machine.heap, word)
                .map_or((Arg::ZERO, Arg::ZERO), |int| (Arg::ONE, int.into()));
        }
        let values = std::slice::from_ref(value);
        let axes = self.axes(values, Tabulate::IfFree).expect("a table has one axis");
        let entries =
            self.entries(values, &axes, |lowerer, words| encode(&mut lowerer.machine.heap, words[0]));
        (self.are_some(&axes, &entries), self.look_up(&axes, &entries))
    }

    /// A flag that is set if the entry at the current point of the axes is `Some`.
    pub(super) fn are_some<T>(&mut self, axes: &[Axis], entries: &[Option<T>]) -> Arg {
        let flags: Vec<Option<i64>> = entries.iter().map(|entry| Some(i64::from(entry.is_some()))).collect();
        self.look_up(axes, &flags)
    }

    /// Emits the cheapest code that gives the entry at the current point of the axes: a constant, a range test, a
    /// linear function, a bit of a constant, or a load. Where an entry is `None`, the code may give anything.
    pub(super) fn look_up(&mut self, axes: &[Axis], entries: &[Option<i64>]) -> Arg {
        let mut known: Vec<(i64, i64)> = Vec::new();
        for (entry, offset) in entries.iter().zip(0..) {
            if let Some(entry) = *entry {
                known.push((offset, entry));
            }
        }
        let Some(range) = known.iter().map(|&(_, entry)| Interval::only(entry)).reduce(Interval::join) else {
            return Arg::ZERO;
        };
        if range.low == range.high {
            return Arg::Constant(range.low);
        }
        let (index, low) = self.index_of(axes);
        let is_total = known.len() == entries.len();
        if range == Interval::BOOLEAN && is_total {
            let ones: Vec<i64> =
                known.iter().filter(|(_, entry)| *entry == 1).map(|(offset, _)| *offset).collect();
            let run = Interval::new(low + ones[0], low + ones[ones.len() - 1]);
            if run.size() == ones.len() {
                return self.code.is_within(index, run);
            }
        }
        let offset = self.code.compute(Op::Subtract, index, low);
        if let Some((slope, intercept)) = line_through(&known) {
            let scaled = self.code.compute(Op::Multiply, offset, slope);
            let result = self.code.add(scaled, intercept);
            return if is_total { self.code.refine(result, range) } else { result };
        }
        if range == Interval::BOOLEAN && entries.len() <= 64 {
            let bits = known.iter().fold(0, |bits, (offset, entry)| bits | entry << offset);
            return self.code.bit(Arg::Constant(bits), offset);
        }
        let base = self.constant_table(entries.iter().map(|entry| entry.unwrap_or(range.low)).collect());
        self.code.load_constant(Address::word(base, offset), range)
    }

    /// Allocates words that the code may change, and returns their address. Each state starts with `initial` in them.
    pub(super) fn scratch_words(&mut self, initial: &[i64]) -> u32 {
        let address = self.layout.tables + self.output.tables.len() as u32;
        self.output.tables.extend(initial);
        address
    }

    /// The address of a table of these constants.
    pub(super) fn constant_table(&mut self, entries: Vec<i64>) -> u32 {
        let next = self.layout.tables + self.output.tables.len() as u32;
        *self.table_addresses.entry(entries).or_insert_with_key(|entries| {
            self.output.tables.extend(entries);
            next
        })
    }
}

/// The slope and the intercept, if two or more points lie on a line.
fn line_through(points: &[(i64, i64)]) -> Option<(i64, i64)> {
    let [(x0, y0), (x1, y1), ..] = *points else { return None };
    let slope = y1.checked_sub(y0)?.checked_div(x1 - x0)?;
    let intercept = y0.wrapping_sub(slope.wrapping_mul(x0));
    let is_line = points.iter().all(|&(x, y)| slope.wrapping_mul(x).wrapping_add(intercept) == y);
    if is_line { Some((slope, intercept)) } else { None }
}
