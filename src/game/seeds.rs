//! The seed scheme: which stream each draw of a game comes from.
//!
//! A stream is named by a few numbers. A game of a match depends only on the match's seed and its own
//! number, so it can be played on any thread, or again by itself.

use smallvec::SmallVec;

use crate::eval::Stream;

/// The random streams of one game.
#[derive(Clone)]
pub(crate) struct GameStreams {
    /// For chance and the rules' `random`.
    pub game: Stream,
    /// In a random playout, a player picks the legal move at `seats[seat].below(count)`.
    pub seats: SmallVec<[Stream; 2]>,
}

/// For chance and the rules' `random`, in a game that belongs to no match.
pub(crate) fn lone_game_stream(seed: u64) -> Stream {
    Stream::new(&[seed])
}

/// For chance and the rules' `random`, in a copy to look ahead on. No real game has this stream.
pub(crate) fn copy_stream(seed: u64) -> Stream {
    Stream::new(&[seed, u64::MAX])
}

/// For chance and the rules' `random`, in game `number` of a match.
#[inline]
pub(crate) fn game_stream(seed: u64, number: u64) -> Stream {
    Stream::new(&[seed, number, 0])
}

/// For the decisions of one seat, in game `number` of a match.
#[inline]
pub(crate) fn seat_stream(seed: u64, number: u64, seat: usize) -> Stream {
    Stream::new(&[seed, number, 1 + seat as u64])
}

/// For the moves of a match's random opening, chance's included. Openings count from 0.
pub(crate) fn opening_stream(seed: u64, opening: u64) -> Stream {
    Stream::new(&[seed, opening, u64::MAX])
}

/// All the streams of game `number` of a match.
#[inline]
pub(crate) fn game_streams(seed: u64, number: u64, seats: usize) -> GameStreams {
    let seats = (0..seats).map(|seat| seat_stream(seed, number, seat));
    GameStreams { game: game_stream(seed, number), seats: seats.collect() }
}

/// The seed of a match's player, by its index in the order that the players were given.
pub(crate) fn entrant_seed(seed: u64, entrant: usize) -> u64 {
    Stream::new(&[seed, entrant as u64]).seed()
}

/// For a player's `init`, and for its decisions until a match seats it.
pub(crate) fn player_stream(seed: u64) -> Stream {
    Stream::new(&[seed, 1])
}

/// Draws what one decision needs from its player's stream: a stream for its rules, and the seed of its
/// look-ahead.
#[inline]
pub(crate) fn decision_streams(random: &mut Stream) -> (Stream, u64) {
    (Stream::new(&[random.seed()]), random.seed())
}

/// For the draws of one step of look-ahead. `position`, `chosen` and `sample` are hashes.
#[inline]
pub(crate) fn look_ahead_stream(decision_seed: u64, position: u64, chosen: u64, sample: u64) -> Stream {
    Stream::new(&[decision_seed, position, chosen, sample])
}

/// Picks the guess that one sample of look-ahead plays on. `sample` is a hash.
pub(crate) fn guess_fraction(decision_seed: u64, sample: u64) -> f64 {
    Stream::new(&[decision_seed, sample]).fraction()
}

/// Resets every stream for the rollout with this seed.
#[inline]
pub(crate) fn reseed_rollout(streams: &mut GameStreams, seed: u64) {
    streams.game = Stream::new(&[seed, 0]);
    for (seat, stream) in streams.seats.iter_mut().enumerate() {
        *stream = Stream::new(&[seed, 1 + seat as u64]);
    }
}
