//! A run of the tuner, generation by generation.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::space::Space;
use super::strategy::{Candidate, Strategy, deviation, mean};
use super::trials::{Bout, Trials};
use crate::eval::Stream;
use crate::policy::Policy;
use crate::source::{Error, Result};

/// Candidates are too far from the start while they trail it by more than this share of one game's standard deviation.
const MAX_DEFICIT: f64 = 0.35;

/// The start is given up if candidates from all over the ranges lead it by this many standard errors.
const CLEAR_LEAD: f64 = 1.5;

/// Narrowing ends after this many generations, whatever the candidates score.
const MAX_NARROWINGS: usize = 12;

/// Loads the policy that extends the start by these declarations.
pub(crate) type LoadVariant<'a> = &'a (dyn Fn(&str) -> Result<Policy> + Sync);

/// Tunes a policy by a [`Strategy`], whose candidates are scored by play.
///
/// Against an opponent, or alone, all the candidates of a generation play the same games (common random numbers).
/// In self-play they stand in a ring and each plays its neighbours, so every game scores two candidates or more.
pub(crate) struct Tuning<'a> {
    pub space: Space<'a>,
    pub trials: Trials,
    pub plan: Plan,
    load: LoadVariant<'a>,
    pub(super) state: State,
    /// The first error that a candidate met, until someone takes it.
    pub first_failure: Option<Error>,
}

/// All that changes in a run.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct State {
    pub phase: Phase,
    pub strategy: Strategy,
    /// The latest answer that got through its games with no error.
    pub checked: Vec<f64>,
    pub history: Vec<Generation>,
}

/// A range says where to look, but not how good the start is. The first generations find that out.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Phase {
    /// Candidates come from all over the ranges. If they beat the start, the search goes on from them.
    Survey,
    /// Candidates come from ever nearer to the start, until they are a fair match for it.
    Narrowing,
    Climbing,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Generation {
    /// The games of the run so far.
    pub games: u64,
    /// What the answer scored in a few new games, as the generation began. `None` if it failed.
    pub score: Option<f64>,
    /// See [`Strategy::spread`].
    pub spread: f64,
    /// How many candidates had no score, because of errors.
    pub failures: u64,
}

/// The merit of each game that a generation played.
struct Scores {
    /// For each candidate. One that failed has none.
    candidates: Vec<Vec<f64>>,
    answer: Vec<f64>,
}

impl<'a> Tuning<'a> {
    /// `games` is the budget, and `batch` overrides the [`Plan`]'s.
    pub fn new(
        space: Space<'a>,
        trials: Trials,
        games: u64,
        batch: Option<u64>,
        load: LoadVariant<'a>,
    ) -> Self {
        let bounds = space.bounds();
        let plan = Plan::new(games, batch, bounds.len(), trials.seats() as u64);
        let strategy = Strategy::around(&bounds, &space.start());
        let state = State { phase: Phase::Survey, strategy, checked: space.start(), history: Vec::new() };
        Self { space, trials, plan, load, state, first_failure: None }
    }

    pub fn history(&self) -> &[Generation] {
        &self.state.history
    }

    pub fn games_played(&self) -> u64 {
        self.history().last().map_or(0, |generation| generation.games)
    }

    pub(super) fn policy_at(&self, point: &[f64]) -> Result<Policy> {
        (self.load)(&self.space.listing(point))
    }

    /// Plays a generation. `None` if it was interrupted, which leaves the run as it was.
    pub fn advance(&mut self) -> Result<Option<&Generation>> {
        let mut strategy = match self.state.phase {
            Phase::Survey => Strategy::in_the_middle(&self.space.bounds()),
            _ => self.state.strategy.clone(),
        };
        let mut random = Stream::new(&[self.trials.tuning.seed, self.history().len() as u64]);
        let candidates = strategy.candidates(self.plan.population, &mut random);
        let answer = self.state.strategy.answer();
        let Some(scores) = self.play(&candidates, &answer)? else { return Ok(None) };

        let means: Vec<Option<f64>> = scores.candidates.iter().map(|merits| mean_of_any(merits)).collect();
        let all_games = scores.candidates.concat();
        let is_narrowing = self.state.phase == Phase::Narrowing && self.history().len() <= MAX_NARROWINGS;
        if self.state.phase == Phase::Survey && !leads_clearly(&all_games, &scores.answer) {
            self.state.phase = Phase::Narrowing;
            if trails_far(&all_games, &scores.answer) {
                self.state.strategy.narrow();
            }
        } else if all_games.is_empty() || is_narrowing && trails_far(&all_games, &scores.answer) {
            self.state.strategy.narrow();
        } else {
            strategy.learn(&candidates, &means);
            self.state.strategy = strategy;
            self.state.phase = Phase::Climbing;
        }
        if !scores.answer.is_empty() {
            self.state.checked = answer;
        }
        self.state.history.push(Generation {
            games: self.games_played() + self.plan.games(),
            score: mean_of_any(&scores.answer),
            spread: self.state.strategy.spread(),
            failures: means.iter().filter(|mean| mean.is_none()).count() as u64,
        });
        Ok(self.history().last())
    }

    fn play(&mut self, candidates: &[Candidate], answer: &[f64]) -> Result<Option<Scores>> {
        let mut points: Vec<&[f64]> = vec![answer];
        points.extend(candidates.iter().map(|candidate| &candidate.point[..]));
        let Some(loaded) = self.trials.on_every_thread(&points, |point| self.policy_at(point))? else {
            return Ok(None);
        };
        let mut entrants = Vec::new();
        for (index, policy) in loaded.into_iter().enumerate() {
            match policy {
                Ok(policy) => entrants.push((index, policy)),
                Err(error) => self.note_failure(error, points[index]),
            }
        }
        let (bouts, scored) = self.bouts(&entrants);
        let Some(results) = self.trials.play(&bouts)? else { return Ok(None) };
        let mut merits = vec![Vec::new(); points.len()];
        for (result, indexes) in results.into_iter().zip(scored) {
            match result {
                Ok(by_player) => {
                    for (&index, games) in indexes.iter().zip(by_player) {
                        merits[index].extend(games);
                    }
                }
                Err(error) if indexes.len() == 1 => self.note_failure(error, points[indexes[0]]),
                Err(error) => _ = self.first_failure.get_or_insert(error),
            }
        }
        Ok(Some(Scores { answer: merits.remove(0), candidates: merits }))
    }

    /// The bouts of a generation; and for each, the indexes of the entrants that are its first players.
    /// The entrant with index 0 is the answer.
    fn bouts(&self, entrants: &[(usize, Policy)]) -> (Vec<Bout>, Vec<Vec<usize>>) {
        let first_game = self.games_played();
        let batch = self.plan.batch;
        // Until the climb, the candidates have to be compared with the start.
        let has_ring = self.trials.is_self_play() && self.state.phase == Phase::Climbing;
        let mut bouts = Vec::new();
        let mut scored = Vec::new();
        let mut ring = Vec::new();
        for entrant @ (index, policy) in entrants {
            if has_ring && *index > 0 {
                ring.push(entrant);
                continue;
            }
            let count = if *index == 0 { self.plan.check_games() } else { batch };
            bouts.push(Bout {
                players: self.trials.against_opponent(policy),
                games: first_game..first_game + count,
            });
            scored.push(vec![*index]);
        }
        for place in 0..ring.len() {
            let neighbours = ring.iter().cycle().skip(place).take(self.trials.seats());
            let (indexes, players) = neighbours.map(|&entrant| entrant.clone()).unzip();
            let first = first_game + place as u64 * batch;
            bouts.push(Bout { players, games: first..first + batch });
            scored.push(indexes);
        }
        (bouts, scored)
    }

    fn note_failure(&mut self, error: Error, point: &[f64]) {
        if self.first_failure.is_none() {
            self.first_failure = Some(error.with_note(format!("with {}", self.space.describe(point))));
        }
    }
}

fn mean_of_any(merits: &[f64]) -> Option<f64> {
    if merits.is_empty() { None } else { Some(mean(merits)) }
}

/// Any games lead a start that failed.
fn leads_clearly(candidates: &[f64], start: &[f64]) -> bool {
    if candidates.is_empty() || start.is_empty() {
        return !candidates.is_empty();
    }
    let variance_of_mean = |merits: &[f64]| deviation(merits).powi(2) / merits.len() as f64;
    mean(candidates) - mean(start)
        > CLEAR_LEAD * (variance_of_mean(candidates) + variance_of_mean(start)).sqrt()
}

fn trails_far(candidates: &[f64], start: &[f64]) -> bool {
    let noise = if deviation(start) > 0.0 { deviation(start) } else { deviation(candidates) };
    !start.is_empty() && !candidates.is_empty() && mean(start) - mean(candidates) > MAX_DEFICIT * noise
}
