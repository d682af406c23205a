//! The settings of a match: many games, on many threads, with the same results at any thread count.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::schedule::{Schedule, Seating};
use super::suspensions::Suspensions;
use crate::eval::Cancel;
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
    /// How many random moves follow the opening, or the setup's moves.
    pub(crate) random_moves: usize,
    /// The time for each move.
    pub(crate) time: Option<Duration>,
    /// A game is drawn once the players have made this many moves.
    pub(crate) draw_after: Option<usize>,
    pub(crate) suspensions: Suspensions,
    /// Whether each result lists its game's moves.
    pub(crate) keeps_moves: bool,
    /// Whether the caller wants what the players learn. Its own worker then plays every game, and finishes each one that it begins.
    pub(crate) saves_memory: bool,
    /// Set by Ctrl-C. The match ends with the games that it has, and does not wait for a long move.
    pub(crate) interrupted: Arc<AtomicBool>,
    /// Unlike `interrupted`, this reaches into the players' rules and searches.
    pub(super) cancel: Option<Cancel>,
    /// With a trace, the games are played in order.
    pub(crate) tracer: Tracer,
    pub(crate) has_fixed_seats: bool,
    pub(crate) threads: usize,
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
            random_moves: 0,
            time: None,
            draw_after: None,
            suspensions: Suspensions::default(),
            keeps_moves: false,
            saves_memory: false,
            interrupted: Arc::default(),
            cancel: None,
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

    /// Whether each [`GameRecord`](crate::GameRecord) lists its moves, which makes quick games slower.
    pub fn keep_moves(self, keeps_moves: bool) -> Self {
        Self { keeps_moves, ..self }
    }

    /// Begins each game with this many random moves, as `--random-openings` does.
    pub fn random_openings(self, moves: usize) -> Self {
        Self { random_moves: moves, ..self }
    }

    /// Draws a game once the players have made this many moves, as `--draw-after` does.
    pub fn draw_after(self, moves: usize) -> Self {
        Self { draw_after: Some(moves), ..self }
    }

    /// Gives each move this long, as [`Player::set_time`](crate::Player::set_time) does.
    pub fn time(self, allowance: Duration) -> Self {
        Self { time: Some(allowance), ..self }
    }

    /// Once `cancel` is set, [`play`](Self::play) stops every player's rules and search, waits for its
    /// threads to end, and returns the report of the games so far. Those are the first games of the full
    /// match, and [`Report::games`](crate::Report::games) says how many.
    ///
    /// Each player stops as [`Player::with_options`](crate::Player::with_options) describes, so a slow
    /// [`Agent`](crate::Agent) should watch the flag itself.
    ///
    /// ```
    /// use gatta::{Cancel, Loader, Match};
    ///
    /// let loader = Loader::new();
    /// let game = loader.game("tictactoe")?;
    /// let players = [loader.policy("mcts", &game)?, loader.policy("random", &game)?];
    /// let cancel = Cancel::new();
    /// let long = Match::new(&game, players).games(1_000_000_000).cancel_by(&cancel);
    /// let worker = std::thread::spawn(move || long.play());
    /// cancel.cancel();
    /// assert!(worker.join().unwrap()?.games < 1_000_000_000);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn cancel_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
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
        let schedule = Schedule::new(seats.len(), given, self.games, self.seating(), self.openings.len())?;
        Ok(Schedule { random_moves: self.random_moves, ..schedule })
    }

    pub(crate) fn seating(&self) -> Seating {
        if self.has_fixed_seats { Seating::Fixed } else { Seating::EveryOrder }
    }

    /// Whether the caller's thread plays the games, and so cannot leave in the middle of a move.
    pub(crate) fn is_played_on_this_thread(&self) -> bool {
        cfg!(browser) || self.saves_memory || self.tracer.0.is_some()
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn is_cancelled(&self) -> bool {
        self.cancel.as_ref().is_some_and(Cancel::is_cancelled)
    }
}
