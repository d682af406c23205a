//! `gatta merge`.

use std::path::PathBuf;

use super::arguments::Shared;
use super::inputs::InputObserver;
use super::matches::print_report;
use super::output::{Outcome, counted, grouped, note};
use crate::arena::record::{MissingGames, games_played, merge, was_ended_by_sprt};

#[derive(clap::Args)]
pub(super) struct Merge {
    /// The record of every shard, in any order; or the record of a whole match
    #[arg(required = true, value_name = "FILE")]
    records: Vec<PathBuf>,
    /// Report the games that there are, though a record was cut short or a shard is missing
    #[arg(long)]
    partial: bool,
}

impl Merge {
    pub fn execute(self, shared: &Shared) -> Outcome {
        let missing = if self.partial { MissingGames::Skip } else { MissingGames::Refuse };
        let (plan, rows) = merge(&self.records, missing, Some(&InputObserver))?;
        let played = games_played(&rows);
        if played < plan.total_games() && !was_ended_by_sprt(&rows) {
            note(&format!(
                "these are {} of the match's {}",
                grouped(played),
                counted(plan.total_games(), "game")
            ));
        }
        print_report(&plan, &rows, None, shared)
    }
}
