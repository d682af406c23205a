//! An evolution, one generation at a time.

use std::num::ParseFloatError;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::breeding::{first_generation, next_generation};
use super::fitness::FitnessEvaluator;
use super::settings::{Mode, Settings};
use super::tree::Tree;
use crate::arena::RunningMean;
use crate::compile::EvolveModel;
use crate::eval::Stream;
use crate::game::{Moves, Pick, Position, play_to_end};
use crate::learn::parallel::in_parallel;
use crate::learn::player::spread_of;
use crate::learn::spec::LearnerSpec;
use crate::source::{Error, Result};

/// How many positions the programs' choices are compared on.
const SAMPLE_POSITIONS: usize = 100;
/// How many of the last generation's best play more games, to settle which is the winner.
const FINALISTS: usize = 10;
/// A finalist plays this many times the games of one generation.
const FINAL_GAMES_FACTOR: u64 = 10;

/// Each purpose has a random stream of its own.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Purpose {
    Breeding = 1 << 32,
    Games,
    SamplePositions,
    Final,
}

/// Generational genetic programming.
///
/// In each generation every program plays the same games. Its fitness is its total score, plus any reward for
/// deviating from the others, less a penalty for its size. The programs are ranked by fitness, and the next
/// generation is bred from that ranking. Every draw comes from the seed and the generation's number, so an
/// evolution can be stopped and resumed, on any number of threads, and end the same.
pub(crate) struct Evolution<'a> {
    pub(super) spec: &'a LearnerSpec,
    pub(super) model: &'a EvolveModel,
    pub settings: Settings,
    pub seed: u64,
    /// The last generation, best first. It is empty before the first.
    pub(super) trees: Vec<Tree>,
    pub history: Vec<Generation>,
    /// The positions on which diversity and deviation are measured.
    samples: Vec<Position>,
    threads: usize,
}

/// One point of the learning curve. It is stored as four strings, so that no digit is lost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "[String; 4]", try_from = "[String; 4]")]
pub(crate) struct Generation {
    /// The mean score of the program that ranked first, on games that breeding never plays: twice a generation's number.
    pub unseen: f64,
    /// The mean score of the whole population, on this generation's games.
    pub mean: f64,
    /// The chance that two programs pick different moves in a sample position. It is 0 among clones.
    pub diversity: f64,
    /// The mean number of genes.
    pub size: f64,
}

impl From<Generation> for [String; 4] {
    fn from(Generation { unseen, mean, diversity, size }: Generation) -> Self {
        [unseen, mean, diversity, size].map(|figure| figure.to_string())
    }
}

impl TryFrom<[String; 4]> for Generation {
    type Error = ParseFloatError;

    fn try_from([unseen, mean, diversity, size]: [String; 4]) -> Result<Self, Self::Error> {
        Ok(Self {
            unseen: unseen.parse()?,
            mean: mean.parse()?,
            diversity: diversity.parse()?,
            size: size.parse()?,
        })
    }
}

/// How one program did in a generation.
struct Performance {
    total_score: f64,
    /// The index of the move that it picked in each sample position.
    picks: Vec<usize>,
}

/// How many programs picked each move, by the index of the sample position and of the move.
struct Votes {
    counts: FxHashMap<(usize, usize), usize>,
    programs: usize,
}

impl Votes {
    fn count(performances: &[Performance]) -> Self {
        let mut counts = FxHashMap::default();
        for performance in performances {
            for (position, &pick) in performance.picks.iter().enumerate() {
                *counts.entry((position, pick)).or_default() += 1;
            }
        }
        Self { counts, programs: performances.len() }
    }

    /// How many of a program's picks were made by fewer than half of the programs.
    fn deviation(&self, picks: &[usize]) -> usize {
        let is_minority =
            |&(position, &pick): &(usize, &usize)| 2 * self.counts[&(position, pick)] < self.programs;
        picks.iter().enumerate().filter(is_minority).count()
    }

    /// The share of pairs of programs that disagree, over so many positions.
    fn diversity(&self, positions: usize) -> f64 {
        let agreeing_pairs: usize = self.counts.values().map(|count| count * (count - 1)).sum();
        let pairs = positions.max(1) * self.programs * (self.programs - 1);
        1.0 - agreeing_pairs as f64 / pairs as f64
    }
}

impl<'a> Evolution<'a> {
    pub fn new(
        spec: &'a LearnerSpec,
        model: &'a EvolveModel,
        settings: Settings,
        seed: u64,
        threads: usize,
    ) -> Result<Self> {
        if settings.mode == Mode::Column && model.columns.is_empty() {
            return Err(Error::usage(
                "column mode needs the moves to be numbered: give `columns: [...]` in the `evolve` declaration",
            ));
        }
        let samples = sample_positions(spec, Stream::new(&[seed, Purpose::SamplePositions as u64]))?;
        Ok(Self { spec, model, settings, seed, trees: Vec::new(), history: Vec::new(), samples, threads })
    }

    fn stream(&self, purpose: Purpose) -> Stream {
        Stream::new(&[self.seed, purpose as u64, self.history.len() as u64])
    }

    /// Breeds and ranks one generation, and gives its figures. If it is interrupted it gives `None`, and changes nothing.
    pub fn advance(&mut self, interrupted: &AtomicBool) -> Result<Option<&Generation>> {
        let games = self.settings.games;
        let mut random = self.stream(Purpose::Breeding);
        let seed = self.stream(Purpose::Games).seed();
        let trees = if self.trees.is_empty() {
            first_generation(self.model, &self.settings, &mut random)
        } else {
            next_generation(self.model, &self.settings, self.trees.clone(), &mut random)
        };
        let perform = |evaluator: &mut FitnessEvaluator, tree: &Tree| {
            let total_score = evaluator.scores(tree, seed, games)?.iter().sum();
            Ok(Performance { total_score, picks: evaluator.picks(tree, &self.samples)? })
        };
        let Some(performances) = self.in_parallel(&trees, interrupted, perform)? else { return Ok(None) };

        let votes = Votes::count(&performances);
        let mut ranking = Vec::new();
        for (tree, performance) in trees.iter().zip(&performances) {
            ranking.push((self.fitness(tree, performance, &votes), tree));
        }
        ranking.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        self.trees = ranking.into_iter().map(|(_, tree)| tree.clone()).collect();
        self.history.push(Generation {
            unseen: self.test(&self.trees[0], 2 * games)?.mean(),
            mean: spread_of(performances.iter().map(|performance| performance.total_score / games as f64))
                .mean(),
            diversity: votes.diversity(self.samples.len()),
            size: spread_of(trees.iter().map(|tree| tree.0.len() as f64)).mean(),
        });
        Ok(self.history.last())
    }

    fn fitness(&self, tree: &Tree, performance: &Performance, votes: &Votes) -> f64 {
        let settings = &self.settings;
        let deviation = if settings.rewards_deviation { votes.deviation(&performance.picks) } else { 0 };
        let penalty = settings.size_penalty * settings.games as f64 * tree.0.len() as f64;
        performance.total_score + deviation as f64 - penalty
    }

    /// The program that plays best, of those that ranked highest. Rank alone rewards luck, and being different.
    pub(super) fn winner(&self) -> Result<&Tree> {
        let finalists = &self.trees[..FINALISTS.min(self.trees.len())];
        let seed = self.stream(Purpose::Final).seed();
        let games = FINAL_GAMES_FACTOR * self.settings.games;
        let total = |evaluator: &mut FitnessEvaluator, tree: &Tree| {
            Ok(evaluator.scores(tree, seed, games)?.iter().sum::<f64>())
        };
        let totals = self.in_parallel(finalists, &AtomicBool::new(false), total)?.unwrap_or_default();
        // `max_by` gives the last of equals, and the first is wanted.
        let best = (0..totals.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b]));
        Ok(&finalists[best.unwrap_or(0)])
    }

    /// A program's scores in a match with the evolution's own seed. Breeding never plays those games, since it
    /// derives other seeds from that one.
    pub(super) fn test(&self, tree: &Tree, games: u64) -> Result<RunningMean> {
        Ok(spread_of(self.evaluator()?.scores(tree, self.seed, games)?))
    }

    pub(super) fn evaluator(&self) -> Result<FitnessEvaluator<'a>> {
        FitnessEvaluator::new(self.spec, self.model, self.settings.mode)
    }

    /// Runs `job` for each tree, on several threads, and gives the results in order. `None` if it was interrupted.
    fn in_parallel<T: Send>(
        &self,
        trees: &[Tree],
        interrupted: &AtomicBool,
        job: impl Fn(&mut FitnessEvaluator, &Tree) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        in_parallel(trees, self.threads, interrupted, || self.evaluator(), job)
    }
}

/// One position from each of some random games, with a player to move.
fn sample_positions(spec: &LearnerSpec, mut random: Stream) -> Result<Vec<Position>> {
    let mut samples = Vec::new();
    for _ in 0..SAMPLE_POSITIONS {
        let mut position = spec.start(Stream::new(&[random.seed()]))?;
        let mut moves = position.legal.clone();
        let mut length = position.length_so_far();
        // The length of the game at each of the players' turns.
        let mut turns: Vec<usize> = Vec::new();
        let mut players = |position: &mut Position, moves: &Moves| {
            turns.push(position.history.len());
            Ok(Pick::Move(random.below(moves.list.len())))
        };
        play_to_end(&mut position, &mut moves, &mut players, &mut length, usize::MAX)?;
        if let Some(&plies) = turns.get(random.below(turns.len())) {
            position.rewind(plies);
            samples.push(position);
        }
    }
    Ok(samples)
}
