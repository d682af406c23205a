//! Why a legal move is not the one that a policy plays.

use super::{DecidedBy, Explanation, ReasonKind};
use crate::engine::Firing;
use crate::source::Diagnostic;

/// How many of the move's scores are listed.
const MAX_SCORES: usize = 6;

impl Explanation {
    /// How the move with this index compares with the chosen one.
    pub(crate) fn comparison(&self, index: usize) -> Diagnostic {
        let candidate = &self.moves[index];
        let name = &candidate.fact;
        if self.chosen == Some(index) {
            return Diagnostic::finding(format!("`{name}` is the move that the policy plays"));
        }
        let (reason, firing) = self.reason_against(index);
        let mut finding = Diagnostic::finding(format!("`{name}` is legal, but {reason}"));
        if let Some(firing) = firing {
            finding = finding.at(firing.location.clone());
        }
        for reason in candidate.scores().take(MAX_SCORES) {
            finding = finding.note(format!("`{}` gives it {:+}", reason.firing.rule, reason.amount));
        }
        finding
    }

    /// Why a move lost, and the firing to blame if there is one.
    fn reason_against(&self, index: usize) -> (String, Option<&Firing>) {
        let candidate = &self.moves[index];
        let chosen = self.chosen.map(|chosen| &self.moves[chosen]);
        if let DecidedBy::Rule(firing) = &self.decided_by {
            let reason = match chosen {
                Some(chosen) => format!("`{}` chooses `{}`", firing.rule, chosen.fact),
                None => format!("`{}` resigns", firing.rule),
            };
            return (reason, Some(firing));
        }
        // If every move is avoided, `avoid` excludes none of them.
        if let Some(avoid) = candidate.reasons.iter().find(|reason| reason.kind == ReasonKind::Avoid)
            && self.moves.iter().any(|other| !other.is_avoided)
        {
            return (format!("`{}` avoids it", avoid.firing.rule), Some(&avoid.firing));
        }
        let Some(chosen) = chosen else { return ("the policy resigns".to_owned(), None) };
        let winner = &chosen.fact;
        let reason = if matches!(self.decided_by, DecidedBy::Search(_)) {
            let own_value = candidate.value.as_deref().unwrap_or("not searched");
            let best_value = chosen.value.as_deref().unwrap_or("not searched");
            if own_value == best_value {
                format!("the search values it like `{winner}` ({own_value}), and the tie goes to that")
            } else {
                format!("the search prefers `{winner}` ({best_value}) to it ({own_value})")
            }
        } else if candidate.score < chosen.score {
            format!("it scores {}, and `{winner}` scores {}", candidate.score, chosen.score)
        } else {
            format!("it ties at {}, and the tie goes to `{winner}`", chosen.score)
        };
        (reason, None)
    }
}
