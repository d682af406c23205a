//! Bitboards in registers, and the operations on them.

use super::lowerer::Lowerer;
use crate::flat::code::{Address, Arg, Interval, Op};

/// The maximum number of shifts that `gather_bits` combines.
const MAX_SHIFTS: usize = 3;

/// A bitboard: one bit for each lane, in as many words as that takes.
#[derive(Clone)]
pub(super) struct Mask {
    pub words: Vec<Arg>,
    /// The bits that are not known to be 0.
    pub possible: Vec<i64>,
    pub lane_count: usize,
    /// How its possible bits were computed, if that was from shifts of one bitboard.
    run: Option<Run>,
}

/// The conjunction of several shifts of one bitboard, as for stones in a line.
#[derive(Clone)]
struct Run {
    source: Vec<Arg>,
    /// In ascending order.
    shifts: Vec<i64>,
}

impl Mask {
    /// A constant mask of the lanes that pass `test`.
    pub fn from_fn(lane_count: usize, test: impl Fn(usize) -> bool) -> Self {
        let mut possible = vec![0; lane_count.div_ceil(64)];
        for lane in 0..lane_count {
            possible[lane / 64] |= i64::from(test(lane)) << (lane % 64);
        }
        let words = possible.iter().map(|&word| Arg::Constant(word)).collect();
        Self { words, possible, lane_count, run: None }
    }

    pub fn full(lane_count: usize) -> Self {
        Self::from_fn(lane_count, |_| true)
    }

    fn empty(lane_count: usize) -> Self {
        Self::from_fn(lane_count, |_| false)
    }

    /// No word may have a bit past the last lane.
    pub fn of_words(words: Vec<Arg>, lane_count: usize) -> Self {
        Self { words, ..Self::full(lane_count) }
    }

    pub fn is_possible(&self, lane: usize) -> bool {
        self.possible[lane / 64] >> (lane % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.possible.iter().all(|&word| word == 0)
    }

    /// Whether this is a constant with every lane that `other` can have, so that their intersection is `other`.
    fn covers(&self, other: &Self) -> bool {
        let mut pairs = self.words.iter().zip(&other.possible);
        pairs.all(|(word, &bits)| word.constant().is_some_and(|word| word & bits == bits))
    }

    fn as_run(&self) -> Run {
        self.run.clone().unwrap_or_else(|| Run { source: self.words.clone(), shifts: vec![0] })
    }
}

impl Lowerer<'_> {
    pub(super) fn load_mask(&mut self, base: u32, index: Arg, lane_count: usize) -> Mask {
        let load = |word: u32| self.code.load(Address::word(base + word, index), Interval::ALL);
        Mask::of_words((0..lane_count.div_ceil(64) as u32).map(load).collect(), lane_count)
    }

    fn combine(&mut self, op: Op, a: &Mask, b: &Mask) -> Mask {
        let mut mask = Mask { run: None, ..a.clone() };
        for word in 0..a.words.len() {
            mask.words[word] = match op {
                Op::And => self.code.and_masks(a.words[word], b.words[word]),
                _ => self.code.compute(op, a.words[word], b.words[word]),
            };
            let possible = if op == Op::And {
                a.possible[word] & b.possible[word]
            } else {
                a.possible[word] | b.possible[word]
            };
            mask.possible[word] = mask.words[word].constant().unwrap_or(possible);
            if mask.possible[word] == 0 {
                mask.words[word] = Arg::ZERO;
            }
        }
        mask
    }

    pub(super) fn intersection(&mut self, a: &Mask, b: &Mask) -> Mask {
        if a.covers(b) {
            return b.clone();
        }
        if b.covers(a) {
            return a.clone();
        }
        let mut run = a.as_run();
        let other = b.as_run();
        if run.source != other.source {
            return self.combine(Op::And, a, b);
        }
        run.shifts.extend(other.shifts);
        run.shifts.sort_unstable();
        run.shifts.dedup();
        let possible = a.possible.iter().zip(&b.possible).map(|(a, b)| a & b).collect();
        self.mask_of_run(run, possible, a.lane_count)
    }

    fn mask_of_run(&mut self, run: Run, possible: Vec<i64>, lane_count: usize) -> Mask {
        let from_first = self.conjunction(&run.source, &run.shifts);
        let mut words = self.shifted(&from_first, run.shifts[0], possible.len());
        for (word, &bits) in words.iter_mut().zip(&possible) {
            *word = self.code.and_masks(*word, bits.into());
        }
        Mask { words, possible, lane_count, run: Some(run) }
    }

    /// The conjunction of the shifts, each taken relative to the first. If the second half of the shifts repeats the
    /// first half at a distance, the result is found by doubling: one more shift of the first half's conjunction.
    fn conjunction(&mut self, source: &[Arg], shifts: &[i64]) -> Vec<Arg> {
        let [earlier @ .., last] = shifts else { unreachable!("a run has a shift") };
        if earlier.is_empty() {
            return source.to_vec();
        }
        let (low, high) = shifts.split_at(shifts.len() / 2);
        let distance = high[0] - low[0];
        let is_repeated = low.iter().map(|shift| shift + distance).eq(high.iter().copied());
        let mut words = self.conjunction(source, if is_repeated { low } else { earlier });
        let others = if is_repeated {
            self.shifted(&words, distance, words.len())
        } else {
            self.shifted(source, last - shifts[0], words.len())
        };
        for (word, other) in words.iter_mut().zip(others) {
            *word = self.code.and(*word, other);
        }
        words
    }

    /// Returns `width` words, in which bit `n` is the source's bit `n + shift`.
    fn shifted(&mut self, source: &[Arg], shift: i64, width: usize) -> Vec<Arg> {
        let word_at = |word: i64| match usize::try_from(word) {
            Ok(word) if word < source.len() => source[word],
            _ => Arg::ZERO,
        };
        let bits = shift.rem_euclid(64);
        let mut words = Vec::new();
        for first in (shift.div_euclid(64)..).take(width) {
            let low = self.code.compute(Op::ShiftRight, word_at(first), bits);
            let high = if bits > 0 { word_at(first + 1) } else { Arg::ZERO };
            let high = self.code.compute(Op::ShiftLeft, high, 64 - bits);
            words.push(self.code.or(low, high));
        }
        words
    }

    pub(super) fn complement(&mut self, mask: &Mask) -> Mask {
        self.combine(Op::Xor, mask, &Mask::full(mask.lane_count))
    }

    pub(super) fn union<'m>(&mut self, masks: impl Iterator<Item = &'m Mask>, lane_count: usize) -> Mask {
        let mut union = Mask::empty(lane_count);
        for mask in masks {
            union = self.combine(Op::Or, &union, mask);
        }
        union
    }

    /// The mask if `test` is 1, and no lanes if it is 0.
    pub(super) fn only_if(&mut self, mask: &Mask, test: Arg) -> Mask {
        let every_lane = self.code.compute(Op::Subtract, Arg::ZERO, test);
        self.combine(Op::And, mask, &Mask { words: vec![every_lane; mask.words.len()], ..mask.clone() })
    }

    pub(super) fn or_all(&mut self, words: &[Arg]) -> Arg {
        let mut all = Arg::ZERO;
        for &word in words {
            all = self.code.or(all, word);
        }
        all
    }

    pub(super) fn is_any(&mut self, mask: &Mask) -> Arg {
        let any = self.or_all(&mask.words);
        self.code.compute(Op::NotEqual, any, 0)
    }

    pub(super) fn count_ones(&mut self, mask: &Mask) -> Arg {
        let mut count = Arg::ZERO;
        for &word in &mask.words {
            let ones = self.code.unary(Op::CountOnes, word);
            count = self.code.add(count, ones);
        }
        count
    }

    /// A mask in which each lane has the source's bit at `cells[lane]`, or 0 if it has no cell. `None` if that takes
    /// too many shifts.
    pub(super) fn gather_bits(&mut self, source: &Mask, cells: &[Option<i64>]) -> Option<Mask> {
        let distance = |lane: usize| Some(cells[lane]? - lane as i64);
        let mut distances: Vec<i64> = (0..cells.len()).filter_map(distance).collect();
        distances.sort_unstable();
        distances.dedup();
        if distances.len() > MAX_SHIFTS {
            return None;
        }
        let mut shifted = Vec::new();
        for shift in distances {
            let mask = Mask::from_fn(cells.len(), |lane| distance(lane) == Some(shift));
            if shift == 0 && source.lane_count == mask.lane_count {
                shifted.push(self.intersection(&mask, source));
            } else {
                let run = Run { source: source.words.clone(), shifts: vec![shift] };
                shifted.push(self.mask_of_run(run, mask.possible, mask.lane_count));
            }
        }
        if shifted.len() == 1 { shifted.pop() } else { Some(self.union(shifted.iter(), cells.len())) }
    }
}
