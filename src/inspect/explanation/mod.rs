//! Why a policy plays what it plays.

mod comparison;
mod decision;
mod finished_search;
mod guesses;
mod line;
mod replay;
mod text;

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "cli")]
pub(super) use decision::ExplainedDecision;
pub use guesses::Guess;
pub use line::{LineEnding, SearchLine};
#[cfg(feature = "cli")]
pub(crate) use text::Detail;

use crate::compile::Ties;
use crate::engine::Firing;
use crate::game::Accuracy;
use crate::policy::{Decision, MoveScores};
use crate::search::SearchResult;
use crate::value::Fact;

/// One decision of a policy: every move's score and reasons, and what decided among them.
///
/// It displays as `gatta explain` does for a game with no board, and with `{:#}` as `--all` does.
/// [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Explanation {
    /// The index in `moves` of the move that is played. `None` if the policy resigns.
    pub chosen: Option<usize>,
    /// What decided.
    pub decided_by: DecidedBy,
    /// One for each legal move, in the order of [`Position::legal_moves`](crate::Position::legal_moves).
    pub moves: Vec<MoveExplanation>,
    /// What the policy looks ahead on, in a game that hides anything. It is empty if the policy does not look ahead.
    pub guesses: Vec<Guess>,
    accuracy: Accuracy,
    /// Whether another seed might have given another result.
    pub was_random: bool,
    /// The lines that the policy's rules printed.
    pub printed: Vec<String>,
    /// The policy and its player, as in "block, as x,".
    subject: String,
    /// How many terms each line was given at most.
    max_terms: usize,
}

/// What settled a decision. [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum DecidedBy {
    /// This firing said `choose` or `resign`.
    Rule(Arc<Firing>),
    /// The policy's search found the move best.
    Search(SearchSummary),
    /// No other candidate scored as much.
    BestScore,
    /// This many candidates shared the best score, and one was picked in this way.
    Tie(usize, TieBreak),
}

/// How a policy picks among moves that tie. [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TieBreak {
    /// It takes the first in the order of the legal moves.
    First,
    /// It draws one at random.
    Random,
}

/// The figures of one search.
///
/// ```
/// use gatta::{DecidedBy, Loader, Player, Position};
///
/// let game = Loader::new().game("tictactoe")?;
/// let position = Position::new(&game)?;
/// let player = Player::new(&Loader::new().set("depth", 2).policy("alphabeta", &game)?, &position)?;
/// let DecidedBy::Search(search) = player.explain(&position)?.decided_by else { panic!("no search") };
/// assert_eq!((search.method, search.depth), ("alphabeta", Some(2)));
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SearchSummary {
    /// `alphabeta`, `expectimax` or `mcts`.
    pub method: &'static str,
    /// The positions visited to pick the move; or for `mcts`, the playouts made.
    pub nodes: u64,
    /// The same, with the further search for every move's value and line.
    pub total_nodes: u64,
    /// How long `total_nodes` took.
    pub elapsed: Duration,
    /// The rate that those two give.
    pub nodes_per_second: u64,
    /// The deepest search that was finished. `None` if none was, and for `mcts`.
    pub depth: Option<u32>,
    /// The moves that the search expects, as they are written. It is empty if they differ from guess to guess.
    pub line: Vec<String>,
}

/// What the rules and the search said of one move. [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MoveExplanation {
    /// The move.
    pub fact: Fact,
    /// The sum of its `score`s, or its value if a search found one.
    pub score: f64,
    /// The value that a search found, in words, such as "wins in 3".
    pub value: Option<String>,
    /// Whether a rule said to `avoid` it.
    pub is_avoided: bool,
    /// Whether a search left it out. Its score then cannot be compared with the others.
    pub is_unsearched: bool,
    /// The first 10,000 reasons, in the order that the rules gave them.
    pub reasons: Vec<Reason>,
    /// How many more reasons there were. They count in the score.
    pub reasons_omitted: u64,
    /// The line behind the value that a search found.
    pub line: Option<SearchLine>,
    /// The moves of that line after this one, which are known without replaying it.
    replies: Vec<String>,
}

/// One `score`, `avoid` or `choose` of a move. [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reason {
    /// The firing that said it, with the rule's name, location, `///` text and bindings.
    pub firing: Arc<Firing>,
    /// Which action it was.
    pub kind: ReasonKind,
    /// What it added to the score, which is 0 unless it is a `score`.
    pub amount: f64,
}

/// The action behind a [`Reason`]. [`Player::explain`](crate::Player::explain) has an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReasonKind {
    /// `score MOVE += AMOUNT`.
    Score,
    /// `avoid MOVE`.
    Avoid,
    /// `choose MOVE`.
    Choose,
}

impl Explanation {
    /// What the player does.
    pub fn decision(&self) -> Decision {
        match self.chosen {
            Some(index) => Decision::Play(self.moves[index].fact.clone()),
            None => Decision::Resign,
        }
    }

    /// Every index in `moves`: the chosen move first, then the others by score, and the avoided ones last.
    pub fn ranking(&self) -> Vec<usize> {
        let group = |index: usize| {
            let candidate = &self.moves[index];
            (Some(index) != self.chosen, candidate.is_avoided, candidate.value.is_none())
        };
        let mut indexes: Vec<usize> = (0..self.moves.len()).collect();
        indexes.sort_by(|&a, &b| {
            let by_score = self.moves[b].score.total_cmp(&self.moves[a].score);
            group(a).cmp(&group(b)).then(by_score)
        });
        indexes
    }
}

impl DecidedBy {
    fn new(scores: &MoveScores, last_firing: Option<Arc<Firing>>, ties: Ties) -> Self {
        if scores.is_decided()
            && let Some(firing) = last_firing
        {
            return Self::Rule(firing);
        }
        let tied = scores.finalists(Ties::Random).len();
        if tied != 1 {
            return Self::Tie(tied, if ties == Ties::First { TieBreak::First } else { TieBreak::Random });
        }
        match &scores.search_result {
            Some(search_result) => Self::Search(SearchSummary::new(search_result)),
            None => Self::BestScore,
        }
    }
}

impl SearchSummary {
    fn new(search_result: &SearchResult) -> Self {
        let expected = search_result.line(search_result.best[0]).filter(|_| search_result.guesses.len() <= 1);
        Self {
            method: search_result.method.name(),
            nodes: search_result.work,
            total_nodes: search_result.total_work,
            elapsed: search_result.elapsed,
            nodes_per_second: search_result.rate(),
            depth: search_result.depth,
            line: expected.map_or(Vec::new(), |line| line.moves.clone()),
        }
    }
}

impl MoveExplanation {
    fn new(fact: Fact) -> Self {
        Self {
            fact,
            score: 0.0,
            value: None,
            is_avoided: false,
            is_unsearched: false,
            reasons: Vec::new(),
            reasons_omitted: 0,
            line: None,
            replies: Vec::new(),
        }
    }

    /// The reasons that are `score`s.
    pub(crate) fn scores(&self) -> impl Iterator<Item = &Reason> {
        self.reasons.iter().filter(|reason| reason.kind == ReasonKind::Score)
    }
}

impl ReasonKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Score => "score",
            Self::Avoid => "avoid",
            Self::Choose => "choose",
        }
    }
}
