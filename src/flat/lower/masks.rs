//! Bitsets of lanes in registers, and the operations on them.

use super::Lowerer;
use crate::flat::code::{Address, Arg, Interval, Op};

const MOST_SHIFTS: usize = 3;

#[derive(Clone)]
pub(super) struct Mask {
    pub words: Vec<Arg>,
    /// The bits that are not known to be 0.
    pub possible: Vec<i64>,
    pub lanes: usize,
    /// What its possible bits are, if they come from one bitset.
    run: Option<Run>,
}

/// The conjunction of several shifts of one bitset, as for stones in a line.
#[derive(Clone)]
struct Run {
    source: Vec<Arg>,
    /// In ascending order.
    shifts: Vec<i64>,
}

impl Mask {
    pub fn constant(lanes: &[bool]) -> Self {
        let word = |bits: &[bool]| bits.iter().rev().fold(0, |word, &bit| word << 1 | i64::from(bit));
        let possible: Vec<i64> = lanes.chunks(64).map(word).collect();
        Self {
            words: possible.iter().map(|&word| Arg::Constant(word)).collect(),
            possible,
            lanes: lanes.len(),
            run: None,
        }
    }

    /// No word may have a bit past the last lane.
    pub fn of_words(words: Vec<Arg>, lanes: usize) -> Self {
        Self { words, ..Self::constant(&vec![true; lanes]) }
    }

    pub fn is_possible(&self, lane: usize) -> bool {
        self.possible[lane / 64] >> (lane % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.possible.iter().all(|&word| word == 0)
    }

    fn as_run(&self) -> Run {
        self.run.clone().unwrap_or_else(|| Run { source: self.words.clone(), shifts: vec![0] })
    }
}

impl Lowerer<'_> {
    pub(super) fn load_mask(&mut self, base: u32, index: Arg, lanes: usize) -> Mask {
        let load = |word: u32| self.code.load(Address::word(base + word, index), Interval::ALL);
        Mask::of_words((0..lanes.div_ceil(64) as u32).map(load).collect(), lanes)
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

    pub(super) fn both(&mut self, a: &Mask, b: &Mask) -> Mask {
        // A constant that leaves every possible lane needs no instruction.
        let keeps = |all: &Mask, some: &Mask| {
            all.words
                .iter()
                .zip(&some.possible)
                .all(|(word, bits)| word.constant().is_some_and(|word| word & bits == *bits))
        };
        if keeps(a, b) {
            return b.clone();
        }
        if keeps(b, a) {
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
        self.mask_of_run(run, possible, a.lanes)
    }

    fn mask_of_run(&mut self, run: Run, possible: Vec<i64>, lanes: usize) -> Mask {
        let from_first = self.conjunction(&run.source, &run.shifts);
        let mut words = self.shifted(&from_first, run.shifts[0], possible.len());
        for (word, &bits) in words.iter_mut().zip(&possible) {
            *word = self.code.and_masks(*word, bits.into());
        }
        Mask { words, possible, lanes, run: Some(run) }
    }

    /// Of the shifts less the first. Where the second half repeats the first, one more shift gives it.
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

    /// So many words, in which bit `n` is the source's bit `n + shift`.
    fn shifted(&mut self, source: &[Arg], shift: i64, width: usize) -> Vec<Arg> {
        let word_at = |word: i64| usize::try_from(word).ok().and_then(|word| source.get(word).copied());
        let bits = shift.rem_euclid(64);
        let mut words = Vec::new();
        for first in (shift.div_euclid(64)..).take(width) {
            let low = self.code.compute(Op::ShiftRight, word_at(first).unwrap_or(Arg::ZERO), bits);
            let high = word_at(first + 1).filter(|_| bits > 0).unwrap_or(Arg::ZERO);
            let high = self.code.compute(Op::ShiftLeft, high, 64 - bits);
            words.push(self.code.or(low, high));
        }
        words
    }

    pub(super) fn complement(&mut self, mask: &Mask) -> Mask {
        self.combine(Op::Xor, mask, &Mask::constant(&vec![true; mask.lanes]))
    }

    pub(super) fn union<'m>(&mut self, masks: impl Iterator<Item = &'m Mask>, lanes: usize) -> Mask {
        masks.fold(Mask::constant(&vec![false; lanes]), |union, mask| self.combine(Op::Or, &union, mask))
    }

    pub(super) fn only_if(&mut self, mask: &Mask, test: Arg) -> Mask {
        let every_lane = self.code.compute(Op::Subtract, Arg::ZERO, test);
        self.combine(Op::And, mask, &Mask { words: vec![every_lane; mask.words.len()], ..mask.clone() })
    }

    pub(super) fn is_any(&mut self, mask: &Mask) -> Arg {
        let any = mask.words.iter().fold(Arg::ZERO, |any, &word| self.code.or(any, word));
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

    /// Gives each lane the bit of its cell, if it has a cell.
    pub(super) fn gather_bits(&mut self, source: &Mask, cells: &[Option<i64>]) -> Option<Mask> {
        let distance = |lane: usize| Some(cells[lane]? - lane as i64);
        let mut distances: Vec<i64> = (0..cells.len()).filter_map(distance).collect();
        distances.sort_unstable();
        distances.dedup();
        if distances.len() > MOST_SHIFTS {
            return None;
        }
        let mut shifted = Vec::new();
        for shift in distances {
            let lanes = Mask::constant(
                &(0..cells.len()).map(|lane| distance(lane) == Some(shift)).collect::<Vec<_>>(),
            );
            shifted.push(if shift == 0 && source.lanes == lanes.lanes {
                self.both(&lanes, source)
            } else {
                let run = Run { source: source.words.clone(), shifts: vec![shift] };
                self.mask_of_run(run, lanes.possible, lanes.lanes)
            });
        }
        if shifted.len() == 1 { shifted.pop() } else { Some(self.union(shifted.iter(), cells.len())) }
    }
}
