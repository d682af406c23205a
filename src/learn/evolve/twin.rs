//! What a hook can do for evolution.

use super::circuit::Circuit;
use super::settings::Mode;
use crate::game::{GameStreams, Position};

/// A faster way to play by a program, in a game for one player. Either method may decline.
pub(crate) trait EvolveTwin: Send + Sync {
    /// The first measure at the end of one game, which goes as it would in a match.
    fn play(&self, circuit: &mut Circuit, mode: Mode, start: &Position, streams: GameStreams) -> Option<f64>;

    /// The index of the legal move that the program picks.
    fn pick(
        &self,
        circuit: &mut Circuit,
        mode: Mode,
        position: &Position,
        streams: GameStreams,
    ) -> Option<usize>;
}
