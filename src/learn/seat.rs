//! A learner's place at a game, where the lesson's own functions run as they are written.

use super::LearnerSpec;
use crate::engine::EventSink;
use crate::eval::Stream;
use crate::game::{Draws, GameState, Length, Moves, Outcome, Pick, Position, Setup, play_to_end, seeds};
use crate::policy::{Player, PolicyRunner};
use crate::source::Result;

pub(super) struct Seat<'a> {
    spec: &'a LearnerSpec,
    pub runner: PolicyRunner,
}

impl LearnerSpec {
    /// The streams of game `number` of a match with this seed.
    pub(super) fn draws(&self, seed: u64, number: u64) -> Draws {
        seeds::game_draws(seed, number, self.program().game().players.len())
    }

    pub(super) fn start(&self, random: Stream) -> Result<Position> {
        Position::arranged(&self.policy.game, random, EventSink::default(), &Setup::default())
    }
}

impl<'a> Seat<'a> {
    pub fn new(spec: &'a LearnerSpec) -> Result<Self> {
        let player = Player::new(&spec.policy, &spec.start(Stream::new(&[0]))?)?;
        Ok(Self { spec, runner: *player.runner.expect("a lesson has rules") })
    }

    /// Plays game `number` of a match against `random`, as `gatta match` would, and gives the learner's score.
    /// `pick` is given its mind, which is looking at the position.
    pub fn play(
        &mut self,
        seed: u64,
        number: u64,
        mut pick: impl FnMut(&mut PolicyRunner, &Position) -> Result<usize>,
    ) -> Result<f64> {
        let Draws { game, mut seats } = self.spec.draws(seed, number);
        let mut position = self.spec.start(game)?;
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
    mut length: Length,
    streams: &mut [Stream],
    own: usize,
    mut learner: impl FnMut(&mut S, &Moves<S::Move>, &mut Stream) -> Result<usize>,
) -> Result<f64> {
    let mut players = |state: &mut S, moves: &Moves<S::Move>| {
        let seat = state.turn();
        let random = &mut streams[seat];
        let place = if seat == own { learner(state, moves, random)? } else { random.below(moves.list.len()) };
        Ok(Pick::Move(place))
    };
    let mut moves: Moves<S::Move> = Moves::default();
    state.list_moves(&mut moves)?;
    play_to_end(state, &mut moves, &mut players, &mut length, usize::MAX)?;
    Ok(match (measure(state)?, state.outcome(own)) {
        (Some(measure), _) => measure,
        (None, Some(Outcome::Win)) => 1.0,
        (None, Some(Outcome::Loss)) => 0.0,
        (None, _) => 0.5,
    })
}

/// The first measure, if the game is for one player and has one.
pub(super) fn measure(state: &mut impl GameState) -> Result<Option<f64>> {
    Ok(if state.seats() == 1 { state.measures()?.first().copied() } else { None })
}
