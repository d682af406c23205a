//! From games to a report.

use super::plan::MatchPlan;
use crate::arena::{Curve, Difference, GameResult, Report, Scorer, Series, Sprt, SprtResult};

/// Adds up the games of one row. A match and a merge of its records both use it, which is why their reports agree.
pub(crate) struct Scoreboard {
    scorer: Scorer,
    curves: Vec<Option<Curve>>,
    sprt: Option<Sprt>,
    /// In a sweep, for the player that it reports on.
    series: Option<Series>,
}

/// The results of one row.
pub(crate) struct Results {
    pub report: Report,
    /// Each player's learning curve, or `None` for a player that does not learn.
    pub curves: Vec<Option<Curve>>,
    pub sprt: Option<SprtResult>,
    /// For a sweep's later rows: how much better its player did than in the first row, in the same games.
    pub difference: Option<Difference>,
    /// Only a sweep's first row keeps it.
    series: Option<Series>,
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
            sprt: header.sprt.map(|bounds| Sprt::new(bounds, &header.openings)),
            series: header.sweep.first().map(|axis| Series::new(&plan.schedule, axis.player)),
        }
    }

    pub fn add(&mut self, result: &GameResult) {
        self.scorer.add(result);
        Curve::add_game(&mut self.curves, result);
        if let Some(sprt) = &mut self.sprt {
            sprt.add(result);
        }
        if let Some(series) = &mut self.series {
            series.add(result);
        }
    }

    /// Whether a sequential test has ended the match.
    pub fn is_final(&self) -> bool {
        self.sprt.as_ref().is_some_and(|sprt| sprt.result.is_final())
    }

    /// `first_row` is `None` if this is the first.
    pub fn into_results(self, first_row: Option<&Results>) -> Results {
        let mut series = self.series;
        let mut difference = None;
        if let Some(first) = first_row.and_then(|row| row.series.as_ref()) {
            difference = series.take().and_then(|own| own.minus(first));
        }
        let sprt = self.sprt.map(|sprt| sprt.result);
        Results { report: self.scorer.report(), curves: self.curves, sprt, difference, series }
    }
}

pub(crate) fn games_played(rows: &[Results]) -> u64 {
    rows.iter().map(|row| row.report.games).sum()
}

/// Whether a sequential test ended the match, which is then whole however few games it has.
pub(crate) fn was_ended_by_sprt(rows: &[Results]) -> bool {
    rows.iter().any(|row| row.sprt.is_some_and(|sprt| sprt.is_final()))
}
