//! Remembers the results of what is slow and depends only on its arguments.
//!
//! Equal lists are one word, so work on lists repeats itself. Each service and pure routine gets a
//! direct-mapped cache in memory, and a hit costs a dozen instructions.

use super::Lowerer;
use super::convert::bits;
use crate::eval::Aggregate;
use crate::flat::code::{Address, Arg, Interval, Op, RoutineId};
use crate::flat::layout::address;
use crate::flat::service::Service;

pub(super) const MOST_CACHED_ARGUMENTS: usize = 4;
const INDEX_BITS: i64 = 10;
const GOLDEN_RATIO: i64 = 0x9E37_79B9_7F4A_7C15_u64 as i64;
/// A call that takes more fuel is not remembered, so that no hit hides a deep recursion.
const MOST_FUEL: i64 = 1_000;
/// A longer list is collected at once, and not by appending to each shorter one.
const MOST_APPENDED: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cached {
    Service(u32),
    Routine(RoutineId),
}

impl Lowerer<'_> {
    /// What `work` gives for these arguments. An entry holds them, the result, and a routine's fuel.
    /// A service that takes any fuel is not remembered.
    pub(super) fn cached(
        &mut self,
        of: Cached,
        args: &[Arg],
        range: Interval,
        work: impl FnOnce(&mut Self) -> Arg,
    ) -> Arg {
        let uses_fuel = matches!(of, Cached::Routine(_));
        let width = args.len() + 1 + usize::from(uses_fuel);
        let start = self.cache_of(of, width);
        let entry = self.entry_of(args, width);
        let field = |place: usize| Address::word(start + place as u32, entry);
        let result = self.code.variable();
        let miss = self.code.block();
        let done = self.code.block();
        let mut differing = Arg::ZERO;
        for (place, &arg) in args.iter().enumerate() {
            let known = self.code.load_scratch(field(place), Interval::ALL);
            let bits = self.code.compute(Op::Xor, known, arg);
            differing = self.code.or(differing, bits);
        }
        let is_hit = self.code.compute(Op::Equal, differing, 0);
        self.code.require(is_hit, miss);
        let known = self.code.load_scratch(field(args.len()), range);
        self.code.assign(result, known);
        if uses_fuel {
            let used = self.code.load_scratch(field(args.len() + 1), Interval::ALL);
            self.count_down(address::FUEL, used);
        }
        self.code.jump(done);

        self.code.place(miss);
        let before = self.code.load_scratch(Address::at(address::FUEL), Interval::ALL);
        let found = work(self);
        self.code.assign(result, found);
        let mut fields = [args, &[found]].concat();
        let after = self.code.load_scratch(Address::at(address::FUEL), Interval::ALL);
        let used = self.code.compute(Op::Subtract, before, after);
        let is_small = self.code.compute(Op::AtMost, used, if uses_fuel { MOST_FUEL } else { 0 });
        self.code.require(is_small, done);
        if uses_fuel {
            fields.push(used);
        }
        for (place, value) in fields.into_iter().enumerate() {
            self.code.store_scratch(field(place), value);
        }
        self.code.place(done);
        self.code.read(result, range)
    }

    fn cache_of(&mut self, of: Cached, width: usize) -> u32 {
        if let Some(&start) = self.caches.get(&of) {
            return start;
        }
        // No entry may start with arguments that belong in it. Zeros belong in the first, and a 1 does not.
        let mut entries = vec![0; width << INDEX_BITS];
        entries[0] = 1;
        let start = self.scratch_words(&entries);
        self.caches.insert(of, start);
        start
    }

    /// Fibonacci hashing.
    fn entry_of(&mut self, args: &[Arg], width: usize) -> Arg {
        let mut hash = Arg::ZERO;
        for &arg in args {
            let mixed = self.code.compute(Op::Xor, hash, arg);
            hash = self.code.compute(Op::Multiply, mixed, GOLDEN_RATIO);
        }
        let index = self.code.compute(Op::ShiftRight, hash, 64 - INDEX_BITS);
        self.code.compute(Op::Multiply, index, width as i64)
    }

    /// The list of the values on the stack, from `first` up.
    pub(super) fn collect_from(&mut self, first: Arg) -> Arg {
        let empty = self.machine.heap.list(&[]).expect("an empty list is within every limit");
        let list = self.code.variable_of(bits(empty));
        let top = self.top();
        let count = self.code.compute(Op::Subtract, top, first);
        let long = self.code.block();
        let done = self.code.block();
        let is_short = self.code.is_within(count, Interval::new(0, MOST_APPENDED));
        self.code.require(is_short, long);
        let last = self.code.add(count, -1);
        self.uncharged_range(Arg::ZERO, last, &mut |lowerer, place| {
            let at = lowerer.code.add(first, place);
            let item = lowerer.code.load_scratch(Address::word(0, at), Interval::ALL);
            let before = lowerer.code.read(list, Interval::ALL);
            let after = lowerer.service(Service::Append, &[before, item], Interval::ALL);
            lowerer.code.assign(list, after);
        });
        self.code.jump(done);
        self.code.place(long);
        let whole = self.service(Service::Reduce(Aggregate::Collect), &[first], Interval::ALL);
        self.code.assign(list, whole);
        self.code.place(done);
        self.code.read(list, Interval::ALL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_first_argument_of_one_does_not_belong_in_the_first_entry() {
        for count in 1..=MOST_CACHED_ARGUMENTS as u32 {
            assert_ne!(GOLDEN_RATIO.wrapping_pow(count) as u64 >> (64 - INDEX_BITS), 0);
        }
    }
}
