//! Records of matches, as JSON Lines: a [`Header`], and then a line for each game. `docs/formats.md` has the keys.
//!
//! A report is made from the header and the games' results alone, by a [`Scoreboard`]. So a match can be cut into
//! [`Shard`]s that run anywhere, and [`merge()`] reports on their records exactly as on the whole match.

mod digest;
mod game_line;
mod header;
mod json;
mod merge;
mod plan;
mod reader;
mod recorded_player;
mod scoreboard;
mod shard;
mod sweep;
mod writer;

pub(crate) use digest::{game_digest, policy_digest};
pub(crate) use header::Header;
pub(crate) use json::pairs_as_object;
pub(crate) use merge::{MissingGames, merge};
pub(crate) use plan::MatchPlan;
pub(crate) use reader::{Reader, RecordedGame};
pub(crate) use recorded_player::recorded_player;
pub(crate) use scoreboard::{Results, Scoreboard, games_played, was_ended_by_sprt};
pub(crate) use shard::Shard;
pub(crate) use sweep::{SweepRequest, sweep_axes};
pub(crate) use writer::{GameWriter, JsonLinesWriter, check_replaceable, file_begins_with};
