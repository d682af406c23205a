//! From games to a report.

use super::plan::MatchPlan;
use crate::arena::{Curve, GameResult, Report, Scorer};

/// Adds up the games of one row. A match and a merge of its records both use it, which is why their reports agree.
pub(crate) struct Scoreboard {
    scorer: Scorer,
    curves: Vec<Option<Curve>>,
}

/// The results of one row.
pub(crate) struct Results {
    pub report: Report,
    /// Each player's learning curve, or `None` for a player that does not learn.
    pub curves: Vec<Option<Curve>>,
}

impl Scoreboard {
    pub fn new(plan: &MatchPlan, row: usize) -> Self {
        let header = &plan.header;
        let first_game = plan.game_number(row, 0);
        Self {
            scorer: Scorer::new(
                &plan.schedule,
                header.players_in(row),
                header.game.measures.clone(),
                first_game,
            ),
            curves: header.players.iter().map(|player| player.learns.then(Curve::default)).collect(),
        }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.scorer.add(result);
        Curve::add_game(&mut self.curves, result);
    }

    pub fn into_results(self) -> Results {
        Results { report: self.scorer.report(), curves: self.curves }
    }
}

pub(crate) fn games_played(rows: &[Results]) -> u64 {
    rows.iter().map(|row| row.report.games).sum()
}
