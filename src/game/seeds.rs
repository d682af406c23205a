//! The seed scheme.

use crate::eval::Stream;

/// What one decision takes from its player's stream: a stream for its rules, and the seed of its look-ahead.
#[inline]
pub(crate) fn decision_streams(random: &mut Stream) -> (Stream, u64) {
    (Stream::new(&[random.seed()]), random.seed())
}

/// All that the draws of look-ahead depend on. The last three are hashes.
#[inline]
pub(crate) fn look_ahead_stream(decision_seed: u64, position: u64, chosen: u64, sample: u64) -> Stream {
    Stream::new(&[decision_seed, position, chosen, sample])
}
