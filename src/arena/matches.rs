//! A match: many games, on many threads, with the same results at any thread count.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::suspensions::Suspensions;
use super::{GameResult, MatchWorker, Report, Schedule, Scorer, Seating, pool};
use crate::game::{Game, Setup};
use crate::policy::{Policy, Tracer};
use crate::source::{Error, Result, Source, listing, plural};

/// Many games between the same players. With more players than seats, it is a round robin.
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
    /// Moves that games begin with, in place of the setup's.
    pub(crate) openings: Arc<[Arc<Source>]>,
    /// For each move.
    pub(crate) time: Option<Duration>,
    /// A game is drawn once the players have made this many moves.
    pub(crate) draw_after: Option<usize>,
    pub(crate) suspensions: Suspensions,
    /// Whether each result lists its game's moves.
    pub(crate) keeps_moves: bool,
    /// Whether the table's own players must do the learning, and finish each game that they begin.
    pub(crate) keeps_lessons: bool,
    /// Once set, the match ends with the games that it has.
    pub(crate) interrupted: Arc<AtomicBool>,
    /// With a spectator, the games are played in order.
    pub(crate) tracer: Tracer,
    pub(crate) has_fixed_seats: bool,
    threads: usize,
}

impl Match {
    /// 100 games with seed 0, on every core, in every order of seats.
    pub fn new(game: &Game, players: impl IntoIterator<Item = Policy>) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            game: game.clone(),
            policies: players.into_iter().collect(),
            setup: Setup::default(),
            seed: 0,
            games: 100,
            openings: Arc::default(),
            time: None,
            draw_after: None,
            suspensions: Suspensions::default(),
            keeps_moves: false,
            keeps_lessons: false,
            interrupted: Arc::default(),
            tracer: Tracer::default(),
            has_fixed_seats: false,
            threads,
        }
    }

    /// How many games to play; in a round robin, how many each pairing plays.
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
        let schedule = self.schedule()?;
        let names = self.policies.iter().map(|policy| policy.name.clone());
        let mut scorer = Scorer::new(&schedule, names, self.game.0.measure_names(), 1);
        self.play_at(&mut MatchWorker::new(self)?, 0..schedule.games, |result| {
            scorer.add(&result);
            Ok(())
        })?;
        Ok(scorer.report())
    }

    pub(crate) fn schedule(&self) -> Result<Schedule> {
        let seats = self.game.players();
        let given = self.policies.len();
        if given < seats.len() {
            return Err(Error::usage(format!(
                "`{}` is for {}, {}, but this match has {given}",
                self.game.name(),
                plural(seats.len(), "player"),
                listing(seats, "and")
            )));
        }
        Schedule::new(seats.len(), given, self.games, self.seating(), self.openings.len())
    }

    pub(crate) fn seating(&self) -> Seating {
        if self.has_fixed_seats { Seating::Fixed } else { Seating::EveryOrder }
    }

    /// Plays these games of the schedule, and gives their results to `accept` in the order of their numbers.
    pub(crate) fn play_at(
        &self,
        worker: &mut MatchWorker,
        numbers: Range<u64>,
        mut accept: impl FnMut(GameResult) -> Result<()>,
    ) -> Result<()> {
        const MOST_THREADS: usize = 256;
        if !self.is_played_in_place() {
            let most = if self.policies.iter().any(Policy::learns) { 1 } else { MOST_THREADS };
            let threads = (numbers.end - numbers.start).min(self.threads.min(most) as u64);
            return pool::play(self, worker, numbers, threads as usize, accept);
        }
        let never = AtomicBool::new(false);
        let is_called_off = if self.keeps_lessons { &never } else { &*self.interrupted };
        for number in numbers.take_while(|_| !self.is_interrupted() && self.tracer.flush().is_ok()) {
            // Ctrl-C reaches outside engines too, so a game that ends after it may not be a fair one.
            let result = worker.play(self, number, is_called_off)?;
            result.filter(|_| !is_called_off.load(Ordering::Relaxed)).map(&mut accept).transpose()?;
        }
        Ok(())
    }

    /// Whether the caller's thread plays the games, and so cannot leave in the middle of a move.
    pub(crate) fn is_played_in_place(&self) -> bool {
        self.keeps_lessons || self.tracer.0.is_some()
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}
