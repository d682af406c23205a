//! One of the equal parts of a match.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) struct Shard {
    /// From 0, though it is written from 1.
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its games in one row of a sweep. Each row is cut into runs of games, and the shards take those
    /// in a different order in each, so that the work is even however few games a row has.
    pub fn games(self, row: usize, games: u64) -> Range<u64> {
        let run = (self.index + row as u64) % self.count;
        let edge = |run: u64| (u128::from(games) * u128::from(run) / u128::from(self.count)) as u64;
        edge(run)..edge(run + 1)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |text: &str| text.trim().parse::<u32>().ok().map(u64::from);
        match text.split_once('/').and_then(|(index, count)| number(index).zip(number(count))) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index: index - 1, count }),
            _ => Err("write K/N, with K from 1 to N, as in `2/8`".to_owned()),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}
