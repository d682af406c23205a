//! A learner's place at a game, where the lesson's own functions run as they are written.

use super::Lesson;
use crate::engine::Audience;
use crate::error::Result;
use crate::eval::Stream;
use crate::game::{Draws, Outcome, Position, Setup, numeric_measures};
use crate::policy::{Mind, Player};

pub(super) struct Seat<'a> {
    lesson: &'a Lesson,
    pub mind: Mind,
}

impl Lesson {
    /// The streams of game `number` of a match with this seed.
    pub(super) fn draws(&self, seed: u64, number: u64) -> Draws {
        let seats =
            (1..=self.program().game().players.len() as u64).map(|seat| Stream::new(&[seed, number, seat]));
        Draws { game: Stream::new(&[seed, number, 0]), seats: seats.collect() }
    }

    pub(super) fn start(&self, random: Stream) -> Result<Position> {
        Position::arranged(&self.policy.game, random, Audience::default(), &Setup::default())
    }
}

impl<'a> Seat<'a> {
    pub fn new(lesson: &'a Lesson) -> Result<Self> {
        let player = Player::new(&lesson.policy, &lesson.start(Stream::new(&[0]))?)?;
        Ok(Self { lesson, mind: *player.mind.expect("a lesson has rules") })
    }

    /// Plays game `number` of a match against `random`, as `gatta match` would, and gives the learner's score.
    /// `pick` is given its mind, which is looking at the position.
    pub fn play(
        &mut self,
        seed: u64,
        number: u64,
        mut pick: impl FnMut(&mut Mind, &Position) -> Result<usize>,
    ) -> Result<f64> {
        let Draws { game, mut seats } = self.lesson.draws(seed, number);
        let (mut position, own) =
            (self.lesson.start(game)?, (seats.len() - number as usize % seats.len()) % seats.len());
        position.play_chance()?;
        while !position.is_over() {
            let (turn, count) = (position.turn(), position.legal.list.len());
            let place = if turn == own {
                self.mind.begin(&position, own, &mut seats[own])?;
                pick(&mut self.mind, &position)?
            } else {
                seats[turn].below(count)
            };
            position.play_listed(place)?;
            position.play_chance()?;
        }
        Ok(match (measure(&mut position)?, position.outcome(own)) {
            (Some(measure), _) => measure,
            (None, Some(Outcome::Win)) => 1.0,
            (None, Some(Outcome::Loss)) => 0.0,
            (None, _) => 0.5,
        })
    }
}

/// The first measure, if the game is for one player and has one.
pub(super) fn measure(position: &mut Position) -> Result<Option<f64>> {
    let is_solo = position.referee.program.game().players.len() == 1;
    Ok(if is_solo { numeric_measures(position)?.first().copied() } else { None })
}
