//! A match: many games, on many threads, with the same results at any thread count.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};

use smallvec::SmallVec;

use super::report::Scorer;
use super::table::{GameResult, Table};
use super::{Gallery, Game, Policy, Report, Setup};
use crate::error::{Error, Result, listing, plural};

/// Many games between the same players.
///
/// ```
/// use gatta::{Loader, Match};
///
/// let loader = Loader::new();
/// let game = loader.game("tictactoe")?;
/// let players = [loader.policy("expert", &game)?, loader.policy("random", &game)?];
/// let report = Match::new(&game, players).games(100).seed(1).play()?;
/// assert_eq!(report.players[0].losses, 0);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Clone)]
pub struct Match {
    pub(crate) game: Game,
    pub(crate) policies: Vec<Policy>,
    pub(crate) setup: Setup,
    pub(crate) seed: u64,
    pub(crate) games: u64,
    /// Once set, a match whose games are played in order ends after the game under way.
    pub(crate) interrupted: Arc<AtomicBool>,
    /// With a spectator, the games are played in order.
    pub(crate) gallery: Gallery,
    has_fixed_seats: bool,
    threads: usize,
}

impl Match {
    /// 100 games with seed 0, on every core, with the seats rotating.
    pub fn new(game: &Game, players: impl IntoIterator<Item = Policy>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            game: game.clone(),
            policies: players.into_iter().collect(),
            setup: Setup::default(),
            seed: 0,
            games: 100,
            interrupted: Arc::default(),
            gallery: Gallery::default(),
            has_fixed_seats: false,
            threads,
        }
    }

    /// How many games to play.
    pub fn games(self, games: u64) -> Self {
        Self { games, ..self }
    }

    /// The seed of every random draw.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Whether each player keeps the seat that it was given in.
    pub fn fixed_seats(self, has_fixed_seats: bool) -> Self {
        Self { has_fixed_seats, ..self }
    }

    /// The most threads to use. A match with a policy that learns uses one.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Plays every game. What the rules print is dropped.
    pub fn play(&self) -> Result<Report> {
        self.play_at(&mut self.table()?, |_| {})
    }

    pub(crate) fn table(&self) -> Result<Table> {
        let seats = self.game.players();
        if self.policies.len() != seats.len() {
            let (has, given) = (plural(seats.len(), "player"), self.policies.len());
            return Err(Error::usage(format!(
                "`{}` is for {has}, {}, but this match has {given}",
                self.game.name(),
                listing(seats, "and")
            )));
        }
        Table::new(self)
    }

    /// Gives each game's result to `watch`, in the order of their numbers.
    pub(crate) fn play_at(&self, table: &mut Table, mut watch: impl FnMut(&GameResult)) -> Result<Report> {
        let mut scorer = Scorer::new(self);
        let mut accept =
            |result: Result<GameResult>| result.inspect(&mut watch).map(|result| scorer.add(&result));
        if self.threads == 1 || self.gallery.0.is_some() || self.policies.iter().any(Policy::learns) {
            (0..self.games)
                .take_while(|_| !self.interrupted.load(Ordering::Relaxed) && self.gallery.flush().is_ok())
                .try_for_each(|number| accept(table.play(self, number)))?;
        } else {
            self.play_in_parallel(table, accept)?;
        }
        Ok(scorer.report())
    }

    fn play_in_parallel(
        &self,
        table: &Table,
        mut accept: impl FnMut(Result<GameResult>) -> Result<()>,
    ) -> Result<()> {
        const MOST_THREADS: u64 = 256;
        let threads = self.games.min(self.threads as u64).min(MOST_THREADS);
        let batch = (self.games / (threads.max(1) * 256)).clamp(1, 1024);
        let next_game = AtomicU64::new(0);
        std::thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(threads as usize);
            for sender in std::iter::repeat_n(sender, threads as usize) {
                let (mut table, next_game) = (table.clone(), &next_game);
                scope.spawn(move || {
                    while let first = next_game.fetch_add(batch, Ordering::Relaxed)
                        && first < self.games
                    {
                        let results = self.play_batch(&mut table, first..self.games.min(first + batch));
                        let has_failed = results.last().is_some_and(Result::is_err);
                        if sender.send((first, results)).is_err() || has_failed {
                            break;
                        }
                    }
                });
            }
            let (mut early, mut due) = (BTreeMap::new(), 0);
            for (first, results) in batches {
                early.insert(first, results);
                while let Some(results) = early.remove(&due) {
                    results.into_iter().try_for_each(&mut accept)?;
                    due += batch;
                }
            }
            Ok(())
        })
    }

    /// Stops at the first error.
    fn play_batch(&self, table: &mut Table, numbers: std::ops::Range<u64>) -> Vec<Result<GameResult>> {
        let mut results = Vec::new();
        for number in numbers {
            results.push(table.play(self, number));
            if results.last().is_some_and(Result::is_err) {
                break;
            }
        }
        results
    }

    /// The player in each seat.
    pub(super) fn seating(&self, number: u64) -> SmallVec<[usize; 2]> {
        let count = self.policies.len();
        let shift = if self.has_fixed_seats { 0 } else { (number % count as u64) as usize };
        (0..count).map(|seat| (seat + shift) % count).collect()
    }
}
