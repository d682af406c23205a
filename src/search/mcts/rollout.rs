//! Plays a game to its end, to see who wins.

use crate::eval::Stream;
use crate::game::{
    GameState, GameStreams, LoopExit, MAX_ROLLOUT_PLIES, Moves, Outcome, Pick, Picker, PlyCount,
    RandomPlayers, play_to_end, seeds,
};
use crate::search::budget::Budget;
use crate::search::objective::Objective;
use crate::source::Result;

/// Picks the moves of every seat in a rollout.
pub(crate) trait RolloutPolicy<S: GameState>: Picker<S> {
    /// A rollout starts from this state, and the policy is to draw from `random` during it.
    fn begin(&mut self, state: &mut S, random: Stream) -> Result<()>;
}

/// One search's rollouts. The lists are reused from one rollout to the next.
pub(super) struct Rollouts<'a, S: GameState> {
    /// Without one, the moves are random.
    policy: Option<&'a mut dyn RolloutPolicy<S>>,
    objective: Objective,
    streams: GameStreams,
    /// For each seat: 1 for a win, 0 for a loss and a half for a draw. Or else its payoff, or the first measure.
    rewards: Vec<f64>,
}

impl<'a, S: GameState> Rollouts<'a, S> {
    pub fn new(policy: Option<&'a mut dyn RolloutPolicy<S>>, objective: Objective, seats: usize) -> Self {
        Self { policy, objective, streams: seeds::game_streams(0, 0, seats), rewards: Vec::new() }
    }

    /// Gives the rewards, or `None` if time ran out. The state is left wherever the game got to.
    pub fn play(
        &mut self,
        state: &mut S,
        moves: &mut Moves<S::Move>,
        mut length: PlyCount,
        seed: u64,
        budget: &Budget,
    ) -> Result<Option<&[f64]>> {
        self.rewards.clear();
        if self.policy.is_none() {
            seeds::reseed_rollout(&mut self.streams, seed);
            let max_plies = length.left().min(MAX_ROLLOUT_PLIES);
            if let Some(ending) = state.play_out(&mut self.streams, max_plies, budget.deadline) {
                match self.objective {
                    Objective::Win => self.rewards.extend(ending.outcomes.iter().copied().map(reward)),
                    Objective::Payoff => self.rewards.extend(ending.payoffs),
                    Objective::Measure | Objective::Survival => self.rewards.push(ending.measures[0]),
                }
                return Ok(Some(&self.rewards));
            }
        }
        seeds::reseed_rollout(&mut self.streams, seed);
        *state.random() = self.streams.game.clone();
        let finish = if let Some(policy) = &mut self.policy {
            policy.begin(state, self.streams.seats[0].clone())?;
            // A policy may be so slow that one rollout would overrun the deadline.
            let mut in_time = |state: &mut S, moves: &Moves<S::Move>| {
                if budget.is_late() { Ok(Pick::Abandon) } else { policy.pick(state, moves) }
            };
            play_to_end(state, moves, &mut in_time, &mut length, MAX_ROLLOUT_PLIES)?
        } else {
            let mut players = RandomPlayers(&mut self.streams.seats);
            play_to_end(state, moves, &mut players, &mut length, MAX_ROLLOUT_PLIES)?
        };
        if finish == LoopExit::Abandoned {
            return Ok(None);
        }
        match self.objective {
            Objective::Win => {
                self.rewards.extend((0..state.seats()).map(|seat| state.outcome(seat).map_or(0.5, reward)))
            }
            Objective::Payoff if state.is_over() => self.rewards.extend(state.payoffs()?),
            Objective::Payoff => self.rewards.resize(state.seats(), 0.0),
            Objective::Measure | Objective::Survival => self.rewards.push(state.measures()?[0]),
        }
        Ok(Some(&self.rewards))
    }
}

#[inline]
fn reward(outcome: Outcome) -> f64 {
    match outcome {
        Outcome::Win => 1.0,
        Outcome::Draw => 0.5,
        Outcome::Loss => 0.0,
    }
}
