//! One of the equal parts of a match.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::policy::Policy;
use crate::source::{Diagnostic, ErrorKind, Result};

/// Part `K/N` of a match. A game depends only on the seed and its own number, so the parts can be played apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Shard {
    /// From 0, though it is written from 1.
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// This shard's games, in a row that has `row_games` of them. The row is cut into one range for each shard.
    /// The shards take the ranges in a different order in each row, so the work is even however short the rows are.
    pub(super) fn games(self, row: usize, row_games: u64) -> Range<u64> {
        let range = (self.index + row as u64) % self.count;
        let start_of =
            |range: u64| (u128::from(row_games) * u128::from(range) / u128::from(self.count)) as u64;
        start_of(range)..start_of(range + 1)
    }

    /// Refuses players whose match cannot be cut into shards.
    pub fn check_players(policies: &[Policy]) -> Result<()> {
        let Some(learner) = policies.iter().find(|policy| policy.learns()) else { return Ok(()) };
        Err(Diagnostic::error(format!("`{}` learns, so its match cannot be sharded", learner.name()))
            .with_help("each of a learner's games depends on all those before it")
            .into_error(ErrorKind::Usage))
    }

    fn parse(text: &str) -> Option<Self> {
        let (number, count) = text.split_once('/')?;
        let number: u32 = number.trim().parse().ok()?;
        let count: u32 = count.trim().parse().ok()?;
        if number == 0 || number > count {
            return None;
        }
        Some(Self { index: u64::from(number - 1), count: u64::from(count) })
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text).ok_or_else(|| "write K/N, with K from 1 to N, as in `2/8`".to_owned())
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("`shard` is not K/N, with K from 1 to N")
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}
