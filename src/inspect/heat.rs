//! Scores as heat: a level for each, figures that fit in a square, and the rules behind them.

use super::{Explanation, MoveExplanation};
use crate::engine::Firing;
use crate::eval::Verb;
use crate::value::Fact;

/// Levels run from 0 to this.
pub(crate) const HOTTEST: usize = 9;

/// One move on a heat map.
pub(crate) struct Rating {
    /// Among the legal moves.
    pub place: usize,
    /// The score in a few characters.
    pub figure: String,
    pub level: usize,
    /// The move, its score in full, and whether it is chosen or avoided.
    pub summary: String,
    /// The weightiest first.
    pub reasons: Vec<String>,
}

impl Explanation {
    /// The chosen move first, and then the others from best to worst.
    pub fn ratings(&self, moves: &[Fact]) -> Vec<Rating> {
        let scale = Scale::of(self);
        let rate = |place: usize| {
            let appraisal = &self.moves[place];
            let (level, remark) = match (self.chosen == Some(place), appraisal.is_avoided) {
                (true, _) => (HOTTEST, ", and is chosen"),
                (false, true) => (0, ", but is avoided"),
                (false, false) if appraisal.is_unsearched => (0, ""),
                (false, false) => (scale.level(appraisal.score), ""),
            };
            let verdict = if appraisal.is_unsearched {
                "was not searched".to_owned()
            } else {
                format!("scores {}", in_full(appraisal.score))
            };
            Rating {
                place,
                figure: if appraisal.is_avoided { "no".to_owned() } else { brief_value(appraisal) },
                level,
                summary: format!("{} {verdict}{remark}", moves[place]),
                reasons: reasons_for(appraisal),
            }
        };
        self.ranking().into_iter().map(rate).collect()
    }
}

/// The levels of one decision's scores.
///
/// By size alone, one huge score would make all the others look alike, and by rank alone it
/// would not stand out. So a level is half of each.
pub(crate) struct Scale {
    /// Distinct, lowest first.
    scores: Vec<f64>,
}

impl Scale {
    /// Avoided moves are left out, or one of them could take the hottest level from the best move.
    pub fn of(explanation: &Explanation) -> Self {
        let candidates =
            explanation.moves.iter().filter(|appraisal| !appraisal.is_avoided && !appraisal.is_unsearched);
        Self::new(candidates.map(|appraisal| appraisal.score))
    }

    fn new(scores: impl IntoIterator<Item = f64>) -> Self {
        let mut scores: Vec<f64> = scores.into_iter().collect();
        scores.sort_by(f64::total_cmp);
        scores.dedup();
        Self { scores }
    }

    /// Only the best score is [`HOTTEST`]. If all are equal, none is: they are all 0.
    pub fn level(&self, score: f64) -> usize {
        let [lowest, .., highest] = self.scores[..] else { return 0 };
        if score >= highest {
            return HOTTEST;
        }
        let rank = self.scores.partition_point(|&other| other < score) as f64;
        // Halved, so that the differences cannot overflow.
        let by_size = (score / 2.0 - lowest / 2.0) / (highest / 2.0 - lowest / 2.0);
        let heat = (rank / (self.scores.len() - 1) as f64 + by_size) / 2.0;
        ((heat * HOTTEST as f64).round() as usize).min(HOTTEST - 1)
    }
}

/// A move's score in brief. A result that a search has proved is `W3` for a win in 3 moves, or `L2`.
pub(crate) fn brief_value(appraisal: &MoveExplanation) -> String {
    match appraisal.value.as_deref().and_then(|words| words.split_once(" in ")) {
        Some(("wins", moves)) => format!("W{moves}"),
        Some(("loses", moves)) => format!("L{moves}"),
        _ if appraisal.is_unsearched => "?".to_owned(),
        _ => brief(appraisal.score),
    }
}

/// A score in about four characters, and a sign: `16`, `0.25`, `625`, `16k`, `3.1M`.
pub(crate) fn brief(score: f64) -> String {
    let sign = if score < 0.0 { "-" } else { "" };
    let size = score.abs();
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(0.005..999.5e12).contains(&size) {
        return format!("{sign}{size:.0e}");
    }
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    let unit = units.into_iter().find(|(unit, _)| size >= 9999.5 && size >= unit * 0.9995);
    let (size, suffix) = unit.map_or((size, ""), |(unit, suffix)| (size / unit, suffix));
    let mut digits = (0..=2).rev().map(|decimals| format!("{size:.decimals$}"));
    let digits = digits.find(|digits| digits.len() + suffix.len() <= 4).unwrap_or_default();
    let digits =
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    format!("{sign}{digits}{suffix}")
}

/// One line for each rule, with the sum of what it gave.
pub(crate) fn reasons_for(appraisal: &MoveExplanation) -> Vec<String> {
    let mut sums: Vec<(&Firing, Verb, f64)> = Vec::new();
    for reason in &appraisal.reasons {
        match sums.iter_mut().find(|sum| sum.0.rule == reason.firing.rule && sum.1 == reason.verb) {
            Some(sum) => sum.2 += reason.amount,
            None => sums.push((&reason.firing, reason.verb, reason.amount)),
        }
    }
    let weight =
        |&(_, verb, amount): &(_, Verb, f64)| if verb == Verb::Score { amount.abs() } else { f64::MAX };
    sums.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    let line = |(firing, verb, amount): (&Firing, Verb, f64)| match verb {
        Verb::Score => format!("{}{} {}", if amount < 0.0 { "" } else { "+" }, in_full(amount), cite(firing)),
        Verb::Avoid => format!("avoided by {}", cite(firing)),
        _ => cite(firing),
    };
    sums.into_iter().map(line).collect()
}

/// A rule's name, and the first paragraph of its `///` text.
pub(crate) fn cite(firing: &Firing) -> String {
    let doc: Vec<&str> = firing.doc.lines().take_while(|line| !line.trim().is_empty()).collect();
    if doc.is_empty() { firing.rule.clone() } else { format!("{}: {}", firing.rule, doc.join(" ")) }
}

pub(crate) fn in_full(score: f64) -> String {
    if score != 0.0 && !(0.001..1e15).contains(&score.abs()) {
        return brief(score);
    }
    format!("{:.3}", score + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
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
