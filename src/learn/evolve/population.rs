//! An evolution, one generation at a time. Every draw comes from the seed and the generation's number, so it can be
//! stopped and resumed, on any number of threads, and end the same.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use super::Settings;
use super::breeding::{first_generation, next_generation};
use super::tree::Tree;
use super::trials::Trials;
use crate::arena::Spread;
use crate::compile::EvolveModel;
use crate::eval::Stream;
use crate::game::{Moves, Pick, Position, play_to_end};
use crate::learn::{LearnerSpec, spread};
use crate::source::{Error, Result};

/// How many positions the programs' choices are compared on.
const BOARDS: usize = 100;
/// How many of the last generation's best play more games, to settle which is the winner; and how many times more.
const FINALISTS: usize = 10;

/// The purposes that have streams of their own.
#[derive(Clone, Copy)]
#[repr(u64)]
enum Draw {
    Breeding = 1 << 32,
    Games,
    Boards,
    Final,
}

pub(crate) struct Evolution<'a> {
    pub(super) spec: &'a LearnerSpec,
    pub(super) model: &'a EvolveModel,
    pub settings: Settings,
    pub seed: u64,
    /// Best first, once a generation has been tried.
    pub(super) trees: Vec<Tree>,
    pub history: Vec<Generation>,
    boards: Vec<Position>,
    threads: usize,
}

/// One point of the learning curve.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Generation {
    /// The mean score of the program that ranked first, on twice its usual number of games, which training never plays.
    pub unseen: f64,
    /// That of the whole population, on this generation's games.
    pub mean: f64,
    /// The chance that two programs pick different moves on a board. Clones have none.
    pub diversity: f64,
    /// The mean number of genes.
    pub size: f64,
}

impl<'a> Evolution<'a> {
    pub fn new(
        spec: &'a LearnerSpec,
        model: &'a EvolveModel,
        settings: Settings,
        seed: u64,
        threads: usize,
    ) -> Result<Self> {
        if settings.mode == super::Mode::Column && model.columns.is_empty() {
            return Err(Error::usage(
                "column mode needs the moves to be numbered: give `columns: [...]` in the `evolve` declaration",
            ));
        }
        let boards = random_boards(spec, Stream::new(&[seed, Draw::Boards as u64]))?;
        Ok(Self { spec, model, settings, seed, trees: Vec::new(), history: Vec::new(), boards, threads })
    }

    fn stream(&self, purpose: Draw) -> Stream {
        Stream::new(&[self.seed, purpose as u64, self.history.len() as u64])
    }

    /// Breeds and tries one generation. If it is interrupted it says false, and nothing has changed.
    pub fn advance(&mut self, interrupted: &AtomicBool) -> Result<bool> {
        let settings = &self.settings;
        let mut random = self.stream(Draw::Breeding);
        let seed = self.stream(Draw::Games).seed();
        let trees = match self.trees.is_empty() {
            true => first_generation(self.model, settings, &mut random),
            false => next_generation(self.model, settings, self.trees.clone(), &mut random),
        };
        let try_one = |trials: &mut Trials, tree: &Tree| {
            Ok((
                trials.scores(tree, seed, settings.games)?.iter().sum::<f64>(),
                trials.picks(tree, &self.boards)?,
            ))
        };
        let Some(tried) = self.each(&trees, interrupted, try_one)? else { return Ok(false) };
        let mut votes = FxHashMap::<(usize, usize), usize>::default();
        tried
            .iter()
            .flat_map(|(_, picks)| picks.iter().copied().enumerate())
            .for_each(|choice| *votes.entry(choice).or_default() += 1);
        let fitness = |place: usize| {
            let (total, picks) = &tried[place];
            let deviation = picks
                .iter()
                .copied()
                .enumerate()
                .filter(|choice| settings.has_deviation && 2 * votes[choice] < trees.len())
                .count();
            total + deviation as f64
                - settings.size_penalty * settings.games as f64 * trees[place].0.len() as f64
        };
        let mut ranking: Vec<(f64, usize)> = (0..trees.len()).map(|place| (fitness(place), place)).collect();
        ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
        let agreeing_pairs = votes.values().map(|count| count * (count - 1)).sum::<usize>() as f64;
        self.trees = ranking.iter().map(|&(_, place)| trees[place].clone()).collect();
        self.history.push(Generation {
            unseen: self.test(&self.trees[0], 2 * settings.games)?.mean(),
            mean: spread(tried.iter().map(|(total, _)| total / self.settings.games as f64)).mean(),
            diversity: 1.0
                - agreeing_pairs / (self.boards.len().max(1) * trees.len() * (trees.len() - 1)) as f64,
            size: spread(trees.iter().map(|tree| tree.0.len() as f64)).mean(),
        });
        Ok(true)
    }

    /// The program that plays best, of those that ranked highest. Rank alone rewards luck, and being different.
    pub(super) fn winner(&self) -> Result<&Tree> {
        let finalists = &self.trees[..FINALISTS.min(self.trees.len())];
        let seed = self.stream(Draw::Final).seed();
        let total = |trials: &mut Trials, tree: &Tree| {
            Ok(trials.scores(tree, seed, FINALISTS as u64 * self.settings.games)?.iter().sum::<f64>())
        };
        let totals = self.each(finalists, &AtomicBool::new(false), total)?.unwrap_or_default();
        Ok(&finalists[(0..totals.len()).rev().max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0)])
    }

    /// On the games of a match with the evolution's own seed, which training never uses as it is.
    pub(super) fn test(&self, tree: &Tree, games: u64) -> Result<Spread> {
        Ok(spread(self.trials()?.scores(tree, self.seed, games)?))
    }

    pub(super) fn trials(&self) -> Result<Trials<'a>> {
        Trials::new(self.spec, self.model, self.settings.mode)
    }

    /// `None` if it was interrupted.
    fn each<T: Send>(
        &self,
        trees: &[Tree],
        interrupted: &AtomicBool,
        try_one: impl Fn(&mut Trials, &Tree) -> Result<T> + Sync,
    ) -> Result<Option<Vec<T>>> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::new());
        let work = || {
            let mut trials = self.trials();
            while let place = next.fetch_add(1, Ordering::Relaxed)
                && place < trees.len()
                && !interrupted.load(Ordering::Relaxed)
            {
                let result = trials
                    .as_mut()
                    .map_err(|error| error.clone())
                    .and_then(|trials| try_one(trials, &trees[place]));
                if result.is_err() {
                    next.store(trees.len(), Ordering::Relaxed);
                }
                results.lock().expect("no worker panics").push((place, result));
            }
        };
        std::thread::scope(|scope| (0..self.threads.min(trees.len())).for_each(|_| drop(scope.spawn(work))));
        let mut results = results.into_inner().expect("no worker panics");
        results.sort_by_key(|&(place, _)| place);
        let results = results.into_iter().map(|(_, result)| result).collect::<Result<Vec<T>>>()?;
        Ok((results.len() == trees.len()).then_some(results))
    }
}

/// One position from each of some random games, with a player to move.
fn random_boards(spec: &LearnerSpec, mut random: Stream) -> Result<Vec<Position>> {
    let mut boards = Vec::new();
    for _ in 0..BOARDS {
        let mut position = spec.start(Stream::new(&[random.seed()]))?;
        let mut moves = position.legal.clone();
        let mut length = position.length_so_far();
        let mut turns: Vec<usize> = Vec::new();
        let mut players = |position: &mut Position, moves: &Moves| {
            turns.push(position.history.len());
            Ok(Pick::Move(random.below(moves.list.len())))
        };
        play_to_end(&mut position, &mut moves, &mut players, &mut length, usize::MAX)?;
        if let Some(&plies) = turns.get(random.below(turns.len())) {
            position.rewind(plies);
            boards.push(position);
        }
    }
    Ok(boards)
}
