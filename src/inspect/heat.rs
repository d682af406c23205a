//! What a heat map shows of each move: a level, a figure that fits in a square, and the rules behind its score.

use super::explanation::{Explanation, MoveExplanation, Reason, ReasonKind};
use crate::engine::Firing;
use crate::value::Fact;

/// Levels run from 0 to this.
pub(crate) const MAX_LEVEL: usize = 9;

/// One move on a heat map.
pub(crate) struct Rating {
    /// The move's index among the legal ones.
    pub place: usize,
    /// The score in a few characters.
    pub figure: String,
    pub level: usize,
    /// The move, its score in full, and whether it is chosen or avoided.
    pub summary: String,
    /// One line for each rule, the one that counts most first.
    pub reasons: Vec<String>,
}

impl Explanation {
    /// The chosen move first, and then the others from best to worst.
    pub(crate) fn ratings(&self, moves: &[Fact]) -> Vec<Rating> {
        let scale = Scale::of(self);
        let mut ratings = Vec::new();
        for index in self.ranking() {
            let candidate = &self.moves[index];
            let is_chosen = self.chosen == Some(index);
            let mut summary = if candidate.is_unsearched {
                format!("{} was not searched", moves[index])
            } else {
                format!("{} scores {}", moves[index], in_full(candidate.score))
            };
            if is_chosen {
                summary += ", and is chosen";
            } else if candidate.is_avoided {
                summary += ", but is avoided";
            }
            let level = if is_chosen {
                MAX_LEVEL
            } else if candidate.is_avoided || candidate.is_unsearched {
                0
            } else {
                scale.level(candidate.score)
            };
            let figure = if candidate.is_avoided { "no".to_owned() } else { brief_value(candidate) };
            ratings.push(Rating { place: index, figure, level, summary, reasons: reasons_for(candidate) });
        }
        ratings
    }
}

/// The levels of one decision's scores.
///
/// On a scale by size, one huge score would make all the others look alike. On a scale by rank, that score
/// would not stand out. So a level is the mean of the two.
pub(crate) struct Scale {
    /// Distinct, lowest first.
    scores: Vec<f64>,
}

impl Scale {
    /// Avoided moves are left out, or one of them could take the hottest level from the best move.
    pub fn of(explanation: &Explanation) -> Self {
        let candidates =
            explanation.moves.iter().filter(|candidate| !candidate.is_avoided && !candidate.is_unsearched);
        Self::new(candidates.map(|candidate| candidate.score))
    }

    fn new(scores: impl IntoIterator<Item = f64>) -> Self {
        let mut scores: Vec<f64> = scores.into_iter().collect();
        scores.sort_by(f64::total_cmp);
        scores.dedup();
        Self { scores }
    }

    /// Only the best score is [`MAX_LEVEL`]. If all the scores are equal, every level is 0.
    pub fn level(&self, score: f64) -> usize {
        let [lowest, .., highest] = self.scores[..] else { return 0 };
        if score >= highest {
            return MAX_LEVEL;
        }
        let rank = self.scores.partition_point(|&other| other < score) as f64;
        // Halved, so that the differences cannot overflow.
        let by_size = (score / 2.0 - lowest / 2.0) / (highest / 2.0 - lowest / 2.0);
        let heat = (rank / (self.scores.len() - 1) as f64 + by_size) / 2.0;
        ((heat * MAX_LEVEL as f64).round() as usize).min(MAX_LEVEL - 1)
    }
}

/// A move's score in brief. A result that a search has proved is `W3` for a win in 3 moves, or `L2`.
pub(crate) fn brief_value(candidate: &MoveExplanation) -> String {
    match candidate.value.as_deref().and_then(|words| words.split_once(" in ")) {
        Some(("wins", moves)) => format!("W{moves}"),
        Some(("loses", moves)) => format!("L{moves}"),
        _ if candidate.is_unsearched => "?".to_owned(),
        _ => brief(candidate.score),
    }
}

/// A score in about four characters, and a sign: `16`, `0.25`, `625`, `16k`, `3.1M`.
fn brief(score: f64) -> String {
    const MAX_WIDTH: usize = 4;
    const UNITS: [(f64, &str); 4] = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let sign = if score < 0.0 { "-" } else { "" };
    let mut size = score.abs();
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(0.005..999.5e12).contains(&size) {
        return format!("{sign}{size:.0e}");
    }
    let mut suffix = "";
    if size >= 9999.5
        && let Some((unit, letter)) = UNITS.into_iter().find(|(unit, _)| size >= unit * 0.9995)
    {
        size /= unit;
        suffix = letter;
    }
    let mut roundings = (0..=2).rev().map(|decimals| format!("{size:.decimals$}"));
    let digits = roundings.find(|digits| digits.len() + suffix.len() <= MAX_WIDTH).unwrap_or_default();
    format!("{sign}{}{suffix}", without_trailing_zeros(&digits))
}

fn without_trailing_zeros(digits: &str) -> &str {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }
}

/// One line for each rule, with the sum of what it gave.
pub(crate) fn reasons_for(candidate: &MoveExplanation) -> Vec<String> {
    let mut sums: Vec<Reason> = Vec::new();
    for reason in &candidate.reasons {
        match sums.iter_mut().find(|sum| sum.firing.rule == reason.firing.rule && sum.kind == reason.kind) {
            Some(sum) => sum.amount += reason.amount,
            None => sums.push(reason.clone()),
        }
    }
    let importance = |sum: &Reason| if sum.kind == ReasonKind::Score { sum.amount.abs() } else { f64::MAX };
    sums.sort_by(|a, b| importance(b).total_cmp(&importance(a)));
    let mut lines = Vec::new();
    for Reason { firing, kind, amount } in sums {
        let rule = cite(&firing);
        lines.push(match kind {
            ReasonKind::Score if amount < 0.0 => format!("{} {rule}", in_full(amount)),
            ReasonKind::Score => format!("+{} {rule}", in_full(amount)),
            ReasonKind::Avoid => format!("avoided by {rule}"),
            ReasonKind::Choose => rule,
        });
    }
    lines
}

/// A rule's name, and the first paragraph of its `///` text.
pub(crate) fn cite(firing: &Firing) -> String {
    let doc: Vec<&str> = firing.doc.lines().take_while(|line| !line.trim().is_empty()).collect();
    if doc.is_empty() { firing.rule.clone() } else { format!("{}: {}", firing.rule, doc.join(" ")) }
}

/// A score to three decimal places, unless it is very large or very small.
pub(crate) fn in_full(score: f64) -> String {
    if score != 0.0 && !(0.001..1e15).contains(&score.abs()) {
        return brief(score);
    }
    // Adding 0 turns -0 into 0.
    without_trailing_zeros(&format!("{:.3}", score + 0.0)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::{Scale, brief};

    fn levels<const N: usize>(scores: [f64; N]) -> [usize; N] {
        let scale = Scale::new(scores);
        scores.map(|score| scale.level(score))
    }

    #[test]
    fn levels_tell_scores_apart_at_any_spread() {
        assert_eq!(levels([2.0, 9.0, 16.0, 3_000_000.0]), [0, 2, 3, 9]);
        assert_eq!(levels([-30.0, -20.0, -10.0]), [0, 5, 9]);
        assert_eq!(levels([f64::MIN, 0.0, f64::MAX]), [0, 5, 9]);
        assert_eq!(levels([7.0, 7.0]), [0, 0]);
    }

    #[test]
    fn brief_scores_fit_in_a_square() {
        let scores = [0.0, 0.25, -1.5, 100.0, 9_999.0, 15_731.0, 999_700.0, 3_125_736.0, 1e-7, 2e20];
        let shown = ["0", "0.25", "-1.5", "100", "9999", "16k", "1M", "3.1M", "1e-7", "2e20"];
        assert_eq!(scores.map(brief), shown);
    }
}
