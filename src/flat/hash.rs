//! Hashes words of memory, for the keys of positions and of caches.

use crate::value::mix;

/// The words that one round of hashing takes.
const BLOCK_WORDS: usize = 64;

/// The NH hash of UMAC: the sum of the products of pairs of words, each with a key added to it.
/// Two inputs of one length collide once in 2^64 or so.
pub(super) struct NhHasher {
    keys: [u64; BLOCK_WORDS],
}

impl NhHasher {
    pub fn new() -> Self {
        Self { keys: std::array::from_fn(|index| mix(0, index as u64)) }
    }

    #[inline]
    pub fn hash(&self, words: &[i64]) -> u128 {
        let mut hash: u128 = 0;
        let mut rest = words;
        loop {
            let (block, later) = rest.split_at(rest.len().min(BLOCK_WORDS));
            let (pairs, odd) = block.as_chunks::<2>();
            let keys = self.keys.as_chunks::<2>().0;
            for (pair, keys) in pairs.iter().zip(keys) {
                hash = hash.wrapping_add(product(*pair, *keys));
            }
            if let [last] = *odd {
                hash = hash.wrapping_add(product([last, 0], keys[pairs.len()]));
            }
            // Tables use the low half by itself, so the high half is mixed into it.
            let high = (hash >> 64) as u64;
            hash = u128::from(high) << 64 | u128::from(mix(high, hash as u64));
            if later.is_empty() {
                return hash;
            }
            rest = later;
        }
    }
}

#[inline]
fn product(pair: [i64; 2], keys: [u64; 2]) -> u128 {
    u128::from(keys[0].wrapping_add(pair[0] as u64)) * u128::from(keys[1].wrapping_add(pair[1] as u64))
}
