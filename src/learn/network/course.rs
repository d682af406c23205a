//! The games that a network trains on. The plain course here plays them by the rules.

use super::Inputs;
use crate::compile::NetworkModel;
use crate::error::Result;
use crate::eval::Stream;
use crate::game::{Outcome, Position};
use crate::learn::Lesson;
use crate::learn::seat::{Seat, measure};

/// What a move leads to, for the player who makes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Prospect {
    /// What it adds to the measure; or else 1 if it wins and -1 if it loses.
    pub reward: f32,
    /// What the value of the position then counts for: 1, or -1 if it is the opponent's turn, or 0 if the game is over.
    pub sign: f32,
    pub inputs: Inputs,
}

pub(crate) trait Course {
    /// Starts a game, whose chance and `random` draw from `luck`.
    fn begin(&mut self, luck: Stream) -> Result<()>;

    /// Lets chance move, and then gives the seat to move and how many moves it has. `None` if the game is over.
    fn deal(&mut self) -> Result<Option<(usize, usize)>>;

    /// What a move might lead to, if its draws were those of `guess`. The game's own are not touched.
    fn foresee(&mut self, place: usize, guess: &mut Stream, prospect: &mut Prospect) -> Result<()>;

    fn play(&mut self, place: usize, prospect: &mut Prospect) -> Result<()>;

    /// For a game that chance has just ended: the reward to the player whose turn it was.
    fn last_reward(&mut self) -> Result<f32>;
}

pub(super) struct PlainCourse<'a> {
    lesson: &'a Lesson,
    model: &'a NetworkModel,
    seat: Seat<'a>,
    position: Position,
    /// The measure that has been rewarded so far.
    earned: f64,
}

impl<'a> PlainCourse<'a> {
    pub fn new(lesson: &'a Lesson, model: &'a NetworkModel) -> Result<Self> {
        Ok(Self {
            lesson,
            model,
            seat: Seat::new(lesson)?,
            position: lesson.start(Stream::new(&[0]))?,
            earned: 0.0,
        })
    }

    fn reward(&mut self, seat: usize) -> Result<f32> {
        Ok(match (measure(&mut self.position)?, self.position.outcome(seat)) {
            (Some(measure), _) => (measure - self.earned) as f32,
            (None, Some(Outcome::Win)) => 1.0,
            (None, Some(Outcome::Loss)) => -1.0,
            (None, _) => 0.0,
        })
    }

    fn advance(&mut self, place: usize, prospect: &mut Prospect) -> Result<()> {
        let mover = self.position.turn();
        self.position.play_listed(place)?;
        self.position.audience.printed.clear();
        *prospect = Prospect { reward: self.reward(mover)?, ..Prospect::default() };
        if !self.position.is_over() {
            let (mind, turn) = (&mut self.seat.mind, self.position.turn());
            mind.begin(&self.position, turn, &mut Stream::new(&[0]))?;
            mind.machine.refuel();
            prospect.inputs.read(self.model, &mind.referee.program.code, &mut mind.machine)?;
            prospect.sign = if turn == mover { 1.0 } else { -1.0 };
        }
        Ok(())
    }
}

impl Course for PlainCourse<'_> {
    fn begin(&mut self, luck: Stream) -> Result<()> {
        (self.position, self.earned) = (self.lesson.start(luck)?, 0.0);
        Ok(())
    }

    fn deal(&mut self) -> Result<Option<(usize, usize)>> {
        self.position.play_chance()?;
        Ok((!self.position.is_over()).then(|| (self.position.turn(), self.position.legal.list.len())))
    }

    fn foresee(&mut self, place: usize, guess: &mut Stream, prospect: &mut Prospect) -> Result<()> {
        let luck = std::mem::replace(&mut self.position.machine.random, guess.clone());
        self.advance(place, prospect)?;
        *guess = self.position.machine.random.clone();
        self.position.undo();
        self.position.machine.random = luck;
        Ok(())
    }

    fn play(&mut self, place: usize, prospect: &mut Prospect) -> Result<()> {
        self.advance(place, prospect)?;
        self.earned = measure(&mut self.position)?.unwrap_or(0.0);
        Ok(())
    }

    fn last_reward(&mut self) -> Result<f32> {
        self.reward(self.position.turn())
    }
}
