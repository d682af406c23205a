//! The games that candidates play.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::arena::record::policy_digest;
use crate::arena::{Match, MatchWorker, merit};
use crate::eval::Stream;
use crate::game::{Position, seeds};
use crate::learn::parallel::in_parallel;
use crate::policy::{Policy, Tracer};
use crate::source::{Result, Source};
use crate::value::checksum;

/// Of a file's openings, one in this many is kept for the unseen games.
const HOLD_OUT: usize = 5;

/// A file with this many openings needs no random moves after them.
const ENOUGH_OPENINGS: usize = 10;

/// By default, random openings are long enough for there to be about this many.
const VARIETY: f64 = 100_000.0;

/// Who the candidates play, and under what conditions.
pub(crate) struct Trials {
    /// The untuned policy.
    pub start: Policy,
    /// It takes every other seat. Without one, the candidates play each other, and are measured against `start`.
    pub opponent: Option<Policy>,
    /// The conditions of the tuning games. Its players are replaced for each bout.
    pub(super) tuning: Match,
    /// The conditions of the games that the result is reported on.
    pub(super) unseen: Match,
}

/// Some games between the same players.
pub(super) struct Bout {
    pub players: Vec<Policy>,
    pub games: Range<u64>,
}

/// For each player of a bout, its merit in each game.
pub(super) type Merits = Vec<Vec<f64>>;

impl Trials {
    /// `conditions` is a match with `start` in the first seat, and `opponent` or `start` in the rest. It is left to
    /// give the unseen games. With `are_openings_automatic`, it gets random openings if games would repeat.
    pub fn new(
        mut conditions: Match,
        opponent: Option<Policy>,
        are_openings_automatic: bool,
    ) -> Result<Self> {
        // One game shows whether the policy plays at all, and whether luck has a part.
        let first_game = MatchWorker::new(&conditions)?.play(&conditions, 0, &AtomicBool::new(false))?;
        let has_luck = first_game.is_some_and(|game| game.fingerprint.is_none());
        if are_openings_automatic && !has_luck && conditions.openings.len() < ENOUGH_OPENINGS {
            conditions.random_moves = enough_random_moves(&conditions)?;
        }
        let mut tuning = conditions.clone().seed(Stream::new(&[conditions.seed]).seed());
        if conditions.openings.len() >= HOLD_OUT {
            let part = |is_unseen: bool| -> Arc<[Arc<Source>]> {
                let numbered = conditions.openings.iter().zip(1_usize..);
                let chosen = numbered.filter(|(_, number)| number.is_multiple_of(HOLD_OUT) == is_unseen);
                chosen.map(|(opening, _)| Arc::clone(opening)).collect()
            };
            tuning.openings = part(false);
            conditions.openings = part(true);
        }
        Ok(Self { start: conditions.policies[0].clone(), opponent, tuning, unseen: conditions })
    }

    pub fn random_moves(&self) -> usize {
        self.tuning.random_moves
    }

    pub fn seed(&self) -> u64 {
        self.unseen.seed
    }

    pub(super) fn seats(&self) -> usize {
        self.start.game.players().len()
    }

    pub(super) fn is_self_play(&self) -> bool {
        self.opponent.is_none() && self.seats() > 1
    }

    /// Whether the result is judged by a match of two players against the start. With a payoff it cannot be, since
    /// what the start gets against itself is not known.
    pub fn is_duel(&self) -> bool {
        self.is_self_play() && self.seats() == 2 && self.start.game.program().game().payoff.is_none()
    }

    /// The players of a bout that measures one policy.
    pub(super) fn against_opponent(&self, policy: &Policy) -> Vec<Policy> {
        let mut players = vec![self.opponent.as_ref().unwrap_or(&self.start).clone(); self.seats()];
        players[0] = policy.clone();
        players
    }

    /// Changes whenever a condition or the opponent does.
    pub(super) fn fingerprint(&self) -> String {
        let opponent = self.opponent.as_ref().map(|opponent| (opponent.name(), policy_digest(opponent)));
        let Match { random_moves, time, draw_after, .. } = &self.tuning;
        let mut parts = vec![random_moves.to_string()];
        parts.push(time.map_or(0, |time| time.as_millis()).to_string());
        parts.push(draw_after.unwrap_or(0).to_string());
        if let Some((name, digest)) = opponent {
            parts.extend([name.to_owned(), digest.unwrap_or_default()]);
        }
        for opening in self.tuning.openings.iter().chain(&*self.unseen.openings) {
            parts.push(opening.text.clone());
        }
        checksum(parts.join("\n").as_bytes())
    }

    /// Plays the bouts on every thread. One that fails does not stop the others. `None` if it was interrupted.
    pub(super) fn play(&self, bouts: &[Bout]) -> Result<Option<Vec<Result<Merits>>>> {
        // Bouts are cut up if there are too few for the threads. A learner's games depend on those before them.
        let has_learner = self.against_opponent(&self.start).iter().any(Policy::learns);
        let parts = if has_learner { 1 } else { (2 * self.tuning.threads).div_ceil(bouts.len().max(1)) };
        let mut jobs = Vec::new();
        for (index, Bout { games, .. }) in bouts.iter().enumerate() {
            let size = (games.end - games.start).div_ceil(parts as u64);
            for first in games.clone().step_by(size as usize) {
                jobs.push((index, first..games.end.min(first + size)));
            }
        }
        let played = self
            .on_every_thread(&jobs, |(index, games)| self.play_part(&bouts[*index].players, games.clone()))?;
        let Some(played) = played else { return Ok(None) };
        let mut results: Vec<Result<Merits>> = vec![Ok(vec![Vec::new(); self.seats()]); bouts.len()];
        for ((index, _), part) in jobs.iter().zip(played) {
            let Ok(merits) = &mut results[*index] else { continue };
            match part {
                Ok(part) => {
                    for (all, more) in merits.iter_mut().zip(part) {
                        all.extend(more);
                    }
                }
                Err(error) => results[*index] = Err(error),
            }
        }
        Ok(Some(results))
    }

    fn play_part(&self, players: &[Policy], games: Range<u64>) -> Result<Merits> {
        let mut bout = self.tuning.clone();
        bout.policies = players.to_vec();
        let mut worker = MatchWorker::new(&bout)?;
        let mut merits = vec![Vec::new(); players.len()];
        for number in games {
            let Some(result) = worker.play(&bout, number, &bout.interrupted)? else { break };
            for (player, merits) in merits.iter_mut().enumerate() {
                merits.extend(merit(&result, player));
            }
        }
        Ok(merits)
    }

    /// Runs a job for each item, on every thread. `None` if it was interrupted, even during the last job.
    pub(super) fn on_every_thread<I: Sync, T: Send>(
        &self,
        items: &[I],
        job: impl Fn(&I) -> T + Sync,
    ) -> Result<Option<Vec<T>>> {
        let Match { threads, interrupted, .. } = &self.tuning;
        let results = in_parallel(items, *threads, interrupted, || Ok(()), |(), item| Ok(job(item)))?;
        Ok(results.filter(|_| !self.tuning.is_interrupted()))
    }
}

/// How many random moves give enough different openings, as a few random games show. It is at most a third of a game,
/// so that the players still decide most of it.
fn enough_random_moves(conditions: &Match) -> Result<usize> {
    const GAMES: u64 = 9;
    const MAX_MOVES: usize = 20;
    let longest = conditions.draw_after.unwrap_or(usize::MAX).min(3 * MAX_MOVES);
    let mut counts = Vec::new();
    for number in 0..GAMES {
        // The count must not depend on the run's seed.
        let mut random = seeds::seat_stream(0, number, 0);
        let sink = Tracer::default().of_rules();
        let mut position =
            Position::arranged(&conditions.game, seeds::game_stream(0, number), sink, &conditions.setup)?;
        let mut openings = conditions.openings.len().max(1) as f64;
        let mut needed = 0;
        let mut length = 0;
        position.play_chance()?;
        while !position.is_over() && length < longest {
            let choices = position.legal.list.len();
            needed += usize::from(openings < VARIETY);
            openings *= choices as f64;
            length += 1;
            position.play_listed(random.below(choices))?;
            position.play_chance()?;
        }
        counts.push(needed.min(length / 3));
    }
    counts.sort_unstable();
    Ok(counts[counts.len() / 2])
}
