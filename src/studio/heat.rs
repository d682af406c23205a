//! The heat map: what a policy, the adviser, makes of each legal move.

use serde::Serialize;

use crate::inspect::{DecidedBy, Session};
use crate::policy::Policy;
use crate::source::Result;

const MAX_REASONS: usize = 8;
/// A policy that avoids more moves than this is only narrowing its search, and crosses would hide the board.
const MAX_CROSSES: usize = 16;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(super) struct Heat {
    /// What the adviser would play, and why.
    verdict: String,
    ratings: Vec<Rating>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Rating {
    #[serde(rename = "move")]
    move_text: String,
    /// The few characters to show on the move's square.
    figure: String,
    level: usize,
    summary: String,
    reasons: Vec<String>,
}

/// `None` unless a player is to move, and the adviser has rules.
pub(super) fn heat(session: &Session, adviser: Option<&Policy>) -> Result<Option<Heat>> {
    let Some(view) = session.game_view()? else { return Ok(None) };
    let Some(adviser) = adviser else { return Ok(None) };
    if view.mover.is_none() || adviser.rules.is_none() {
        return Ok(None);
    }
    let Some(explanation) = session.advice(adviser)? else { return Ok(None) };
    let moves = view.position.legal_moves();
    let has_figures =
        explanation.moves.iter().any(|appraisal| appraisal.score != 0.0 || appraisal.value.is_some());
    let avoided = explanation.moves.iter().filter(|appraisal| appraisal.is_avoided).count();

    let mut ratings = Vec::new();
    for rating in explanation.ratings(&moves) {
        let appraisal = &explanation.moves[rating.place];
        let figure = if appraisal.is_avoided && avoided <= MAX_CROSSES {
            "×".to_owned()
        } else if appraisal.is_avoided || appraisal.is_unsearched {
            String::new()
        } else if has_figures {
            rating.figure
        } else if explanation.chosen == Some(rating.place) {
            "★".to_owned()
        } else {
            String::new()
        };
        let mut reasons = rating.reasons;
        if let Some(value) = &appraisal.value {
            reasons.insert(0, format!("the search finds: {value}"));
        }
        reasons.truncate(MAX_REASONS);
        let move_text = moves[rating.place].to_string();
        ratings.push(Rating { move_text, figure, level: rating.level, summary: rating.summary, reasons });
    }

    let decided_by = match &explanation.decided_by {
        DecidedBy::Rule(firing) => format!("by the rule {}", firing.rule),
        DecidedBy::Search(found) => format!("by a search, which expects {}", found.line.join(" ")),
        DecidedBy::BestScore => "which has the best score".to_owned(),
        DecidedBy::Tie(count, _) => format!("one of {count} that tie"),
    };
    let action = match explanation.chosen {
        Some(index) => format!("play {}", moves[index]),
        None => "resign".to_owned(),
    };
    Ok(Some(Heat { verdict: format!("{} would {action}, {decided_by}", adviser.name()), ratings }))
}
