//! A hash map from the keys of positions.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(super) type KeyMap<V> = HashMap<u128, V, BuildHasherDefault<LowBits>>;

/// A key is already a hash, so its low bits serve as they are.
#[derive(Default)]
pub(super) struct LowBits(u64);

impl Hasher for LowBits {
    #[inline]
    fn write_u128(&mut self, key: u128) {
        self.0 = key as u64;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a key is a u128")
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
