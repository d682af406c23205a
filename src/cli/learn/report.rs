//! How a learnt policy's score is reported.

use serde::Serialize;

use crate::arena::RunningMean;

/// The score on games that the learner never played.
#[derive(Serialize)]
pub(super) struct UnseenScore {
    pub games: u64,
    pub mean: f64,
    #[serde(rename = "se")]
    standard_error: f64,
}

impl UnseenScore {
    pub fn new(score: &RunningMean, games: u64) -> Self {
        Self { games, mean: score.mean(), standard_error: score.standard_error() }
    }

    /// As in "rounds: 8.71 ± 0.11 (95%) in 1000 unseen games".
    pub fn summary(&self, objective: &str) -> String {
        let Self { games, mean, standard_error } = self;
        let digits = if mean.abs() < 2.0 { 3 } else { 2 };
        let margin = 1.96 * standard_error;
        format!("{objective}: {mean:.digits$} ± {margin:.digits$} (95%) in {games} unseen games")
    }
}
