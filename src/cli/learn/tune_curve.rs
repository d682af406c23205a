//! The curve of `gatta tune`.

use super::chart::Curve;
use crate::learn::tune::Generation;

/// One generation's score rests on few games, so this is the mean of the last few.
pub(super) fn recent_score(history: &[Generation]) -> Option<f64> {
    const GENERATIONS: usize = 5;
    let scores: Vec<f64> =
        history.iter().rev().take(GENERATIONS).filter_map(|generation| generation.score).collect();
    if scores.is_empty() { None } else { Some(scores.iter().sum::<f64>() / scores.len() as f64) }
}

pub(super) fn curve(history: &[Generation], objective: &str) -> Curve {
    let mut rows = Vec::new();
    for (index, generation) in history.iter().enumerate() {
        if let Some(score) = generation.score
            && let Some(recent) = recent_score(&history[..=index])
        {
            rows.push(vec![
                generation.games as f64,
                score,
                recent,
                generation.spread,
                generation.failures as f64,
            ]);
        }
    }
    let columns = &["games", "score", "recent_mean", "spread", "failures"];
    Curve { columns, lines: 2, rows, title: objective.to_owned() }
}
