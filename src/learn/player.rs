//! Plays and scores a learner's games by the rules, with no twin.

use super::spec::LearnerSpec;
use crate::arena::RunningMean;
use crate::eval::Stream;
use crate::game::{GameState, GameStreams, Moves, Outcome, Pick, PlyCount, Position, play_to_end};
use crate::policy::{Player, PolicyRunner};
use crate::source::Result;

/// A player whose moves a learner picks. Its runner calls the spec's functions and queries.
pub(super) struct LearnerPlayer<'a> {
    spec: &'a LearnerSpec,
    pub runner: PolicyRunner,
}

impl<'a> LearnerPlayer<'a> {
    pub fn new(spec: &'a LearnerSpec) -> Result<Self> {
        let player = Player::new(&spec.policy, &spec.start(Stream::new(&[0]))?)?;
        Ok(Self { spec, runner: *player.runner.expect("a learner's spec has rules") })
    }

    /// Plays game `number` of a match against `random`, as `gatta match` would, and gives the learner's score.
    /// `pick` gives the index of a legal move. Its runner has already been set to the position.
    pub fn play(
        &mut self,
        seed: u64,
        number: u64,
        mut pick: impl FnMut(&mut PolicyRunner, &Position) -> Result<usize>,
    ) -> Result<f64> {
        let GameStreams { game, mut seats } = self.spec.streams(seed, number);
        let mut position = self.spec.start(game)?;
        // As in a match, the players change seats from one game to the next.
        let own = (seats.len() - number as usize % seats.len()) % seats.len();
        let length = position.length_so_far();
        play_against_random(&mut position, length, &mut seats, own, |position, _, random| {
            self.runner.begin(position, own, random)?;
            pick(&mut self.runner, position)
        })
    }
}

/// Plays a game to its end, and gives the score of the seat `own`. There `learner` picks, given that seat's stream.
fn play_against_random<S: GameState>(
    state: &mut S,
    mut length: PlyCount,
    streams: &mut [Stream],
    own: usize,
    mut learner: impl FnMut(&mut S, &Moves<S::Move>, &mut Stream) -> Result<usize>,
) -> Result<f64> {
    let mut players = |state: &mut S, moves: &Moves<S::Move>| {
        let seat = state.turn();
        let random = &mut streams[seat];
        let index = if seat == own { learner(state, moves, random)? } else { random.below(moves.list.len()) };
        Ok(Pick::Move(index))
    };
    let mut moves: Moves<S::Move> = Moves::default();
    state.list_moves(&mut moves)?;
    play_to_end(state, &mut moves, &mut players, &mut length, usize::MAX)?;
    if state.has_payoff() {
        return state.payoff(own);
    }
    if let Some(measure) = measure(state)? {
        return Ok(measure);
    }
    Ok(match state.outcome(own) {
        Some(Outcome::Win) => 1.0,
        Some(Outcome::Loss) => 0.0,
        _ => 0.5,
    })
}

/// The first measure, if the game is for one player, and has one and no payoff.
pub(super) fn measure(state: &mut impl GameState) -> Result<Option<f64>> {
    Ok(if state.seats() == 1 && !state.has_payoff() { state.measures()?.first().copied() } else { None })
}

/// The mean and the standard error of some scores.
pub(super) fn spread_of(scores: impl IntoIterator<Item = f64>) -> RunningMean {
    let mut spread = RunningMean::default();
    for score in scores {
        spread.add(score);
    }
    spread
}
