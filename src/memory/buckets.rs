//! A hash table from a key to its newest row. The keys themselves stay in the rows.
//!
//! It uses linear probing, with backward-shift deletion. It is not `HashMap`, because a lookup in a large table
//! costs its cache misses: this has one, and `HashMap` has a second for its control bytes.

use super::{NO_ROW, Row};

#[derive(Clone, Copy)]
struct Bucket {
    hash: u32,
    row: Row,
}

const VACANT: Bucket = Bucket { hash: 0, row: NO_ROW };
const MIN_CAPACITY: usize = 8;

#[derive(Clone)]
pub(super) struct Buckets {
    /// Their number is a power of two, and at most five eighths are in use.
    buckets: Vec<Bucket>,
    len: usize,
}

impl Buckets {
    pub fn new() -> Self {
        Self { buckets: vec![VACANT; MIN_CAPACITY], len: 0 }
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn next_position(&self, position: usize) -> usize {
        (position + 1) & (self.buckets.len() - 1)
    }

    /// Where a key is, or else would go.
    #[inline(always)]
    fn locate(&self, hash: u32, has_key: impl Fn(Row) -> bool) -> usize {
        let mut position = self.home(hash);
        loop {
            let bucket = self.buckets[position];
            if bucket.row == NO_ROW || bucket.hash == hash && has_key(bucket.row) {
                return position;
            }
            position = self.next_position(position);
        }
    }

    #[inline(always)]
    pub fn get(&self, hash: u32, has_key: impl Fn(Row) -> bool) -> Row {
        self.buckets[self.locate(hash, has_key)].row
    }

    /// The first row that a lookup would read, whatever its key.
    #[inline(always)]
    pub fn peek(&self, hash: u32) -> Row {
        self.buckets[self.home(hash)].row
    }

    /// Gives a key another row, and returns the old one. [`NO_ROW`] stands for none, both ways.
    #[inline(always)]
    pub fn swap(&mut self, hash: u32, has_key: impl Fn(Row) -> bool, row: Row) -> Row {
        let position = self.locate(hash, has_key);
        let old = std::mem::replace(&mut self.buckets[position], Bucket { hash, row }).row;
        if old == NO_ROW && row != NO_ROW {
            self.len += 1;
            if 8 * self.len > 5 * self.buckets.len() {
                self.resize(2 * self.buckets.len());
            }
        } else if old != NO_ROW && row == NO_ROW {
            self.len -= 1;
            self.close_gap(position);
        }
        old
    }

    /// After a deletion, moves back the entries that a probe could no longer reach.
    #[inline]
    fn close_gap(&mut self, mut gap: usize) {
        let mut position = self.next_position(gap);
        let mask = self.buckets.len() - 1;
        while self.buckets[position].row != NO_ROW {
            if position.wrapping_sub(self.home(self.buckets[position].hash)) & mask
                >= position.wrapping_sub(gap) & mask
            {
                self.buckets.swap(gap, position);
                gap = position;
            }
            position = self.next_position(position);
        }
    }

    #[cold]
    fn resize(&mut self, count: usize) {
        for bucket in std::mem::replace(&mut self.buckets, vec![VACANT; count]) {
            if bucket.row != NO_ROW {
                let position = self.locate(bucket.hash, |_| false);
                self.buckets[position] = bucket;
            }
        }
    }

    /// Also frees space that is no longer needed.
    pub fn renumber(&mut self, moved: impl Fn(Row) -> Row) {
        let enough = (4 * self.len).next_power_of_two().max(MIN_CAPACITY);
        if enough < self.buckets.len() {
            self.resize(enough);
        }
        for bucket in &mut self.buckets {
            bucket.row = moved(bucket.row);
        }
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
