//! A hash table from a key to its newest row. The keys themselves stay in the rows.
//!
//! It is written out because a lookup in a large table costs its cache misses: this has one, where a general table
//! also reads its control bytes. Slots are probed in turn, from the place that a hash's top bits give.

use super::{NO_ROW, Row};

#[derive(Clone, Copy)]
struct Slot {
    hash: u32,
    row: Row,
}

const VACANT: Slot = Slot { hash: 0, row: NO_ROW };
const FEWEST_SLOTS: usize = 8;

#[derive(Clone)]
pub(super) struct Buckets {
    /// A power of two of them, at most five eighths full.
    slots: Vec<Slot>,
    len: usize,
}

impl Buckets {
    pub fn new() -> Self {
        Self { slots: vec![VACANT; FEWEST_SLOTS], len: 0 }
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        (place + 1) & (self.slots.len() - 1)
    }

    /// Where a key is, or else would go.
    #[inline(always)]
    fn locate(&self, hash: u32, has_key: impl Fn(Row) -> bool) -> usize {
        let mut place = self.home(hash);
        loop {
            let slot = self.slots[place];
            if slot.row == NO_ROW || slot.hash == hash && has_key(slot.row) {
                return place;
            }
            place = self.after(place);
        }
    }

    #[inline(always)]
    pub fn get(&self, hash: u32, has_key: impl Fn(Row) -> bool) -> Row {
        self.slots[self.locate(hash, has_key)].row
    }

    /// The first row that a lookup would read, whatever its key.
    #[inline(always)]
    pub fn peek(&self, hash: u32) -> Row {
        self.slots[self.home(hash)].row
    }

    /// Gives a key another row, and returns the old one. [`NO_ROW`] stands for none, both ways.
    #[inline(always)]
    pub fn swap(&mut self, hash: u32, has_key: impl Fn(Row) -> bool, row: Row) -> Row {
        let place = self.locate(hash, has_key);
        let old = std::mem::replace(&mut self.slots[place], Slot { hash, row }).row;
        if old == NO_ROW && row != NO_ROW {
            self.len += 1;
            if 8 * self.len > 5 * self.slots.len() {
                self.resize(2 * self.slots.len());
            }
        } else if old != NO_ROW && row == NO_ROW {
            self.len -= 1;
            self.close_gap(place);
        }
        old
    }

    /// Moves back the slots that a probe could no longer reach.
    #[inline]
    fn close_gap(&mut self, mut gap: usize) {
        let mut place = self.after(gap);
        let mask = self.slots.len() - 1;
        while self.slots[place].row != NO_ROW {
            if place.wrapping_sub(self.home(self.slots[place].hash)) & mask >= place.wrapping_sub(gap) & mask
            {
                self.slots.swap(gap, place);
                gap = place;
            }
            place = self.after(place);
        }
    }

    #[cold]
    fn resize(&mut self, count: usize) {
        for slot in std::mem::replace(&mut self.slots, vec![VACANT; count]) {
            if slot.row != NO_ROW {
                let place = self.locate(slot.hash, |_| false);
                self.slots[place] = slot;
            }
        }
    }

    /// Also gives back room that is no longer needed.
    pub fn renumber(&mut self, moved: impl Fn(Row) -> Row) {
        let enough = (4 * self.len).next_power_of_two().max(FEWEST_SLOTS);
        if enough < self.slots.len() {
            self.resize(enough);
        }
        self.slots.iter_mut().for_each(|slot| slot.row = moved(slot.row));
    }
}

#[cfg(test)]
mod tests {
    use super::{Buckets, NO_ROW, Row};
    use crate::eval::Stream;

    /// Few hashes, some of them at the very end, make long runs that wrap round.
    #[test]
    fn it_agrees_with_an_array() {
        let mut buckets = Buckets::new();
        let mut rows = [NO_ROW; 64];
        let mut random = Stream::new(&[1]);
        let hash = |key: usize| u32::MAX - (key as u32 % 11) * (u32::MAX / 23);
        for step in 0..20_000 {
            let key = random.below(rows.len());
            let row = if random.below(4) < step / 500 % 4 { NO_ROW } else { Row::new(step * 64 + key) };
            let old = buckets.swap(hash(key), |row| row.index() % 64 == key, row);
            assert_eq!(old, std::mem::replace(&mut rows[key], row));
            if step % 700 == 0 {
                buckets.renumber(|row| row);
            }
        }
    }
}
