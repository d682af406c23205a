//! Plays a game to its end, to see who wins.

use smallvec::SmallVec;

use super::budget::Budget;
use super::worth::Aim;
use crate::error::Result;
use crate::eval::Stream;
use crate::game::numeric_measures;
use crate::game::{Draws, LONGEST_ROLLOUT, Outcome, Position};
use crate::policy::Player;

/// For each seat: 1 for a win, 0 for a loss and a half for a draw; or else the measure.
pub(super) type Rewards = SmallVec<[f64; 2]>;

/// `guide` picks the moves, or else they are random. The position is left wherever that got to. `None` if time ran out.
pub(super) fn roll_out(
    position: &mut Position,
    mut guide: Option<&mut Player>,
    aim: Aim,
    seed: u64,
    budget: &Budget,
) -> Result<Option<Rewards>> {
    let (referee, start) = (std::sync::Arc::clone(&position.referee), position.history.len());
    let seats = 0..referee.program.game().players.len();
    let mut draws = Draws {
        game: Stream::new(&[seed, 0]),
        seats: seats.clone().map(|seat| Stream::new(&[seed, 1 + seat as u64])).collect(),
    };
    if guide.is_none()
        && let Some(ending) = referee.play_out(&position.machine, &mut draws.clone(), budget.deadline)
    {
        let measures = ending.measures.into_iter().take(1);
        return Ok(Some(if aim == Aim::Winning {
            ending.outcomes.into_iter().map(reward).collect()
        } else {
            measures.collect()
        }));
    }
    position.machine.random = draws.game;
    if let Some(guide) = &mut guide {
        guide.random = draws.seats[0].clone();
        guide.forget_game()?;
    }
    position.play_chance()?;
    while !position.is_over() && position.history.len() < start + LONGEST_ROLLOUT {
        if guide.is_some() && budget.is_late() {
            return Ok(None);
        }
        let picked = match &mut guide {
            Some(guide) => guide.pick(position).inspect(|_| guide.audience.printed.clear())?,
            None => Some(draws.seats[position.turn()].below(position.legal.list.len())),
        };
        match picked {
            Some(place) => position.play_listed(place)?,
            None => position.resign()?,
        }
        position.play_chance()?;
    }
    position.audience.printed.clear();
    Ok(Some(match aim {
        Aim::Winning => seats.map(|seat| position.outcome(seat).map_or(0.5, reward)).collect(),
        _ => numeric_measures(position)?.into_iter().take(1).collect(),
    }))
}

fn reward(outcome: Outcome) -> f64 {
    match outcome {
        Outcome::Win => 1.0,
        Outcome::Draw => 0.5,
        Outcome::Loss => 0.0,
    }
}
