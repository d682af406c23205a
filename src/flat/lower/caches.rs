//! Memoisation of pure services and routines, in direct-mapped caches.
//!
//! Equal lists are interned as one word, so work on lists often repeats with the same arguments. Each pure service and
//! routine gets a cache of its own in memory, and a hit costs a dozen instructions.

use super::convert::word_bits;
use super::lowerer::Lowerer;
use super::routines::Cached;
use crate::eval::Aggregate;
use crate::flat::code::{Address, Arg, Interval, Op};
use crate::flat::layout::address;
use crate::flat::service::Service;

pub(super) const MAX_CACHED_ARGUMENTS: usize = 4;
const INDEX_BITS: i64 = 10;
const GOLDEN_RATIO: i64 = 0x9E37_79B9_7F4A_7C15_u64 as i64;
/// A call that takes more fuel is not cached, so that a hit cannot hide a recursion that is too deep.
const MAX_CACHED_FUEL: i64 = 1_000;
/// A list of up to this many items is built by cached appends, and a longer one by one call of the runtime.
const MAX_APPENDED: i64 = 8;

impl Lowerer<'_> {
    /// Looks the arguments up in a cache, and runs the code from `compute` on a miss. An entry holds the arguments, the
    /// result, and for a routine the fuel that it used. A call of a service is cached only if it uses no fuel.
    pub(super) fn cached(
        &mut self,
        callee: Cached,
        args: &[Arg],
        range: Interval,
        compute: impl FnOnce(&mut Self) -> Arg,
    ) -> Arg {
        let uses_fuel = matches!(callee, Cached::Routine(_));
        let width = args.len() + 1 + usize::from(uses_fuel);
        let start = self.cache_of(callee, width);
        let entry = self.entry_of(args, width);
        let field = |index: usize| Address::word(start + index as u32, entry);
        let result = self.code.variable();
        let miss = self.code.block();
        let done = self.code.block();
        let mut differing = Arg::ZERO;
        for (index, &arg) in args.iter().enumerate() {
            let known = self.code.load_scratch(field(index), Interval::ALL);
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
        let found = compute(self);
        self.code.assign(result, found);
        let mut fields = [args, &[found]].concat();
        let after = self.code.load_scratch(Address::at(address::FUEL), Interval::ALL);
        let used = self.code.compute(Op::Subtract, before, after);
        let is_small = self.code.compute(Op::AtMost, used, if uses_fuel { MAX_CACHED_FUEL } else { 0 });
        self.code.require(is_small, done);
        if uses_fuel {
            fields.push(used);
        }
        for (index, value) in fields.into_iter().enumerate() {
            self.code.store_scratch(field(index), value);
        }
        self.code.place(done);
        self.code.read(result, range)
    }

    /// The address of the callee's cache, whose entries have `width` words each.
    fn cache_of(&mut self, callee: Cached, width: usize) -> u32 {
        if let Some(&start) = self.cache_addresses.get(&callee) {
            return start;
        }
        // An unused entry must never hit. Arguments that are all 0 hash to the first entry, so that entry starts with a
        // 1.
        let mut entries = vec![0; width << INDEX_BITS];
        entries[0] = 1;
        let start = self.scratch_words(&entries);
        self.cache_addresses.insert(callee, start);
        start
    }

    /// The offset of the entry for these arguments, by Fibonacci hashing.
    fn entry_of(&mut self, args: &[Arg], width: usize) -> Arg {
        let mut hash = Arg::ZERO;
        for &arg in args {
            let mixed = self.code.compute(Op::Xor, hash, arg);
            hash = self.code.compute(Op::Multiply, mixed, GOLDEN_RATIO);
        }
        let index = self.code.compute(Op::ShiftRight, hash, 64 - INDEX_BITS);
        self.code.compute(Op::Multiply, index, width as i64)
    }

    /// Makes a list of the values on the stack, from the address `first` up.
    pub(super) fn collect_from(&mut self, first: Arg) -> Arg {
        let empty = self.machine.heap.list(&[]).expect("an empty list is within every limit");
        let list = self.code.variable_of(word_bits(empty));
        let top = self.stack_top();
        let count = self.code.compute(Op::Subtract, top, first);
        let long = self.code.block();
        let done = self.code.block();
        let is_short = self.code.is_within(count, Interval::new(0, MAX_APPENDED));
        self.code.require(is_short, long);
        let last = self.code.add(count, -1);
        self.for_range_without_fuel(Arg::ZERO, last, &mut |lowerer, index| {
            let at = lowerer.code.add(first, index);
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
    fn the_initial_key_of_the_first_entry_hashes_elsewhere() {
        for count in 1..=MAX_CACHED_ARGUMENTS as u32 {
            assert_ne!(GOLDEN_RATIO.wrapping_pow(count) as u64 >> (64 - INDEX_BITS), 0);
        }
    }
}
