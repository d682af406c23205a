//! Compares the tuned policy with its start, on games that the tuning never played.

use super::tuning::Tuning;
use crate::arena::{Estimate, MatchWorker, RunningMean, Series};
use crate::policy::Policy;
use crate::source::Result;

pub(crate) struct Comparison {
    /// The tuned values.
    pub point: Vec<f64>,
    /// The mean merit of each policy, and the number of games that it rests on.
    pub start: (RunningMean, u64),
    pub tuned: (RunningMean, u64),
    pub gain: Estimate,
}

impl Tuning<'_> {
    /// Plays `games` games with each policy, or the few more that finish an opening. `on_game` is told the share that
    /// has been played. If the answer fails, the last that did not is taken. `None` if it was interrupted.
    pub fn compare(&mut self, games: u64, on_game: &dyn Fn(f64)) -> Result<Option<Comparison>> {
        let mut point = self.state.strategy.answer();
        let is_duel = self.trials.is_duel();
        let matches = if is_duel { 1.0 } else { 2.0 };
        let play_at = |point: &[f64]| {
            let played = self
                .policy_at(point)
                .and_then(|policy| self.series(&policy, games, &|share| on_game(share / matches)));
            played.map_err(|error| error.with_note(format!("with {}", self.space.describe(point))))
        };
        let tuned = match play_at(&point) {
            Err(error) if self.state.checked != point => {
                point.clone_from(&self.state.checked);
                let tuned = play_at(&point)?;
                self.first_failure.get_or_insert(error);
                tuned
            }
            played => played?,
        };
        // Against itself, a policy is sure to get half the points in the long run.
        let start = if is_duel {
            tuned.with_constant(0.5)
        } else {
            self.series(&self.trials.start, games, &|share| on_game((1.0 + share) / matches))?
        };
        let Some(difference) = tuned.minus(&start).filter(|_| !self.trials.unseen.is_interrupted()) else {
            return Ok(None);
        };
        Ok(Some(Comparison { point, start: start.mean(), tuned: tuned.mean(), gain: difference.estimate }))
    }

    fn series(&self, policy: &Policy, games: u64, on_game: &dyn Fn(f64)) -> Result<Series> {
        let mut unseen = self.trials.unseen.clone();
        unseen.policies = self.trials.against_opponent(policy);
        let schedule = unseen.schedule()?;
        let games = games.next_multiple_of(schedule.games_of_a_sample());
        let mut series = Series::new(&schedule, 0);
        unseen.play_games(&mut MatchWorker::new(&unseen)?, 0..games, |result| {
            series.add(&result);
            on_game((result.number + 1) as f64 / games as f64);
            Ok(())
        })?;
        Ok(series)
    }
}
