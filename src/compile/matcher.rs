//! The choice of a matcher.

use std::str::FromStr;

use super::choice::one_of;
use crate::source::{Error, ErrorKind};

/// How matches are found. Both ways fire the same activations in the same order.
///
/// ```
/// let slow = gatta::Loader::new().matcher(gatta::Matcher::Naive);
/// assert_eq!(gatta::Position::new(&slow.game("tictactoe")?)?.legal_moves().len(), 9);
/// # Ok::<(), gatta::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatcherKind {
    /// Starts from what changed, joins through indexes, and finishes only the matches that it needs.
    #[default]
    Lazy,
    /// Finds every match of every rule in every cycle. It is the definition, and is slow.
    Naive,
}

impl FromStr for MatcherKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        one_of(name, "matcher", &[("lazy", Self::Lazy), ("naive", Self::Naive)])
            .map_err(|unknown| unknown.into_error(ErrorKind::Usage))
    }
}
