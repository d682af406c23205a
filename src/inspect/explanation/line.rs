//! The line of play behind the value that a search gave a move.

use std::fmt;

use crate::inspect::term::{DEFAULT_TERMS, Term, facts_for};

/// The moves that a search expects after one move, and what the position at their end is worth.
///
/// [`Player::explain_moves`](crate::Player::explain_moves) has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SearchLine {
    /// As they are written: the move itself first, and chance's included.
    pub moves: Vec<String>,
    /// The search's value of the move, as [`MoveExplanation::score`](crate::MoveExplanation::score) gives it.
    pub score: f64,
    /// The same in words, such as "wins in 3".
    pub value: String,
    /// What the position at the end is valued by.
    pub end: LineEnding,
    /// Whether the move's value is that of this one position, and not a mean or that of a later position.
    pub is_exact: bool,
    /// Whether the decision did not search the move, so that the line is from a search of this move alone.
    pub is_separate: bool,
    /// What `evaluate`, the measure or the payoff gives at the end, for the player who is searching.
    pub evaluation: Option<f64>,
    /// Sentences that say how the end of the line bears on the move's value.
    pub remarks: Vec<String>,
    /// The terms of `evaluation`, for the move that is played and for those that were asked about.
    pub terms: Option<Term>,
    /// For a move that was asked about: its terms, less those of the move that is played.
    pub differences: Option<Term>,
}

/// What the position at the end of a [`SearchLine`] is valued by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineEnding {
    /// The search's `evaluate`.
    Evaluation,
    /// The game's first measure.
    Measure,
    /// The game's `payoff`, since the game is over.
    Payoff,
    /// Who has won, since the game is over.
    GameOver,
    /// Nothing: the search has no `evaluate`, so an unfinished game counts 0.
    Horizon,
    /// The playouts that went on from it.
    Playouts,
    /// Moves that are not known, as when a budget ended before they were found again.
    Cut,
}

impl SearchLine {
    /// The line, its remarks and its terms. `title` names the move.
    pub(super) fn account(&self, title: &str, max_terms: usize) -> String {
        let mut text = format!("{title} ({}), by the line {}", self.value, self.moves.join(" "));
        for remark in &self.remarks {
            text += &format!("\n{remark}");
        }
        if let Some(terms) = &self.terms {
            text += &format!("\n{}", terms.tree(facts_for(max_terms)));
        }
        text
    }
}

impl fmt::Display for SearchLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = format!("`{}`", self.moves.first().map_or("", String::as_str));
        f.write_str(&self.account(&title, if f.alternate() { usize::MAX } else { DEFAULT_TERMS }))
    }
}
