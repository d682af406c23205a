//! Gates as counters. Each counts what keeps it off, so a change costs only as much as it feeds.

use std::ops::Range;

use super::Atom;
use super::gates::{Gate, Gates, Literal, Path};

/// A test that steps make, by its place among those given to [`Net::new`].
pub(super) type Probe = u32;

/// Lamps are numbered first, then atoms, then the gates that either lamps or probes depend on.
pub(super) struct Net {
    /// For each gate, where its edges begin, and where those to tallies do.
    starts: Vec<[u32; 2]>,
    edges: Vec<Edge>,
    probes: Vec<Literal>,
    lamp_count: usize,
    /// With no fact there.
    pub blank: Signals,
}

/// What a gate's count gains when its input comes on.
#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    gain: i16,
}

#[derive(Clone, Default)]
pub(super) struct Signals {
    /// A gate is on at 0. A tally holds its sum instead.
    counts: Vec<i16>,
    /// A bit for each lamp.
    lit: Vec<u64>,
}

impl Net {
    /// A lamp is lit while all of its path holds. `None` if the net would be too large to pay.
    pub fn new(gates: &Gates, atom_count: usize, lamps: &[Path], probes: &[Literal]) -> Option<Self> {
        const MOST_EDGES: usize = 2_000_000;
        let is_used = used_gates(gates, lamps.iter().flatten().chain(probes))?;
        let first_inner = lamps.len() + atom_count;
        let (mut places, mut counts) = (vec![0; is_used.len()], vec![1; first_inner]);
        let mut links: Vec<(usize, bool, Edge)> = Vec::new();
        let mut wire =
            |places: &[usize], counts: &[i16], to: usize, input: Literal, weight: i16, is_tally| {
                let (from, gain) = (places[input.gate()], if input.is_negated() { -weight } else { weight });
                links.push((from, is_tally, Edge { to: to as u32, gain }));
                (counts[from] == 0) != input.is_negated()
            };
        for (gate, kind) in gates.gates.iter().enumerate().filter(|&(gate, _)| is_used[gate]) {
            let to = counts.len();
            places[gate] = to;
            let count: usize = match kind {
                Gate::Fact(atom) => {
                    places[gate] = lamps.len() + *atom as usize;
                    continue;
                }
                Gate::All(inputs) => {
                    inputs.iter().filter(|&&input| !wire(&places, &counts, to, input, -1, false)).count()
                }
                Gate::Tally(inputs) => inputs
                    .iter()
                    .filter(|&&(input, weight)| wire(&places, &counts, to, input, weight as i16, true))
                    .map(|&(_, weight)| usize::from(weight))
                    .sum(),
                Gate::Total(tally) => usize::from(counts[places[*tally]] as usize != gate - tally - 1),
            };
            counts.push(count as i16);
        }
        let mut lit = vec![0; lamps.len().div_ceil(64)];
        for (lamp, path) in lamps.iter().enumerate() {
            counts[lamp] =
                path.iter().filter(|&&input| !wire(&places, &counts, lamp, input, -1, false)).count() as i16;
            lit[lamp / 64] |= u64::from(counts[lamp] == 0) << (lamp % 64);
        }
        if links.len() > MOST_EDGES {
            return None;
        }
        links.sort_by_key(|&(from, is_tally, _)| (from, is_tally));
        let start = |key: (usize, bool)| links.partition_point(|link| (link.0, link.1) < key) as u32;
        Some(Self {
            starts: (0..=counts.len()).map(|gate| [start((gate, false)), start((gate, true))]).collect(),
            edges: links.iter().map(|link| link.2).collect(),
            probes: probes.iter().map(|probe| probe.moved_to(places[probe.gate()])).collect(),
            lamp_count: lamps.len(),
            blank: Signals { counts, lit },
        })
    }

    #[inline]
    pub fn is_on(&self, signals: &Signals, probe: Probe) -> bool {
        let literal = self.probes[probe as usize];
        (signals.counts[literal.gate()] == 0) != literal.is_negated()
    }

    /// The atom must be the other way now.
    #[inline(always)]
    pub fn set(&self, signals: &mut Signals, atom: Atom, is_there: bool) {
        self.switch(signals, self.lamp_count + atom as usize, is_there);
    }

    #[inline(always)]
    fn switch(&self, signals: &mut Signals, gate: usize, is_on: bool) {
        signals.counts[gate] = i16::from(!is_on);
        self.spread(signals, gate, is_on);
    }

    /// Tells all that a gate feeds that it has changed.
    #[inline(always)]
    fn spread(&self, signals: &mut Signals, gate: usize, is_on: bool) {
        let ([first, first_tally], [end, _]) = (self.starts[gate], self.starts[gate + 1]);
        let sign = if is_on { 1 } else { -1 };
        for &Edge { to, gain } in &self.edges[first as usize..first_tally as usize] {
            let to = to as usize;
            let before = signals.counts[to];
            let after = before + sign * gain;
            signals.counts[to] = after;
            if before != 0 && after != 0 {
                continue;
            }
            if to < self.lamp_count {
                signals.lit[to / 64] ^= 1 << (to % 64);
            } else {
                self.spread_further(signals, to, after == 0);
            }
        }
        if first_tally != end {
            self.add_to_tallies(signals, first_tally as usize..end as usize, sign);
        }
    }

    #[inline(never)]
    fn spread_further(&self, signals: &mut Signals, gate: usize, is_on: bool) {
        self.spread(signals, gate, is_on);
    }

    #[inline(never)]
    fn add_to_tallies(&self, signals: &mut Signals, edges: Range<usize>, sign: i16) {
        for &Edge { to, gain } in &self.edges[edges] {
            let before = signals.counts[to as usize];
            signals.counts[to as usize] += sign * gain;
            for (total, is_on) in [(before, false), (before + sign * gain, true)] {
                self.switch(signals, to as usize + 1 + total as usize, is_on);
            }
        }
    }
}

/// `None` if a gate has more inputs than a count can hold, or lies so deep that a change would recurse too far.
fn used_gates<'l>(gates: &Gates, roots: impl Iterator<Item = &'l Literal>) -> Option<Vec<bool>> {
    const DEEPEST: u32 = 500;
    let mut is_used = vec![false; gates.gates.len()];
    roots.for_each(|root| is_used[root.gate()] = true);
    for gate in (0..is_used.len()).rev() {
        match &gates.gates[gate] {
            _ if !is_used[gate] => {}
            _ if gates.depth(gate) > DEEPEST => return None,
            Gate::Fact(_) => {}
            Gate::All(inputs) if inputs.len() > i16::MAX as usize => return None,
            Gate::All(inputs) => inputs.iter().for_each(|input| is_used[input.gate()] = true),
            Gate::Total(tally) => is_used[*tally] = true,
            Gate::Tally(inputs) => {
                inputs.iter().for_each(|(input, _)| is_used[input.gate()] = true);
                let most: usize = inputs.iter().map(|&(_, weight)| usize::from(weight)).sum();
                is_used[gate + 1..=gate + 1 + most].fill(true);
            }
        }
    }
    Some(is_used)
}

impl Signals {
    /// Copies without allocating.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.counts.clone_from(&other.counts);
        self.lit.clone_from(&other.lit);
    }

    #[inline]
    pub fn count_lit(&self, words: &Range<usize>) -> usize {
        self.lit[words.clone()].iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline]
    pub fn is_any_lit(&self, words: &Range<usize>) -> bool {
        self.lit[words.clone()].iter().fold(0, |any, word| any | word) != 0
    }

    /// The lamps that are lit, in order.
    pub fn lit_lamps(&self, words: &Range<usize>) -> impl Iterator<Item = usize> {
        words.clone().flat_map(|place| {
            let nonzero = |word: u64| (word != 0).then_some(word);
            std::iter::successors(nonzero(self.lit[place]), move |word| nonzero(word & (word - 1)))
                .map(move |word| place * 64 + word.trailing_zeros() as usize)
        })
    }

    /// The same as `lit_lamps(words).nth(place)`, which must be there.
    #[inline]
    pub fn nth_lit(&self, words: &Range<usize>, mut place: usize) -> usize {
        let mut found = words.start;
        // Without a branch: a random place cannot be predicted.
        let mut is_past = true;
        for word in &self.lit[words.start..words.end - 1] {
            let count = word.count_ones() as usize;
            is_past &= place >= count;
            place -= count * usize::from(is_past);
            found += usize::from(is_past);
        }
        found * 64 + nth_bit(self.lit[found], place)
    }
}

/// Finds the byte by comparing all eight running counts at once, and then the bit from a table.
#[inline]
fn nth_bit(word: u64, place: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    static IN_BYTE: [[u8; 8]; 256] = {
        let (mut table, mut entry) = ([[0; 8]; 256], 0);
        while entry < 256 * 8 {
            let (byte, bit) = (entry / 8, entry % 8);
            if byte >> bit & 1 == 1 {
                table[byte][(byte as u32 & ((1 << bit) - 1)).count_ones() as usize] = bit as u8;
            }
            entry += 1;
        }
        table
    };
    let pairs = word - (word >> 1 & (ONES * 0x55));
    let nibbles = (pairs & (ONES * 0x33)) + (pairs >> 2 & (ONES * 0x33));
    let running = ((nibbles + (nibbles >> 4)) & (ONES * 0x0f)).wrapping_mul(ONES);
    let is_passed = (((place as u64 * ONES) | (ONES * 0x80)) - running) >> 7 & ONES;
    let shift = (is_passed.wrapping_mul(ONES) >> 56) as usize * 8;
    let within = place - (running << 8 >> shift & 0xff) as usize;
    shift + usize::from(IN_BYTE[(word >> shift & 0xff) as usize][within % 8])
}

#[cfg(test)]
mod tests {
    use super::Signals;
    use crate::eval::Stream;

    #[test]
    fn the_nth_lit_lamp_is_the_one_in_the_list() {
        let mut random = Stream::new(&[1]);
        for _ in 0..500 {
            let mut word = || [0, u64::MAX, random.seed(), random.seed() & random.seed()][random.below(4)];
            let (signals, words) =
                (Signals { counts: Vec::new(), lit: (0..4).map(|_| word()).collect() }, 1..4);
            let picked = (0..signals.count_lit(&words)).map(|place| signals.nth_lit(&words, place));
            assert!(picked.eq(signals.lit_lamps(&words)));
        }
    }
}
