//! Scores as heat: a level for each, a colour for each level, and figures that fit in a square.

use crate::inspect::{Appraisal, Explanation};

/// Levels run from 0 to this.
pub(super) const HOTTEST: usize = 9;

/// From cold to hot, in the terminal's palette of 256.
const BACKGROUNDS: [u8; HOTTEST + 1] = [17, 18, 25, 30, 65, 142, 178, 208, 202, 196];

/// The levels of one decision's scores.
///
/// By size alone, one huge score would make all the others look alike, and by rank alone it
/// would not stand out. So a level is half of each.
pub(super) struct Scale {
    /// Distinct, lowest first.
    scores: Vec<f64>,
}

impl Scale {
    /// Avoided moves are left out, or one of them could take the hottest level from the best move.
    pub fn of(explanation: &Explanation) -> Self {
        let candidates = explanation.moves.iter().filter(|appraisal| !appraisal.is_avoided);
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

/// A level's background, and a foreground that can be read on it, in the palette of 256.
pub(super) fn colours(level: usize) -> (u8, u8) {
    const WHITE: u8 = 231;
    const BLACK: u8 = 16;
    (BACKGROUNDS[level.min(HOTTEST)], if (5..HOTTEST).contains(&level) { BLACK } else { WHITE })
}

/// A move's score in brief. A result that a search has proved is `W3` for a win in 3 moves, or `L2`.
pub(super) fn brief_value(appraisal: &Appraisal) -> String {
    match appraisal.value.as_deref().and_then(|words| words.split_once(" in ")) {
        Some(("wins", moves)) => format!("W{moves}"),
        Some(("loses", moves)) => format!("L{moves}"),
        _ => brief(appraisal.score),
    }
}

/// A score in about four characters, and a sign: `16`, `0.25`, `625`, `16k`, `3.1M`.
pub(super) fn brief(score: f64) -> String {
    let (sign, size) = (if score < 0.0 { "-" } else { "" }, score.abs());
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
