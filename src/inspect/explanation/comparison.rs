//! Why a legal move is not the one that a policy plays.

use super::{DecidedBy, Explanation, ReasonKind};
use crate::engine::Firing;
use crate::inspect::term::facts_for;
use crate::source::Diagnostic;

/// How many of the move's scores are listed.
const MAX_SCORES: usize = 6;

impl Explanation {
    /// How the move with this index compares with the chosen one.
    pub(crate) fn comparison(&self, index: usize) -> Diagnostic {
        let candidate = &self.moves[index];
        let name = &candidate.fact;
        if self.chosen == Some(index) {
            let finding = Diagnostic::finding(format!("`{name}` is the move that the policy plays"));
            return self.account_of_chosen().into_iter().fold(finding, Diagnostic::note);
        }
        let (reason, firing) = self.reason_against(index);
        let mut finding = Diagnostic::finding(format!("`{name}` is legal, but {reason}"));
        if let Some(firing) = firing {
            finding = finding.at(firing.location.clone());
        }
        for reason in candidate.scores().take(MAX_SCORES) {
            finding = finding.note(format!("`{}` gives it {:+}", reason.firing.rule, reason.amount));
        }
        self.accounts_against(index).into_iter().fold(finding, Diagnostic::note)
    }

    /// The line of the move that is played, with its terms.
    pub(crate) fn account_of_chosen(&self) -> Option<String> {
        let chosen = &self.moves[self.chosen?];
        Some(chosen.line.as_ref()?.account(&format!("it plays `{}`", chosen.fact), self.max_terms))
    }

    /// A move's line, that of the move that is played, and what differs between their ends.
    fn accounts_against(&self, index: usize) -> Vec<String> {
        let candidate = &self.moves[index];
        let (Some(line), Some(chosen)) = (&candidate.line, self.chosen) else { return Vec::new() };
        let mut accounts = vec![line.account(&format!("it rejects `{}`", candidate.fact), self.max_terms)];
        accounts.extend(self.account_of_chosen());
        let Some(differences) = &line.differences else { return accounts };
        if differences.value == 0.0 && differences.parts.is_empty() {
            accounts.push("the two ends have the same evaluation".to_owned());
        } else {
            let tree = differences.tree(facts_for(self.max_terms));
            let winner = &self.moves[chosen].fact;
            accounts.push(format!(
                "what differs at the end, after `{}` against after `{winner}`\n{tree}",
                candidate.fact
            ));
        }
        accounts
    }

    /// The firing that rules a move out, by choosing another or avoiding it, and that in words.
    pub(crate) fn objection(&self, index: usize) -> Option<(String, &Firing)> {
        if let DecidedBy::Rule(firing) = &self.decided_by {
            let reason = match self.chosen {
                Some(chosen) => format!("`{}` chooses `{}`", firing.rule, self.moves[chosen].fact),
                None => format!("`{}` resigns", firing.rule),
            };
            return Some((reason, firing));
        }
        // If every move is avoided, `avoid` excludes none of them.
        if self.moves.iter().all(|other| other.is_avoided) {
            return None;
        }
        let avoid = self.moves[index].reasons.iter().find(|reason| reason.kind == ReasonKind::Avoid)?;
        Some((format!("`{}` avoids it", avoid.firing.rule), &avoid.firing))
    }

    /// Why a move lost, and the firing to blame if there is one.
    fn reason_against(&self, index: usize) -> (String, Option<&Firing>) {
        if let Some((reason, firing)) = self.objection(index) {
            return (reason, Some(firing));
        }
        let candidate = &self.moves[index];
        let Some(chosen) = self.chosen else { return ("the policy resigns".to_owned(), None) };
        let chosen = &self.moves[chosen];
        let winner = &chosen.fact;
        let reason = if matches!(self.decided_by, DecidedBy::Search(_)) {
            let own_value = candidate.value.as_deref().unwrap_or("not searched");
            let best_value = chosen.value.as_deref().unwrap_or("not searched");
            if own_value == best_value {
                format!("the search values it like `{winner}` ({own_value}), and the tie goes to that")
            } else if candidate.value.is_some() && candidate.score > chosen.score {
                format!(
                    "the search picked `{winner}` ({best_value}), though this has a higher value ({own_value})"
                )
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
