//! The statistics of a match.

use super::rating::Estimate;
use super::repeats::Repetition;
use super::running_mean::RunningMean;
use super::tally::Tally;

/// The results of a [`Match`](crate::Match).
///
/// ```
/// let loader = gatta::Loader::new();
/// let game = loader.game("drop7")?;
/// let report = gatta::Match::new(&game, [loader.policy("random", &game)?]).games(10).play()?;
/// assert_eq!((report.games, report.players[0].name.as_str()), (10, "random"));
/// assert!(report.measures[0].mean > 1.0);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How many games were played.
    pub games: u64,
    /// The mean number of players' moves in a game. Chance's do not count.
    pub mean_length: f64,
    /// Each player's results, in the order that the players were given.
    pub players: Vec<Tally>,
    /// The game's measures, as declared.
    pub measures: Vec<Measure>,
    /// Each player's `payoff`, under the player's name. It is empty if the game declares none.
    pub payoffs: Vec<Measure>,
    /// For each player, its payoff from each seat.
    pub(crate) payoffs_by_seat: Vec<Vec<RunningMean>>,
    /// For each player, its results from each seat.
    pub(crate) seats: Vec<Vec<Tally>>,
    /// For each player.
    pub(crate) conduct: Vec<ForfeitsAndTimes>,
    /// For each player, its share of the points. `None` before any game.
    pub(crate) scores: Vec<Option<Estimate>>,
    /// Present if the match played the same few games again and again.
    pub(crate) repetition: Option<Repetition>,
    /// Only for a round robin.
    pub(crate) pairings: Vec<Pairing>,
}

/// The games among some of a round robin's players.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Pairing {
    /// Their indexes among the match's players.
    pub players: Vec<usize>,
    pub report: Report,
}

/// How one player kept to the rules and the clock.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ForfeitsAndTimes {
    /// In milliseconds, if the match is timed.
    pub longest_move: u64,
    pub forfeits: u64,
    /// The first few distinct reasons for its forfeits.
    pub reasons: Vec<ForfeitCount>,
}

/// A reason for forfeits, and the games that it cost.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ForfeitCount {
    pub text: String,
    pub games: u64,
    pub first_game: u64,
}

impl ForfeitsAndTimes {
    pub(super) fn add_forfeit(&mut self, text: &str, game: u64) {
        const MAX_REASONS: usize = 10;
        self.forfeits += 1;
        if let Some(known) = self.reasons.iter_mut().find(|known| known.text == text) {
            known.games += 1;
        } else if self.reasons.len() < MAX_REASONS {
            self.reasons.push(ForfeitCount { text: text.to_owned(), games: 1, first_game: game });
        }
    }
}

/// A `measure` or a `payoff`, over the final positions. [`Report`] has an example.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    /// Its name, as declared.
    pub name: String,
    /// Its mean.
    pub mean: f64,
    /// The standard error of that mean; 0 for a single game.
    pub standard_error: f64,
}

impl Measure {
    pub(super) fn new(name: String, values: &RunningMean) -> Self {
        Self { name, mean: values.mean(), standard_error: values.standard_error() }
    }
}
