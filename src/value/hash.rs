//! The two hash functions.

/// Folds `value` into a hash, by SplitMix64's finaliser. Seeded runs and `position()` depend on it, so it must never change.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let mut x = (hash.rotate_left(23) ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

/// A faster and weaker [`mix`], for hashes that no user sees.
#[inline(always)]
pub(crate) fn fast_mix(hash: u64, value: u64) -> u64 {
    let product = u128::from(hash ^ value) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}
