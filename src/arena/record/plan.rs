//! Which games a header stands for, and how they are numbered.

use std::ops::Range;

use super::header::Header;
use super::json::{LineResult, wrong_key};
use super::shard::Shard;
use super::sweep::Axis;
use crate::arena::{EloBounds, Match, Schedule};
use crate::source::{Error, Result};

/// A header that describes a possible match, and the schedule that follows from it.
pub(crate) struct MatchPlan {
    pub header: Header,
    /// Every row has this same schedule.
    pub schedule: Schedule,
}

impl MatchPlan {
    /// `source` is the name or the path that the game was loaded by.
    pub fn new(
        match_: &Match,
        source: &str,
        sweep: Vec<Axis>,
        shard: Shard,
        sprt: Option<EloBounds>,
    ) -> Result<Self> {
        let plan =
            Self { header: Header::new(match_, source, sweep, shard, sprt), schedule: match_.schedule()? };
        if plan.total_games() > Schedule::MAX_GAMES {
            let message = format!("a match can have at most {} games in all", Schedule::MAX_GAMES);
            return Err(Error::usage(message));
        }
        Ok(plan)
    }

    /// Checks a header that was read from a file.
    pub(super) fn from_header(header: Header) -> LineResult<Self> {
        let seats = header.game.seats.len();
        let players = header.players.len();
        if seats == 0 || players < seats {
            return Err(wrong_key("players"));
        }
        if !header.sweep.iter().all(|axis| axis.is_valid(players)) {
            return Err(wrong_key("sweep"));
        }
        if header.sprt.is_some() && !header.suits_sprt() {
            return Err(wrong_key("sprt"));
        }
        let mut schedule =
            Schedule::new(seats, players, header.games, header.seating(), header.openings.len())
                .map_err(|_| wrong_key("players"))?;
        schedule.random_moves = header.random_openings.unwrap_or(0);
        let plan = Self { header, schedule };
        let has_too_many_rows = plan.header.row_count() > Axis::MAX_COMBINATIONS;
        if has_too_many_rows || !(1..=Schedule::MAX_GAMES).contains(&plan.total_games()) {
            return Err(wrong_key("games"));
        }
        Ok(plan)
    }

    /// How many games there are in all the rows of all the shards.
    pub fn total_games(&self) -> u64 {
        self.schedule.games.saturating_mul(self.header.row_count() as u64)
    }

    /// The games of a row that this shard plays.
    pub fn shard_games(&self, row: usize) -> Range<u64> {
        self.header.shard.games(row, self.schedule.games)
    }

    /// How many games this shard plays in all the rows.
    pub fn shard_game_count(&self) -> u64 {
        let ranges = (0..self.header.row_count()).map(|row| self.shard_games(row));
        ranges.map(|range| range.end - range.start).sum()
    }

    /// The number that users know a row's game by. It counts from 1, and runs on from row to row.
    pub fn game_number(&self, row: usize, game: u64) -> u64 {
        row as u64 * self.schedule.games + game + 1
    }

    /// The inverse of [`game_number`](Self::game_number): a row, and a game of its schedule.
    pub(super) fn locate(&self, game_number: u64) -> Option<(usize, u64)> {
        if game_number == 0 || game_number > self.total_games() {
            return None;
        }
        let index = game_number - 1;
        Some(((index / self.schedule.games) as usize, index % self.schedule.games))
    }
}
