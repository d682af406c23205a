//! Records of matches, as JSON Lines: a header, and then a line for each game. `docs/formats.md` has the keys.

mod entry;
mod fields;
mod header;
mod psq;
mod reader;
mod recorded_player;
mod replay;
mod shard;
mod writer;

pub(super) use header::{Axis, Header};
pub(super) use reader::Reader;
pub(super) use replay::{Replay, Substitutes};
pub(super) use shard::Shard;
pub(super) use writer::Writer;

/// The value of a header's first key.
const FORMAT: &str = "gatta record";
/// A match that version 1 can describe is still written in that.
const VERSION: u64 = 2;
