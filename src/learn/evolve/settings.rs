//! The choices that shape an evolution. A checkpoint holds them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a program picks its move.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// The program is evaluated for each legal move, and the first of the highest is played.
    Score,
    /// The program is evaluated once, and its value names a column.
    Column,
}

/// How one generation gives the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Operators {
    /// Full trees of one depth, truncation selection and uniform crossover.
    Classic,
    /// Trees of any shape, tournament selection with elitism, and subtree crossover.
    Modern,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub mode: Mode,
    /// In levels, so a full tree has 2^depth - 1 nodes.
    pub depth: u32,
    pub population: usize,
    /// How many games each program plays in each generation.
    pub games: u64,
    /// Whether a program earns fitness for moves that most others do not make.
    #[serde(rename = "deviation")]
    pub rewards_deviation: bool,
    pub operators: Operators,
    /// What each gene costs, for each game.
    #[serde(with = "float_as_text")]
    pub size_penalty: f64,
}

/// As JSON, for messages.
impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

/// A checkpoint holds its floats as strings, which any reader of JSON passes on with every digit.
mod float_as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(float: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(float)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
