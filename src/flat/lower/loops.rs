//! Counted loops, loops over set bits, loop unrolling, and the fuel that bounds the long ones.

use super::lowerer::Lowerer;
use crate::flat::code::{Address, Arg, DeclineReason, Interval, Op};
use crate::flat::layout::address;

/// A nest of loops takes no fuel if its body can run at most this many times.
const MAX_FREE_TRIPS: f64 = 4_096.0;
pub(super) const MAX_UNROLLED_TRIPS: usize = 8;
/// The maximum number of instructions in all the copies of one loop's body.
const MAX_UNROLLED_SIZE: usize = 2_400;
/// Once a routine has more instructions than this, no more of its loops are unrolled.
const MAX_SIZE_FOR_UNROLLING: usize = 12_000;

impl Lowerer<'_> {
    /// Emits a loop over the ints from `low` to `high`, inclusive. Neither may be near the limits of an `i64`.
    pub(super) fn for_range(&mut self, low: Arg, high: Arg, body: &mut dyn FnMut(&mut Self, Arg)) {
        if self.code.range(low).low > self.code.range(high).high {
            return;
        }
        let span = self.code.compute(Op::Subtract, high, low);
        let trips = self.code.range(span).high.saturating_add(1).max(0);
        self.enter_loop(trips as f64, span);
        self.for_range_without_fuel(low, high, body);
        self.context.loops.pop();
    }

    /// Like `for_range`, but the loop takes no fuel.
    pub(super) fn for_range_without_fuel(
        &mut self,
        low: Arg,
        high: Arg,
        body: &mut dyn FnMut(&mut Self, Arg),
    ) {
        let ints = Interval::new(self.code.range(low).low, self.code.range(high).high.saturating_add(1));
        let next = self.code.variable_of(low);
        let done = self.code.block();
        let head = self.code.begin_loop(self.context.may_store);
        let int = self.code.read(next, ints.join(self.code.range(low)));
        let is_in_range = self.code.compute(Op::AtMost, int, high);
        self.code.require(is_in_range, done);
        let following = self.code.add(int, 1);
        self.code.assign(next, following);
        body(self, int);
        self.code.repeat(head);
        self.code.place(done);
    }

    /// Like `for_range`, but unrolls the loop while the bounds are constant and close, and the body is small.
    pub(super) fn unrolled(&mut self, low: Arg, high: Arg, body: &mut dyn FnMut(&mut Self, Arg)) {
        let (Arg::Constant(low), Arg::Constant(high)) = (self.code.known(low), self.code.known(high)) else {
            return self.for_range(low, high, body);
        };
        // A term of an incremental sum can read only constant cells, so all its loops must be unrolled.
        let is_forced = self.context.term.is_some();
        if high - low >= MAX_UNROLLED_TRIPS as i64 && !is_forced {
            return self.for_range(low.into(), high.into(), body);
        }
        let start = self.code.size;
        for int in low..=high {
            let copies = (int - low) as usize;
            let expected = (self.code.size - start) / copies.max(1) * (high - low + 1) as usize;
            let is_too_large = expected > MAX_UNROLLED_SIZE || self.code.size > MAX_SIZE_FOR_UNROLLING;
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

    /// Emits a loop over the positions of the set bits, lowest first, by bit scanning. At most `max_count` bits are
    /// set.
    pub(super) fn each_bit(&mut self, words: &[Arg], max_count: usize, body: &mut dyn FnMut(&mut Self, Arg)) {
        if words.iter().all(|&word| word == Arg::ZERO) {
            return;
        }
        self.enter_loop(max_count as f64, Arg::Constant(max_count as i64));
        let done = self.code.block();
        if words.len() > 1 {
            let any = self.or_all(words);
            self.code.require(any, done);
        }
        let remaining: Vec<_> = words.iter().map(|&word| self.code.variable_of(word)).collect();
        let last_start = 64 * (words.len() as i64 - 1);
        let start = self.code.variable_of(Arg::ZERO);
        let head = self.code.begin_loop(self.context.may_store);
        let bits = self.code.read(remaining[0], Interval::ALL);
        let first = self.code.read(start, Interval::new(0, last_start));
        let next_word = self.code.block();
        self.code.require(bits, next_word);
        let lower = self.code.add(bits, -1);
        let others = self.code.and(bits, lower);
        self.code.assign(remaining[0], others);
        let bit = self.code.unary(Op::TrailingZeros, bits);
        let bit = self.code.refine(bit, Interval::below(64));
        let position = self.code.add(first, bit);
        if !self.code.is_dead() {
            body(self, position);
        }
        self.code.repeat(head);
        self.code.place(next_word);
        let has_next_word = self.code.compute(Op::Less, first, last_start);
        self.code.require(has_next_word, done);
        for pair in remaining.windows(2) {
            let word = self.code.read(pair[1], Interval::ALL);
            self.code.assign(pair[0], word);
        }
        let following = self.code.add(first, 64);
        self.code.assign(start, following);
        self.code.repeat(head);
        self.code.place(done);
        self.context.loops.pop();
    }

    /// Records a loop of at most `trips` iterations, and charges fuel for the `count` or so that it is about to make.
    /// The caller pops `context.loops` after the loop.
    fn enter_loop(&mut self, trips: f64, count: Arg) {
        self.context.loops.push(trips);
        if self.trips_since(0) > MAX_FREE_TRIPS {
            let count = self.code.compute(Op::Max, count, 1);
            self.count_down(address::FUEL, count);
        }
    }

    /// The product of the maximum trip counts of the enclosing loops, leaving out the `outer` outermost.
    pub(super) fn trips_since(&self, outer: usize) -> f64 {
        self.context.loops[outer..].iter().product()
    }

    /// Subtracts from the counter at an address, and declines if the counter goes below 0.
    pub(super) fn count_down(&mut self, counter: u32, amount: Arg) {
        let before = self.code.load_scratch(Address::at(counter), Interval::ALL);
        let left = self.code.compute(Op::Subtract, before, amount);
        self.code.store_scratch(Address::at(counter), left);
        let is_enough = self.code.compute(Op::AtMost, Arg::ZERO, left);
        self.code.guard(is_enough, DeclineReason::Limit);
    }
}
